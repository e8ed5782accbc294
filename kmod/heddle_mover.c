// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Copies between VRAM and host memory. They are synchronous, so a buffer is in
 * one place or the other whenever its reservation is unlocked, and no job has to
 * wait for a move's fence.
 */
#include <drm/drm_drv.h>
#include <drm/drm_managed.h>
#include <linux/dma-mapping.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_mover.h"
#include "heddle_recovery.h"

/* A list that a recovery cut short is run again afterwards. */
#define ATTEMPTS	3

int heddle_mover_init(struct heddle_device *hdev)
{
	struct heddle_mover *mover = &hdev->mover;

	static_assert(HEDDLE_MOVE_MAX_COUNT * sizeof(*mover->list) <= PAGE_SIZE);

	mover->list = dmam_alloc_coherent(hdev->drm.dev, PAGE_SIZE, &mover->list_dma, GFP_KERNEL);
	return mover->list ? drmm_mutex_init(&hdev->drm, &mover->lock) : -ENOMEM;
}

static u64 copy_size(const struct heddle_spans *to, const struct heddle_spans *from)
{
	return min(heddle_spans_size(to), heddle_spans_size(from));
}

u32 heddle_mover_describe(struct heddle_move *list, const struct heddle_spans *to,
			  const struct heddle_spans *from, u64 *done)
{
	u64 end = min(copy_size(to, from), *done + HEDDLE_MOVE_MAX_SIZE);
	u32 count;

	for (count = 0; count < HEDDLE_MOVE_MAX_COUNT && *done < end; count++) {
		u64 size = end - *done;
		u64 target = heddle_spans_find(to, *done, &size);
		u64 source = heddle_spans_find(from, *done, &size);

		list[count] = (struct heddle_move){
			.vram_offset = to->on_bus ? source : target,
			.bus_address = to->on_bus ? target : source,
			.size = size,
			.flags = to->on_bus ? HEDDLE_MOVE_TO_HOST : 0,
		};
		*done += size;
	}
	return count;
}

/* Advances @done only on success. */
static int run_list(struct heddle_device *hdev, const struct heddle_spans *to,
		    const struct heddle_spans *from, u64 *done)
{
	struct heddle_mover *mover = &hdev->mover;
	u64 reached = *done;
	int err;

	guard(mutex)(&mover->lock);

	err = heddle_hw_move_begin(&hdev->hw) ?:
	      heddle_hw_move(&hdev->hw, mover->list_dma,
			     heddle_mover_describe(mover->list, to, from, &reached));
	if (!err)
		*done = reached;

	return err;
}

int heddle_mover_copy_offline(struct heddle_device *hdev, const struct heddle_spans *to,
			      const struct heddle_spans *from)
{
	int err = 0;

	for (u64 done = 0; done < copy_size(to, from) && !err;)
		err = run_list(hdev, to, from, &done);

	return err;
}

int heddle_mover_copy(struct heddle_device *hdev, const struct heddle_spans *to,
		      const struct heddle_spans *from)
{
	unsigned int failures = 0;
	int err = 0, cookie;

	if (!drm_dev_enter(&hdev->drm, &cookie))
		return -ENODEV;

	for (u64 done = 0; done < copy_size(to, from) && failures < ATTEMPTS;) {
		heddle_access_begin(hdev);
		err = READ_ONCE(hdev->error) ?: run_list(hdev, to, from, &done);
		heddle_access_end(hdev);
		if (!err)
			continue;

		/* The caller may free the target, so a mover that is still busy must be stopped. */
		if (err == -ETIMEDOUT)
			heddle_recover_and_wait(hdev, "a move did not finish");
		failures++;
	}
	drm_dev_exit(cookie);
	return err;
}
