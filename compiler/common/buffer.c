// SPDX-License-Identifier: MIT
#include "compiler/common/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define READ_CHUNK (256U << 10)

void *buffer_extend(struct buffer *buffer, size_t size)
{
    if (buffer->failed || size > SIZE_MAX / 4 - buffer->size) {
        buffer->failed = true;
        return NULL;
    }
    if (!buffer->data || buffer->size + size >= buffer->capacity) {
        size_t capacity = 2 * buffer->size + size + 64;
        char *data = realloc(buffer->data, capacity);
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    char *room = buffer->data + buffer->size;
    buffer->size += size;
    room[size] = '\0';
    return room;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    void *room = buffer_extend(buffer, size);
    if (room && size)
        memcpy(room, data, size);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    buffer_append(buffer, text, length);
    free(text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_put_number(struct buffer *buffer, uint64_t number)
{
    buffer_append(buffer, &number, sizeof(number));
}

void buffer_put_blob(struct buffer *buffer, struct compiler_blob blob)
{
    buffer_put_number(buffer, blob.size);
    buffer_append(buffer, blob.data, blob.size);
    buffer_append(buffer, "", 1);
}

void buffer_put_string(struct buffer *buffer, const char *string)
{
    buffer_put_blob(buffer, (struct compiler_blob){string, string ? strlen(string) : 0});
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

bool buffer_read(struct buffer *buffer, int fd, size_t limit)
{
    for (size_t total = 0; total <= limit;) {
        char *room = buffer_extend(buffer, READ_CHUNK);
        if (!room) {
            errno = ENOMEM;
            return false;
        }
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, room, READ_CHUNK));
        buffer->size -= READ_CHUNK - (count > 0 ? count : 0);
        buffer->data[buffer->size] = '\0';
        if (count <= 0)
            return count == 0;
        total += count;
    }
    errno = EFBIG;
    return false;
}

bool buffer_read_path(struct buffer *buffer, const char *path, size_t limit)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool ok = buffer_read(buffer, fd, limit);
    int error = errno;
    close(fd);
    errno = error;
    return ok;
}

bool write_all(int fd, struct compiler_blob contents)
{
    for (size_t done = 0; done < contents.size;) {
        const char *rest = (const char *)contents.data + done;
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, rest, contents.size - done));
        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

static const char *cursor_take(struct cursor *cursor, uint64_t size)
{
    if (cursor->failed || size > cursor->rest.size) {
        cursor->failed = true;
        return NULL;
    }
    const char *bytes = cursor->rest.data;
    cursor->rest = (struct compiler_blob){bytes + size, cursor->rest.size - size};
    return bytes;
}

uint64_t cursor_number(struct cursor *cursor)
{
    uint64_t number = 0;
    const char *bytes = cursor_take(cursor, sizeof(number));
    if (bytes)
        memcpy(&number, bytes, sizeof(number));
    return number;
}

struct compiler_blob cursor_blob(struct cursor *cursor)
{
    uint64_t size = cursor_number(cursor);
    const char *bytes = cursor_take(cursor, size);
    const char *end = cursor_take(cursor, 1);
    if (end && *end == '\0')
        return (struct compiler_blob){bytes, size};
    cursor->failed = true;
    return (struct compiler_blob){"", 0};
}

const char *cursor_string(struct cursor *cursor)
{
    return cursor_blob(cursor).data;
}
