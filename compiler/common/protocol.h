/* SPDX-License-Identifier: MIT */
/*
 * What the client and the helper say over their socket:
 *
 *     helper  GREETING                     QUESTION         ...  REPLY
 *     client            SETTINGS  REQUEST            ANSWER ...         SETTINGS ...
 *
 * The helper opens none of a program's files. It asks the client about each, so it can run on
 * another machine. The program cache uses the same encodings: a request is the key, and a reply
 * the entry.
 */
#ifndef HEDDLE_COMPILER_PROTOCOL_H
#define HEDDLE_COMPILER_PROTOCOL_H

#include "compiler/common/buffer.h"

#define PROTOCOL_GREETING "heddle-compiler " HEDDLE_VERSION " protocol 2"
#define PROTOCOL_SOCKET   3 /* the helper's descriptor */
#define PROTOCOL_MAX_SIZE (1U << 30)
#define BUILTINS_FILE     "builtins.bc" /* beside the helper */

#define TIME_LIMIT_VARIABLE "HEDDLE_BUILD_SECONDS"

enum message_kind {
    MESSAGE_NONE,       /* the other side has gone, or memory has run out */
    MESSAGE_GREETING,   /* two strings: PROTOCOL_GREETING, and the helper's path */
    MESSAGE_SETTINGS,   /* two strings: the client's directory, and its TIME_LIMIT_VARIABLE */
    MESSAGE_REQUEST,    /* struct compiler_request */
    MESSAGE_QUESTION,   /* a number, which is 1 if the contents are wanted, and a path */
    MESSAGE_ANSWER,     /* struct file_facts, and the contents */
    MESSAGE_REPLY,      /* struct reply; a refusal may come in place of reading an answer */
    MESSAGE_LAST_WORDS, /* the standard error of a guest's helper that has died */
};

#define MAX_LAST_WORDS (64U << 10)

/* A short message is a single write, so two threads may each send one. */
bool message_send(int socket, enum message_kind kind, struct compiler_blob message);
enum message_kind message_receive(int socket, struct buffer *message);

struct file_facts {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t modified; /* in seconds */
    uint32_t mode;
    int32_t stat_error; /* an errno; the fields above are good if it is 0 */
    int32_t read_error; /* another, or ENOTSUP for what cannot be included */
    uint32_t padding;
};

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
