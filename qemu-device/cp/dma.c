// SPDX-License-Identifier: MIT
/* The command processor's own DMA, which fetches rings and packets and writes their results. */
#include "qemu-device/cp/dma.h"

/* What is left of a transfer. */
struct cursor {
    uint64_t address;
    uint8_t *sram;
    uint64_t size;
    bool write;
};

/* The host may hand back memory that stops or starts in the middle of a word. */
static enum heddle_status move(struct cursor *cursor, uint8_t *memory, uint64_t size)
{
    if ((size | (uintptr_t)memory) % 4)
        return HEDDLE_STATUS_DMA_ERROR;

    if (cursor->write)
        copy_words(memory, cursor->sram, size);
    else
        copy_words(cursor->sram, memory, size);
    cursor->address += size;
    cursor->sram += size;
    cursor->size -= size;
    return HEDDLE_STATUS_OK;
}

static enum heddle_status transfer_by_bus(const struct link *link, struct cursor cursor)
{
    enum heddle_status status = HEDDLE_STATUS_OK;

    while (cursor.size && status == HEDDLE_STATUS_OK) {
        struct link_window window;

        if (!link_open(link, cursor.address, cursor.size, cursor.write, &window))
            return HEDDLE_STATUS_DMA_ERROR;
        status = move(&cursor, window.memory, window.size);
        link_close(link, &window);
    }
    return status;
}

static enum heddle_status transfer_by_mmu(struct port *port, struct address_space space,
                                          struct cursor cursor)
{
    enum heddle_status status = HEDDLE_STATUS_OK;

    port_enter(port, space);
    while (cursor.size && status == HEDDLE_STATUS_OK) {
        uint64_t size = cursor.size;
        uint8_t *memory;

        status = port_reach(port, cursor.address, cursor.write ? ACCESS_WRITE : ACCESS_READ,
                            cursor.address + (size - 1), &memory, &size);
        if (status == HEDDLE_STATUS_OK)
            status = move(&cursor, memory, size);
    }
    port_leave(port);
    return status;
}

bool dma_start(struct cp *cp, uint64_t flags)
{
    struct cp_latches *latches = &cp->latches;
    struct cursor cursor = {
        .address = latches->dma_address,
        .sram = core_sram(&cp->core, latches->dma_sram, latches->dma_size, 4),
        .size = latches->dma_size,
        .write = flags & HEDDLE_CP_DMA_WRITE,
    };

    if (!cursor.sram || (cursor.address | cursor.size) % 4 ||
        cursor.size > HEDDLE_CP_DMA_MAX_SIZE ||
        (flags & ~(uint64_t)(HEDDLE_CP_DMA_WRITE | HEDDLE_CP_DMA_BUS)))
        return false;

    if (flags & HEDDLE_CP_DMA_BUS)
        latches->dma_status = transfer_by_bus(&cp->card->link, cursor);
    else
        latches->dma_status =
            transfer_by_mmu(&cp->port, cp->slots[latches->slot].slot.space, cursor);
    return true;
}
