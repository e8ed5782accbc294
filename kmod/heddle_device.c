// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Brings a card up. Each step registers its own undoing, with devm or drmm. */
#include <drm/drm_drv.h>
#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <linux/dma-mapping.h>
#include <linux/firmware.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/pci.h>
#include <linux/pm_runtime.h>
#include <linux/sched/mm.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_dump.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_trace.h"
#include "heddle_ttm.h"
#include "heddle_watchdog.h"

static void release_state(struct drm_device *drm, void *data)
{
	struct heddle_device *hdev = data;

	if (hdev->pager_wq)
		destroy_workqueue(hdev->pager_wq);
	if (hdev->reset_wq)
		destroy_workqueue(hdev->reset_wq);
	if (hdev->wq)
		destroy_workqueue(hdev->wq);
	mutex_destroy(&hdev->fw_lock);
	mutex_destroy(&hdev->flush_lock);
	mutex_destroy(&hdev->mirror_lock);
	mutex_destroy(&hdev->mappings.lock);
	mutex_destroy(&hdev->dma_bufs.lock);
}

/* Tells lockdep at once that reclaim and fences may wait for these locks. */
static void prime_lockdep(struct heddle_device *hdev)
{
	bool cookie;

	fs_reclaim_acquire(GFP_KERNEL);
	might_lock(&hdev->mirror_lock);
	fs_reclaim_release(GFP_KERNEL);

	cookie = dma_fence_begin_signalling();
	mutex_lock(&hdev->mirror_lock);
	might_lock(&hdev->access_lock);
	might_lock(&hdev->fw_lock);
	mutex_unlock(&hdev->mirror_lock);
	dma_fence_end_signalling(cookie);
}

static int init_state(struct heddle_device *hdev)
{
	int err;

	hdev->hw.ops = &heddle_hw_ops;
	mutex_init(&hdev->dma_bufs.lock);
	mutex_init(&hdev->mappings.lock);
	mutex_init(&hdev->mirror_lock);
	mutex_init(&hdev->flush_lock);
	mutex_init(&hdev->fw_lock);
	spin_lock_init(&hdev->job_lock);
	init_rwsem(&hdev->access_lock);
	init_waitqueue_head(&hdev->fw_wait);
	init_waitqueue_head(&hdev->online_wait);
	INIT_LIST_HEAD(&hdev->dma_bufs.entries);
	INIT_LIST_HEAD(&hdev->mappings.entries);
	INIT_LIST_HEAD(&hdev->ranges);
	INIT_LIST_HEAD(&hdev->queues);
	prime_lockdep(hdev);

	err = drmm_add_action_or_reset(&hdev->drm, release_state, hdev);
	if (err)
		return err;

	/* Bound to the submitting CPU and ahead of it, so a job reaches the ring at once. */
	hdev->wq = alloc_workqueue("heddle", WQ_PERCPU | WQ_MEM_RECLAIM | WQ_HIGHPRI, 0);
	hdev->pager_wq = alloc_workqueue("heddle-pager", WQ_UNBOUND | WQ_FREEZABLE, 0);
	hdev->reset_wq = alloc_ordered_workqueue("heddle-reset", WQ_MEM_RECLAIM);
	return hdev->wq && hdev->pager_wq && hdev->reset_wq ? 0 : -ENOMEM;
}

static int init_pci(struct heddle_device *hdev)
{
	struct pci_dev *pdev = to_pci_dev(hdev->drm.dev);
	int err;

	err = pcim_enable_device(pdev);
	if (err)
		return err;

	if (pci_resource_len(pdev, HEDDLE_BAR_REGS) < HEDDLE_REGS_SIZE)
		return dev_err_probe(&pdev->dev, -ENODEV, "register BAR %pR is too small\n",
				     &pdev->resource[HEDDLE_BAR_REGS]);

	hdev->regs = devm_ioremap_resource(&pdev->dev, &pdev->resource[HEDDLE_BAR_REGS]);
	if (IS_ERR(hdev->regs))
		return PTR_ERR(hdev->regs);

	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	return dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
}

