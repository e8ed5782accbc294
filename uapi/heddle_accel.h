/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The ioctls of /dev/accel/accelN.
 *
 * Rules for extending them:
 * - Use fixed-width types, natural alignment and explicit padding to 8 bytes.
 *   Pointers are __u64. Padding and unknown flags must be zero.
 * - Add ioctls at the end and fields at the end, with zero keeping the old
 *   meaning. Never reuse a number. Raise the driver's minor version each time.
 * - Pass arrays as struct drm_heddle_array, so that their elements can grow.
 *
 * Each open file has an address space, handles and queues of its own. The
 * generic GEM_CLOSE, PRIME and SYNCOBJ ioctls complete the interface.
 *
 * There are two kinds of queue. An ordinary one takes SUBMIT. Its jobs have
 * dma-fences, which Linux requires to signal soon, so they have a time limit and
 * their page faults are fatal. A long-running one takes EXEC. Its jobs have no
 * fences and no limit, and the driver preempts them when it must move a buffer.
 */
#ifndef HEDDLE_ACCEL_H
#define HEDDLE_ACCEL_H

#ifdef __KERNEL__
#include <uapi/drm/drm.h>
#else
#include <drm.h>
#endif

#include "heddle_types.h"

#define DRM_HEDDLE_NAME			"heddle"
#define DRM_HEDDLE_MAJOR		1
#define DRM_HEDDLE_MINOR		1

#define DRM_HEDDLE_MAX_BIND_OPS		1024	/* in one VM_BIND */
#define DRM_HEDDLE_MAX_SYNCS		1024	/* in each array of one SUBMIT */
#define DRM_HEDDLE_MAX_STRIDE		4096	/* of an array */
#define DRM_HEDDLE_MAX_QUEUES		32	/* of one file */
#define DRM_HEDDLE_MAX_JOBS		32768	/* unfinished, on one queue */
#define DRM_HEDDLE_MAX_TABLES		8192	/* pages of page table, of one file */
#define DRM_HEDDLE_MAX_USES		4096	/* buffers that one EXEC names */
#define DRM_HEDDLE_MAX_EVENT		(1U << 20)	/* the highest number of an event */

/**
 * struct drm_heddle_array - an array in user memory
 * @pointer: its address
 * @count: how many elements it has
 * @stride: the size of one. Bytes past those that the driver knows must be zero.
 */
struct drm_heddle_array {
	__u64 pointer;
	__u32 count;
	__u32 stride;
};

/**
 * struct drm_heddle_get_info - describes the card; every field is an output
 * @hardware_version: major << 16 | minor
 * @firmware_version: major << 16 | minor
 * @vram_size: bytes of VRAM
 * @vram_free: bytes not allocated at the moment
 * @group_private_size: bytes of stack that a whole work-group may use
 * @private_size: bytes of stack that a work-item may use
 * @local_size: bytes of local memory that a work-group may use
 * @max_group_size: work-items in a work-group
 * @compute_units: how many the card has
 * @clock_mhz: their nominal clock
 * @max_queues: how many queues one file may have
 * @timing: the first bytes of DRM_HEDDLE_QUERY_PRESET's answer
 */
struct drm_heddle_get_info {
	__u32 hardware_version;
	__u32 firmware_version;
	__u64 vram_size;
	__u64 vram_free;
	__u64 group_private_size;
	__u32 private_size;
	__u32 local_size;
	__u32 max_group_size;
	__u32 compute_units;
	__u32 clock_mhz;
	__u32 max_queues;
	__u32 timing[64];
};

/* What the card stands for. Only the card and user space know its layout: heddle_preset.h. */
#define DRM_HEDDLE_QUERY_PRESET		0

/**
 * struct drm_heddle_query - reads something whose size may grow
 * @what: a DRM_HEDDLE_QUERY_* value
 * @size: in: the room at @pointer, which may be zero. out: the size of the whole answer.
 * @pointer: receives as much of the answer as fits
 */
struct drm_heddle_query {
	__u32 what;
	__u32 size;
	__u64 pointer;
};

