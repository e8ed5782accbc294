/* SPDX-License-Identifier: MIT */
/* The life of the process that serves a guest's files. */
#ifndef HEDDLE_TOOL_FILE_SERVER_H
#define HEDDLE_TOOL_FILE_SERVER_H

#include "qemu-device/guest/protocol/channel.h"
#include "tools/heddle/machine/qemu.h"

struct file_server {
    pid_t pid;
    struct channel channel; /* its fd is -1 once the server has gone */
};

/* Takes over QEMU's two links to it, and `messages` for its stderr. It ends when QEMU does. */
void file_server_start(struct file_server *server, struct qemu *qemu, const struct buffer *plan,
                       int messages);
/* Ends it, so that the host's files are closed and unlocked when `heddle` returns. */
void file_server_stop(struct file_server *server);

#endif
