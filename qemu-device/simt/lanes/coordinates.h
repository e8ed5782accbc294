/* SPDX-License-Identifier: MIT */
/*
 * From coordinates to texels, by the formulas of OpenCL's "Image Addressing and Filtering". Where
 * those leave a coordinate undefined, a read takes the nearest edge and a write is dropped, so
 * neither leaves the image.
 */
#ifndef HEDDLE_SIMT_LANES_COORDINATES_H
#define HEDDLE_SIMT_LANES_COORDINATES_H

#include "qemu-device/simt/lanes/vectors.h"

/* Every image is a volume here. The layer of an array is its z. */
struct place {
    lanes_i32 x, y, z;
    /* The lanes that have a texel. Others are idle, or get the border's colour. */
    uint32_t mask;
};

LANES_INLINE unsigned axes_of(const struct simt_op *op)
{
    return op->imm & HEDDLE_TEXTURE_AXES_MASK;
}

LANES_INLINE bool is_filtered(const struct simt_op *op, uint32_t sampler)
{
    uint32_t kinds = HEDDLE_TEXTURE_FLOAT_COORDINATES | HEDDLE_TEXTURE_INTEGER_COLOUR;

    return sampler & HEDDLE_SAMPLER_FILTER_LINEAR &&
           (op->imm & kinds) == HEDDLE_TEXTURE_FLOAT_COORDINATES;
}

LANES_INLINE uint32_t lanes_inside(lanes_i32 index, uint32_t size)
{
    return LANES_MASK(LANES_BITS(lanes_u32, index) < size);
}

/* Scales a coordinate to texels. A repeating one lands between 0 and size. */
LANES_INLINE lanes_f32 to_texels(const uint32_t *words, int32_t size, uint32_t sampler)
{
    uint32_t addressing = sampler & HEDDLE_SAMPLER_ADDRESS_MASK;
    lanes_f32 s = *(const lanes_f32 *)words;

    if (addressing == HEDDLE_SAMPLER_ADDRESS_REPEAT)
        s -= __builtin_elementwise_floor(s);
    else if (addressing == HEDDLE_SAMPLER_ADDRESS_MIRRORED_REPEAT)
        s = __builtin_elementwise_abs(s - 2 * __builtin_elementwise_rint(0.5F * s));
    return sampler & HEDDLE_SAMPLER_NORMALIZED ? s * (float)size : s;
}

/* Further out than this everything looks the same, and an index might overflow. */
LANES_INLINE lanes_f32 near_image(lanes_f32 u, int32_t size)
{
    return clamp_floats(u, -2, (float)size);
}

/* Brings indexes into the image, and takes lanes that fall on a border out of the mask. */
LANES_INLINE lanes_i32 wrap(lanes_i32 index, int32_t size, uint32_t sampler, uint32_t *mask)
{
    uint32_t addressing = sampler & HEDDLE_SAMPLER_ADDRESS_MASK;

    if (addressing == HEDDLE_SAMPLER_ADDRESS_CLAMP)
        *mask &= lanes_inside(index, size);
    else if (addressing == HEDDLE_SAMPLER_ADDRESS_REPEAT)
        index += ((index < 0) & size) - ((index >= size) & size);
    return clamp_integers(index, 0, size - 1);
}

LANES_INLINE lanes_i32 nearest_index(const struct simt_op *op, const uint32_t *words, int32_t size,
                                     uint32_t sampler, uint32_t *mask)
{
    lanes_i32 index = *(const lanes_i32 *)words;

    if (op->imm & HEDDLE_TEXTURE_FLOAT_COORDINATES) {
        lanes_f32 u = near_image(to_texels(words, size, sampler), size);

        index = LANES_CONVERT(lanes_i32, __builtin_elementwise_floor(u));
    }
    return wrap(index, size, sampler, mask);
}

LANES_INLINE lanes_i32 layer_index(const struct simt_op *op, const struct heddle_image *image,
                                   const simt_words *words)
{
    lanes_i32 index = *(const lanes_i32 *)words[axes_of(op)];

    if (op->imm & HEDDLE_TEXTURE_FLOAT_COORDINATES) {
        lanes_f32 w = near_image(LANES_BITS(lanes_f32, index), (int32_t)image->array_size);

        index = LANES_CONVERT(lanes_i32, __builtin_elementwise_rint(w));
    }
    return clamp_integers(index, 0, (int32_t)image->array_size - 1);
}

