/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_LOG_H
#define HEDDLE_TOOL_LOG_H

#include "qemu-device/guest/protocol/buffer.h"
#include "qemu-device/guest/protocol/kernel_log.h"
#include "qemu-device/guest/protocol/protocol.h"
#include "tools/heddle/options/options.h"

#include <stdbool.h>

#define LOG_LINE_MAX 1024

/* The guest's console, or QEMU's own messages. */
struct log_source {
    int fd;    /* non-blocking; -1 once it has ended */
    bool echo; /* copy all its lines to stderr */
    bool is_console;
    char line[LOG_LINE_MAX];
    size_t length;
    char last_line[LOG_LINE_MAX];
};

/* The newest lines of both sources. They reach a file only if the run fails. */
struct log {
    const struct run_options *options;
    /* Hears the cards' complaints, and the console up to a panic, unless they are echoed. */
    void (*notify)(enum notice kind, const char *line, void *context);
    void *context;

    struct buffer text;
    char *cause; /* why the guest stopped, if its console has said so */

    /* The kernel's first oops, or else the first bug that it reported. */
    enum kernel_news worst;
    char *headline;
    char *place;       /* its first source line in a module, if that is known */
    bool is_in_report; /* no other report has begun since */
};

/* Takes what the source has now. Returns false if that was nothing. */
bool log_read(struct log *log, struct log_source *source);

/* Prints a line on stderr, even if that is a terminal in raw mode. */
void log_print(const char *line, size_t length);
/* What the kernel's worst report was about, which the caller owns; NULL if it made none. */
char *log_describe_bug(const struct log *log);

/* Writes the log to a new file. Returns its path, which the caller owns, or NULL with errno set. */
char *log_save(const struct log *log);

#endif
