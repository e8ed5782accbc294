/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_INIT_H
#define HEDDLE_GUEST_INIT_H

#include "tools/guest/buffer.h"

/* Says why on the console, where the host finds it, and ends the guest. */
_Noreturn void give_up(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* mounts.c: builds the guest's view of the host's files, and makes it the root. */
void enter_host_files(const struct buffer *plan);

/* serve.c: runs the command that the host sends over this port. */
_Noreturn void serve(int port);

#endif
