/* SPDX-License-Identifier: MIT */
/* The geometry of transfers. A box is bytes a row, rows a slice, and slices. */
#ifndef HEDDLE_CORE_VIEW_H
#define HEDDLE_CORE_VIEW_H

#include "libruntime/core/memory/allocation.h"

/* Where a box lies in an allocation or in host memory. Its rows do not overlap. */
struct layout {
    size_t offset;
    size_t row_pitch;
    size_t slice_pitch;
};

/* A box in an allocation, and what keeps the allocation alive. */
struct view {
    struct allocation *allocation;
    struct refcount *owner;
    struct layout layout;
    size_t box[3];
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

/* The same bytes, in the allocation. */
struct interval view_range(const struct view *view);
/* One of the rows, counting through all slices. */
struct interval view_row(const struct view *view, size_t row);
bool views_overlap(const struct view *a, const struct view *b);

#endif
