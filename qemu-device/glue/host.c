/*
 * Heddle GPU: interrupts, time and threads for the model
 *
 * The callbacks here run on the model's own threads, without the BQL. So
 * interrupts are sent by a bottom half.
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

bool heddle_is_bus_master(HeddleState *s)
{
    return pci_get_word(s->parent_obj.config + PCI_COMMAND) &
           PCI_COMMAND_MASTER;
}

uint64_t heddle_firmware_state(HeddleState *s)
{
    struct heddle_model *model = qatomic_read(&s->model);

    if (!model || !s->parent_obj.enabled || qatomic_read(&s->is_hung)) {
        return HEDDLE_FW_STOPPING;
    }
    return s->api->read(model, HEDDLE_REG_FW_STATE);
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

/* A card is rightly stopped before its interrupts are set up, and after. */
static void check_interrupt(HeddleState *s, unsigned vector)
{
    const char *reason = NULL;

    if (!msix_enabled(&s->parent_obj)) {
        reason = "MSI-X is disabled; enable it, unless the driver polls";
    } else if (!heddle_is_bus_master(s)) {
        reason = "bus mastering is off; enable it in the PCI command register";
    }
    if (reason && heddle_firmware_state(s) == HEDDLE_FW_READY) {
        heddle_complain(s, "an interrupt on vector %u was lost: %s", vector,
                        reason);
    }
}

static void heddle_interrupt(void *opaque, unsigned vector)
{
    HeddleState *s = opaque;

    check_interrupt(s, vector);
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

static void heddle_pass_on_complaint(void *opaque, const char *sentence)
{
    heddle_complain(opaque, "%s", sentence);
}

void heddle_host_init(HeddleState *s)
{
    qemu_mutex_init(&s->complaints.lock);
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
        .complain = heddle_pass_on_complaint,
    };
}

/* The first reset is the first moment at which the machine is complete. */
void heddle_host_reset(HeddleState *s)
{
    AddressSpace *as = pci_device_iommu_address_space(&s->parent_obj);

    qatomic_set(&s->behind_iommu, as != &address_space_memory);
    qatomic_set(&s->pending_irqs, 0);
    qatomic_set(&s->is_hung, false);
}

void heddle_host_cleanup(HeddleState *s)
{
    qemu_bh_delete(s->irq_bh);
    qemu_mutex_destroy(&s->complaints.lock);
}
