// SPDX-License-Identifier: MIT
/* The firmware is one loop: take the events, give each ready queue a turn, sleep if none is. */
#include "firmware/main.h"

#include "firmware/hardware.h"
#include "firmware/mailbox.h"
#include "firmware/queue.h"
#include "uapi/heddle_firmware.h"

static void take_events(void)
{
    uint64_t events = reg_read(HEDDLE_CP_EVENTS);

    for (unsigned word = 0; word < HEDDLE_CP_SET_WORDS; word++) {
        if (events & HEDDLE_CP_EVENT_FINISHED)
            queues_collect(word, reg_read(HEDDLE_CP_FINISHED(word)));
        if (events & HEDDLE_CP_EVENT_PARKED)
            queues_report_faults(word, reg_read(HEDDLE_CP_PARKED(word)));
        if (events & HEDDLE_CP_EVENT_DOORBELL)
            queues_wake(word, reg_read(HEDDLE_CP_DOORBELLS(word)));
    }
    mailbox_poll(events & HEDDLE_CP_EVENT_MAILBOX);
}

void firmware_main(void)
{
    reg_write(HEDDLE_CP_READY, HEDDLE_FW_MAJOR << 16 | HEDDLE_FW_MINOR);
    for (;;) {
        take_events();
        if (!queues_serve_round())
            reg_write(HEDDLE_CP_SLEEP, 0);
    }
}
