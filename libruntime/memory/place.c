// SPDX-License-Identifier: MIT
#include "libruntime/memory/place.h"

#include "libruntime/support/numbers.h"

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

/* Where a row starts in the storage, counting rows through all slices. */
static size_t row_start(struct place place, const size_t box[3], size_t row)
{
    return layout_offset(place.layout,
                         (size_t[]){place.memory->origin, row % box[1], row / box[1]});
}

bool places_overlap(struct place a, const size_t a_box[3], struct place b, const size_t b_box[3])
{
    size_t a_row = 0, b_row = 0;

    if (a.memory->storage != b.memory->storage)
        return false;
    /* The rows of each box ascend, so one pass meets every pair that could touch. */
    while (a_row < a_box[1] * a_box[2] && b_row < b_box[1] * b_box[2]) {
        size_t a_start = row_start(a, a_box, a_row), b_start = row_start(b, b_box, b_row);
        if (a_start + a_box[0] <= b_start)
            a_row++;
        else if (b_start + b_box[0] <= a_start)
            b_row++;
        else
            return true;
    }
    return false;
}

struct heddle_surface place_use(struct command *command, struct place place, const size_t box[3],
                                enum access access)
{
    size_t span = layout_span(place.layout, box);

    /* The bytes between the rows have to survive. */
    if (span != box_size(box))
        access |= USE_READ;
    return (struct heddle_surface){
        command_use(command, place.memory, place.layout.offset, span, access),
        place.layout.row_pitch, place.layout.slice_pitch};
}
