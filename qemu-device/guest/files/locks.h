/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_FILES_LOCKS_H
#define HEDDLE_FILES_LOCKS_H

#include "qemu-device/guest/files/handles.h"

/* A process that closes any descriptor of a file loses its record locks on it. */
void locks_drop_owner(struct node *node, uint64_t owner);
/* What is left when an open file goes are that file's own locks. */
void locks_drop_handle(const struct handle *handle);

#endif
