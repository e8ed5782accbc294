/* SPDX-License-Identifier: MIT */
/* What the guest may keep of a node, and for how long. Times are g_get_monotonic_time()'s. */
#ifndef HEDDLE_FILES_CACHING_H
#define HEDDLE_FILES_CACHING_H

#include "qemu-device/guest/files/node.h"

/* For how many seconds the guest may keep the node's status, and a folder's names. Often 0. */
unsigned caching_promise(struct node *node, const struct statx *status);
/* Whether the guest may be acting on what is no longer true of this node, or of one above it. */
bool caching_is_stale(struct node *node);
/* When the guest will have dropped all that is untrue now, or that a writer could make so. */
int64_t caching_settled_time(void);

/* Whether the pages that the guest has of a file are still right. If not, it must drop them. */
bool caching_validate_pages(struct node *node, const struct statx *status);
/* Promises nothing more of a file that is being locked. False while a broken promise lasts. */
bool caching_prepare_for_lock(struct node *node);

#endif
