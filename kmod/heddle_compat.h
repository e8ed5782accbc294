/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_COMPAT_H
#define HEDDLE_COMPAT_H

/* The newest spelling of each interface that moved within Linux 6.12.y. Kbuild probes for them. */

#include <drm/gpu_scheduler.h>

#ifndef HEDDLE_HAVE_SCHED_CLIENT_ID
static inline int heddle_compat_job_init(struct drm_sched_job *job, struct drm_sched_entity *entity,
					 u32 credits, void *owner, u64 client_id)
{
	return drm_sched_job_init(job, entity, credits, owner);
}

#define drm_sched_job_init heddle_compat_job_init
#endif

#ifndef HEDDLE_HAVE_SCHED_INIT_ARGS
struct drm_sched_init_args {
	const struct drm_sched_backend_ops *ops;
	struct workqueue_struct *submit_wq;
	struct workqueue_struct *timeout_wq;
	u32 num_rqs;
	u32 credit_limit;
	long timeout;
	const char *name;
	struct device *dev;
};

static inline int heddle_compat_sched_init(struct drm_gpu_scheduler *sched,
					   const struct drm_sched_init_args *args)
{
	return drm_sched_init(sched, args->ops, args->submit_wq, args->num_rqs, args->credit_limit,
			      0, args->timeout, args->timeout_wq, NULL, args->name, args->dev);
}

#define drm_sched_init heddle_compat_sched_init
#endif

#endif
