// SPDX-License-Identifier: MIT
/*
 * In WAL mode, SQLite's connections keep an index in memory that they share, by mapping a file
 * named DATABASE-shm. The guest's mapping is a copy of the host's, so connections on both sides
 * would corrupt the database, locks or no locks.
 *
 * Each connection holds a read lock on one byte of that file, and SQLite reports the database as
 * busy if that byte has a write lock. So the server holds a write lock there for all of the
 * guest's connections, and reports one to them while anybody else holds the byte.
 */
#include "qemu-device/guest/files/wal.h"

#include <fcntl.h>

static const struct flock whole_gate = {.l_type = F_WRLCK, .l_start = WAL_GATE, .l_len = 1};

bool wal_is_gate(const struct node *node, const struct fuse_file_lock *lock)
{
    return lock->start == WAL_GATE && lock->end == WAL_GATE && node->name &&
           g_str_has_suffix(node->name, "-shm");
}

bool wal_is_taken(const struct handle *handle)
{
    struct flock holder = whole_gate;

    return !handle->node->wal_fd && fcntl(handle->fd, F_OFD_GETLK, &holder) == 0 &&
           holder.l_type != F_UNLCK;
}

int wal_take(const struct handle *handle)
{
    struct node *node = handle->node;

    if (node->wal_fd)
        return 0;
    /* A connection that may only read cannot shut others out, and cannot harm them either. */
    if (handle->access == O_RDONLY)
        return wal_is_taken(handle) ? -EAGAIN : 0;
    if (!descriptor_reserve())
        return -ENOLCK;

    int fd = node_open(node, O_RDWR);
    int error = fd < 0 ? fd : result_of(fcntl(fd, F_OFD_SETLK, &whole_gate));
    if (error)
        descriptor_close(fd);
    else
        node->wal_fd = fd;
    return error;
}

void wal_give_back(struct node *node)
{
    if (node->wal_fd)
        descriptor_close(node->wal_fd);
    node->wal_fd = 0;
}
