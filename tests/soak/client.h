/* SPDX-License-Identifier: MIT */
#ifndef TESTS_SOAK_CLIENT_H
#define TESTS_SOAK_CLIENT_H

#include <stdatomic.h>

enum client_exit {
    CLIENT_DONE,
    /* OpenCL reported an error, as it may after a fault. */
    CLIENT_REFUSED = 10,
    /* OpenCL reported success, but the result is wrong. */
    CLIENT_DECEIVED,
};

/* Does so many rounds of checked work, each of which it adds to *rounds_done, and exits. */
_Noreturn void client_run(unsigned seed, unsigned rounds, atomic_ulong *rounds_done);

#endif
