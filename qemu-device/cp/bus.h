/* SPDX-License-Identifier: MIT */
/* The registers of uapi/heddle_cp.h, as a struct core_bus over a struct cp. */
#ifndef HEDDLE_CP_BUS_H
#define HEDDLE_CP_BUS_H

#include "qemu-device/cp/core.h"

enum core_state bus_read(void *opaque, uint64_t offset, uint64_t *value);
enum core_state bus_write(void *cp, uint64_t offset, uint64_t value);

#endif
