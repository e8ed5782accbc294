/* SPDX-License-Identifier: MIT */
/* The geometry of transfers. A box is bytes a row, rows a slice, and slices. */
#ifndef HEDDLE_RUNTIME_PLACE_H
#define HEDDLE_RUNTIME_PLACE_H

#include "libruntime/commands/command.h"

/* Where a box lies in a memory object or in host memory. Its rows do not overlap. */
struct layout {
    size_t offset;
    size_t row_pitch;
    size_t slice_pitch;
};

struct place {
    cl_mem memory;
    struct layout layout;
};

/* A range is a box of one row. */
static inline struct layout linear(size_t offset, size_t size)
{
    return (struct layout){offset, size, size};
}

static inline size_t box_size(const size_t box[3])
{
    return box[0] * box[1] * box[2];
}

/* The offset of a byte, given by its column, row and slice. SIZE_MAX if that overflows. */
size_t layout_offset(struct layout layout, const size_t position[3]);
/* From the box's first byte to past its last. SIZE_MAX if that overflows. */
size_t layout_span(struct layout layout, const size_t box[3]);

bool places_overlap(struct place a, const size_t a_box[3], struct place b, const size_t b_box[3]);

/* command_use() for a box. */
struct heddle_surface place_use(struct command *command, struct place place, const size_t box[3],
                                enum access access);

#endif
