/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_ARGS_H
#define HEDDLE_ARGS_H

#include "uapi/heddle_accel.h"

/* Each returns 0 or the ioctl's error, and looks at nothing but its arguments. */
int heddle_check_bo_create(const struct drm_heddle_bo_create *args);
int heddle_check_bo_userptr(const struct drm_heddle_bo_userptr *args);
int heddle_check_bind_op(const struct drm_heddle_bind_op *op);
int heddle_check_map_target(const struct drm_heddle_bind_op *op, u64 bo_size, bool read_only);
int heddle_check_queue_create(const struct drm_heddle_queue_create *args);
int heddle_check_submit(const struct drm_heddle_submit *args);
int heddle_check_exec(const struct drm_heddle_exec *args);

void *heddle_copy_array(const struct drm_heddle_array *array, size_t element_size, u32 max_count);

#endif
