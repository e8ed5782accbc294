// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The module, and what it offers the DRM core. */
#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_drv.h"
#include "heddle_file.h"
#include "heddle_ioctl.h"
#include "heddle_usage.h"
#include "heddle_vm.h"

struct workqueue_struct *heddle_cleanup_wq;

/* Those that use the BARs or DMA mappings, so that an unplug must wait for them. */
static bool needs_card(unsigned int cmd)
{
	switch (DRM_IOCTL_NR(cmd)) {
	case DRM_IOCTL_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
	case DRM_IOCTL_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE):
		return true;
	case DRM_COMMAND_BASE ... DRM_COMMAND_END - 1:
		return DRM_IOCTL_NR(cmd) != DRM_IOCTL_NR(DRM_IOCTL_HEDDLE_EVENT_WAIT);
	default:
		return false;
	}
}

static long heddle_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	struct drm_file *file = filp->private_data;
	struct heddle_file *hfile = file->driver_priv;
	long result;
	int cookie;

	if (!needs_card(cmd))
		return drm_ioctl(filp, cmd, arg);
	/* A child that inherits the file must not reach its parent's memory through the card. */
	if (heddle_mirror_is_foreign(hfile->vm))
		return -EACCES;
	if (!drm_dev_enter(file->minor->dev, &cookie))
		return -ENODEV;

	result = drm_ioctl(filp, cmd, arg);
	drm_dev_exit(cookie);
	return result;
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
	.open = heddle_file_open,
	.postclose = heddle_file_close,
	.show_fdinfo = heddle_usage_show_file,
	.gem_create_object = heddle_bo_alloc_shmem,
	.gem_prime_import = heddle_bo_import,
	.ioctls = heddle_ioctls,
	.num_ioctls = ARRAY_SIZE(heddle_ioctls),
	.fops = &heddle_fops,
	.name = DRM_HEDDLE_NAME,
	.desc = "Heddle SIMT accelerator",
	.major = DRM_HEDDLE_MAJOR,
	.minor = DRM_HEDDLE_MINOR,
};

static int __init heddle_init(void)
{
	int err;

	heddle_cleanup_wq = alloc_workqueue("heddle-cleanup", WQ_UNBOUND, 0);
	if (!heddle_cleanup_wq)
		return -ENOMEM;

	err = pci_register_driver(&heddle_pci_driver);
	if (err)
		destroy_workqueue(heddle_cleanup_wq);

	return err;
}
module_init(heddle_init);

static void __exit heddle_exit(void)
{
	pci_unregister_driver(&heddle_pci_driver);
	destroy_workqueue(heddle_cleanup_wq);
}
module_exit(heddle_exit);

MODULE_DESCRIPTION("Driver for the Heddle SIMT accelerator");
MODULE_FIRMWARE(HEDDLE_FW_NAME);
MODULE_IMPORT_NS("DMA_BUF");
MODULE_LICENSE("Dual MIT/GPL");
