// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Who uses how much of the engines and of memory; see Documentation/gpu/drm-usage-stats.rst. */
#include <drm/drm_file.h>
#include <drm/drm_print.h>

#include "heddle_access.h"
#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_queue.h"
#include "heddle_usage.h"

static const char *const engine_names[HEDDLE_ENGINE_COUNT] = {
	[HEDDLE_ENGINE_COMPUTE] = "compute",
	[HEDDLE_ENGINE_COPY_IN] = "copy-in",
	[HEDDLE_ENGINE_COPY_OUT] = "copy-out",
};

/* The registers count on from whoever had the queue's index before. */
void heddle_usage_begin(struct heddle_queue *queue)
{
	for (unsigned int i = 0; i < HEDDLE_ENGINE_COUNT; i++)
		queue->busy_seen[i] = heddle_read(queue->hdev, HEDDLE_REG_BUSY(queue->index, i));
}

void heddle_usage_collect(struct heddle_queue *queue)
{
	struct heddle_device *hdev = queue->hdev;

	lockdep_assert_held(&hdev->fw_lock);

	if (hdev->error || hdev->outages)
		return;

	for (unsigned int i = 0; i < HEDDLE_ENGINE_COUNT; i++) {
		u64 busy = heddle_read(hdev, HEDDLE_REG_BUSY(queue->index, i));

		/* Whatever the card says, the totals may only grow. */
		if (busy == U64_MAX || busy < queue->busy_seen[i])
			continue;

		queue->file->busy_ns[i] += busy - queue->busy_seen[i];
		hdev->busy_ns[i] += busy - queue->busy_seen[i];
		queue->busy_seen[i] = busy;
	}
}

void heddle_usage_collect_all(struct heddle_device *hdev)
{
	struct heddle_queue *queue;

	list_for_each_entry(queue, &hdev->queues, link)
		heddle_usage_collect(queue);
}

static void show_engines(struct drm_printer *p, struct heddle_device *hdev, const u64 *busy_ns)
{
	guard(mutex)(&hdev->fw_lock);

	heddle_usage_collect_all(hdev);
	for (unsigned int i = 0; i < HEDDLE_ENGINE_COUNT; i++)
		drm_printf(p, "drm-engine-%s:\t%llu ns\n", engine_names[i], busy_ns[i]);
}

static void show_counters(struct drm_printer *p, const atomic64_t *counters)
{
	static const char *const keys[HEDDLE_COUNTERS] = {
		[HEDDLE_COUNT_MOVED_IN] = "heddle-moved-in-bytes",
		[HEDDLE_COUNT_MOVED_OUT] = "heddle-moved-out-bytes",
		[HEDDLE_COUNT_EVICTIONS] = "heddle-evictions",
		[HEDDLE_COUNT_FAULTS] = "heddle-faults",
		[HEDDLE_COUNT_PREEMPTIONS] = "heddle-preemptions",
	};

	for (unsigned int i = 0; i < HEDDLE_COUNTERS; i++)
		drm_printf(p, "%s:\t%lld\n", keys[i], atomic64_read(&counters[i]));
}

void heddle_usage_show_card(struct drm_printer *p, struct heddle_device *hdev)
{
	drm_printf(p, "vram-size:\t%llu\n", hdev->info.vram_size);
	drm_printf(p, "vram-free:\t%llu\n", heddle_vram_available(&hdev->vram));
	drm_printf(p, "vram-pinned:\t%lld\n", atomic64_read(&hdev->pinned_vram));
	show_engines(p, hdev, hdev->busy_ns);
	show_counters(p, hdev->counters);
}

/*
 * It counts the buffers that the file has a handle to. Each is in the total of the region
 * that it was made for, and resident in the one where it is.
 */
static void show_memory(struct drm_printer *p, struct drm_file *file)
{
	struct drm_memory_stats vram = {}, host = {};
	struct drm_gem_object *gem;
	int handle;

	spin_lock(&file->table_lock);
	idr_for_each_entry(&file->object_idr, gem, handle) {
		struct heddle_bo *bo = to_heddle_bo(gem);
		struct drm_memory_stats *stats = heddle_bo_can_move(bo) ? &vram : &host;

		if (READ_ONCE(bo->in_vram))
			vram.resident += gem->size;
		else if (READ_ONCE(bo->spans))
			host.resident += gem->size;

		if (drm_gem_object_is_shared_for_memory_stats(gem))
			stats->shared += gem->size;
		else
			stats->private += gem->size;
	}
	spin_unlock(&file->table_lock);

	drm_print_memory_stats(p, &vram, DRM_GEM_OBJECT_RESIDENT, "vram");
	drm_print_memory_stats(p, &host, DRM_GEM_OBJECT_RESIDENT, "memory");
}

void heddle_usage_show_file(struct drm_printer *p, struct drm_file *file)
{
	struct heddle_file *hfile = file->driver_priv;

	show_engines(p, to_heddle_device(file->minor->dev), hfile->busy_ns);
	show_memory(p, file);
	show_counters(p, hfile->tenant->counters);
}
