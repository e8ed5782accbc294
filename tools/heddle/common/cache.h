/* SPDX-License-Identifier: MIT */
/* Where the user's caches are. Each path is the caller's to free, and NULL if there is no home. */
#ifndef HEDDLE_TOOL_CACHE_H
#define HEDDLE_TOOL_CACHE_H

#include <stdbool.h>

#define CACHE_VENDORS "vendors"
/* Links to what `heddle kbuild` has built. */
#define CACHE_MODULES "modules"

/* The cache that all of the user's programs share, or a folder in it. */
char *user_cache(const char *suffix);
/* A folder in Heddle's own cache. */
char *cache_folder(const char *name);
/* Where `make` builds QEMU and the kernels. */
char *build_cache(void);
/* Where the keeper of this user's guest has its socket. */
char *keeper_folder(void);

/* Makes a folder, unless it exists. False, with errno set, unless it is this user's alone. */
bool make_private_folder(const char *path);

#endif
