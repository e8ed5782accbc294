/* SPDX-License-Identifier: MIT */
/*
 * What the client and the helper say over their socket. The helper opens with PROTOCOL_GREETING;
 * then each request gets one reply. The program cache uses the same encodings: a request is the
 * key, and a reply the entry.
 */
#ifndef HEDDLE_COMPILER_PROTOCOL_H
#define HEDDLE_COMPILER_PROTOCOL_H

#include "compiler/common/buffer.h"

#define PROTOCOL_GREETING "heddle-compiler " HEDDLE_VERSION " protocol 1"
#define PROTOCOL_SOCKET   3 /* the helper's descriptor */
#define PROTOCOL_MAX_SIZE (1U << 30)
#define BUILTINS_FILE     "builtins.bc" /* beside the helper */

/* All of the environment that the helper is given. */
#define TIME_LIMIT_VARIABLE "HEDDLE_BUILD_SECONDS"

/* A message may carry a descriptor, or -1. A request carries the application's directory. */
bool message_send(int socket, struct compiler_blob message, int fd);
bool message_receive(int socket, struct buffer *message, int *fd);

void request_encode(struct buffer *message, const struct compiler_request *request);
/* The request points into the message. Release it even if this fails. */
bool request_decode(struct compiler_blob message, struct compiler_request *request);
void request_release(struct compiler_request *request);

struct reply {
    enum compiler_status status;
    /* False if the same request and files could give another result, as with __TIME__. */
    bool repeatable;
    struct compiler_blob binary;
    struct compiler_blob log;
    struct compiler_blob dependencies;
};

void reply_encode(struct buffer *message, const struct reply *reply);
bool reply_decode(struct compiler_blob message, struct reply *reply);

/*
 * Dependencies are all that the preprocessor learnt of the file system. A path at which it found
 * nothing counts too, since a file that appears there would shadow an include.
 */
enum dependency_kind {
    DEPENDENCY_MISSING,
    DEPENDENCY_DIRECTORY,
    DEPENDENCY_FILE,     /* it exists */
    DEPENDENCY_CONTENTS, /* it was read */
};

void dependency_add(struct buffer *dependencies, enum dependency_kind kind, const char *path,
                    struct compiler_blob contents);
/* Relative paths start from the current directory. */
bool dependencies_hold(struct compiler_blob dependencies);

#endif
