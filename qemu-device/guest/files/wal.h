/* SPDX-License-Identifier: MIT */
/* Keeps an SQLite database in WAL mode to one side at a time. */
#ifndef HEDDLE_FILES_WAL_H
#define HEDDLE_FILES_WAL_H

#include "qemu-device/guest/files/handles.h"

/* The byte of its index that each connection holds a lock on. */
#define WAL_GATE 128

bool wal_is_gate(const struct node *node, const struct fuse_file_lock *lock);
/* Whether a process outside this guest has the database open. */
bool wal_is_taken(const struct handle *handle);
/* Shuts such processes out, unless one is in. Returns 0 or a negative errno. */
int wal_take(const struct handle *handle);
void wal_give_back(struct node *node);

#endif
