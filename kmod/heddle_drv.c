// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The module, its binding to PCI, and the life of an open file. */
#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_ioctl.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_vm.h"
#include "uapi/heddle_mmu.h"

static int heddle_open(struct drm_device *drm, struct drm_file *file)
{
	struct heddle_file *hfile;
	struct heddle_vm *vm;

	hfile = kzalloc(sizeof(*hfile), GFP_KERNEL_ACCOUNT);
	if (!hfile)
		return -ENOMEM;

	vm = heddle_vm_create(to_heddle_device(drm));
	if (IS_ERR(vm)) {
		kfree(hfile);
		return PTR_ERR(vm);
	}

	hfile->vm = vm;
	mutex_init(&hfile->lock);
	xa_init_flags(&hfile->queues, XA_FLAGS_ALLOC1);
	file->driver_priv = hfile;
	return 0;
}

/* The core has closed the handles by now, but mappings still keep their buffers alive. */
static void heddle_postclose(struct drm_device *drm, struct drm_file *file)
{
	struct heddle_file *hfile = file->driver_priv;
	struct heddle_queue *queue;
	unsigned long id;

	xa_for_each(&hfile->queues, id, queue)
		heddle_queue_destroy(queue);

	heddle_vm_destroy(hfile->vm);
	xa_destroy(&hfile->queues);
	mutex_destroy(&hfile->lock);
	kfree(hfile);
}

/* The core does not tell a driver when its fences leave a file, and the watchdog must know. */
static long heddle_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	struct drm_file *file = filp->private_data;
	struct heddle_file *hfile = file->driver_priv;

	if (DRM_IOCTL_NR(cmd) == DRM_IOCTL_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD) ||
	    DRM_IOCTL_NR(cmd) == DRM_IOCTL_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE))
		WRITE_ONCE(hfile->shares_fences, true);

	return drm_ioctl(filp, cmd, arg);
}

#ifdef CONFIG_COMPAT
static long heddle_compat_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	/* Of the ioctls that an accel node takes, only this one depends on the word size. */
	if (DRM_IOCTL_NR(cmd) == DRM_IOCTL_NR(DRM_IOCTL_VERSION))
		return drm_compat_ioctl(filp, cmd, arg);

	return heddle_ioctl(filp, cmd, arg);
}
#else
#define heddle_compat_ioctl NULL
#endif

static const struct file_operations heddle_fops = {
	.owner = THIS_MODULE,
	.open = accel_open,
	.release = drm_release,
	.unlocked_ioctl = heddle_ioctl,
	.compat_ioctl = heddle_compat_ioctl,
	.llseek = noop_llseek,
	.mmap = drm_gem_mmap,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

static const struct drm_driver heddle_drm_driver = {
	.driver_features = DRIVER_COMPUTE_ACCEL | DRIVER_GEM | DRIVER_SYNCOBJ |
			   DRIVER_SYNCOBJ_TIMELINE,
	.open = heddle_open,
	.postclose = heddle_postclose,
	.gem_create_object = heddle_bo_alloc_shmem,
	.gem_prime_import_sg_table = heddle_bo_import,
	.ioctls = heddle_ioctls,
	.num_ioctls = ARRAY_SIZE(heddle_ioctls),
	.fops = &heddle_fops,
	.name = DRM_HEDDLE_NAME,
	.desc = "Heddle SIMT accelerator",
	.major = DRM_HEDDLE_MAJOR,
	.minor = DRM_HEDDLE_MINOR,
};

static int heddle_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct heddle_device *hdev;

	BUILD_BUG_ON(PAGE_SIZE != HEDDLE_PAGE_SIZE);

	hdev = devm_drm_dev_alloc(&pdev->dev, &heddle_drm_driver, struct heddle_device, drm);
	if (IS_ERR(hdev))
		return PTR_ERR(hdev);

	pci_set_drvdata(pdev, hdev);
	return heddle_device_init(hdev) ?: drm_dev_register(&hdev->drm, 0);
}

static void heddle_remove(struct pci_dev *pdev)
{
	struct heddle_device *hdev = pci_get_drvdata(pdev);

	/* In this order: once the device counts as unplugged, its registers are out of reach. */
	heddle_shut_down(hdev);
	drm_dev_unplug(&hdev->drm);
}

static void heddle_shutdown(struct pci_dev *pdev)
{
	heddle_shut_down(pci_get_drvdata(pdev));
}

static const struct pci_device_id heddle_pci_ids[] = {
	{ PCI_DEVICE(HEDDLE_PCI_VENDOR, HEDDLE_PCI_DEVICE) },
	{}
};
MODULE_DEVICE_TABLE(pci, heddle_pci_ids);

static struct pci_driver heddle_pci_driver = {
	.name = DRM_HEDDLE_NAME,
	.id_table = heddle_pci_ids,
	.probe = heddle_probe,
	.remove = heddle_remove,
	.shutdown = heddle_shutdown,
};
module_pci_driver(heddle_pci_driver);

MODULE_DESCRIPTION("Driver for the Heddle SIMT accelerator");
MODULE_FIRMWARE(HEDDLE_FW_NAME);
MODULE_LICENSE("Dual MIT/GPL");