LANES_INLINE struct place nearest_place(const struct simt_op *op, const struct heddle_image *image,
                                        uint32_t sampler, const simt_words *words, uint32_t mask)
{
    struct place place = {.mask = mask};

    place.x = nearest_index(op, words[0], (int32_t)image->width, sampler, &place.mask);
    if (axes_of(op) > 1)
        place.y = nearest_index(op, words[1], (int32_t)image->height, sampler, &place.mask);
    if (axes_of(op) > 2)
        place.z = nearest_index(op, words[2], (int32_t)image->depth, sampler, &place.mask);
    else if (op->imm & HEDDLE_TEXTURE_ARRAY)
        place.z = layer_index(op, image, words);
    return place;
}

LANES_INLINE struct place written_place(const struct simt_op *op, const struct heddle_image *image,
                                        const simt_words *words, uint32_t mask)
{
    const lanes_i32 *coordinates = (const lanes_i32 *)words[HEDDLE_COLOUR_WORDS];
    struct place place = {.x = coordinates[0]};

    place.mask = mask & lanes_inside(place.x, image->width);
    if (axes_of(op) > 1) {
        place.y = coordinates[1];
        place.mask &= lanes_inside(place.y, image->height);
    }
    if (axes_of(op) > 2 || op->imm & HEDDLE_TEXTURE_ARRAY) {
        place.z = coordinates[HEDDLE_TEXTURE_COORDINATES(op->imm) - 1];
        place.mask &= lanes_inside(place.z, axes_of(op) > 2 ? image->depth : image->array_size);
    }
    return place;
}

/* One of the two texels that a linear filter blends along an axis. */
struct side {
    lanes_i32 index;
    lanes_f32 weight;
    uint32_t mask;
};

/* A tap is one corner of the box that the sides span. Bit n of its number picks a side on axis n.
 */
struct filter {
    struct side sides[3][2];
    unsigned tap_count;
};

LANES_INLINE void find_sides(struct side *sides, const uint32_t *words, int32_t size,
                             uint32_t sampler, uint32_t mask)
{
    lanes_f32 u = near_image(to_texels(words, size, sampler) - 0.5F, size);
    lanes_f32 whole = __builtin_elementwise_floor(u);
    lanes_i32 index = LANES_CONVERT(lanes_i32, whole);

    sides[0].mask = sides[1].mask = mask;
    sides[0].index = wrap(index, size, sampler, &sides[0].mask);
    sides[1].index = wrap(index + 1, size, sampler, &sides[1].mask);
    sides[1].weight = u - whole;
    sides[0].weight = 1 - sides[1].weight;
}

LANES_INLINE void find_filter(struct filter *filter, const struct simt_op *op,
                              const struct heddle_image *image, uint32_t sampler,
                              const simt_words *words, uint32_t mask)
{
    const uint32_t sizes[] = {image->width, image->height, image->depth};

    filter->tap_count = 1U << axes_of(op);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis < axes_of(op))
            find_sides(filter->sides[axis], words[axis], (int32_t)sizes[axis], sampler, mask);
        else
            filter->sides[axis][0] = (struct side){.weight = (lanes_f32)1, .mask = mask};
    }
    if (op->imm & HEDDLE_TEXTURE_ARRAY)
        filter->sides[2][0].index = layer_index(op, image, words);
}

LANES_INLINE const struct side *side_of(const struct filter *filter, unsigned tap, unsigned axis)
{
    return &filter->sides[axis][tap >> axis & 1];
}

LANES_INLINE struct place tap_place(const struct filter *filter, unsigned tap)
{
    const struct side *x = side_of(filter, tap, 0), *y = side_of(filter, tap, 1),
                      *z = side_of(filter, tap, 2);

    return (struct place){x->index, y->index, z->index, x->mask & y->mask & z->mask};
}

LANES_INLINE lanes_f32 tap_weight(const struct filter *filter, unsigned tap)
{
    return side_of(filter, tap, 0)->weight * side_of(filter, tap, 1)->weight *
           side_of(filter, tap, 2)->weight;
}

#endif
