// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Which fences others can wait for, so that the watchdog bounds just those.
 *
 * The driver puts no fence on a buffer, so one leaves its file in two ways:
 *
 * - In a sync file. That fence is then shared, with the earlier ones of its
 *   queue, and in time with each in-fence that holds those up.
 * - In a syncobj that another file has too. Any fence may be put there, without
 *   the driver's knowledge, so all of the file's count as shared.
 *
 * The DRM core tells a driver of neither. Looking at the arguments before the
 * core does would not do, as user space could change them in between. So the
 * driver serves the two calls for sync files itself, and assumes the worst of
 * whatever it passes on.
 */
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_ioctl.h>
#include <drm/drm_syncobj.h>
#include <linux/dma-fence-unwrap.h>
#include <linux/file.h>
#include <linux/sync_file.h>
#include <linux/uaccess.h>

#include "heddle_device.h"
#include "heddle_job.h"
#include "heddle_queue.h"
#include "heddle_share.h"

/* Notes that others may wait for a fence, and so for each of this card's that is part of it. */
static void share_fence(struct heddle_device *hdev, struct dma_fence *fence)
{
	struct dma_fence_unwrap cursor;
	struct heddle_queue *queue;
	struct dma_fence *part;

	dma_fence_unwrap_for_each(part, &cursor, fence) {
		spin_lock_irq(&hdev->job_lock);
		list_for_each_entry(queue, &hdev->queues, link) {
			if (queue->fence_context == part->context)
				queue->shared_seqno = max(queue->shared_seqno, part->seqno);
		}
		spin_unlock_irq(&hdev->job_lock);
	}
}

/**
 * heddle_share_follow() - shares the in-fence that a shared job is waiting for
 * @queue: the job's queue; only its oldest job is looked at
 *
 * The watchdog calls this at each look, and so follows a chain of dependencies
 * one step at a time, to the job that is running.
 *
 * Return: whether others may be waiting for the queue's oldest job.
 */
bool heddle_share_follow(struct heddle_queue *queue)
{
	struct dma_fence *obstacle = NULL;
	bool shared;

	scoped_guard(spinlock_irq, &queue->hdev->job_lock) {
		u64 oldest = heddle_jobs_oldest_seqno(queue);

		shared = oldest && oldest <= queue->shared_seqno;
		if (shared)
			obstacle = heddle_jobs_get_obstacle(queue);
	}
	if (obstacle)
		share_fence(queue->hdev, obstacle);
	dma_fence_put(obstacle);

	return shared || READ_ONCE(queue->file->shares_syncobjs);
}

static int export_sync_file(struct drm_file *file, u32 handle, __s32 __user *result)
{
	struct sync_file *sync_file;
	struct dma_fence *fence;
	int err, fd;

	err = drm_syncobj_find_fence(file, handle, 0, 0, &fence);
	if (err)
		return err;

	sync_file = sync_file_create(fence);
	dma_fence_put(fence);
	if (!sync_file)
		return -ENOMEM;

	fd = get_unused_fd_flags(O_CLOEXEC);
	err = fd < 0 ? fd : put_user(fd, result);
	if (err) {
		if (fd >= 0)
			put_unused_fd(fd);
		fput(sync_file->file);
		return err;
	}

	share_fence(to_heddle_device(file->minor->dev), sync_file->fence);
	fd_install(fd, sync_file->file);
	return 0;
}

static int import_sync_file(struct drm_file *file, u32 handle, int fd)
{
	struct dma_fence *fence = sync_file_get_fence(fd);
	struct drm_syncobj *syncobj;

	if (!fence)
		return -EINVAL;

	syncobj = drm_syncobj_find(file, handle);
	if (syncobj) {
		drm_syncobj_replace_fence(syncobj, fence);
		drm_syncobj_put(syncobj);
	}
	dma_fence_put(fence);
	return syncobj ? 0 : -ENOENT;
}

long heddle_share_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	bool exports = DRM_IOCTL_NR(cmd) == DRM_IOCTL_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD);
	const size_t size = offsetofend(struct drm_syncobj_handle, pad);
	struct drm_syncobj_handle __user *user = (void __user *)arg;
	struct drm_file *file = filp->private_data;
	struct heddle_file *hfile = file->driver_priv;
	struct drm_syncobj_handle args = {};

	if (drm_dev_is_unplugged(file->minor->dev))
		return -ENODEV;
	if (_IOC_SIZE(cmd) >= size && copy_from_user(&args, user, size))
		return -EFAULT;
	if (args.pad)
		return -EINVAL;

	if (exports && args.flags == DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE)
		return export_sync_file(file, args.handle, &user->fd);
	if (!exports && args.flags == DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE)
		return import_sync_file(file, args.handle, args.fd);

	WRITE_ONCE(hfile->shares_syncobjs, true);
	return drm_ioctl(filp, cmd, arg);
}
