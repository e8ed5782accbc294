/* SPDX-License-Identifier: MIT */
/* One of the guest's FUSE requests, and what its handler needs. */
#ifndef HEDDLE_FILES_REQUEST_H
#define HEDDLE_FILES_REQUEST_H

#include "qemu-device/guest/files/node.h"
#include "uapi/heddle_files.h"

#include <errno.h>
#include <limits.h>
#include <linux/fuse.h>

/*
 * A handler returns the size of its reply, a negative errno, or one of these. It may be run again
 * only if it has changed nothing yet.
 */
#define REQUEST_RETRY       INT_MIN
#define REQUEST_HANDED_OVER (INT_MIN + 1)

struct request {
    struct heddle_files_message message;
    int64_t arrival;
    bool is_blocked;                     /* it has had to wait for a lock */
    int64_t locked;                      /* when it got the lock that it asks for, or 0 */
    unsigned attempts;                   /* before this one */
    const struct fuse_in_header *header; /* the start of the message's bytes */

    /* These are checked before a handler runs. */
    struct node *node;
    const void *arguments; /* the operation's own structure */
    const char *names[2];  /* the strings after it */
    const char *data;      /* and whatever follows those */
    size_t data_size;
    void *reply;
    size_t reply_room;
};

/* Serves a request, or keeps a copy of it among those that wait. */
void request_serve(struct heddle_files_message message, const void *bytes);
/* The requests that wait. Only the first six fields of each are good. */
const GQueue *requests_waiting(void);
/* Says that something has happened that they may be waiting for. */
void requests_wake(void);
/* Runs them again if that is due. Returns the milliseconds until it next is, or -1. */
int requests_retry(void);

/* Sends a reply. Any thread may. */
void request_reply(uint64_t tag, uint64_t unique, int result, const void *bytes);

/* A system call's result as a handler's. */
static inline int result_of(ssize_t returned)
{
    return returned < 0 ? -errno : (int)returned;
}

#endif
