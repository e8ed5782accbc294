/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_TERMINAL_H
#define HEDDLE_TOOL_TERMINAL_H

#include "qemu-device/guest/protocol/protocol.h"

#include <stdbool.h>

struct terminal {
    int fd;           /* the standard descriptor that the guest's terminal mirrors, or -1 */
    bool interactive; /* keys go to the guest's terminal, which echoes and edits them */
    bool raw;
    struct termios saved_modes;
};

/* Decides what the command gets on each standard descriptor, and says so in the request. */
void terminal_describe(struct terminal *terminal, struct start_request *request);

/* Whether stdin can be read now; a background job would be stopped for reading its terminal. */
bool terminal_claim_input(struct terminal *terminal);

void terminal_restore(struct terminal *terminal);

#endif
