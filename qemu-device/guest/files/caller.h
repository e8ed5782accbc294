/* SPDX-License-Identifier: MIT */
/* The thread of the guest that made a request. */
#ifndef HEDDLE_FILES_CALLER_H
#define HEDDLE_FILES_CALLER_H

#include "qemu-device/guest/files/request.h"

/* In a guest without slots, every thread has slot 0's rights. */
void callers_init(bool has_slots);
/* Takes what init has answered. */
void callers_receive(void);

/* Returns 0, -EROFS or REQUEST_RETRY. */
int caller_may_write(const struct request *request, const struct node *node);
/* Whether the guest has no page of the request's node from before `since`. If not, it soon will. */
bool caller_drop_pages(const struct request *request, int64_t since);
/* For a request that waits: whether a signal has come for its thread. */
bool caller_is_interrupted(const struct request *request);

#endif
