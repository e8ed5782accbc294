/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_HELPER_SANDBOX_H
#define HEDDLE_HELPER_SANDBOX_H

#include <stdbool.h>

/* Confines the process, which must have one thread, and its children. False if Linux cannot. */
bool sandbox_enter(void);

#endif
