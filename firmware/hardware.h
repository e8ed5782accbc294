/* SPDX-License-Identifier: MIT */
/* Access to the registers of uapi/heddle_cp.h. */
#ifndef HEDDLE_FW_HARDWARE_H
#define HEDDLE_FW_HARDWARE_H

#include "uapi/heddle_cp.h"
#include "uapi/heddle_packets.h"

#include <stdint.h>

static inline volatile uint64_t *reg(uintptr_t offset)
{
    return (volatile uint64_t *)(HEDDLE_CP_BASE + offset);
}

/* LLVM narrows even a volatile load when only its low half is used, and registers refuse that. */
static inline uint64_t reg_read(uintptr_t offset)
{
    uint64_t value;

    __asm__ volatile("ld %0, %1" : "=r"(value) : "m"(*reg(offset)));
    return value;
}

/* A write may make the hardware read or write SRAM, which the compiler has to be told. */
static inline void reg_write(uintptr_t offset, uint64_t value)
{
    __asm__ volatile("" ::: "memory");
    *reg(offset) = value;
    __asm__ volatile("" ::: "memory");
}

static inline enum heddle_status dma(unsigned flags, uint64_t address, void *sram, uint64_t size)
{
    reg_write(HEDDLE_CP_DMA_ADDRESS, address);
    reg_write(HEDDLE_CP_DMA_SRAM, (uintptr_t)sram);
    reg_write(HEDDLE_CP_DMA_SIZE, size);
    reg_write(HEDDLE_CP_DMA_START, flags);
    return (enum heddle_status)reg_read(HEDDLE_CP_DMA_STATUS);
}

#endif
