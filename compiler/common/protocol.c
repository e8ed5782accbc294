// SPDX-License-Identifier: MIT
#include "compiler/common/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

struct message_header {
    uint32_t kind;
    uint32_t size;
};

#define MAX_MESSAGE (PROTOCOL_MAX_SIZE + sizeof(struct file_facts))

bool message_send(int socket, enum message_kind kind, struct compiler_blob message)
{
    struct message_header header = {kind, message.size};
    struct iovec parts[] = {{&header, sizeof(header)}, {(void *)message.data, message.size}};

    if (message.size > MAX_MESSAGE)
        return false;
    while (parts[0].iov_len || parts[1].iov_len) {
        ssize_t count = TEMP_FAILURE_RETRY(
            sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL));
        if (count <= 0)
            return false;
        for (struct iovec *part = parts; part < parts + 2 && count; part++) {
            size_t done = MIN((size_t)count, part->iov_len);
            *part = (struct iovec){(char *)part->iov_base + done, part->iov_len - done};
            count -= (ssize_t)done;
        }
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(recv(socket, (char *)bytes + done, size - done, MSG_WAITALL));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

enum message_kind message_receive(int socket, struct buffer *message)
{
    struct message_header header;
    if (!receive_all(socket, &header, sizeof(header)) || header.kind > MESSAGE_LAST_WORDS ||
        header.size > MAX_MESSAGE)
        return MESSAGE_NONE;

    message->size = 0;
    void *room = buffer_extend(message, header.size);
    return room && receive_all(socket, room, header.size) ? header.kind : MESSAGE_NONE;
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
