// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The card's files in debugfs. Reading them does not wake a card that sleeps. */
#include <drm/drm_debugfs.h>
#include <drm/drm_file.h>
#include <drm/drm_print.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "heddle_debugfs.h"
#include "heddle_device.h"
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

static int show_queues(struct seq_file *m, void *unused)
{
	struct heddle_device *hdev = seq_to_device(m);
	struct heddle_queue *queue;

	seq_puts(m, "queue priority  submitted     reaped unfreed process\n");

	spin_lock_irq(&hdev->job_lock);
	list_for_each_entry(queue, &hdev->queues, link) {
		seq_printf(m, "%5u %8u %10llu %10llu %7d ", queue->index, queue->priority,
			   queue->ring.submitted, queue->ring.reaped,
			   atomic_read(&queue->job_count));
		show_process(m, queue->file);
	}
	spin_unlock_irq(&hdev->job_lock);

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
	{ "mappings", show_mappings },
};

void heddle_debugfs_init(struct heddle_device *hdev)
{
	drm_debugfs_add_files(&hdev->drm, heddle_debugfs_files, ARRAY_SIZE(heddle_debugfs_files));
}
