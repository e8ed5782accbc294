/* SPDX-License-Identifier: MIT */
/* The registers of uapi/heddle_regs.h. They take any offset and value, and wait for nothing. */
#ifndef HEDDLE_REGISTERS_H
#define HEDDLE_REGISTERS_H

#include "qemu-device/cp/cp.h"

/* All that lies behind the registers. */
struct heddle_model {
    struct card card;
    struct cp cp;
};

uint64_t registers_read(struct heddle_model *model, uint64_t offset);
void registers_write(struct heddle_model *model, uint64_t offset, uint64_t value);

#endif
