/* SPDX-License-Identifier: MIT */
/* Each open file of the guest is an open file of the host. */
#ifndef HEDDLE_FILES_HANDLES_H
#define HEDDLE_FILES_HANDLES_H

#include "qemu-device/guest/files/request.h"

struct handle {
    uint64_t id;
    struct node *node;
    int fd;
    int access; /* O_RDONLY, O_WRONLY or O_RDWR */
};

/* NULL unless the request's node has that handle. */
struct handle *handle_find(const struct request *request, uint64_t id);

/* Of the guest's flags for open(), those that the host is to get. */
int handle_host_flags(uint32_t flags);
/* Opens a regular file. Returns 0, or what a handler would. */
int handle_open(const struct request *request, struct node *node, uint32_t flags,
                struct fuse_open_out *reply);
/* Takes over a descriptor for which room was reserved. */
void handle_add(struct node *node, int fd, uint32_t flags, const struct statx *status,
                struct fuse_open_out *reply);

#endif
