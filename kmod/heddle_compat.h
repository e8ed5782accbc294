/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_COMPAT_H
#define HEDDLE_COMPAT_H

/*
 * The driver uses the newest spelling of each kernel interface, and this gives those
 * to Linux 6.12.y. Kbuild probes for them one by one, since stable kernels take some.
 * Each header comes before the macros that replace its names.
 */

#include <drm/drm_drv.h>
#include <drm/drm_gpuvm.h>
#include <drm/gpu_scheduler.h>
#include <drm/ttm/ttm_bo.h>
#include <drm/ttm/ttm_device.h>
#include <linux/dma-buf.h>
#include <linux/dma-fence.h>
#include <linux/fs_struct.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/workqueue.h>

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

#ifndef HEDDLE_HAVE_SCHED_STAT_RESET
#define DRM_GPU_SCHED_STAT_RESET DRM_GPU_SCHED_STAT_NOMINAL
#endif

/* Without this feature, an older kernel gives a buffer no list of its mappings. */
#ifdef HEDDLE_HAVE_GPUVA_FEATURE
#define DRIVER_GEM (DRIVER_GEM | DRIVER_GEM_GPUVA)
#endif

#ifndef HEDDLE_HAVE_GPUVM_MAP_REQ
struct drm_gpuvm_map_req {
	struct drm_gpuva_op_map map;
};

static inline int heddle_compat_sm_map(struct drm_gpuvm *gpuvm, void *priv,
				       const struct drm_gpuvm_map_req *req)
{
	return drm_gpuvm_sm_map(gpuvm, priv, req->map.va.addr, req->map.va.range, req->map.gem.obj,
				req->map.gem.offset);
}

#define drm_gpuvm_sm_map heddle_compat_sm_map
#endif

#ifndef HEDDLE_HAVE_GPUVM_OBTAIN_LOCKED
#define drm_gpuvm_bo_obtain_locked drm_gpuvm_bo_obtain
#endif

#ifndef HEDDLE_HAVE_TTM_BO_FINI
#define ttm_bo_fini ttm_bo_put
#endif

/* The driver asks for none of the flags. */
#ifndef HEDDLE_HAVE_TTM_ALLOC_FLAGS
#define ttm_device_init(bdev, funcs, dev, mapping, vma_manager, flags) \
	ttm_device_init(bdev, funcs, dev, mapping, vma_manager, BUILD_BUG_ON_ZERO(flags), false)
#endif

#ifndef HEDDLE_HAVE_DMA_BUF_INVALIDATE
#define dma_buf_invalidate_mappings dma_buf_move_notify
#define invalidate_mappings move_notify
#endif

/* For the operations of a fence that dma_fence_init64() makes, where the width used to be given. */
#ifdef HEDDLE_HAVE_FENCE_INIT64
#define HEDDLE_COMPAT_64BIT_SEQNO
#else
#define HEDDLE_COMPAT_64BIT_SEQNO .use_64bit_seqno = true,
#define dma_fence_init64 dma_fence_init
#endif

#ifdef HEDDLE_HAVE_BARE_NAMESPACES
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(name) MODULE_INFO(import_ns, name)
#endif

#ifndef HEDDLE_HAVE_VMA_IS_COW
#define vma_is_cow_mapping(vma) is_cow_mapping((vma)->vm_flags)
#endif

/* Kernel threads used to share init's root anyway. */
#ifndef scoped_with_init_fs
#define scoped_with_init_fs()
#endif

#ifndef HEDDLE_HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifndef HEDDLE_HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#endif
