// SPDX-License-Identifier: MIT
#include "firmware/mailbox.h"

#include "firmware/complain.h"
#include "firmware/hardware.h"
#include "firmware/queue.h"
#include "uapi/heddle_regs.h"

#include <stddef.h>

static const char *const command_names[] = {
    [HEDDLE_MBOX_QUEUE_CREATE] = "QUEUE_CREATE",   [HEDDLE_MBOX_QUEUE_DESTROY] = "QUEUE_DESTROY",
    [HEDDLE_MBOX_JOB_ABORT] = "JOB_ABORT",         [HEDDLE_MBOX_QUEUE_SUSPEND] = "QUEUE_SUSPEND",
    [HEDDLE_MBOX_QUEUE_RESUME] = "QUEUE_RESUME",   [HEDDLE_MBOX_FAULTS_ENABLE] = "FAULTS_ENABLE",
    [HEDDLE_MBOX_FAULT_RESOLVE] = "FAULT_RESOLVE",
};

#define LAST_COMMAND (sizeof(command_names) / sizeof(command_names[0]) - 1)

static bool request_waiting;
static uint64_t request;
/* The reply waits for this queue's engine to let go; the other queues go on meanwhile. */
static const struct queue *awaited;

static uint64_t argument(unsigned n)
{
    return reg_read(HEDDLE_CP_MBOX_ARG(n));
}

/* NULL if the command can be given to this queue. */
static const char *flaw_of_queue(uint64_t command, const struct queue *queue)
{
    if (!queue)
        return "queues are 0 to 127";
    if (command == HEDDLE_MBOX_QUEUE_CREATE)
        return queue_exists(queue) ? "that queue exists already" : NULL;
    return queue_exists(queue) ? NULL : "that queue does not exist";
}

static enum heddle_mbox_result execute(uint64_t command, struct queue *queue)
{
    if (command < HEDDLE_MBOX_QUEUE_CREATE || command > LAST_COMMAND) {
        complain("MBOX_COMMAND %lu was refused: commands are 1 to %lu", command, LAST_COMMAND);
        return HEDDLE_MBOX_BAD_COMMAND;
    }
    const char *flaw = flaw_of_queue(command, queue);
    if (flaw) {
        complain("%s was refused: argument 0 is %lu, but %s", command_names[command], argument(0),
                 flaw);
        return HEDDLE_MBOX_BAD_QUEUE;
    }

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
