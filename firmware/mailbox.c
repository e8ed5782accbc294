// SPDX-License-Identifier: MIT
#include "firmware/mailbox.h"

#include "firmware/hardware.h"
#include "firmware/queue.h"
#include "uapi/heddle_regs.h"

#include <stddef.h>

static bool request_waiting;
static uint64_t request;
/* The reply waits for this queue's engine to let go; the other queues go on meanwhile. */
static const struct queue *awaited;

static uint64_t argument(unsigned n)
{
    return reg_read(HEDDLE_CP_MBOX_ARG(n));
}

static enum heddle_mbox_result execute(uint64_t command, struct queue *queue)
{
    if (command < HEDDLE_MBOX_QUEUE_CREATE || command > HEDDLE_MBOX_FAULT_RESOLVE)
        return HEDDLE_MBOX_BAD_COMMAND;
    if (!queue || queue_exists(queue) == (command == HEDDLE_MBOX_QUEUE_CREATE))
        return HEDDLE_MBOX_BAD_QUEUE;

    switch (command) {
    case HEDDLE_MBOX_QUEUE_CREATE:
        return queue_create(queue, argument(1), argument(2), argument(3));
    case HEDDLE_MBOX_JOB_ABORT:
        return queue_abort(queue, argument(1));
    case HEDDLE_MBOX_FAULT_RESOLVE:
        return queue_resolve_fault(queue, argument(1), argument(2));
    case HEDDLE_MBOX_QUEUE_DESTROY:
        queue_destroy(queue);
        break;
    case HEDDLE_MBOX_QUEUE_SUSPEND:
        queue_suspend(queue);
        break;
    case HEDDLE_MBOX_QUEUE_RESUME:
        queue_resume(queue);
        break;
    default:
        queue_enable_faults(queue);
    }
    return HEDDLE_MBOX_OK;
}

static void reply(void)
{
    reg_write(HEDDLE_CP_MBOX_REPLY, request);
    reg_write(HEDDLE_CP_INTERRUPT, HEDDLE_IRQ_FIRMWARE);
}

void mailbox_poll(bool arrived)
{
    request_waiting |= arrived;
    if (awaited) {
        if (queue_is_stopping(awaited))
            return;
        awaited = NULL;
        reply();
    }
    if (!request_waiting)
        return;

    request_waiting = false;
    request = reg_read(HEDDLE_CP_MBOX_REQUEST);
    struct queue *queue = queue_find(argument(0));
    reg_write(HEDDLE_CP_MBOX_RESULT, execute(reg_read(HEDDLE_CP_MBOX_COMMAND), queue));
    if (queue && queue_is_stopping(queue))
        awaited = queue;
    else
        reply();
}