/**
 * struct drm_heddle_get_time - reads both clocks at nearly the same moment
 * @device_ns: out: the clock of completion records
 * @host_ns: out: CLOCK_MONOTONIC
 */
struct drm_heddle_get_time {
	__u64 device_ns;
	__u64 host_ns;
};

/* Place the buffer in host memory, not in VRAM. */
#define DRM_HEDDLE_BO_HOST		0x1
/*
 * Since 1.1. The buffer cannot be exported. In return it shares the lock of the
 * file's address space, so that it adds nothing to a submit or a preemption.
 */
#define DRM_HEDDLE_BO_PRIVATE		0x2
/*
 * Since 1.1, with PRIVATE and without HOST. The whole buffer migrates on demand:
 * to VRAM when a long-running job touches it, and to host memory when the CPU
 * does. If both keep at it, it stays in host memory. Ordinary jobs may not use it.
 */
#define DRM_HEDDLE_BO_MANAGED		0x4

/**
 * struct drm_heddle_bo_create - makes a zeroed buffer
 * @size: a nonzero multiple of 4 KiB
 * @flags: DRM_HEDDLE_BO_* flags
 * @handle: out: its GEM handle
 *
 * A buffer for VRAM may be no larger than that, but together they may be. Those
 * that do not fit lie in host memory for the time being. Their contents, device
 * addresses and CPU mappings stay as they are.
 */
struct drm_heddle_bo_create {
	__u64 size;
	__u32 flags;
	__u32 handle;
};

/* The card only reads these pages; they cannot be bound writable. */
#define DRM_HEDDLE_USERPTR_READ_ONLY	0x1

/**
 * struct drm_heddle_bo_userptr - makes a buffer of the caller's own pages
 * @address: the first one, 4 KiB aligned
 * @size: a nonzero multiple of 4 KiB
 * @flags: DRM_HEDDLE_USERPTR_* flags
 * @handle: out: its GEM handle
 *
 * The pages stay pinned while the buffer lives, and count against
 * RLIMIT_MEMLOCK. Such a buffer cannot be mapped or exported.
 */
struct drm_heddle_bo_userptr {
	__u64 address;
	__u64 size;
	__u32 flags;
	__u32 handle;
};

/**
 * struct drm_heddle_bo_mmap_offset - prepares a buffer for mmap()
 * @handle: the buffer
 * @pad: zero
 * @offset: out: the offset to pass
 */
struct drm_heddle_bo_mmap_offset {
	__u32 handle;
	__u32 pad;
	__u64 offset;
};

#define DRM_HEDDLE_BIND_MAP		0
#define DRM_HEDDLE_BIND_UNMAP		1

/* A mapping is always readable. */
#define DRM_HEDDLE_BIND_WRITE		0x1
#define DRM_HEDDLE_BIND_EXEC		0x2

/**
 * struct drm_heddle_bind_op - one change to the file's address space
 * @op: DRM_HEDDLE_BIND_MAP or DRM_HEDDLE_BIND_UNMAP
 * @flags: the rights of a mapping; zero to unmap
 * @handle: the buffer; zero to unmap
 * @pad: zero
 * @offset: where in the buffer the mapping starts; zero to unmap
 * @address: the device address, within one of the ranges of heddle_mmu.h
 * @size: its length; like @offset and @address, a multiple of 4 KiB
 *
 * Both operations replace whatever lay in the range, splitting mappings as
 * needed. A mapping keeps its buffer alive.
 */
struct drm_heddle_bind_op {
	__u32 op;
	__u32 flags;
	__u32 handle;
	__u32 pad;
	__u64 offset;
	__u64 address;
	__u64 size;
};

/**
 * struct drm_heddle_vm_bind - changes the address space, at once
 * @ops: struct drm_heddle_bind_op, applied in order
 * @done: out: how many were applied, on failure too
 * @pad: zero
 *
 * It does not wait for jobs: one that still uses an unmapped range faults.
 */
