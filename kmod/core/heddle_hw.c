// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "heddle_hw.h"

static __u64 firmware_state(struct heddle_hw *hw)
{
	return hw->ops->read(hw, HEDDLE_REG_FW_STATE);
}

static bool has_stopped(struct heddle_hw *hw)
{
	return firmware_state(hw) == HEDDLE_FW_STOPPED;
}

int heddle_hw_stop(struct heddle_hw *hw)
{
	hw->ops->write(hw, HEDDLE_REG_CP_CONTROL, HEDDLE_CP_STOP);
	return hw->ops->wait(hw, has_stopped);
}

static bool has_booted_or_crashed(struct heddle_hw *hw)
{
	__u64 state = firmware_state(hw);

	return state == HEDDLE_FW_READY || state == HEDDLE_FW_CRASHED;
}

int heddle_hw_boot(struct heddle_hw *hw, const struct heddle_fw_image *image)
{
	__u64 word;
	int err;

	err = heddle_hw_stop(hw);
	if (err)
		return err;

	for (__u32 offset = 0; offset < image->payload_size; offset += sizeof(word)) {
		memcpy(&word, image->payload + offset, sizeof(word));
		hw->ops->write(hw, HEDDLE_REG_SRAM + offset, word);
	}

	/* The new firmware must not find a request that the old one left unanswered. */
	hw->request = hw->ops->read(hw, HEDDLE_REG_MBOX_REPLY);
	hw->ops->write(hw, HEDDLE_REG_MBOX_REQUEST, hw->request);

	hw->ops->write(hw, HEDDLE_REG_CP_ENTRY, image->entry);
	hw->ops->write(hw, HEDDLE_REG_CP_CONTROL, HEDDLE_CP_RUN);
	err = hw->ops->wait(hw, has_booted_or_crashed);
	if (err)
		return err;
	if (firmware_state(hw) != HEDDLE_FW_READY)
		return -EIO;

	return hw->ops->read(hw, HEDDLE_REG_FW_VERSION) == image->version ? 0 : -EPROTO;
}

static bool has_replied(struct heddle_hw *hw)
{
	return hw->ops->read(hw, HEDDLE_REG_MBOX_REPLY) == hw->request;
}

static bool has_replied_or_died(struct heddle_hw *hw)
{
	return has_replied(hw) || firmware_state(hw) != HEDDLE_FW_READY;
}

static int call_firmware(struct heddle_hw *hw, enum heddle_mbox_command command,
			 const __u64 args[HEDDLE_MBOX_ARGS])
{
	int err;

	hw->ops->write(hw, HEDDLE_REG_MBOX_COMMAND, command);
	for (unsigned int i = 0; i < HEDDLE_MBOX_ARGS; i++)
		hw->ops->write(hw, HEDDLE_REG_MBOX_ARG(i), args[i]);
	hw->ops->write(hw, HEDDLE_REG_MBOX_REQUEST, ++hw->request);

	err = hw->ops->wait(hw, has_replied_or_died);
	if (err)
		return err;
	if (!has_replied(hw) || hw->ops->read(hw, HEDDLE_REG_MBOX_RESULT) != HEDDLE_MBOX_OK)
		return -EIO;

	return 0;
}

int heddle_hw_queue_create(struct heddle_hw *hw, __u32 queue, __u64 ring_bus_address,
			   __u64 root_table, __u32 priority)
{
	const __u64 args[HEDDLE_MBOX_ARGS] = { queue, ring_bus_address, root_table, priority };

	return call_firmware(hw, HEDDLE_MBOX_QUEUE_CREATE, args);
}

int heddle_hw_queue_destroy(struct heddle_hw *hw, __u32 queue)
{
	const __u64 args[HEDDLE_MBOX_ARGS] = { queue };

	return call_firmware(hw, HEDDLE_MBOX_QUEUE_DESTROY, args);
}

int heddle_hw_job_abort(struct heddle_hw *hw, __u32 queue, __u64 job)
{
	const __u64 args[HEDDLE_MBOX_ARGS] = { queue, job };

	return call_firmware(hw, HEDDLE_MBOX_JOB_ABORT, args);
}

