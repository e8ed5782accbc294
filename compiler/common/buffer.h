/* SPDX-License-Identifier: MIT */
/* Bytes that grow, and a cursor that reads them back. Both remember a failure: check once. */
#ifndef HEDDLE_COMPILER_BUFFER_H
#define HEDDLE_COMPILER_BUFFER_H

#include "compiler/compiler.h"

#include <stdarg.h>

/* Starts as all zero. A zero byte always follows the contents, so text is a C string. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
};

/* Adds size bytes, for the caller to fill. NULL if memory ran out. */
void *buffer_extend(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void buffer_put_number(struct buffer *buffer, uint64_t number);
void buffer_put_blob(struct buffer *buffer, struct compiler_blob blob);
void buffer_put_string(struct buffer *buffer, const char *string);
void buffer_free(struct buffer *buffer);

/* These return false and set errno. Reading appends the rest of a file, up to a limit. */
bool buffer_read(struct buffer *buffer, int fd, size_t limit);
bool buffer_read_path(struct buffer *buffer, const char *path, size_t limit);
bool write_all(int fd, struct compiler_blob contents);

static inline struct compiler_blob buffer_blob(const struct buffer *buffer)
{
    struct compiler_blob blob = {buffer->data, buffer->size};
    return blob;
}

struct cursor {
    struct compiler_blob rest;
    bool failed;
};

/* Past the end these give zero or nothing. A zero byte follows each blob. */
uint64_t cursor_number(struct cursor *cursor);
struct compiler_blob cursor_blob(struct cursor *cursor);
const char *cursor_string(struct cursor *cursor);

#endif