struct drm_heddle_vm_bind {
	struct drm_heddle_array ops;
	__u32 done;
	__u32 pad;
};

#define DRM_HEDDLE_PRIORITY_LOW		0
#define DRM_HEDDLE_PRIORITY_NORMAL	1
#define DRM_HEDDLE_PRIORITY_HIGH	2	/* needs CAP_SYS_NICE */

/* Since 1.1: the queue takes EXEC, and not SUBMIT. */
#define DRM_HEDDLE_QUEUE_LONG_RUNNING	0x1
/*
 * Since 1.1, with LONG_RUNNING. An address of the lower half at which nothing is
 * bound means what it does in the caller's process, with the same rights. From
 * then on, other processes get -EACCES from the file. Needs firmware 1.2.
 */
#define DRM_HEDDLE_QUEUE_SYSTEM_SVM	0x2

/**
 * struct drm_heddle_queue_create - makes a queue, whose jobs run in order
 * @priority: a DRM_HEDDLE_PRIORITY_* value
 * @queue: out: its id
 * @flags: DRM_HEDDLE_QUEUE_* flags
 * @pad: zero
 */
struct drm_heddle_queue_create {
	__u32 priority;
	__u32 queue;
	__u32 flags;
	__u32 pad;
};

/**
 * struct drm_heddle_queue_destroy - ends a queue; unfinished jobs fail
 * @queue: its id
 * @pad: zero
 */
struct drm_heddle_queue_destroy {
	__u32 queue;
	__u32 pad;
};

/**
 * struct drm_heddle_sync - a syncobj, or a point on one
 * @handle: the syncobj
 * @pad: zero
 * @point: the timeline point, or 0 for a binary syncobj
 */
struct drm_heddle_sync {
	__u32 handle;
	__u32 pad;
	__u64 point;
};

/**
 * struct drm_heddle_submit - queues one job on an ordinary queue
 * @queue: where
 * @size: bytes of packets, a nonzero multiple of 8, at most HEDDLE_MAX_JOB_SIZE
 * @commands: their device address, 8-byte aligned; see heddle_packets.h
 * @waits: struct drm_heddle_sync that the job waits for. Each must have a fence
 *	already. If one of them fails, the job is cancelled.
 * @signals: struct drm_heddle_sync that receive the job's fence
 *
 * The fence of a failed job carries an error: -EFAULT for a bad address,
 * -EINVAL for a bad packet, -ECANCELED, -ETIMEDOUT, -ENODEV, or else -EIO.
 *
 * The call waits for no job. With DRM_HEDDLE_MAX_JOBS unfinished, it gives -EBUSY.
 */
struct drm_heddle_submit {
	__u32 queue;
	__u32 size;
	__u64 commands;
	struct drm_heddle_array waits;
	struct drm_heddle_array signals;
};

/* Move the buffer to host memory, and not to VRAM. */
#define DRM_HEDDLE_USE_ON_HOST		0x1

/**
 * struct drm_heddle_use - a buffer that a job is about to use
 * @handle: the buffer. One that never moves is ignored.
 * @flags: DRM_HEDDLE_USE_* flags
 */
struct drm_heddle_use {
	__u32 handle;
	__u32 flags;
};

/**
 * struct drm_heddle_exec - queues one job on a long-running queue
 * @queue: where
 * @size: as for SUBMIT
 * @commands: as for SUBMIT. Packets, records and code must lie in bound buffers
 *	that are not managed.
 * @waits: __u32 numbers of events that the job waits for, at most
 *	DRM_HEDDLE_MAX_SYNCS. If one of their jobs fails, this one is cancelled.
 * @uses: struct drm_heddle_use. When the job's turn comes, these move first, as
 *	far as there is room. That is also how managed buffers are prefetched. It
 *	is only about speed: the job reaches every bound buffer wherever it lies.
 * @event: from 1 to DRM_HEDDLE_MAX_EVENT, chosen by the caller. From now on it
 *	stands for this job, until another EXEC names it.
 * @pad: zero
 *
 * An event is like a binary syncobj that cannot leave its file, so that nothing
 * but the file's owner ever waits for the job. The limits are those of SUBMIT.
 */
