// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The ioctls of uapi/heddle_accel.h, but for those of jobs. */
#include <drm/drm_file.h>
#include <linux/capability.h>
#include <linux/uaccess.h>

#include "heddle_access.h"
#include "heddle_args.h"
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_exec.h"
#include "heddle_file.h"
#include "heddle_ioctl.h"
#include "heddle_queue.h"
#include "heddle_vm.h"

static int get_info_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct heddle_device *hdev = to_heddle_device(drm);
	struct drm_heddle_get_info *args = data;

	*args = hdev->info;
	args->vram_free = heddle_vram_available(&hdev->vram);
	return 0;
}

static int query_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct heddle_device *hdev = to_heddle_device(drm);
	struct drm_heddle_query *args = data;

	if (args->what != DRM_HEDDLE_QUERY_PRESET)
		return -EINVAL;
	if (copy_to_user(u64_to_user_ptr(args->pointer), hdev->preset,
			 min(args->size, hdev->preset_size)))
		return -EFAULT;

	args->size = hdev->preset_size;
	return 0;
}

static int get_time_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct heddle_device *hdev = to_heddle_device(drm);
	struct drm_heddle_get_time *args = data;
	u64 before;

	heddle_access_begin(hdev);
	before = ktime_get_ns();
	args->device_ns = heddle_read(hdev, HEDDLE_REG_TIME);
	args->host_ns = before + (ktime_get_ns() - before) / 2;
	heddle_access_end(hdev);

	return args->device_ns == U64_MAX ? -ENODEV : 0;
}

/* Consumes the reference to @gem, which may be an error. */
static int publish_buffer(struct drm_file *file, struct drm_gem_object *gem, u32 *handle)
{
	int err;

	if (IS_ERR(gem))
		return PTR_ERR(gem);

	err = drm_gem_handle_create(file, gem, handle);
	drm_gem_object_put(gem);
	return err;
}

static int bo_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct heddle_file *hfile = file->driver_priv;
	struct drm_heddle_bo_create *args = data;
	struct drm_gem_object *gem;
	int err;

	err = heddle_check_bo_create(args);
	if (err)
		return err;

	if (args->flags & DRM_HEDDLE_BO_HOST)
		gem = heddle_bo_create_host(hfile, args->size, args->flags);
	else
		gem = heddle_bo_create_movable(hfile, args->size, args->flags);

	return publish_buffer(file, gem, &args->handle);
}

static int bo_userptr_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_heddle_bo_userptr *args = data;
	struct drm_gem_object *gem;
	int err;

	err = heddle_check_bo_userptr(args);
	if (err)
		return err;

	gem = heddle_bo_create_userptr(file->driver_priv, args->address, args->size,
				       args->flags & DRM_HEDDLE_USERPTR_READ_ONLY);
	return publish_buffer(file, gem, &args->handle);
}

static int bo_mmap_offset_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_heddle_bo_mmap_offset *args = data;
	struct drm_gem_object *gem;
	int err;

	if (args->pad)
		return -EINVAL;

	gem = drm_gem_object_lookup(file, args->handle);
	if (!gem)
		return -ENOENT;

	err = gem->funcs->mmap ? drm_gem_create_mmap_offset(gem) : -EINVAL;
	if (!err)
		args->offset = drm_vma_node_offset_addr(&gem->vma_node);

	drm_gem_object_put(gem);
	return err;
}

static int vm_bind_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct heddle_file *hfile = file->driver_priv;
	struct drm_heddle_vm_bind *args = data;
	struct drm_heddle_bind_op *ops;
	int err;

	args->done = 0;
	if (args->pad)
		return -EINVAL;

	ops = heddle_copy_array(&args->ops, sizeof(*ops), DRM_HEDDLE_MAX_BIND_OPS);
	if (IS_ERR(ops))
		return PTR_ERR(ops);

	err = heddle_vm_bind(hfile->vm, file, ops, args->ops.count, &args->done);
	kvfree(ops);
	return err;
}

static int queue_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct heddle_file *hfile = file->driver_priv;
	struct drm_heddle_queue_create *args = data;
	struct heddle_queue *queue;
	int err;

	err = heddle_check_queue_create(args);
	if (err)
		return err;
	if (args->priority == DRM_HEDDLE_PRIORITY_HIGH && !capable(CAP_SYS_NICE))
		return -EACCES;

	if (args->flags & DRM_HEDDLE_QUEUE_SYSTEM_SVM)
		err = heddle_can_preempt(hfile->hdev) ? heddle_mirror_attach(hfile->vm) :
							-EOPNOTSUPP;
	if (err)
		return err;

	queue = heddle_queue_create(hfile, args->priority, args->flags);
	if (IS_ERR(queue))
		return PTR_ERR(queue);

	scoped_guard(mutex, &hfile->lock)
		err = xa_alloc(&hfile->queues, &args->queue, queue,
			       XA_LIMIT(1, DRM_HEDDLE_MAX_QUEUES), GFP_KERNEL);
	if (err)
		heddle_queue_destroy(queue);

	return err == -EBUSY ? -ENOSPC : err;
}

static int queue_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct heddle_file *hfile = file->driver_priv;
	struct drm_heddle_queue_destroy *args = data;
	struct heddle_queue *queue;

	if (args->pad)
		return -EINVAL;

	scoped_guard(mutex, &hfile->lock)
		queue = xa_erase(&hfile->queues, args->queue);
	if (!queue)
		return -ENOENT;

	heddle_queue_destroy(queue);
	return 0;
}

const struct drm_ioctl_desc heddle_ioctls[] = {
	DRM_IOCTL_DEF_DRV(HEDDLE_GET_INFO, get_info_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_GET_TIME, get_time_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_BO_CREATE, bo_create_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_BO_USERPTR, bo_userptr_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_BO_MMAP_OFFSET, bo_mmap_offset_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_VM_BIND, vm_bind_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_QUEUE_CREATE, queue_create_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_QUEUE_DESTROY, queue_destroy_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_SUBMIT, heddle_submit_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_QUERY, query_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_EXEC, heddle_exec_ioctl, 0),
	DRM_IOCTL_DEF_DRV(HEDDLE_EVENT_WAIT, heddle_event_wait_ioctl, 0),
};
