/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_CP_DMA_H
#define HEDDLE_CP_DMA_H

#include "qemu-device/cp/cp.h"

/* A write to HEDDLE_CP_DMA_START. False if it breaks the rules of the DMA registers. */
bool dma_start(struct cp *cp, uint64_t flags);

#endif
