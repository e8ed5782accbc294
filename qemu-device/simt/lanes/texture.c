// SPDX-License-Identifier: MIT
/*
 * A warp's reads and writes of one image; simt/texture.h has the design. Texels move in one of
 * three ways. Work-groups are seldom narrower than 8, so lanes often take theirs in runs of 8 along
 * a row, and a run moves as a block. Failing that, each lane has a load or a store of its own. Only
 * if some texel is outside the image's view is memory looked up.
 */
#include "qemu-device/simt/lanes/coordinates.h"
#include "qemu-device/simt/lanes/formats.h"

#define RUN_LANES 8

typedef uint32_t two_words __attribute__((ext_vector_type(2 * HEDDLE_WARP_SIZE), aligned(64)));
typedef uint32_t four_words __attribute__((ext_vector_type(4 * HEDDLE_WARP_SIZE), aligned(64)));

/* A texel for each lane, side by side as in memory. */
union texels {
    uint8_t bytes[HEDDLE_WARP_SIZE * SIMT_MAX_TEXEL_SIZE];
    lanes_u8 of_1;
    lanes_u16 of_2;
    lanes_u32 of_4;
    two_words of_8;
    four_words of_16;
};

struct request {
    struct simt_warp *warp;
    const struct simt_op *op;
    struct simt_image *image;
    struct layout layout;
};

LANES_INLINE struct quad split_words(const union texels *texels, unsigned size)
{
    switch (size) {
    case 1:
        return (struct quad){{LANES_CONVERT(lanes_u32, texels->of_1)}};
    case 2:
        return (struct quad){{LANES_CONVERT(lanes_u32, texels->of_2)}};
    case 4:
        return (struct quad){{texels->of_4}};
    case 8:
        return (struct quad){{texels->of_8.even, texels->of_8.odd}};
    default:
        return (struct quad){{texels->of_16.even.even, texels->of_16.odd.even,
                              texels->of_16.even.odd, texels->of_16.odd.odd}};
    }
}

LANES_INLINE two_words interleave(lanes_u32 even, lanes_u32 odd)
{
    two_words both = 0;

    both.even = even;
    both.odd = odd;
    return both;
}

LANES_INLINE void join_words(union texels *texels, unsigned size, struct quad quad)
{
    four_words all = 0;

    switch (size) {
    case 1:
        texels->of_1 = LANES_CONVERT(lanes_u8, quad.words[0]);
        break;
    case 2:
        texels->of_2 = LANES_CONVERT(lanes_u16, quad.words[0]);
        break;
    case 4:
        texels->of_4 = quad.words[0];
        break;
    case 8:
        texels->of_8 = interleave(quad.words[0], quad.words[1]);
        break;
    default:
        all.even = interleave(quad.words[0], quad.words[2]);
        all.odd = interleave(quad.words[1], quad.words[3]);
        texels->of_16 = all;
    }
}

static void find_addresses(const struct heddle_image *image, const struct place *place,
                           struct simt_tap *tap)
{
    tap->mask = place->mask;
    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++)
        tap->addresses[lane] = image->address + (uint32_t)place->z[lane] * image->slice_pitch +
                               (uint32_t)place->y[lane] * image->row_pitch +
                               (uint32_t)place->x[lane] * (uint64_t)image->texel_size;
}

__attribute__((noinline, cold)) static uint32_t
move_slowly(struct simt_warp *warp, const struct simt_op *op, struct simt_image *image,
            struct place place, union texels *texels)
{
    struct simt_tap tap;

    find_addresses(&image->descriptor, &place, &tap);
    return simt_texture_move(warp, op, image, &tap, texels->bytes);
}

/* From the start of the view. An image that has a view has no offset beyond 32 bits. */
LANES_INLINE lanes_u32 find_offsets(struct request request, struct place place, bool write)
{
    const struct heddle_image *image = &request.image->descriptor;

    return LANES_BITS(lanes_u32, place.x) * request.layout.size +
           LANES_BITS(lanes_u32, place.y) * (uint32_t)image->row_pitch +
           LANES_BITS(lanes_u32, place.z) * (uint32_t)image->slice_pitch -
           request.image->views[write].first;
}