static int identify(struct heddle_device *hdev)
{
	struct drm_heddle_get_info *info = &hdev->info;
	u64 magic = heddle_read(hdev, HEDDLE_REG_MAGIC);

	if (magic != HEDDLE_MAGIC)
		return dev_err_probe(hdev->drm.dev, -ENODEV, "bad magic number %#llx\n", magic);

	info->hardware_version = heddle_read(hdev, HEDDLE_REG_VERSION);
	if (upper_16_bits(info->hardware_version) != HEDDLE_HW_MAJOR ||
	    lower_16_bits(info->hardware_version) < HEDDLE_HW_MINOR)
		return dev_err_probe(hdev->drm.dev, -ENODEV,
				     "the card has version %u.%u, but the driver needs %u.%u\n",
				     upper_16_bits(info->hardware_version),
				     lower_16_bits(info->hardware_version), HEDDLE_HW_MAJOR,
				     HEDDLE_HW_MINOR);

	info->vram_size = heddle_read(hdev, HEDDLE_REG_VRAM_SIZE);
	info->group_private_size = heddle_read(hdev, HEDDLE_REG_GROUP_PRIVATE_SIZE);
	info->private_size = heddle_read(hdev, HEDDLE_REG_PRIVATE_SIZE);
	info->local_size = heddle_read(hdev, HEDDLE_REG_LOCAL_SIZE);
	info->max_group_size = heddle_read(hdev, HEDDLE_REG_MAX_GROUP_SIZE);
	info->compute_units = heddle_read(hdev, HEDDLE_REG_COMPUTE_UNITS);
	info->clock_mhz = heddle_read(hdev, HEDDLE_REG_CLOCK_MHZ);
	info->max_queues = DRM_HEDDLE_MAX_QUEUES;
	return 0;
}

static int read_preset(struct heddle_device *hdev)
{
	u64 words = heddle_read(hdev, HEDDLE_REG_PRESET_WORDS);

	if (words > HEDDLE_MAX_PRESET_WORDS)
		return dev_err_probe(hdev->drm.dev, -ENODEV, "bad preset of %llu words\n", words);

	for (unsigned int i = 0; i < words; i++)
		hdev->preset[i] = heddle_read(hdev, HEDDLE_REG_PRESET(i));
	hdev->preset_size = words * sizeof(*hdev->preset);
	memcpy(hdev->info.timing, hdev->preset, sizeof(hdev->info.timing));
	return 0;
}

/* An earlier driver may have left it hung, or running with another kernel's DMA addresses. */
static int quiesce(struct heddle_device *hdev)
{
	struct pci_dev *pdev = to_pci_dev(hdev->drm.dev);
	int err;

	if (!heddle_hw_stop(&hdev->hw))
		return 0;

	pci_save_state(pdev);
	err = __pci_reset_function_locked(pdev);
	pci_restore_state(pdev);
	err = err ?: heddle_hw_stop(&hdev->hw);

	return err ? dev_err_probe(&pdev->dev, err, "the card does not stop\n") : 0;
}

static void release_vram(struct drm_device *drm, void *vram)
{
	heddle_vram_fini(vram);
}

static int init_vram(struct heddle_device *hdev)
{
	struct device *dev = hdev->drm.dev;
	struct resource *bar = &to_pci_dev(dev)->resource[HEDDLE_BAR_VRAM];
	u64 size = hdev->info.vram_size;

	if (size < HEDDLE_MIN_VRAM_SIZE || size > resource_size(bar) ||
	    !IS_ALIGNED(size, HEDDLE_VRAM_GRANULE))
		return dev_err_probe(dev, -ENODEV, "bad VRAM size %#llx for %pR\n", size, bar);

	hdev->vram_phys = bar->start;
	if (!devm_request_mem_region(dev, bar->start, size, DRM_HEDDLE_NAME))
		return -EBUSY;

	hdev->vram_io = devm_ioremap_wc(dev, bar->start, size);
	if (!hdev->vram_io)
		return -ENOMEM;

	heddle_vram_init(&hdev->vram, &hdev->hw, size);
	return drmm_add_action_or_reset(&hdev->drm, release_vram, &hdev->vram);
}

static irqreturn_t firmware_irq(int irq, void *data)
{
	struct heddle_device *hdev = data;

	trace_heddle_irq(hdev, HEDDLE_IRQ_FIRMWARE);
	wake_up_all(&hdev->fw_wait);
	if (heddle_read(hdev, HEDDLE_REG_FW_STATE) == HEDDLE_FW_CRASHED)
		heddle_watchdog_kick(hdev);

	return IRQ_HANDLED;
}

