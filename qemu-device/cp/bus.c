// SPDX-License-Identifier: MIT
#include "qemu-device/cp/bus.h"

#include "qemu-device/cp/dma.h"
#include "qemu-device/cp/explain.h"
#include "qemu-device/cp/slots.h"

_Static_assert(HEDDLE_CP_SET_WORDS * 64 == HEDDLE_MAX_QUEUES, "a bit for each queue");

enum core_state bus_read(void *opaque, uint64_t offset, uint64_t *value)
{
    struct cp *cp = opaque;

    switch (offset) {
    case HEDDLE_CP_VRAM_SIZE:
        *value = cp->card->mmu.vram.size;
        break;
    case HEDDLE_CP_TIME:
        *value = host_clock_ns(&cp->card->host);
        break;
    case HEDDLE_CP_EVENTS:
        *value = cp_take(cp, &cp->events);
        break;
    case HEDDLE_CP_DOORBELLS(0)... HEDDLE_CP_DOORBELLS(HEDDLE_CP_SET_WORDS - 1):
        *value = cp_take(cp, &cp->doorbells[(offset - HEDDLE_CP_DOORBELLS(0)) / 8]);
        break;
    case HEDDLE_CP_FINISHED(0)... HEDDLE_CP_FINISHED(HEDDLE_CP_SET_WORDS - 1):
        *value = cp_take(cp, &cp->finished[(offset - HEDDLE_CP_FINISHED(0)) / 8]);
        break;
    case HEDDLE_CP_PARKED(0)... HEDDLE_CP_PARKED(HEDDLE_CP_SET_WORDS - 1):
        *value = cp_take(cp, &cp->parked[(offset - HEDDLE_CP_PARKED(0)) / 8]);
        break;
    case HEDDLE_CP_SLOT_ACTIVE:
        *value = slots_state(cp).is_active;
        break;
    case HEDDLE_CP_SLOT_FAULT_STATUS:
        *value = slots_state(cp).unresolved.status;
        break;
    case HEDDLE_CP_SLOT_FAULT_ADDRESS:
        *value = slots_state(cp).unresolved.fault.address;
        break;
    case HEDDLE_CP_MBOX_COMMAND:
        *value = cp->mailbox.command;
        break;
    case HEDDLE_CP_MBOX_ARG(0)... HEDDLE_CP_MBOX_ARG(HEDDLE_MBOX_ARGS - 1):
        *value = cp->mailbox.arguments[(offset - HEDDLE_CP_MBOX_ARG(0)) / 8];
        break;
    case HEDDLE_CP_MBOX_REQUEST:
        *value = cp->mailbox.request;
        break;
    case HEDDLE_CP_DMA_STATUS:
        *value = cp->latches.dma_status;
        break;
    default:
        return CORE_CRASHED;
    }
    return CORE_RUNNING;
}

static void reply(struct cp *cp, uint64_t request)
{
    struct mailbox *mailbox = &cp->mailbox;

    host_trace(&cp->card->host, HEDDLE_TRACE_MAILBOX, mailbox->command, mailbox->arguments[0],
               mailbox->result);
    mailbox->reply = request;
}

static bool write_register(struct cp *cp, uint64_t offset, uint64_t value)
{
    switch (offset) {
    case HEDDLE_CP_READY:
        return cp_declare_ready(cp, value);
    case HEDDLE_CP_INTERRUPT:
        if (value >= HEDDLE_IRQ_COUNT)
            return false;
        link_interrupt(&cp->card->link, value);
        return true;
    case HEDDLE_CP_COMPLAIN:
        return pass_on_complaint(cp, value);
    case HEDDLE_CP_MBOX_RESULT:
        cp->mailbox.result = value;
        return true;
    case HEDDLE_CP_MBOX_REPLY:
        reply(cp, value);
        return true;
    case HEDDLE_CP_DMA_ADDRESS:
        cp->latches.dma_address = value;
        return true;
    case HEDDLE_CP_DMA_SRAM:
        cp->latches.dma_sram = value;
        return true;
    case HEDDLE_CP_DMA_SIZE:
        cp->latches.dma_size = value;
        return true;
    case HEDDLE_CP_DMA_START:
        return dma_start(cp, value);
    default:
        return slots_write(cp, offset, value);
    }
}

enum core_state bus_write(void *cp, uint64_t offset, uint64_t value)
{
    if (offset == HEDDLE_CP_SLEEP)
        return CORE_ASLEEP;
    return write_register(cp, offset, value) ? CORE_RUNNING : CORE_CRASHED;
}
