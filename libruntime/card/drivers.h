/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_RUNTIME_DRIVERS_H
#define HEDDLE_RUNTIME_DRIVERS_H

#include "libruntime/driver.h"

extern const struct driver drm_driver;

/* The hosted driver if HEDDLE_HOSTED=1, or else the kernel's. NULL, with a message, on failure. */
const struct driver *driver_choose(void);

#endif