struct drm_heddle_exec {
	__u32 queue;
	__u32 size;
	__u64 commands;
	struct drm_heddle_array waits;
	struct drm_heddle_array uses;
	__u32 event;
	__u32 pad;
};

/**
 * struct drm_heddle_event_wait - waits for a job of a long-running queue to end
 * @event: the job's event; -ENOENT if no EXEC has named it
 * @error: out: 0, or how the job failed, as in SUBMIT's fence
 * @deadline_ns: give -ETIME once CLOCK_MONOTONIC has passed this
 */
struct drm_heddle_event_wait {
	__u32 event;
	__s32 error;
	__s64 deadline_ns;
};

#define DRM_HEDDLE_GET_INFO		0x00
#define DRM_HEDDLE_GET_TIME		0x01
#define DRM_HEDDLE_BO_CREATE		0x02
#define DRM_HEDDLE_BO_USERPTR		0x03
#define DRM_HEDDLE_BO_MMAP_OFFSET	0x04
#define DRM_HEDDLE_VM_BIND		0x05
#define DRM_HEDDLE_QUEUE_CREATE		0x06
#define DRM_HEDDLE_QUEUE_DESTROY	0x07
#define DRM_HEDDLE_SUBMIT		0x08
/* Since 1.1. */
#define DRM_HEDDLE_QUERY		0x09
#define DRM_HEDDLE_EXEC			0x0a
#define DRM_HEDDLE_EVENT_WAIT		0x0b

#define DRM_HEDDLE_IOWR(number, tag)	DRM_IOWR(DRM_COMMAND_BASE + (number), struct tag)

#define DRM_IOCTL_HEDDLE_GET_INFO	DRM_HEDDLE_IOWR(DRM_HEDDLE_GET_INFO, drm_heddle_get_info)
#define DRM_IOCTL_HEDDLE_GET_TIME	DRM_HEDDLE_IOWR(DRM_HEDDLE_GET_TIME, drm_heddle_get_time)
#define DRM_IOCTL_HEDDLE_BO_CREATE	DRM_HEDDLE_IOWR(DRM_HEDDLE_BO_CREATE, drm_heddle_bo_create)
#define DRM_IOCTL_HEDDLE_BO_USERPTR \
	DRM_HEDDLE_IOWR(DRM_HEDDLE_BO_USERPTR, drm_heddle_bo_userptr)
#define DRM_IOCTL_HEDDLE_BO_MMAP_OFFSET \
	DRM_HEDDLE_IOWR(DRM_HEDDLE_BO_MMAP_OFFSET, drm_heddle_bo_mmap_offset)
#define DRM_IOCTL_HEDDLE_VM_BIND	DRM_HEDDLE_IOWR(DRM_HEDDLE_VM_BIND, drm_heddle_vm_bind)
#define DRM_IOCTL_HEDDLE_QUEUE_CREATE \
	DRM_HEDDLE_IOWR(DRM_HEDDLE_QUEUE_CREATE, drm_heddle_queue_create)
#define DRM_IOCTL_HEDDLE_QUEUE_DESTROY \
	DRM_HEDDLE_IOWR(DRM_HEDDLE_QUEUE_DESTROY, drm_heddle_queue_destroy)
#define DRM_IOCTL_HEDDLE_SUBMIT		DRM_HEDDLE_IOWR(DRM_HEDDLE_SUBMIT, drm_heddle_submit)
#define DRM_IOCTL_HEDDLE_QUERY		DRM_HEDDLE_IOWR(DRM_HEDDLE_QUERY, drm_heddle_query)
#define DRM_IOCTL_HEDDLE_EXEC		DRM_HEDDLE_IOWR(DRM_HEDDLE_EXEC, drm_heddle_exec)
#define DRM_IOCTL_HEDDLE_EVENT_WAIT \
	DRM_HEDDLE_IOWR(DRM_HEDDLE_EVENT_WAIT, drm_heddle_event_wait)

#endif