#define EIGHT(n) n, n, n, n, n, n, n, n
#define UP_TO_7  0, 1, 2, 3, 4, 5, 6, 7

LANES_INLINE bool lie_in_runs(lanes_u32 offsets, unsigned size)
{
    const lanes_u32 places_in_run = {UP_TO_7, UP_TO_7, UP_TO_7, UP_TO_7};
    lanes_u32 starts =
        __builtin_shufflevector(offsets, offsets, EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24));

    return !LANES_MASK(offsets != starts + places_in_run * size);
}

/* Fills in the channels' values. Returns the lane that faulted as a mask. */
LANES_INLINE uint32_t fetch(struct request request, struct place place, struct quad *channels)
{
    const struct simt_image_view *view = &request.image->views[false];
    size_t size = request.layout.size;
    lanes_u32 offsets = find_offsets(request, place, false);
    uint32_t in_view = LANES_MASK(offsets < view->room);
    union texels texels;
    struct quad words;

    if (in_view == SIMT_ALL_LANES && lie_in_runs(offsets, size)) {
#pragma clang loop unroll(full)
        for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane += RUN_LANES)
            memcpy(texels.bytes + lane * size, view->host + offsets[lane], RUN_LANES * size);
        words = split_words(&texels, size);
    } else if (view->room && !(place.mask & ~in_view)) {
        /* Lanes without a texel load the view's first, which is quicker than skipping them. */
        offsets &= lanes_of(place.mask);
#pragma clang loop unroll(full)
        for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++)
            memcpy(texels.bytes + lane * size, view->host + offsets[lane], size);
        words = split_words(&texels, size);
    } else {
        union texels moved = {0};
        uint32_t fault = move_slowly(request.warp, request.op, request.image, place, &moved);

        if (fault)
            return fault;
        words = split_words(&moved, size);
    }
    /* In every format, the border's colour is that of a texel with no bit set. */
    for (size_t i = 0; i * sizeof(uint32_t) < size; i++)
        words.words[i] &= lanes_of(place.mask);
    *channels = convert(request.image, request.layout, false, words);
    return 0;
}

/* Gives each channel to its component. A colour is black and opaque where the format is silent. */
LANES_INLINE void put_colour(struct request request, struct quad channels, simt_words *words)
{
    const struct simt_image *image = request.image;
    lanes_u32 *colour = (lanes_u32 *)words;

    if (request.layout.channels < HEDDLE_COLOUR_WORDS) {
        colour[0] = colour[1] = colour[2] = 0;
        colour[3] = request.op->imm & HEDDLE_TEXTURE_INTEGER_COLOUR ? 1 : to_bits(1);
    }
    for (unsigned i = 0; i < request.layout.channels; i++)
        colour[image->components[i]] = channels.words[i];
    for (unsigned i = 1; request.layout.channels == 1 && i <= image->copies_of_red; i++)
        colour[i] = channels.words[0];
}

LANES_INLINE uint32_t read_nearest(struct request request, uint32_t mask, uint32_t sampler,
                                   simt_words *words)
{
    struct place place =
        nearest_place(request.op, &request.image->descriptor, sampler, words, mask);
    struct quad channels;
    uint32_t fault = fetch(request, place, &channels);

    if (!fault)
        put_colour(request, channels, words);
    return fault;
}

LANES_INLINE uint32_t read_linear(struct request request, uint32_t mask, uint32_t sampler,
                                  simt_words *words)
{
    struct filter filter;
    struct quad sums;

    find_filter(&filter, request.op, &request.image->descriptor, sampler, words, mask);
    for (unsigned i = 0; i < HEDDLE_COLOUR_WORDS; i++)
        sums.words[i] = to_bits(-0.F);
#pragma clang loop unroll(disable)
    for (unsigned tap = 0; tap < filter.tap_count; tap++) {
        struct quad channels;
        uint32_t fault = fetch(request, tap_place(&filter, tap), &channels);

        if (fault)
            return fault;
        for (unsigned i = 0; i < request.layout.channels; i++)
            sums.words[i] = LANES_BITS(
                lanes_u32, __builtin_elementwise_fma(LANES_BITS(lanes_f32, channels.words[i]),
                                                     tap_weight(&filter, tap),
                                                     LANES_BITS(lanes_f32, sums.words[i])));
    }
    put_colour(request, sums, words);
    return 0;
}

