/* SPDX-License-Identifier: MIT */
/* Memory as one lane sees it: the local and private windows, and global memory behind them. */
#ifndef HEDDLE_SIMT_MEMORY_H
#define HEDDLE_SIMT_MEMORY_H

#include "qemu-device/simt/warp.h"
#include "uapi/heddle_mmu.h"

#define SIMT_STACK_WORD 4

static inline bool simt_span_holds(const struct simt_span *span, uint64_t address, uint64_t size)
{
    return span->size >= size && address - span->start <= span->size - size;
}

static inline struct simt_span *simt_site(struct simt_warp *warp, const struct simt_op *op,
                                          bool write)
{
    return &warp->context->sites[write][op->pc / ISA_INSTRUCTION_SIZE % SIMT_SITES];
}

static inline uint8_t *simt_stack_byte(const struct simt_warp *warp, uint64_t offset, unsigned lane)
{
    return warp->stack + (offset / SIMT_STACK_WORD * HEDDLE_WARP_SIZE + lane) * SIMT_STACK_WORD +
           offset % SIMT_STACK_WORD;
}

/* Points a site at the local or global memory around an address. A failure leaves it unchanged. */
enum heddle_status simt_find_span(struct simt_context *context, uint64_t address, bool write,
                                  struct simt_span *site);

/* An access by a warp. Each lane has an address, and an element of the data. */
struct simt_access {
    const struct simt_op *op;
    struct simt_span *site;
    const uint64_t *bases;
    int64_t offset;
    uint32_t mask;
};

/* Any access at all, a lane at a time from the lowest. Returns the lane that faulted as a mask. */
uint32_t simt_access_lanes(struct simt_warp *warp, const struct simt_access *access, unsigned size,
                           bool write, void *data);

#endif
