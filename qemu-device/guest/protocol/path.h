/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_PATH_H
#define HEDDLE_GUEST_PATH_H

#include <stdbool.h>
#include <sys/types.h>

/* Like sprintf(), into memory that the caller owns. Running out of memory is fatal. */
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Whether `path` is `folder` or lies below it. Both are absolute and canonical. */
bool path_is_within(const char *path, const char *folder);

/* Whether such a path is within one of GUEST_OWN_FOLDERS. */
bool path_is_guests_own(const char *path);

/* Like `mkdir -p`. Returns 0, or -1 with errno set. */
int make_folders(const char *path, mode_t mode);

#endif
