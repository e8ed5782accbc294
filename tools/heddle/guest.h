/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_GUEST_H
#define HEDDLE_TOOL_GUEST_H

#include "tools/heddle/log.h"
#include "tools/heddle/qemu.h"

#include <poll.h>

/* A guest that is silent for this many seconds, when it should speak, has hung. */
#define SILENCE_LIMIT 120

/* A QEMU that this process started, and what it has printed. */
struct guest {
    struct qemu qemu;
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

#define GUEST_WAITS 2

/* Returns the port to its init. */
int guest_boot(struct guest *guest, const struct run_options *options,
               const struct folders *folders);
void guest_pollfds(const struct guest *guest, struct pollfd *waits);
void guest_read_logs(struct guest *guest, const struct pollfd *waits);

/* Ends a guest, and returns QEMU's wait status. */
int guest_stop(struct guest *guest);
/* Ends a guest that has failed, saves its log, and returns a line that says why and where. */
char *guest_fail(struct guest *guest, enum trouble trouble);

const char *trouble_describe(enum trouble trouble);

#endif
