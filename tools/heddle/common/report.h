/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_REPORT_H
#define HEDDLE_TOOL_REPORT_H

#include "qemu-device/guest/protocol/protocol.h" /* for EXIT_HEDDLE */

/* Prints "heddle: ..." on stderr, as one line whatever the arguments hold. */
void report(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* Reports, and exits with `status`. */
_Noreturn void die(int status, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

#endif
