/* SPDX-License-Identifier: MIT */
/* What the guest may see of the host's files, and which of its commands may change what. */
#ifndef HEDDLE_FILES_VIEW_H
#define HEDDLE_FILES_VIEW_H

#include "qemu-device/guest/files/node.h"
#include "qemu-device/guest/protocol/buffer.h"

struct rights {
    uint32_t writers; /* a bit for each slot */
    bool is_hidden;
};

/* These two return NULL, or a complaint that the caller owns. */
char *view_init(const struct buffer *plan);
/* Gives a slot the folders of a plan, in place of those that it had. */
char *view_grant(unsigned slot, const struct buffer *plan);
void view_revoke(unsigned slot);

struct rights view_rights(const struct node *node);
/* As node_find(), but for what the guest is to see under that name. */
struct node *view_find(struct node *parent, const char *name, struct statx *status);
/* Whether the guest must not remove, rename or replace this entry. */
bool view_is_pinned(struct node *parent, const char *name);

#endif
