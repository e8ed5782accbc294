/* SPDX-License-Identifier: MIT */
/*
 * The commands that move bytes, for buffers and images alike. Each takes a box: bytes a row, rows
 * a slice, and slices. The caller has checked the request, and that the box is within bounds and
 * not empty.
 */
#ifndef HEDDLE_RUNTIME_TRANSFER_H
#define HEDDLE_RUNTIME_TRANSFER_H

#include "libruntime/commands/command.h"
#include "libruntime/memory/place.h"

/* Whether a range may be filled with a pattern, for a caller to check. */
bool pattern_suits(const void *pattern, size_t pattern_size, size_t offset, size_t size);

/* These two also refuse what the object's CL_MEM_HOST_* flags forbid. */
cl_int enqueue_read(const struct request *request, struct place from, void *host, struct layout to,
                    const size_t box[3]);
cl_int enqueue_write(const struct request *request, struct place to, const void *host,
                     struct layout from, const size_t box[3]);

/* Refuses places that overlap. */
cl_int enqueue_copy(const struct request *request, struct place to, struct place from,
                    const size_t box[3]);
/* The pattern's size is a power of two, at most HEDDLE_MAX_PATTERN_SIZE, that divides a row. */
cl_int enqueue_fill(const struct request *request, struct place to, const size_t box[3],
                    const void *pattern, size_t pattern_size);

/* Checks the flags. The mapped box has the pitches of the place. */
void *enqueue_map(const struct request *request, struct place place, const size_t box[3],
                  cl_map_flags flags, cl_int *errcode_ret);
cl_int enqueue_unmap(const struct request *request, cl_mem memory, void *pointer);
/* Fills the start of a new object, whatever its flags. */
cl_int upload_contents(cl_mem memory, const void *bytes, size_t size);
/* For the object's destruction. */
void mappings_free(cl_mem memory);

#endif
