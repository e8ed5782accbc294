/* SPDX-License-Identifier: MIT */
/* From IR to machine code that runs wherever it is put, and refers to nothing outside itself. */
#ifndef HEDDLE_TRANSLATOR_BACKEND_H
#define HEDDLE_TRANSLATOR_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the task's memory. */
struct machine_code {
    uint8_t *bytes;
    uint32_t size;
    uint32_t entry;
};

/* Gives ir an empty module. Returns whether the code may use AVX-512. */
bool backend_open(bool narrow_vectors);
/* With a stem, it also leaves the IR and the assembly in files whose names start so. */
struct machine_code backend_compile(const char *dump_stem);
void backend_close(void);

/* In link.c. */
struct machine_code link_object(char *file, size_t size);

#endif
