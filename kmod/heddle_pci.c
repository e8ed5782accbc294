// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What the bus asks of the driver: to bind, unbind, and bear errors and resets. */
#include <drm/drm_drv.h>
#include <drm/drm_print.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/pm_runtime.h>

#include "heddle_debugfs.h"
#include "heddle_device.h"
#include "heddle_dma.h"
#include "heddle_drv.h"
#include "heddle_mirror.h"
#include "heddle_recovery.h"
#include "uapi/heddle_mmu.h"

#define AUTOSUSPEND_DELAY_MS	1000

static int heddle_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct heddle_device *hdev;
	int err;

	BUILD_BUG_ON(PAGE_SIZE != HEDDLE_PAGE_SIZE);

	hdev = devm_drm_dev_alloc(&pdev->dev, &heddle_drm_driver, struct heddle_device, drm);
	if (IS_ERR(hdev))
		return PTR_ERR(hdev);

	pci_set_drvdata(pdev, hdev);
	err = heddle_device_init(hdev);
	if (err)
		return err;

	heddle_debugfs_init(hdev);
	err = drm_dev_register(&hdev->drm, 0);
	if (err)
		return err;

	/* As for any PCI device, power/control decides whether it may really sleep. */
	pm_runtime_set_autosuspend_delay(&pdev->dev, AUTOSUSPEND_DELAY_MS);
	pm_runtime_use_autosuspend(&pdev->dev);
	pm_runtime_put_noidle(&pdev->dev);
	return 0;
}

static void heddle_remove(struct pci_dev *pdev)
{
	struct heddle_device *hdev = pci_get_drvdata(pdev);

	pm_runtime_get_noresume(&pdev->dev);
	pm_runtime_dont_use_autosuspend(&pdev->dev);

	/* In this order: once the device counts as unplugged, its registers are out of reach. */
	heddle_shut_down(hdev);
	drm_dev_unplug(&hdev->drm);
	heddle_mirrors_unmap(hdev);
	heddle_dma_release_all(&hdev->dma_bufs);
	heddle_dma_release_all(&hdev->mappings);
}

static void heddle_shutdown(struct pci_dev *pdev)
{
	heddle_shut_down(pci_get_drvdata(pdev));
}

/* Even after an error that leaves the link up, a transfer may have been lost. */
static pci_ers_result_t heddle_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct heddle_device *hdev = pci_get_drvdata(pdev);

	if (state == pci_channel_io_perm_failure) {
		heddle_shut_down(hdev);
		return PCI_ERS_RESULT_DISCONNECT;
	}

	heddle_go_offline(hdev, HEDDLE_OUTAGE_BUS_ERROR);
	return state == pci_channel_io_frozen ? PCI_ERS_RESULT_NEED_RESET :
						PCI_ERS_RESULT_CAN_RECOVER;
}

static pci_ers_result_t heddle_slot_reset(struct pci_dev *pdev)
{
	pci_restore_state(pdev);
	return PCI_ERS_RESULT_RECOVERED;
}

static void heddle_error_resume(struct pci_dev *pdev)
{
	heddle_go_online(pci_get_drvdata(pdev), HEDDLE_OUTAGE_BUS_ERROR, false);
}

static void heddle_reset_prepare(struct pci_dev *pdev)
{
	heddle_go_offline(pci_get_drvdata(pdev), HEDDLE_OUTAGE_RESET);
}

static void heddle_reset_done(struct pci_dev *pdev)
{
	heddle_go_online(pci_get_drvdata(pdev), HEDDLE_OUTAGE_RESET, false);
}

static const struct pci_error_handlers heddle_error_handlers = {
	.error_detected = heddle_error_detected,
	.slot_reset = heddle_slot_reset,
	.resume = heddle_error_resume,
	.reset_prepare = heddle_reset_prepare,
	.reset_done = heddle_reset_done,
};

static const struct pci_device_id heddle_pci_ids[] = {
	{ PCI_DEVICE(HEDDLE_PCI_VENDOR, HEDDLE_PCI_DEVICE) },
	{}
};
MODULE_DEVICE_TABLE(pci, heddle_pci_ids);

struct pci_driver heddle_pci_driver = {
	.name = DRM_HEDDLE_NAME,
	.id_table = heddle_pci_ids,
	.probe = heddle_probe,
	.remove = heddle_remove,
	.shutdown = heddle_shutdown,
	.err_handler = &heddle_error_handlers,
	.driver.pm = pm_ptr(&heddle_pm_ops),
};
