/* SPDX-License-Identifier: MIT */
/* Says why an offset took no read or write. */
#ifndef HEDDLE_REGISTERS_MISUSE_H
#define HEDDLE_REGISTERS_MISUSE_H

#include "qemu-device/host/host.h"

void explain_bad_read(const struct heddle_model_host *host, uint64_t offset);
void explain_bad_write(const struct heddle_model_host *host, uint64_t offset, uint64_t value);

#endif
