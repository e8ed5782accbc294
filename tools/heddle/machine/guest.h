/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_GUEST_H
#define HEDDLE_TOOL_GUEST_H

#include "tools/heddle/machine/compilers.h"
#include "tools/heddle/machine/control.h"
#include "tools/heddle/machine/file_server.h"
#include "tools/heddle/machine/log.h"
#include "tools/heddle/machine/qemu.h"

#include <poll.h>

/* A guest that is silent for this many seconds, when it should speak, has hung. */
#define SILENCE_LIMIT 120
/* How long to wait for the last output of a guest that has failed. */
#define LAST_WORDS_MILLISECONDS 5000

/* A QEMU that this process started, and what it has printed. */
struct guest {
    const struct run_options *options;
    struct qemu qemu;
    struct file_server files;
    struct tunnel compilers;
    struct qmp qmp;
    struct control control;
    struct log log;
    struct log_source console;
    struct log_source messages;
};

enum trouble {
    TROUBLE_NONE,
    TROUBLE_GONE,
    TROUBLE_SILENT,
    TROUBLE_GARBLED,
};

#define GUEST_WAITS (4 + TUNNEL_WAITS)

/*
 * Returns the port to its init. `folders` is a command's part of the plan, or empty. The caller
 * sets log.notify first.
 */
int guest_boot(struct guest *guest, const struct run_options *options,
               const struct buffer *folders);
void guest_pollfds(const struct guest *guest, struct pollfd *waits);
/* Reads its logs, causes the faults that it asks for, and serves its files and compilers. */
void guest_attend(struct guest *guest, const struct pollfd *waits);
/* Reads what has been logged so far, so that it comes before what the guest has sent since. */
void guest_catch_up(struct guest *guest);

/* Ends a guest, and returns QEMU's wait status. */
int guest_stop(struct guest *guest);
/* Ends a guest that has failed, saves its log, and returns a line that says why and where. */
char *guest_fail(struct guest *guest, enum trouble trouble);
/* For a guest that has been stopped: such a line if its kernel reported a bug, or else NULL. */
char *guest_find_bug(const struct guest *guest);

const char *trouble_describe(enum trouble trouble);

#endif
