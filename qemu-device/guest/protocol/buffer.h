/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_BUFFER_H
#define HEDDLE_GUEST_BUFFER_H

#include <stddef.h>

/* A queue of bytes that grows as needed. All zero is empty. Running out of memory is fatal. */
struct buffer {
    char *storage;
    size_t capacity;
    char *data; /* the oldest byte */
    size_t size;
};

/* Returns room for `size` bytes after the data; the caller adds what it used to buffer->size. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
/* Appends the string with its NUL. */
void buffer_append_string(struct buffer *buffer, const char *string);
/* Drops the oldest bytes. They stay readable until something is next added. */
void buffer_consume(struct buffer *buffer, size_t size);
/* Appends a whole file. Returns 0, or -1 with errno set. */
int buffer_append_file(struct buffer *buffer, const char *path);
/* Returns the descriptor of a file in memory that holds a copy, or -1 with errno set. */
int buffer_to_file(const struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
