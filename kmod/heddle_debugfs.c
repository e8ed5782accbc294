// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The card's files in debugfs. Reading them does not wake a card that sleeps. */
#include <drm/drm_debugfs.h>
#include <drm/drm_file.h>
#include <drm/drm_print.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "heddle_bo.h"
#include "heddle_debugfs.h"
#include "heddle_device.h"
#include "heddle_file.h"
#include "heddle_queue.h"
#include "heddle_recovery.h"
#include "heddle_usage.h"
#include "heddle_vm.h"

static struct heddle_device *seq_to_device(struct seq_file *m)
{
	struct drm_debugfs_entry *entry = m->private;

	return to_heddle_device(entry->dev);
}

/* A process chooses its own name, which must not pass for another line. */
static void show_process(struct seq_file *m, const struct heddle_file *hfile)
{
	seq_printf(m, "%d ", hfile->pid);
	seq_escape_str(m, hfile->process, ESCAPE_OCTAL | ESCAPE_NAP, NULL);
	seq_putc(m, '\n');
}

static const char *describe_state(const struct heddle_device *hdev)
{
	if (hdev->error)
		return "failed";
	if (hdev->outages == HEDDLE_OUTAGE_SLEEP)
		return "asleep";

	return hdev->outages ? "recovering" : "running";
}

/* Paragraphs of "key:\tvalue" lines: the card's, then one for each open file. */
static int show_usage(struct seq_file *m, void *unused)
{
	struct heddle_device *hdev = seq_to_device(m);
	struct drm_printer p = drm_seq_file_printer(m);
	struct drm_file *file;

	scoped_guard(mutex, &hdev->fw_lock) {
		seq_printf(m, "state:\t%s\n", describe_state(hdev));
		seq_printf(m, "aborts:\t%u\nreloads:\t%u\nresets:\t%u\n", hdev->recoveries.aborts,
			   hdev->recoveries.reloads, hdev->recoveries.resets);
	}
	seq_printf(m, "node:\t%u\n", hdev->drm.accel->index);
	seq_printf(m, "compute-units:\t%u\n", hdev->info.compute_units);
	heddle_usage_show_card(&p, hdev);

	guard(mutex)(&hdev->drm.filelist_mutex);
	list_for_each_entry_reverse(file, &hdev->drm.filelist, lhead) {
		seq_printf(m, "\ndrm-client-id:\t%llu\nprocess:\t", file->client_id);
		show_process(m, file->driver_priv);
		heddle_usage_show_file(&p, file);
	}
	return 0;
}

static const char *describe_queue(const struct heddle_queue *queue)
{
	if (!heddle_queue_is_long_running(queue))
		return "ordinary";
	if (queue->fault.state != HEDDLE_FAULT_NONE)
		return "faulted";

	return queue->file->may_run || list_empty(&queue->jobs) ? "long-running" : "preempted";
}

static int show_queues(struct seq_file *m, void *unused)
{
	struct heddle_device *hdev = seq_to_device(m);
	struct heddle_queue *queue;

	seq_puts(m, "queue priority  submitted     reaped    jobs state        process\n");

	spin_lock_irq(&hdev->job_lock);
	list_for_each_entry(queue, &hdev->queues, link) {
		seq_printf(m, "%5u %8u %10llu %10llu %7llu %-12s ", queue->index, queue->priority,
			   queue->ring.submitted, queue->ring.reaped,
			   queue->last_seqno - queue->retired, describe_queue(queue));
		show_process(m, queue->file);
	}
	spin_unlock_irq(&hdev->job_lock);

	return 0;
}

static void show_buffer(struct seq_file *m, u64 client_id, int handle, const struct heddle_bo *bo)
{
	static const char *const kinds[] = {
		[HEDDLE_BO_MOVABLE] = "vram",
		[HEDDLE_BO_MANAGED] = "managed",
		[HEDDLE_BO_HOST] = "host",
		[HEDDLE_BO_USERPTR] = "userptr",
		[HEDDLE_BO_IMPORTED] = "imported",
	};
	const char *place = READ_ONCE(bo->spans) ? "bus" : "nowhere";

	seq_printf(m, "%6llu %6d %12zu %-8s %s\n", client_id, handle, bo->gem.size, kinds[bo->kind],
		   READ_ONCE(bo->in_vram) ? "vram" : place);
}

static int show_buffers(struct seq_file *m, void *unused)
{
	struct drm_device *drm = &seq_to_device(m)->drm;
	struct drm_gem_object *gem;
	struct drm_file *file;
	int handle;

	seq_puts(m, "client handle         size kind     place\n");

	guard(mutex)(&drm->filelist_mutex);
	list_for_each_entry_reverse(file, &drm->filelist, lhead) {
		spin_lock(&file->table_lock);
		idr_for_each_entry(&file->object_idr, gem, handle)
			show_buffer(m, file->client_id, handle, to_heddle_bo(gem));
		spin_unlock(&file->table_lock);
	}
	return 0;
}

static int show_mappings(struct seq_file *m, void *unused)
{
	struct drm_device *drm = &seq_to_device(m)->drm;
	struct drm_file *file;

	guard(mutex)(&drm->filelist_mutex);
	list_for_each_entry_reverse(file, &drm->filelist, lhead) {
		struct heddle_file *hfile = file->driver_priv;

		seq_printf(m, "client %llu, process ", file->client_id);
		show_process(m, hfile);
		heddle_vm_show(hfile->vm, m);
	}
	return 0;
}

static const struct drm_debugfs_info heddle_debugfs_files[] = {
	{ "usage", show_usage },
	{ "queues", show_queues },
	{ "buffers", show_buffers },
	{ "mappings", show_mappings },
};

void heddle_debugfs_init(struct heddle_device *hdev)
{
	drm_debugfs_add_files(&hdev->drm, heddle_debugfs_files, ARRAY_SIZE(heddle_debugfs_files));
}
