// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The module, and the life of an open file. */
#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/pm_runtime.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_drv.h"
#include "heddle_ioctl.h"
#include "heddle_queue.h"
#include "heddle_share.h"
#include "heddle_usage.h"
#include "heddle_vm.h"

static void let_card_sleep(struct drm_device *drm)
{
	pm_runtime_mark_last_busy(drm->dev);
	pm_runtime_put_autosuspend(drm->dev);
}

/* A file keeps the card awake, since its CPU mappings reach VRAM with no call to the driver. */
static int heddle_open(struct drm_device *drm, struct drm_file *file)
{
	struct heddle_file *hfile;
	int err;

	hfile = kzalloc(sizeof(*hfile), GFP_KERNEL_ACCOUNT);
	if (!hfile)
		return -ENOMEM;

	err = pm_runtime_resume_and_get(drm->dev);
	if (err)
		goto err_free;

	hfile->vm = heddle_vm_create(to_heddle_device(drm));
	if (IS_ERR(hfile->vm)) {
		err = PTR_ERR(hfile->vm);
		goto err_let_card_sleep;
	}

	hfile->pid = task_tgid_nr(current);
	get_task_comm(hfile->process, current->group_leader);
	mutex_init(&hfile->lock);
	xa_init_flags(&hfile->queues, XA_FLAGS_ALLOC1);
	file->driver_priv = hfile;
	return 0;

err_let_card_sleep:
	let_card_sleep(drm);
err_free:
	kfree(hfile);
	return err;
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
	let_card_sleep(drm);
}

static long heddle_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	struct drm_file *file = filp->private_data;
	long result;
	int cookie;

	switch (DRM_IOCTL_NR(cmd)) {
	case DRM_IOCTL_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD):
	case DRM_IOCTL_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE):
		return heddle_share_ioctl(filp, cmd, arg);

	/* These use the BARs or DMA mappings, so an unplug must wait for them. */
	case DRM_IOCTL_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
	case DRM_IOCTL_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE):
	case DRM_COMMAND_BASE ... DRM_COMMAND_END - 1:
		if (!drm_dev_enter(file->minor->dev, &cookie))
			return -ENODEV;

		result = drm_ioctl(filp, cmd, arg);
		drm_dev_exit(cookie);
		return result;

	default:
		return drm_ioctl(filp, cmd, arg);
	}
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
	.show_fdinfo = drm_show_fdinfo,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

const struct drm_driver heddle_drm_driver = {
	.driver_features = DRIVER_COMPUTE_ACCEL | DRIVER_GEM | DRIVER_SYNCOBJ |
			   DRIVER_SYNCOBJ_TIMELINE,
	.open = heddle_open,
	.postclose = heddle_postclose,
	.show_fdinfo = heddle_usage_show_file,
	.gem_create_object = heddle_bo_alloc_shmem,
	.gem_prime_import = heddle_bo_import,
	.gem_prime_import_sg_table = drm_gem_shmem_prime_import_sg_table,
	.ioctls = heddle_ioctls,
	.num_ioctls = ARRAY_SIZE(heddle_ioctls),
	.fops = &heddle_fops,
	.name = DRM_HEDDLE_NAME,
	.desc = "Heddle SIMT accelerator",
	.major = DRM_HEDDLE_MAJOR,
	.minor = DRM_HEDDLE_MINOR,
};

module_pci_driver(heddle_pci_driver);

MODULE_DESCRIPTION("Driver for the Heddle SIMT accelerator");
MODULE_FIRMWARE(HEDDLE_FW_NAME);
MODULE_IMPORT_NS(DMA_BUF);
MODULE_LICENSE("Dual MIT/GPL");
