/* SPDX-License-Identifier: MIT */
/* Fills a stream's window: see streams.c in the translator. The host has AVX2 at least. */
#ifndef HEDDLE_JIT_WINDOW_H
#define HEDDLE_JIT_WINDOW_H

#include "qemu-device/jit/abi.h"

/* From its addresses plus an offset. False, having read nothing, unless the site has them all. */
bool jit_window_fill(struct jit_window *window, const struct jit_site *site, int32_t offset,
                     uint32_t mask, bool has_avx512);

/* From a pointer for each lane. */
void jit_window_load(struct jit_window *window, const uint8_t *const rows[HEDDLE_WARP_SIZE]);

#endif
