/* SPDX-License-Identifier: MIT */
/* The helper process, as the application sees it. */
#ifndef HEDDLE_COMPILER_CONNECTION_H
#define HEDDLE_COMPILER_CONNECTION_H

#include "compiler/common/buffer.h"

/* Where the helper program is, or ought to be. */
const char *connection_helper_path(void);

/*
 * Sends a request and waits for the reply, first starting the helper if none is running. If no
 * reply comes, returns a failure and explains it in the log.
 */
enum compiler_status connection_exchange(struct compiler_blob request, struct buffer *reply,
                                         struct buffer *log);

#endif
