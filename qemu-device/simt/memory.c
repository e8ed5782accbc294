// SPDX-License-Identifier: MIT
#include "qemu-device/simt/memory.h"

#include <string.h>

enum heddle_status simt_find_span(struct simt_context *context, uint64_t address, bool write,
                                  struct simt_span *site)
{
    struct simt_span span = context->local;

    if (address < HEDDLE_VA_DEVICE_END) {
        enum heddle_status status =
            context->memory->translate(context->memory->opaque, address, write, &span);

        if (status != HEDDLE_STATUS_OK)
            return status;
        /* Whatever the page tables say, they do not reach into the windows. */
        if (span.size > HEDDLE_VA_DEVICE_END - span.start)
            span.size = HEDDLE_VA_DEVICE_END - span.start;
    }
    if (!simt_span_holds(&span, address, 1))
        return write ? HEDDLE_STATUS_WRITE_FAULT : HEDDLE_STATUS_READ_FAULT;
    *site = span;
    return HEDDLE_STATUS_OK;
}

static bool is_recoverable(const struct simt_context *context, enum heddle_status status,
                           uint64_t address)
{
    return (status == HEDDLE_STATUS_READ_FAULT || status == HEDDLE_STATUS_WRITE_FAULT) &&
           context->memory->recovers_faults && address < HEDDLE_VA_DEVICE_END &&
           (status != context->refused.status || address != context->refused.fault.address);
}

enum heddle_status simt_demand_span(struct simt_asker asker, uint64_t address, bool write,
                                    struct simt_span *site)
{
    struct simt_context *context = asker.warp->context;

    for (;;) {
        enum heddle_status status = simt_find_span(context, address, write, site);

        if (!is_recoverable(context, status, address))
            return status;
        context->parked_at = (struct simt_page_fault){
            status, simt_describe_fault(asker.warp, asker.pc, asker.lane, address)};
        fiber_suspend(&context->fiber);
    }
}

struct simt_failure simt_copy_global(struct simt_asker asker, struct simt_span *span,
                                     uint64_t address, bool write, uint8_t *data, size_t size)
{
    while (size) {
        if (!simt_span_holds(span, address, 1)) {
            enum heddle_status status =
                write ? HEDDLE_STATUS_WRITE_FAULT : HEDDLE_STATUS_READ_FAULT;

            if (address < HEDDLE_VA_DEVICE_END)
                status = simt_demand_span(asker, address, write, span);
            if (status != HEDDLE_STATUS_OK)
                return (struct simt_failure){status, address};
        }

        uint64_t offset = address - span->start;
        size_t piece = size < span->size - offset ? size : span->size - offset;
        memcpy(write ? span->host + offset : data, write ? data : span->host + offset, piece);
        address += piece;
        data += piece;
        size -= piece;
    }
    return (struct simt_failure){HEDDLE_STATUS_OK, 0};
}

static void move(uint8_t *memory, uint8_t *data, unsigned size, bool write)
{
    uint8_t *to = write ? memory : data;
    const uint8_t *from = write ? data : memory;

    /* Constant sizes make single host accesses, which other threads never see torn. */
    if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (size == sizeof(uint16_t))
        memcpy(to, from, sizeof(uint16_t));
    else
        *to = *from;
}

static uint32_t access_lane(struct simt_warp *warp, const struct simt_access *access, unsigned lane,
                            unsigned size, bool write, uint8_t *data)
{
    uint64_t address = access->bases[lane] + access->offset;
    struct simt_span *site = access->site;

    for (unsigned done = 0, piece; done < size; done += piece, address += piece) {
        uint8_t *memory;

        piece = 1;
        if (address - HEDDLE_VA_PRIVATE < warp->context->batch.launch.private_size) {
            memory = simt_stack_byte(warp, address - HEDDLE_VA_PRIVATE, lane);
        } else {
            struct simt_asker asker = {warp, access->op->pc, lane};
            enum heddle_status status = simt_span_holds(site, address, 1)
                                            ? HEDDLE_STATUS_OK
                                            : simt_demand_span(asker, address, write, site);

            if (status != HEDDLE_STATUS_OK)
                return simt_warp_fault(warp, access->op, lane, status, address);
            if (!done && simt_span_holds(site, address, size))
                piece = size;
            memory = site->host + (address - site->start);
        }
        move(memory, data + done, piece, write);
    }
    return 0;
}

uint32_t simt_access_lanes(struct simt_warp *warp, const struct simt_access *access, unsigned size,
                           bool write, void *data)
{
    for (uint32_t mask = access->mask; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask);
        uint32_t fault =
            access_lane(warp, access, lane, size, write, (uint8_t *)data + lane * size);

        if (fault)
            return fault;
    }
    return 0;
}
