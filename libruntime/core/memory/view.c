// SPDX-License-Identifier: MIT
#include "libruntime/core/memory/view.h"

#include "libruntime/core/base/numbers.h"

size_t layout_offset(struct layout layout, const size_t position[3])
{
    size_t offset = saturating_add(layout.offset, position[0]);

    offset = saturating_add(offset, saturating_multiply(position[1], layout.row_pitch));
    return saturating_add(offset, saturating_multiply(position[2], layout.slice_pitch));
}

size_t layout_span(struct layout layout, const size_t box[3])
{
    layout.offset = 0;
    return layout_offset(layout, (size_t[]){box[0], box[1] - 1, box[2] - 1});
}

struct interval view_range(const struct view *view)
{
    size_t start = view->layout.offset;

    return (struct interval){start, start + layout_span(view->layout, view->box)};
}

struct interval view_row(const struct view *view, size_t row)
{
    size_t start =
        layout_offset(view->layout, (size_t[]){0, row % view->box[1], row / view->box[1]});

    return (struct interval){start, start + view->box[0]};
}

bool views_overlap(const struct view *a, const struct view *b)
{
    size_t a_row = 0, b_row = 0;

    if (a->allocation != b->allocation)
        return false;
    /* The rows of each box ascend, so one pass meets every pair that could touch. */
    while (a_row < a->box[1] * a->box[2] && b_row < b->box[1] * b->box[2]) {
        struct interval in_a = view_row(a, a_row), in_b = view_row(b, b_row);
        int order = intervals_compare(&in_a, &in_b);
        if (!order)
            return true;
        a_row += order < 0;
        b_row += order > 0;
    }
    return false;
}
