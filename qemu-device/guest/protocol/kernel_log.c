// SPDX-License-Identifier: MIT
#include "qemu-device/guest/protocol/kernel_log.h"

#include <fnmatch.h>
#include <stddef.h>

enum kernel_news kernel_log_classify(const char *message)
{
    static const struct {
        const char *pattern;
        enum kernel_news news;
    } kinds[] = {
        /* These come before "Oops:", and say more. */
        {"BUG: kernel NULL pointer dereference*", KERNEL_OOPS},
        {"BUG: unable to handle page fault*", KERNEL_OOPS},
        {"kernel BUG at *", KERNEL_OOPS},
        {"Oops: *", KERNEL_OOPS},
        {"BUG: *", KERNEL_BUG},
        {"WARNING: *", KERNEL_BUG},
        {"UBSAN: *", KERNEL_BUG},
        {"*: probe with driver * failed with error *", KERNEL_PROBE_FAILED},
    };

    for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++) {
        if (fnmatch(kinds[i].pattern, message, 0) == 0)
            return kinds[i].news;
    }
    return KERNEL_FINE;
}
