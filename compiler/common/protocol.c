// SPDX-License-Identifier: MIT
#include "compiler/common/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

union descriptor_message {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

/* Moves all of a message's one vector. Its descriptor, if any, goes with the first bytes. */
static bool transfer(int socket, struct msghdr message, bool sending)
{
    struct iovec *rest = message.msg_iov;
    while (rest->iov_len) {
        ssize_t count = TEMP_FAILURE_RETRY(sending ? sendmsg(socket, &message, MSG_NOSIGNAL)
                                                   : recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
        if (count <= 0)
            return false;
        *rest = (struct iovec){(char *)rest->iov_base + count, rest->iov_len - count};
        message.msg_control = NULL;
        message.msg_controllen = 0;
    }
    return true;
}

static bool transfer_bytes(int socket, const void *data, size_t size,
                           union descriptor_message *control, bool sending)
{
    struct iovec vector = {(void *)data, size};
    struct msghdr message = {
        .msg_iov = &vector,
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = control ? sizeof(*control) : 0,
    };
    return transfer(socket, message, sending);
}

bool message_send(int socket, struct compiler_blob message, int fd)
{
    union descriptor_message control = {0};
    control.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof(fd)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));

    uint64_t size = message.size;
    return transfer_bytes(socket, &size, sizeof(size), fd >= 0 ? &control : NULL, true) &&
           transfer_bytes(socket, message.data, size, NULL, true);
}

bool message_receive(int socket, struct buffer *message, int *fd)
{
    union descriptor_message control = {0};
    uint64_t size = 0;
    bool ok = transfer_bytes(socket, &size, sizeof(size), fd ? &control : NULL, false);
    if (fd) {
        *fd = -1;
        if (control.header.cmsg_type == SCM_RIGHTS)
            memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
    }
    if (!ok || size > PROTOCOL_MAX_SIZE)
        return false;

    message->size = 0;
    void *room = buffer_extend(message, size);
    return room && transfer_bytes(socket, room, size, NULL, false);
}

void request_encode(struct buffer *message, const struct compiler_request *request)
{
    buffer_put_number(message, request->action);
    buffer_put_string(message, request->options);
    buffer_put_string(message, request->source_name);
    buffer_put_blob(message, request->source);
    buffer_put_number(message, request->header_count);
    buffer_put_number(message, request->input_count);
    for (size_t i = 0; i < request->header_count; i++) {
        buffer_put_string(message, request->headers[i].name);
        buffer_put_blob(message, request->headers[i].text);
    }
    for (size_t i = 0; i < request->input_count; i++)
        buffer_put_blob(message, request->inputs[i]);
}

bool request_decode(struct compiler_blob message, struct compiler_request *request)
{
    struct cursor cursor = {.rest = message};
    *request = (struct compiler_request){0};
    request->action = cursor_number(&cursor);
    request->options = cursor_string(&cursor);
    request->source_name = cursor_string(&cursor);
    request->source = cursor_blob(&cursor);
    request->header_count = cursor_number(&cursor);
    request->input_count = cursor_number(&cursor);
    if (request->header_count > message.size || request->input_count > message.size)
        return false;

    struct compiler_header *headers = calloc(request->header_count + 1, sizeof(*headers));
    struct compiler_blob *inputs = calloc(request->input_count + 1, sizeof(*inputs));
    request->headers = headers;
    request->inputs = inputs;
    if (!headers || !inputs)
        return false;
    for (size_t i = 0; i < request->header_count; i++) {
        headers[i].name = cursor_string(&cursor);
        headers[i].text = cursor_blob(&cursor);
    }
    for (size_t i = 0; i < request->input_count; i++)
        inputs[i] = cursor_blob(&cursor);
    return !cursor.failed && request->action <= COMPILER_VALIDATE;
}

void request_release(struct compiler_request *request)
{
    free((void *)request->headers);
    free((void *)request->inputs);
}

void reply_encode(struct buffer *message, const struct reply *reply)
{
    buffer_put_number(message, reply->status);
    buffer_put_number(message, reply->repeatable);
    buffer_put_blob(message, reply->binary);
    buffer_put_blob(message, reply->log);
    buffer_put_blob(message, reply->dependencies);
}

bool reply_decode(struct compiler_blob message, struct reply *reply)
{
    struct cursor cursor = {.rest = message};
    reply->status = cursor_number(&cursor);
    reply->repeatable = cursor_number(&cursor);
    reply->binary = cursor_blob(&cursor);
    reply->log = cursor_blob(&cursor);
    reply->dependencies = cursor_blob(&cursor);
    return !cursor.failed && reply->status <= COMPILER_NO_MEMORY;
}

void dependency_add(struct buffer *dependencies, enum dependency_kind kind, const char *path,
                    struct compiler_blob contents)
{
    buffer_put_number(dependencies, kind);
    buffer_put_string(dependencies, path);
    buffer_put_number(dependencies, XXH3_64bits(contents.data, contents.size));
}

static bool dependency_holds(enum dependency_kind kind, const char *path, uint64_t hash)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return kind == DEPENDENCY_MISSING;
    if (S_ISDIR(status.st_mode))
        return kind == DEPENDENCY_DIRECTORY;
    if (kind != DEPENDENCY_CONTENTS)
        return kind == DEPENDENCY_FILE;

    struct buffer contents = {0};
    bool same = S_ISREG(status.st_mode) && buffer_read_path(&contents, path, PROTOCOL_MAX_SIZE) &&
                XXH3_64bits(contents.data, contents.size) == hash;
    buffer_free(&contents);
    return same;
}

bool dependencies_hold(struct compiler_blob dependencies)
{
    struct cursor cursor = {.rest = dependencies};
    while (cursor.rest.size) {
        enum dependency_kind kind = cursor_number(&cursor);
        const char *path = cursor_string(&cursor);
        uint64_t hash = cursor_number(&cursor);
        if (cursor.failed || !dependency_holds(kind, path, hash))
            return false;
    }
    return true;
}
