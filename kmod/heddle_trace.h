/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The driver's tracepoints. A job is known as its fence would be in the dma_fence events. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM heddle

#if !defined(HEDDLE_KMOD_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define HEDDLE_KMOD_TRACE_H

#include <linux/tracepoint.h>

#include "heddle_bo.h"
#include "heddle_device.h"
#include "heddle_file.h"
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
		__entry->context = job->timeline;
		__entry->seqno = job->seqno;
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

TRACE_EVENT(heddle_move,
	TP_PROTO(struct heddle_bo *bo, bool to_host, bool evict, u64 ns, int error),
	TP_ARGS(bo, to_host, evict, ns, error),
	TP_STRUCT__entry(
		__string(dev, bo->gem.dev->unique)
		__field(u64, client)
		__field(u64, size)
		__field(u64, ns)
		__field(int, error)
		__field(bool, to_host)
		__field(bool, evict)
	),
	TP_fast_assign(
		__assign_str(dev);
		__entry->client = bo->owner->client_id;
		__entry->size = bo->gem.size;
		__entry->ns = ns;
		__entry->error = error;
		__entry->to_host = to_host;
		__entry->evict = evict;
	),
	TP_printk("dev=%s client=%llu size=%llu to=%s evict=%d ns=%llu error=%d", __get_str(dev),
		  __entry->client, __entry->size, __entry->to_host ? "host" : "vram",
		  __entry->evict, __entry->ns, __entry->error)
);

DECLARE_EVENT_CLASS(heddle_file,
	TP_PROTO(struct heddle_file *file, u64 ns),
	TP_ARGS(file, ns),
	TP_STRUCT__entry(
		__string(dev, file->hdev->drm.unique)
		__field(u64, client)
		__field(u64, ns)
	),
	TP_fast_assign(
		__assign_str(dev);
		__entry->client = file->tenant->client_id;
		__entry->ns = ns;
	),
	TP_printk("dev=%s client=%llu ns=%llu", __get_str(dev), __entry->client, __entry->ns)
);

DEFINE_EVENT(heddle_file, heddle_preempt,
	TP_PROTO(struct heddle_file *file, u64 ns),
	TP_ARGS(file, ns)
);

DEFINE_EVENT(heddle_file, heddle_resume,
	TP_PROTO(struct heddle_file *file, u64 ns),
	TP_ARGS(file, ns)
);

TRACE_EVENT(heddle_fault,
	TP_PROTO(struct heddle_file *file, const struct heddle_queue_fault *fault, u64 ns,
		 int error),
	TP_ARGS(file, fault, ns, error),
	TP_STRUCT__entry(
		__string(dev, file->hdev->drm.unique)
		__field(u64, client)
		__field(u64, address)
		__field(u64, ns)
		__field(u32, queue)
		__field(int, error)
		__field(bool, write)
	),
	TP_fast_assign(
		__assign_str(dev);
		__entry->client = file->tenant->client_id;
		__entry->address = fault->report.address;
		__entry->ns = ns;
		__entry->queue = fault->index;
		__entry->error = error;
		__entry->write = fault->report.status == HEDDLE_STATUS_WRITE_FAULT;
	),
	TP_printk("dev=%s client=%llu queue=%u address=%#llx write=%d ns=%llu error=%d",
		  __get_str(dev), __entry->client, __entry->queue, __entry->address,
		  __entry->write, __entry->ns, __entry->error)
);

TRACE_EVENT(heddle_invalidate,
	TP_PROTO(struct heddle_device *hdev, u64 address, u64 size),
	TP_ARGS(hdev, address, size),
	TP_STRUCT__entry(
		__string(dev, hdev->drm.unique)
		__field(u64, address)
		__field(u64, size)
	),
	TP_fast_assign(
		__assign_str(dev);
		__entry->address = address;
		__entry->size = size;
	),
	TP_printk("dev=%s address=%#llx size=%#llx", __get_str(dev), __entry->address,
		  __entry->size)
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
