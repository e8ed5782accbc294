/* SPDX-License-Identifier: MIT */
/* The host's half of printf: it formats what kernels leave in a buffer of uapi/heddle_printf.h. */
#ifndef HEDDLE_CORE_PRINTF_H
#define HEDDLE_CORE_PRINTF_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The program's image, which holds formats and strings, and the device address that it has. */
struct printf_strings {
    const char *image;
    uint64_t size;
    uint64_t address;
};

/*
 * Prints to stdout and wipes the buffer, which may hold anything at all. Returns NULL, or a
 * constant phrase that says why some output is missing.
 */
const char *printf_buffer_drain(void *buffer, size_t size, const struct printf_strings *strings);

/*
 * output.c: writes text to a stream of the application's, after whatever that has written, and
 * returns once it has left the process. Returns false if the file will not take it.
 */
bool output_write(FILE *stream, const char *text, size_t size);

#endif
