/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_HELPER_SUPERVISOR_H
#define HEDDLE_HELPER_SUPERVISOR_H

/* For a client in a guest. Returns in a child process that is in the sandbox, or not at all. */
void supervisor_start(void);

#endif
