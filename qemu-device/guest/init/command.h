/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_COMMAND_H
#define HEDDLE_GUEST_COMMAND_H

#include "qemu-device/guest/protocol/channel.h"

#include <sys/types.h>

/* A running command, and init's ends of its standard descriptors. */
struct command {
    pid_t pid;             /* also its process group and session */
    int fds[STREAM_COUNT]; /* non-blocking; -1 for a stream that travels within another */
    int input;             /* a copy of its stdin, to count what it leaves unread */
    int terminal;          /* the master side of its terminal, or -1 */
};

/* Starts what a FRAME_START asks for. */
void command_start(struct command *command, const struct frame *frame);

#endif
