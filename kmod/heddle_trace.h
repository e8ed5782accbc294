/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The driver's tracepoints. A job is known by its fence, as in the dma_fence events. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM heddle

#if !defined(HEDDLE_KMOD_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define HEDDLE_KMOD_TRACE_H

#include <linux/tracepoint.h>

#include "heddle_device.h"
#include "heddle_job.h"
#include "heddle_queue.h"

DECLARE_EVENT_CLASS(heddle_job,
	TP_PROTO(struct heddle_queue *queue, struct heddle_job *job),
	TP_ARGS(queue, job),
	TP_STRUCT__entry(
		__string(dev, queue->hdev->drm.unique)
		__field(u32, queue)
		__field(u32, size)
		__field(u64, context)
		__field(u64, seqno)
		__field(u64, commands)
		__field(int, error)
	),
	TP_fast_assign(
		__assign_str(dev);
		__entry->queue = queue->index;
		__entry->size = job->size;
		__entry->context = job->fence.context;
		__entry->seqno = job->fence.seqno;
		__entry->commands = job->commands;
		__entry->error = job->error;
	),
	TP_printk("dev=%s queue=%u fence=%llu:%llu commands=%#llx size=%u error=%d",
		  __get_str(dev), __entry->queue, __entry->context, __entry->seqno,
		  __entry->commands, __entry->size, __entry->error)
);

DEFINE_EVENT(heddle_job, heddle_job_submit,
	TP_PROTO(struct heddle_queue *queue, struct heddle_job *job),
	TP_ARGS(queue, job)
);

DEFINE_EVENT(heddle_job, heddle_job_run,
	TP_PROTO(struct heddle_queue *queue, struct heddle_job *job),
	TP_ARGS(queue, job)
);

DEFINE_EVENT(heddle_job, heddle_job_done,
	TP_PROTO(struct heddle_queue *queue, struct heddle_job *job),
	TP_ARGS(queue, job)
);

TRACE_EVENT(heddle_irq,
	TP_PROTO(struct heddle_device *hdev, unsigned int vector),
	TP_ARGS(hdev, vector),
	TP_STRUCT__entry(
		__string(dev, hdev->drm.unique)
		__field(unsigned int, vector)
	),
	TP_fast_assign(
		__assign_str(dev);
		__entry->vector = vector;
	),
	TP_printk("dev=%s vector=%u", __get_str(dev), __entry->vector)
);

TRACE_EVENT(heddle_bind,
	TP_PROTO(struct heddle_device *hdev, const struct drm_heddle_bind_op *op, int error),
	TP_ARGS(hdev, op, error),
	TP_STRUCT__entry(
		__string(dev, hdev->drm.unique)
		__field(u32, handle)
		__field(int, error)
		__field(u64, address)
		__field(u64, size)
	),
	TP_fast_assign(
		__assign_str(dev);
		__entry->handle = op->handle;
		__entry->error = error;
		__entry->address = op->address;
		__entry->size = op->size;
	),
	TP_printk("dev=%s handle=%u address=%#llx size=%#llx error=%d", __get_str(dev),
		  __entry->handle, __entry->address, __entry->size, __entry->error)
);

TRACE_EVENT(heddle_recovery,
	TP_PROTO(struct heddle_device *hdev, const char *step, const char *reason),
	TP_ARGS(hdev, step, reason),
	TP_STRUCT__entry(
		__string(dev, hdev->drm.unique)
		__string(step, step)
		__string(reason, reason)
	),
	TP_fast_assign(
		__assign_str(dev);
		__assign_str(step);
		__assign_str(reason);
	),
	TP_printk("dev=%s step=%s reason=%s", __get_str(dev), __get_str(step), __get_str(reason))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH kmod
#define TRACE_INCLUDE_FILE heddle_trace
#include <trace/define_trace.h>
