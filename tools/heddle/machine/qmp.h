/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_QMP_H
#define HEDDLE_TOOL_QMP_H

#include "qemu-device/guest/protocol/buffer.h"

#include <json.h>
#include <stdbool.h>

/* A conversation with QEMU's monitor. Zero it, and set fd to a non-blocking socket. */
struct qmp {
    int fd;
    bool greeted;
    struct buffer incoming;
};

/*
 * Runs a command and waits for it. Takes over the arguments, which may be NULL. Returns NULL, and
 * sets *result unless that is NULL; or else a complaint. The caller owns either.
 */
char *qmp_call(struct qmp *qmp, const char *command, json_object *arguments, json_object **result);

#endif
