/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_QEMU_H
#define HEDDLE_TOOL_QEMU_H

#include "tools/heddle/options/options.h"

#include <sys/types.h>

/* The sockets between `heddle run` and QEMU. */
enum qemu_link {
    LINK_PORT,     /* to the guest's init */
    LINK_CONSOLE,  /* from the guest's serial console */
    LINK_MESSAGES, /* from QEMU's own stdout and stderr */
    LINK_CONTROL,  /* from `heddle inject` in the guest */
    LINK_QMP,
    LINK_FILES,    /* from its virtio-fs device, for the file server */
    LINK_THREADS,  /* between init and the file server */
    LINK_COMPILER, /* the tunnel to the host's compilers */
    LINK_COUNT,
};

struct qemu {
    pid_t pid;
    int links[LINK_COUNT]; /* non-blocking */
};

/*
 * Boots a guest. QEMU dies with this process, however that ends. Returns the far end of
 * LINK_MESSAGES, which the caller must close.
 */
int qemu_start(struct qemu *qemu, const struct run_options *options, const struct buffer *plan);

/* Ends QEMU at once, unless it has ended by itself. Returns its wait status. */
int qemu_stop(struct qemu *qemu);

#endif
