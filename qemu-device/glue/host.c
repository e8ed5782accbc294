/*
 * Heddle GPU: memory, interrupts and time for the model
 *
 * The callbacks here run on the model's own threads, without the BQL. So DMA
 * reaches plain RAM only, never a device's handlers, and interrupts are sent
 * by a bottom half.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/pci/msix.h"
#include "qemu/main-loop.h"
#include "qemu/rcu.h"
#include "qemu/timer.h"
#include "uapi/heddle_regs.h"
#include "uapi/heddle_trace.h"
#include "heddle.h"
#include "trace.h"

/*
 * A card's memory is refused too: it can be unplugged, and then dropping the
 * last reference here would finalize that card outside the BQL.
 */
static bool is_guest_ram(MemoryRegion *mr, bool write)
{
    return memory_access_is_direct(mr, write, MEMTXATTRS_UNSPECIFIED) &&
           !object_dynamic_cast(memory_region_owner(mr), TYPE_PCI_DEVICE);
}

/*
 * address_space_map() would serve MMIO through a bounce buffer, and checking
 * beforehand would race with the guest's changes to the memory map. This takes
 * the same reference as it does, for address_space_unmap() to drop.
 */
static void *map_guest_ram(HeddleState *s, hwaddr address, hwaddr *size,
                           bool write)
{
    AddressSpace *as = pci_get_address_space(&s->parent_obj);
    MemoryRegion *mr;
    hwaddr offset;

    RCU_READ_LOCK_GUARD();
    mr = address_space_translate(as, address, &offset, size, write,
                                 MEMTXATTRS_UNSPECIFIED);
    if (!*size || !is_guest_ram(mr, write)) {
        return NULL;
    }
    memory_region_ref(mr);
    return memory_region_get_ram_ptr(mr) + offset;
}

static void *heddle_dma_map(void *opaque, uint64_t address, uint64_t *size,
                            bool write)
{
    HeddleState *s = opaque;

    /* An IOMMU answers a bad address with an interrupt, which needs the BQL. */
    if (qatomic_read(&s->behind_iommu)) {
        BQL_LOCK_GUARD();
        return map_guest_ram(s, address, size, write);
    }
    return map_guest_ram(s, address, size, write);
}

/* This is what marks the pages dirty and drops TCG's translations of them. */
static void heddle_dma_unmap(void *opaque, void *memory, uint64_t size,
                             bool write)
{
    HeddleState *s = opaque;

    RCU_READ_LOCK_GUARD();
    address_space_unmap(pci_get_address_space(&s->parent_obj), memory, size,
                        write, size);
}

static void heddle_send_interrupts(void *opaque)
{
    HeddleState *s = opaque;
    uint32_t pending = qatomic_xchg(&s->pending_irqs, 0);

    for (unsigned vector = 0; vector < HEDDLE_IRQ_COUNT; vector++) {
        if ((pending & BIT(vector)) && msix_enabled(&s->parent_obj)) {
            trace_heddle_interrupt(vector);
            msix_notify(&s->parent_obj, vector);
        }
    }
}

static void heddle_interrupt(void *opaque, unsigned vector)
{
    HeddleState *s = opaque;

    qatomic_or(&s->pending_irqs, BIT(vector));
    qemu_bh_schedule(s->irq_bh);
}

static uint64_t heddle_clock_ns(void *opaque)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static void heddle_discard_vram(void *opaque, uint64_t offset, uint64_t size)
{
    HeddleState *s = opaque;

    if (ram_block_discard_is_disabled() ||
        !QEMU_IS_ALIGNED(offset | size, qemu_real_host_page_size()) ||
        ram_block_discard_range(s->vram.ram_block, offset, size)) {
        memset(memory_region_get_ram_ptr(&s->vram) + offset, 0, size);
    }
}

/* Like qemu_thread_create(), leave asynchronous signals to the main loop. */
static void heddle_thread_start(void *opaque)
{
    sigset_t blocked;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    rcu_register_thread();
}

static void heddle_thread_exit(void *opaque)
{
    rcu_unregister_thread();
}

#define TRACE_IF_EVENT(id, name, first, second, third) \
    if (event == HEDDLE_TRACE_##id) {                  \
        trace_heddle_##name(a, b, c);                  \
    }

static void heddle_trace(void *opaque, unsigned event, uint64_t a, uint64_t b,
                         uint64_t c)
{
    HEDDLE_TRACE_LIST(TRACE_IF_EVENT)
}

void heddle_host_init(HeddleState *s)
{
    s->irq_bh = qemu_bh_new_guarded(heddle_send_interrupts, s,
                                    &DEVICE(s)->mem_reentrancy_guard);
    s->host = (struct heddle_model_host) {
        .opaque = s,
        .dma_map = heddle_dma_map,
        .dma_unmap = heddle_dma_unmap,
        .interrupt = heddle_interrupt,
        .clock_ns = heddle_clock_ns,
        .discard_vram = heddle_discard_vram,
        .thread_start = heddle_thread_start,
        .thread_exit = heddle_thread_exit,
        .trace = heddle_trace,
    };
}

/* The first reset is the first moment at which the machine is complete. */
void heddle_host_reset(HeddleState *s)
{
    AddressSpace *as = pci_device_iommu_address_space(&s->parent_obj);

    qatomic_set(&s->behind_iommu, as != &address_space_memory);
    qatomic_set(&s->pending_irqs, 0);
}

void heddle_host_cleanup(HeddleState *s)
{
    qemu_bh_delete(s->irq_bh);
}