LANES_INLINE uint32_t write_texels(struct request request, uint32_t mask, const simt_words *words)
{
    const struct simt_image *image = request.image;
    struct simt_image_view view = image->views[true];
    size_t size = request.layout.size;
    struct place place = written_place(request.op, &image->descriptor, words, mask);
    lanes_u32 offsets = find_offsets(request, place, true);
    struct quad channels = {0};
    union texels texels;

    for (unsigned i = 0; i < request.layout.channels; i++)
        channels.words[i] = *(const lanes_u32 *)words[image->components[i]];
    join_words(&texels, size, convert(image, request.layout, true, channels));

    if (place.mask & LANES_MASK(offsets >= view.room))
        return move_slowly(request.warp, request.op, request.image, place, &texels);
    if (place.mask == SIMT_ALL_LANES && lie_in_runs(offsets, size)) {
#pragma clang loop unroll(full)
        for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane += RUN_LANES)
            memcpy(view.host + offsets[lane], texels.bytes + lane * size, RUN_LANES * size);
        return 0;
    }
    for (uint32_t left = place.mask; left; left &= left - 1) {
        size_t lane = simt_first_lane(left);

        memcpy(view.host + ((const uint32_t *)&offsets)[lane], texels.bytes + lane * size, size);
    }
    return 0;
}

#define PARAMETERS                                                                                 \
    struct simt_warp *warp, const struct simt_op *op, uint32_t mask, struct simt_image *image,     \
        uint32_t sampler, simt_words *words

/* The filter is a function apart, so that nearest reads do not pay for its large frame. */
#define DEFINE_LAYOUT(channels, size)                                                              \
    __attribute__((noinline)) static uint32_t filter_##channels##_in_##size(PARAMETERS)            \
    {                                                                                              \
        return read_linear((struct request){warp, op, image, {channels, size}}, mask, sampler,     \
                           words);                                                                 \
    }                                                                                              \
    static uint32_t read_##channels##_in_##size(PARAMETERS)                                        \
    {                                                                                              \
        if (is_filtered(op, sampler))                                                              \
            return filter_##channels##_in_##size(warp, op, mask, image, sampler, words);           \
        return read_nearest((struct request){warp, op, image, {channels, size}}, mask, sampler,    \
                            words);                                                                \
    }                                                                                              \
    static uint32_t write_##channels##_in_##size(PARAMETERS)                                       \
    {                                                                                              \
        (void)sampler;                                                                             \
        return write_texels((struct request){warp, op, image, {channels, size}}, mask, words);     \
    }

SIMT_LAYOUTS(DEFINE_LAYOUT)

static void find_texels(const struct simt_op *op, const struct simt_image *image, uint32_t sampler,
                        const simt_words *words, uint32_t mask, struct simt_footprint *footprint)
{
    const struct heddle_image *descriptor = &image->descriptor;
    struct filter filter;
    struct place place;

    footprint->texel_size = descriptor->texel_size;
    if (is_filtered(op, sampler)) {
        find_filter(&filter, op, descriptor, sampler, words, mask);
        footprint->tap_count = filter.tap_count;
        for (unsigned tap = 0; tap < filter.tap_count; tap++) {
            place = tap_place(&filter, tap);
            find_addresses(descriptor, &place, &footprint->taps[tap]);
        }
        return;
    }
    place = op->code == ISA_HD_WRITE ? written_place(op, descriptor, words, mask)
                                     : nearest_place(op, descriptor, sampler, words, mask);
    footprint->tap_count = 1;
    find_addresses(descriptor, &place, footprint->taps);
}

#define INSTALL_LAYOUT(channels, size)                                                             \
    lanes->texture[false][SIMT_LAYOUT_##channels##_IN_##size] = read_##channels##_in_##size;       \
    lanes->texture[true][SIMT_LAYOUT_##channels##_IN_##size] = write_##channels##_in_##size;

void LANES_EXPORT(simt_texture)(struct simt_lanes *lanes)
{
    SIMT_LAYOUTS(INSTALL_LAYOUT)
    lanes->find_texels = find_texels;
}