static irqreturn_t job_irq(int irq, void *data)
{
	struct heddle_device *hdev = data;

	trace_heddle_irq(hdev, HEDDLE_IRQ_JOB);
	heddle_queues_reap(hdev);
	wake_up_all(&hdev->fw_wait);
	return IRQ_HANDLED;
}

static int init_irqs(struct heddle_device *hdev)
{
	struct pci_dev *pdev = to_pci_dev(hdev->drm.dev);
	int err;

	err = pci_alloc_irq_vectors(pdev, HEDDLE_IRQ_COUNT, HEDDLE_IRQ_COUNT, PCI_IRQ_MSIX);
	if (err < 0)
		return dev_err_probe(&pdev->dev, err, "no MSI-X vectors\n");

	return devm_request_irq(&pdev->dev, pci_irq_vector(pdev, HEDDLE_IRQ_FIRMWARE), firmware_irq,
				0, "heddle-firmware", hdev) ?:
	       devm_request_irq(&pdev->dev, pci_irq_vector(pdev, HEDDLE_IRQ_JOB), job_irq,
				0, "heddle-job", hdev);
}

/* It keeps a copy: while the file is held, no later probe would see a new one. */
static int load_firmware(struct heddle_device *hdev)
{
	struct device *dev = hdev->drm.dev;
	const struct firmware *file;
	size_t size;
	void *copy;
	int err;

	err = request_firmware(&file, HEDDLE_FW_NAME, dev);
	if (err)
		return dev_err_probe(dev, err, "cannot read %s\n", HEDDLE_FW_NAME);

	size = file->size;
	copy = drmm_kmalloc(&hdev->drm, size, GFP_KERNEL | __GFP_NOWARN);
	if (copy)
		memcpy(copy, file->data, size);
	release_firmware(file);
	if (!copy)
		return dev_err_probe(dev, -ENOMEM, "no room for %s\n", HEDDLE_FW_NAME);

	err = heddle_fw_image_parse(&hdev->firmware, copy, size);
	if (err)
		return dev_err_probe(dev, err, "%s: %s\n", HEDDLE_FW_NAME, hdev->firmware.error);

	hdev->info.firmware_version = hdev->firmware.version;
	return 0;
}

static void stop_card(void *hdev)
{
	heddle_shut_down(hdev);
}

static int start_card(struct heddle_device *hdev)
{
	struct device *dev = hdev->drm.dev;
	int err;

	err = devm_add_action_or_reset(dev, stop_card, hdev);
	if (err)
		return err;

	guard(mutex)(&hdev->fw_lock);

	pci_set_master(to_pci_dev(dev));
	/* For the recovery from a bus error. */
	pci_save_state(to_pci_dev(dev));

	err = heddle_hw_boot(&hdev->hw, &hdev->firmware);
	if (err)
		return dev_err_probe(dev, err,
				     "firmware did not start: state %llu, version %#llx\n",
				     heddle_read(hdev, HEDDLE_REG_FW_STATE),
				     heddle_read(hdev, HEDDLE_REG_FW_VERSION));

	drm_info(&hdev->drm, "%u compute units, %llu MiB of VRAM, firmware %u.%u\n",
		 hdev->info.compute_units, hdev->info.vram_size / SZ_1M,
		 upper_16_bits(hdev->firmware.version), lower_16_bits(hdev->firmware.version));
	return 0;
}

int heddle_device_init(struct heddle_device *hdev)
{
	static int (*const steps[])(struct heddle_device *hdev) = {
		init_state,
		init_pci,
		identify,
		read_preset,
		quiesce,
		init_vram,
		heddle_mover_init,
		heddle_ttm_init,
		heddle_sleep_init,
		load_firmware,
		heddle_dump_init,
		heddle_recovery_init,
		heddle_watchdog_init,
		init_irqs,
		start_card,
	};
	int err = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(steps) && !err; i++)
		err = steps[i](hdev);

	return err;
}

void heddle_let_card_sleep(struct heddle_device *hdev)
{
	pm_runtime_mark_last_busy(hdev->drm.dev);
	pm_runtime_put_autosuspend(hdev->drm.dev);
}
