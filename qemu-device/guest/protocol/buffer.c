// SPDX-License-Identifier: MIT
#include "qemu-device/guest/protocol/buffer.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define READ_SIZE (64U << 10)

char *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (buffer->storage &&
        size <= buffer->capacity - (size_t)(buffer->data - buffer->storage) - buffer->size)
        return buffer->data + buffer->size;

    /* Twice what is needed, so that moving the data costs a constant for each byte added. */
    size_t capacity = 2 * (buffer->size + size) + 1;
    char *storage = buffer->storage;
    if (!storage || capacity > buffer->capacity) {
        storage = malloc(capacity);
        if (!storage)
            err(EXIT_FAILURE, "cannot allocate %zu bytes", capacity);
        buffer->capacity = capacity;
    }
    if (buffer->size)
        memmove(storage, buffer->data, buffer->size);
    if (storage != buffer->storage)
        free(buffer->storage);
    buffer->storage = buffer->data = storage;
    return storage + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (!size)
        return;
    memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

void buffer_append_string(struct buffer *buffer, const char *string)
{
    buffer_append(buffer, string, strlen(string) + 1);
}

void buffer_consume(struct buffer *buffer, size_t size)
{
    if (!size)
        return;
    buffer->size -= size;
    buffer->data = buffer->size ? buffer->data + size : buffer->storage;
}

int buffer_append_file(struct buffer *buffer, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    ssize_t count;
    while ((count = read(fd, buffer_reserve(buffer, READ_SIZE), READ_SIZE)) > 0)
        buffer->size += count;
    close(fd);
    return count < 0 ? -1 : 0;
}

int buffer_to_file(const struct buffer *buffer)
{
    int fd = memfd_create("heddle", MFD_CLOEXEC);

    if (fd < 0 || write(fd, buffer->data, buffer->size) == (ssize_t)buffer->size)
        return fd;
    close(fd);
    return -1;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->storage);
    *buffer = (struct buffer){0};
}
