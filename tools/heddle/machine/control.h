/* SPDX-License-Identifier: MIT */
/*
 * How `heddle inject`, in the guest, asks the process that owns QEMU for a fault. They have a
 * virtio-serial port of their own, so the guest can name a fault and a card, but never reach QMP.
 */
#ifndef HEDDLE_TOOL_CONTROL_H
#define HEDDLE_TOOL_CONTROL_H

#include "tools/heddle/machine/qmp.h"
#include "tools/heddle/options/options.h"
#include "uapi/heddle_faults.h"

#define CONTROL_PORT_NAME "heddle.control"

/* An action is one of these, or an enum heddle_injection. */
enum {
    CONTROL_UNPLUG = HEDDLE_INJECTION_COUNT,
    CONTROL_PLUG,
    CONTROL_ACTION_COUNT,
};

extern const struct control_action {
    const char *name;
    const char *description;
} control_actions[CONTROL_ACTION_COUNT];

struct control_request {
    uint32_t tag; /* comes back in the reply, since an earlier asker may have left one unread */
    uint32_t action;
    uint32_t card;
};

struct control_reply {
    uint32_t tag;
    char complaint[252]; /* empty on success */
};

struct control {
    int fd; /* non-blocking; -1 once it has ended */
    struct control_request request;
    size_t received;
};

/* Takes what the guest has sent, and answers it if it is whole. */
void control_serve(struct control *control, struct qmp *qmp, const struct run_options *options);

#endif
