# SPDX-License-Identifier: GPL-2.0 OR MIT
obj-m := heddle.o

heddle-y := \
	kmod/core/heddle_fw_image.o \
	kmod/core/heddle_hw.o \
	kmod/core/heddle_pt.o \
	kmod/core/heddle_residency.o \
	kmod/core/heddle_ring.o \
	kmod/heddle_access.o \
	kmod/heddle_args.o \
	kmod/heddle_bind.o \
	kmod/heddle_bo.o \
	kmod/heddle_control.o \
	kmod/heddle_debugfs.o \
	kmod/heddle_device.o \
	kmod/heddle_dma.o \
	kmod/heddle_drv.o \
	kmod/heddle_dump.o \
	kmod/heddle_exec.o \
	kmod/heddle_export.o \
	kmod/heddle_file.o \
	kmod/heddle_import.o \
	kmod/heddle_ioctl.o \
	kmod/heddle_job.o \
	kmod/heddle_mirror.o \
	kmod/heddle_mmap.o \
	kmod/heddle_mover.o \
	kmod/heddle_pager.o \
	kmod/heddle_pages.o \
	kmod/heddle_pci.o \
	kmod/heddle_placement.o \
	kmod/heddle_preempt.o \
	kmod/heddle_queue.o \
	kmod/heddle_recovery.o \
	kmod/heddle_sched.o \
	kmod/heddle_shmem.o \
	kmod/heddle_sleep.o \
	kmod/heddle_spans.o \
	kmod/heddle_submit.o \
	kmod/heddle_tables.o \
	kmod/heddle_tenant.o \
	kmod/heddle_trace.o \
	kmod/heddle_ttm.o \
	kmod/heddle_usage.o \
	kmod/heddle_userptr.o \
	kmod/heddle_vm.o \
	kmod/heddle_vram.o \
	kmod/heddle_watchdog.o

# Only a kernel for testing has KUnit built in. There, loading the module runs the suites.
ifeq ($(CONFIG_KUNIT),y)
heddle-y += \
	kmod/tests/heddle_args_test.o \
	kmod/tests/heddle_fake_card.o \
	kmod/tests/heddle_fw_image_test.o \
	kmod/tests/heddle_hw_test.o \
	kmod/tests/heddle_live.o \
	kmod/tests/heddle_live_job_test.o \
	kmod/tests/heddle_live_memory_test.o \
	kmod/tests/heddle_live_paging_test.o \
	kmod/tests/heddle_pt_test.o \
	kmod/tests/heddle_residency_test.o \
	kmod/tests/heddle_ring_test.o \
	kmod/tests/heddle_vram_test.o \
	kmod/tests/heddle_watchdog_test.o
endif

ccflags-y := -I$(src)

# Has an effect only in a kernel with CONFIG_GCOV_KERNEL.
GCOV_PROFILE := y

# The driver is written for the newest kernel. These find which of its interfaces this one has,
# and kmod/heddle_compat.h makes up for the others.
heddle-probe = $(shell grep -qs '$(3)' $(srctree)/include/$(2) && echo -DHEDDLE_HAVE_$(1))
heddle-probes := \
	$(call heddle-probe,SCHED_CLIENT_ID,drm/gpu_scheduler.h,drm_client_id) \
	$(call heddle-probe,SCHED_INIT_ARGS,drm/gpu_scheduler.h,drm_sched_init_args) \
	$(call heddle-probe,SCHED_STAT_RESET,drm/gpu_scheduler.h,DRM_GPU_SCHED_STAT_RESET) \
	$(call heddle-probe,GPUVA_FEATURE,drm/drm_drv.h,DRIVER_GEM_GPUVA) \
	$(call heddle-probe,GPUVM_MAP_REQ,drm/drm_gpuvm.h,drm_gpuvm_map_req) \
	$(call heddle-probe,GPUVM_OBTAIN_LOCKED,drm/drm_gpuvm.h,drm_gpuvm_bo_obtain_locked) \
	$(call heddle-probe,TTM_BO_FINI,drm/ttm/ttm_bo.h,ttm_bo_fini) \
	$(call heddle-probe,TTM_ALLOC_FLAGS,drm/ttm/ttm_device.h,alloc_flags) \
	$(call heddle-probe,DMA_BUF_INVALIDATE,linux/dma-buf.h,dma_buf_invalidate_mappings) \
	$(call heddle-probe,FENCE_INIT64,linux/dma-fence.h,dma_fence_init64) \
	$(call heddle-probe,BARE_NAMESPACES,linux/module.h,import_ns.*__stringify) \
	$(call heddle-probe,VMA_IS_COW,linux/mm.h,vma_is_cow_mapping) \
	$(call heddle-probe,WQ_PERCPU,linux/workqueue.h,WQ_PERCPU) \
	$(call heddle-probe,SYSTEM_DFL_WQ,linux/workqueue.h,system_dfl_wq)
ccflags-y += $(heddle-probes)
