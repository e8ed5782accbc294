/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TOOL_FOLDERS_H
#define HEDDLE_TOOL_FOLDERS_H

#include "tools/heddle/options/options.h"

/* Room for each --share, the current directory and the program cache. */
#define MAX_FOLDERS (MAX_REPEATS + 2)

/* Absolute paths, with links resolved. */
struct folder_set {
    char *paths[MAX_FOLDERS];
    size_t count;
};

/* The host's folders in which the guest may write. */
struct folders {
    struct folder_set shares;  /* what is written there reaches the host; none holds another */
    struct folder_set scratch; /* what is written there ends with the guest */
};

/* Adds a copy of `path`, unless the set covers it already, and drops what it covers. */
void folder_set_add(struct folder_set *set, const char *path);

void folders_choose(struct folders *folders, const char *directory,
                    const struct option_list *shares);

#endif
