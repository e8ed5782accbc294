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
	kmod/heddle_file.o \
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
	kmod/heddle_prime.o \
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

# The DRM API moved within 6.12.y; kmod/heddle_compat.h bridges what these find.
heddle-probe = $(shell grep -qs '$(3)' $(srctree)/include/$(2) && echo -DHEDDLE_HAVE_$(1))
ccflags-y += $(call heddle-probe,SCHED_CLIENT_ID,drm/gpu_scheduler.h,drm_client_id)
ccflags-y += $(call heddle-probe,SCHED_INIT_ARGS,drm/gpu_scheduler.h,drm_sched_init_args)
