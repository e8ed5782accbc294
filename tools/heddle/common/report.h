/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_REPORT_H
#define HEDDLE_TOOL_REPORT_H

/* The status for Heddle's own failures, as `env` and `timeout` use it. */
#define EXIT_HEDDLE 125

/* Prints "heddle: ..." on stderr, as one line whatever the arguments hold. */
void report(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* Reports, and exits with `status`. */
_Noreturn void die(int status, const char *pattern, ...) __attribute__((format(printf, 2, 3)));

#endif
