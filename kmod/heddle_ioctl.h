/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_IOCTL_H
#define HEDDLE_IOCTL_H

#include <drm/drm_ioctl.h>

#include "uapi/heddle_accel.h"

extern const struct drm_ioctl_desc heddle_ioctls[DRM_HEDDLE_EVENT_WAIT + 1];

int heddle_submit_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif
