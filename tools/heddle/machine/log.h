/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_LOG_H
#define HEDDLE_TOOL_LOG_H

#include "qemu-device/guest/protocol/buffer.h"

#include <stdbool.h>

#define LOG_LINE_MAX 1024

/* The guest's console, or QEMU's own messages. */
struct log_source {
    int fd;    /* non-blocking; -1 once it has ended */
    bool echo; /* copy its lines to stderr */
    char line[LOG_LINE_MAX];
    size_t length;
    char last_line[LOG_LINE_MAX];
};

/* The newest lines of both sources. They reach a file only if the run fails. */
struct log {
    struct buffer text;
    char *cause; /* why the guest stopped, if its console has said so */
    char *bug;   /* the first bug that its kernel reported and survived */
};

/* Takes what the source has now. Returns false if that was nothing. */
bool log_read(struct log *log, struct log_source *source);

/* Writes the log to a new file. Returns its path, which the caller owns, or NULL with errno set. */
char *log_save(const struct log *log);

#endif
