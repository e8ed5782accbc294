/* SPDX-License-Identifier: MIT */
/* The host's half of printf: it formats what kernels leave in a buffer of uapi/heddle_printf.h. */
#ifndef HEDDLE_CORE_PRINTF_H
#define HEDDLE_CORE_PRINTF_H

#include <stdint.h>
#include <stdio.h>

/* The program's image, which holds formats and strings, and the device address that it has. */
struct printf_strings {
    const char *image;
    uint64_t size;
    uint64_t address;
};

/* The size includes the buffer's header. */
void printf_buffer_init(void *buffer, size_t size);

/*
 * Prints and wipes the buffer, which may hold anything at all. Returns NULL, or a constant phrase
 * that says why some output is missing.
 */
const char *printf_buffer_drain(void *buffer, size_t size, const struct printf_strings *strings,
                                FILE *out);

#endif
