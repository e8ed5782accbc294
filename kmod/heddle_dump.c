// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The devcoredump of a hang. The state is captured on the way to signalling
 * fences, into memory that was set aside; a worker publishes it later.
 */
#include <linux/devcoredump.h>
#include <linux/vmalloc.h>

#include "heddle_access.h"
#include "heddle_device.h"
#include "heddle_dump.h"
#include "heddle_file.h"
#include "heddle_queue.h"
#include "uapi/heddle_dump.h"

struct heddle_dump_file {
	struct heddle_dump_header header;
	struct heddle_dump_queue queues[HEDDLE_MAX_QUEUES];
};

/**
 * struct heddle_dump - the latest capture
 * @dev: the card
 * @publish_work: hands a copy to devcoredump
 * @lock: nests in fw_lock
 * @file: the capture
 */
struct heddle_dump {
	struct device *dev;
	struct work_struct publish_work;
	struct mutex lock; /* guards @file */
	struct heddle_dump_file file;
};

static void capture_ring(struct heddle_queue *queue, struct heddle_dump_queue *out)
{
	const struct heddle_ring_state *ring = &queue->ring;
	const struct heddle_ring_slot *oldest;

	lockdep_assert_held(&queue->hdev->job_lock);

	out->flags = heddle_queue_is_guilty(queue) ? HEDDLE_DUMP_GUILTY : 0;
	out->submitted = ring->submitted;
	out->reaped = ring->reaped;
	out->completed = READ_ONCE(ring->shared->completed);
	if (!heddle_ring_pending(ring))
		return;

	oldest = &ring->shared->slots[ring->reaped % HEDDLE_RING_SLOTS];
	out->commands = oldest->commands;
	out->commands_size = oldest->size;
}

static void capture_queue(struct heddle_queue *queue, struct heddle_dump_queue *out)
{
	*out = (struct heddle_dump_queue){
		.index = queue->index,
		.priority = queue->priority,
		.pid = queue->file->pid,
		.progress = heddle_read(queue->hdev, HEDDLE_REG_PROGRESS(queue->index)),
	};
	strscpy(out->process, queue->file->process);
	spin_lock_irq(&queue->hdev->job_lock);
	capture_ring(queue, out);
	spin_unlock_irq(&queue->hdev->job_lock);

	/* An idle queue's registers may show an earlier client's command. */
	for (unsigned int i = 0; out->commands && i < HEDDLE_COMMAND_WORDS; i++)
		out->command[i] = heddle_read(queue->hdev, HEDDLE_REG_COMMAND(queue->index, i));
}

void heddle_dump_capture(struct heddle_device *hdev, const char *reason)
{
	struct heddle_dump *dump = hdev->dump;
	struct heddle_dump_header *header = &dump->file.header;
	struct heddle_queue *queue;

	lockdep_assert_held(&hdev->fw_lock);
	guard(mutex)(&dump->lock);

	*header = (struct heddle_dump_header){
		.magic = HEDDLE_DUMP_MAGIC,
		.version = HEDDLE_DUMP_VERSION,
		.header_size = sizeof(*header),
		.queue_size = sizeof(dump->file.queues[0]),
		.time_ns = ktime_get_real_ns(),
		.hardware_version = hdev->info.hardware_version,
		.firmware_version = hdev->info.firmware_version,
		.firmware_state = heddle_read(hdev, HEDDLE_REG_FW_STATE),
		.crash_pc = heddle_read(hdev, HEDDLE_REG_FW_CRASH_PC),
		.mailbox_command = heddle_read(hdev, HEDDLE_REG_MBOX_COMMAND),
		.mailbox_request = heddle_read(hdev, HEDDLE_REG_MBOX_REQUEST),
		.mailbox_reply = heddle_read(hdev, HEDDLE_REG_MBOX_REPLY),
	};
	strscpy(header->device, dev_name(dump->dev));
	strscpy(header->reason, reason);

	list_for_each_entry(queue, &hdev->queues, link)
		capture_queue(queue, &dump->file.queues[header->queue_count++]);

	queue_work(system_dfl_wq, &dump->publish_work);
}

static void publish_work(struct work_struct *work)
{
	struct heddle_dump *dump = container_of(work, struct heddle_dump, publish_work);
	void *copy = vmalloc(sizeof(dump->file));
	size_t size;

	if (!copy)
		return;

	mutex_lock(&dump->lock);
	size = offsetof(struct heddle_dump_file, queues[dump->file.header.queue_count]);
	memcpy(copy, &dump->file, size);
	mutex_unlock(&dump->lock);

	/* A device has one dump at a time, and the core would keep the older. */
	dev_coredump_put(dump->dev);
	dev_coredumpv(dump->dev, copy, size, GFP_KERNEL);
}

static void withdraw_dump(void *data)
{
	struct heddle_dump *dump = data;

	cancel_work_sync(&dump->publish_work);
	dev_coredump_put(dump->dev);
	mutex_destroy(&dump->lock);
	kvfree(dump);
}

int heddle_dump_init(struct heddle_device *hdev)
{
	struct heddle_dump *dump = kvzalloc(sizeof(*dump), GFP_KERNEL);

	if (!dump)
		return -ENOMEM;

	dump->dev = hdev->drm.dev;
	INIT_WORK(&dump->publish_work, publish_work);
	mutex_init(&dump->lock);
	hdev->dump = dump;
	return devm_add_action_or_reset(dump->dev, withdraw_dump, dump);
}
