/* SPDX-License-Identifier: MIT */
/* Tells the guest kernel's bad news from its other messages. */
#ifndef HEDDLE_GUEST_KERNEL_LOG_H
#define HEDDLE_GUEST_KERNEL_LOG_H

/* From the best to the worst. */
enum kernel_news {
    KERNEL_FINE,
    KERNEL_PROBE_FAILED,
    KERNEL_BUG, /* a report of WARN(), KASAN, lockdep or UBSAN begins */
    KERNEL_OOPS,
};

/* `message` is a line without its time stamp. */
enum kernel_news kernel_log_classify(const char *message);

#endif
