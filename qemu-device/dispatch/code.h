/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_DISPATCH_CODE_H
#define HEDDLE_DISPATCH_CODE_H

#include "qemu-device/engine/engine.h"

/* Reads the code of a slot's launch, and finds its program. Sets *program only on success. */
struct outcome code_load(struct simt_cache *cache, const struct slot *slot, struct port *port,
                         struct simt_program **program);

#endif
