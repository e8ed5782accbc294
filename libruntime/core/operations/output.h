/* SPDX-License-Identifier: MIT */
/* Writing to a stream that belongs to the application, such as its stdout. */
#ifndef HEDDLE_CORE_OUTPUT_H
#define HEDDLE_CORE_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/*
 * Writes the text after whatever the application has written, and returns once it has left the
 * process. Returns false if the file will not take it.
 */
bool output_write(FILE *stream, const char *text, size_t size);

#endif