int heddle_hw_queue_suspend(struct heddle_hw *hw, __u32 queue)
{
	const __u64 args[HEDDLE_MBOX_ARGS] = { queue };

	return call_firmware(hw, HEDDLE_MBOX_QUEUE_SUSPEND, args);
}

int heddle_hw_queue_resume(struct heddle_hw *hw, __u32 queue)
{
	const __u64 args[HEDDLE_MBOX_ARGS] = { queue };

	return call_firmware(hw, HEDDLE_MBOX_QUEUE_RESUME, args);
}

int heddle_hw_faults_enable(struct heddle_hw *hw, __u32 queue)
{
	const __u64 args[HEDDLE_MBOX_ARGS] = { queue };

	return call_firmware(hw, HEDDLE_MBOX_FAULTS_ENABLE, args);
}

int heddle_hw_fault_resolve(struct heddle_hw *hw, __u32 queue, __u64 number, bool repaired)
{
	const __u64 args[HEDDLE_MBOX_ARGS] = {
		queue, number, repaired ? HEDDLE_FAULT_REPLAY : HEDDLE_FAULT_FAIL
	};

	return call_firmware(hw, HEDDLE_MBOX_FAULT_RESOLVE, args);
}

static void begin_sequence(struct heddle_hw *hw)
{
	if (hw->ops->begin)
		hw->ops->begin(hw);
}

static int end_sequence(struct heddle_hw *hw, int result)
{
	if (hw->ops->end)
		hw->ops->end(hw);

	return result;
}

static bool has_flushed(struct heddle_hw *hw)
{
	return hw->ops->read(hw, HEDDLE_REG_MMU_FLUSHED) == hw->flush;
}

int heddle_hw_flush(struct heddle_hw *hw)
{
	/* An earlier driver may have left any value there, and the new one must differ. */
	hw->flush++;
	if (has_flushed(hw))
		hw->flush++;

	hw->ops->write(hw, HEDDLE_REG_MMU_FLUSH, hw->flush);
	return hw->ops->wait(hw, has_flushed);
}

static bool scrubber_is_idle(struct heddle_hw *hw)
{
	return hw->ops->read(hw, HEDDLE_REG_SCRUB_STATE) != HEDDLE_SCRUB_BUSY;
}

int heddle_hw_scrub(struct heddle_hw *hw, __u64 offset, __u64 size)
{
	int err;

	begin_sequence(hw);

	/* A scrub that was given up on may still be running. */
	err = hw->ops->wait(hw, scrubber_is_idle);

	while (size && !err) {
		__u64 part = size < HEDDLE_SCRUB_MAX_SIZE ? size : HEDDLE_SCRUB_MAX_SIZE;

		hw->ops->write(hw, HEDDLE_REG_SCRUB_OFFSET, offset);
		hw->ops->write(hw, HEDDLE_REG_SCRUB_SIZE, part);
		err = hw->ops->wait(hw, scrubber_is_idle);
		if (!err && hw->ops->read(hw, HEDDLE_REG_SCRUB_STATE) != HEDDLE_SCRUB_DONE)
			err = -EIO;

		offset += part;
		size -= part;
	}
	WRITE_ONCE(hw->may_be_scrubbing, err != 0);
	return end_sequence(hw, err);
}

static bool mover_is_idle(struct heddle_hw *hw)
{
	return hw->ops->read(hw, HEDDLE_REG_MOVE_STATE) != HEDDLE_MOVE_BUSY;
}

int heddle_hw_move_begin(struct heddle_hw *hw)
{
	/* The pages of such a scrub have been freed, and may be this move's target. */
	int err = READ_ONCE(hw->may_be_scrubbing) ? hw->ops->wait(hw, scrubber_is_idle) : 0;

	return err ? err : hw->ops->wait(hw, mover_is_idle);
}

int heddle_hw_move(struct heddle_hw *hw, __u64 list_bus_address, __u32 count)
{
	int err;

	hw->ops->write(hw, HEDDLE_REG_MOVE_LIST, list_bus_address);
	hw->ops->write(hw, HEDDLE_REG_MOVE_COUNT, count);
	err = hw->ops->wait(hw, mover_is_idle);
	if (!err && hw->ops->read(hw, HEDDLE_REG_MOVE_STATE) != HEDDLE_MOVE_DONE)
		err = -EIO;

	return err;
}
