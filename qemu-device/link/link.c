// SPDX-License-Identifier: MIT
#include "qemu-device/link/link.h"

#include "uapi/heddle_regs.h"

bool link_open(const struct link *link, uint64_t bus_address, uint64_t size, bool write,
               struct link_window *window)
{
    const struct heddle_model_host *host = link->host;
    bool wraps = bus_address + (size - 1) < bus_address;

    *window = (struct link_window){.size = size, .write = write};
    if (!wraps)
        window->memory = host->dma_map(host->opaque, bus_address, &window->size, write);
    if (window->memory && window->size)
        return true;

    if (window->memory)
        link_close(link, window);
    host_trace(host, HEDDLE_TRACE_BAD_DMA, bus_address, size, write);
    return false;
}

void link_close(const struct link *link, const struct link_window *window)
{
    link->host->dma_unmap(link->host->opaque, window->memory, window->size, window->write);
}

void link_interrupt(const struct link *link, unsigned vector)
{
    if (vector != HEDDLE_IRQ_JOB || !faults_take(link->faults, HEDDLE_INJECT_LOST_INTERRUPT))
        link->host->interrupt(link->host->opaque, vector);
}
