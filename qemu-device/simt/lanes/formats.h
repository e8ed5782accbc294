/* SPDX-License-Identifier: MIT */
/*
 * Between texels and their channels' values, by OpenCL's "Conversion Rules". A write rounds to the
 * nearest even value and saturates, with NaN as zero. Callers give the layout as a constant.
 */
#ifndef HEDDLE_SIMT_LANES_FORMATS_H
#define HEDDLE_SIMT_LANES_FORMATS_H

#include "qemu-device/simt/lanes/special.h"
#include "qemu-device/simt/lanes/vectors.h"

#define WORD_BITS 32U

/* In both orders of sRGB the channel after these is alpha, which is linear. */
#define SRGB_CHANNELS 3

/* A row of SIMT_LAYOUTS. */
struct layout {
    unsigned channels;
    unsigned size;
};

/* The words of each lane's texel, or the values of its channels. */
struct quad {
    lanes_u32 words[HEDDLE_COLOUR_WORDS];
};

/* Where a channel is in a texel's words. */
struct field {
    unsigned word, shift, width;
};

LANES_INLINE struct field field_of(const struct simt_image *image, struct layout layout,
                                   unsigned channel)
{
    const uint8_t *widths = image->field_widths;
    unsigned width = 8 * layout.size / layout.channels;

    if (layout.channels != 3)
        return (struct field){channel * width / WORD_BITS, channel * width % WORD_BITS, width};
    return (struct field){0, (channel < 1 ? widths[1] : 0) + (channel < 2 ? widths[2] : 0),
                          widths[channel]};
}

LANES_INLINE float fast_power(float x, float y)
{
    return fast_exp2(y * fast_log2(x));
}

/* These two are rare and long, so they stay out of line. */
__attribute__((noinline)) static void from_srgb(float *values)
{
    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++) {
        float c = values[lane], curve = fast_power((c + 0.055F) / 1.055F, 2.4F);

        values[lane] = c <= 0.04045F ? c / 12.92F : curve;
    }
}

/* Whatever is out of range, NaN included, is left to be saturated. */
__attribute__((noinline)) static void to_srgb(float *values)
{
    for (size_t lane = 0; lane < HEDDLE_WARP_SIZE; lane++) {
        float c = values[lane], curve = 1.055F * fast_power(c < 1 ? c : 1, 1 / 2.4F) - 0.055F;

        values[lane] = c >= 0.0031308F ? curve : 12.92F * c;
    }
}

LANES_INLINE lanes_f32 apply(void (*function)(float *), lanes_f32 values)
{
    function((float *)&values);
    return values;
}

LANES_INLINE lanes_u32 decode_channel(lanes_u32 word, struct field field,
                                      enum simt_encoding encoding, bool is_srgb)
{
    uint32_t most = UINT32_MAX >> (WORD_BITS - field.width);
    lanes_i32 natural = LANES_BITS(lanes_i32, word >> field.shift & most);
    lanes_i32 integer = LANES_BITS(lanes_i32, word << (WORD_BITS - field.width - field.shift)) >>
                        (int)(WORD_BITS - field.width);
    lanes_f32 value = LANES_CONVERT(lanes_f32, natural);

    switch (encoding) {
    case SIMT_UNSIGNED:
        return LANES_BITS(lanes_u32, natural);
    case SIMT_SIGNED:
        return LANES_BITS(lanes_u32, integer);
    case SIMT_FLOAT:
        value = LANES_CONVERT(lanes_f32, LANES_BITS(lanes_f16, LANES_CONVERT(lanes_u16, natural)));
        break;
    case SIMT_SNORM:
        value = clamp_floats(LANES_CONVERT(lanes_f32, integer) / (float)(most >> 1), -1, 1);
        break;
    default:
        /* For bytes a product is near enough, and still gives exactly 1. */
        value = most == UINT8_MAX ? value * (1.F / UINT8_MAX) : value / (float)most;
    }
    return LANES_BITS(lanes_u32, is_srgb ? apply(from_srgb, value) : value);
}

LANES_INLINE lanes_u32 round_to_integers(lanes_f32 values)
{
    return LANES_BITS(lanes_u32, values + ROUNDER) - to_bits(ROUNDER);
}

/* The result may have bits set above the field's width. */
LANES_INLINE lanes_u32 encode_channel(lanes_u32 word, struct field field,
                                      enum simt_encoding encoding, bool is_srgb)
{
    uint32_t most = UINT32_MAX >> (WORD_BITS - field.width);
    int32_t most_signed = (int32_t)(most >> 1);
    lanes_f32 value = LANES_BITS(lanes_f32, word);

    switch (encoding) {
    case SIMT_UNSIGNED:
        return __builtin_elementwise_min(word, (lanes_u32)most);
    case SIMT_SIGNED:
        return LANES_BITS(lanes_u32,
                          clamp_integers(LANES_BITS(lanes_i32, word), ~most_signed, most_signed));
    case SIMT_FLOAT:
        return LANES_CONVERT(lanes_u32, LANES_BITS(lanes_u16, LANES_CONVERT(lanes_f16, value)));
    case SIMT_SNORM:
        value = value == value ? value * (float)most_signed : (lanes_f32)0;
        return round_to_integers(clamp_floats(value, (float)~most_signed, (float)most_signed));
    default:
        value = is_srgb ? apply(to_srgb, value) : value;
        return round_to_integers(clamp_floats(value * (float)most, 0, (float)most));
    }
}

LANES_INLINE struct quad convert_as(const struct simt_image *image, struct layout layout,
                                    enum simt_encoding encoding, bool write, struct quad from)
{
    struct quad to = {0};

#pragma clang loop unroll(full)
    for (unsigned channel = 0; channel < layout.channels; channel++) {
        struct field field = field_of(image, layout, channel);
        bool is_srgb = encoding == SIMT_SRGB && channel < SRGB_CHANNELS;

        if (write)
            to.words[field.word] |= (encode_channel(from.words[channel], field, encoding, is_srgb) &
                                     UINT32_MAX >> (WORD_BITS - field.width))
                                    << field.shift;
        else
            to.words[channel] = decode_channel(from.words[field.word], field, encoding, is_srgb);
    }
    return to;
}

/* From texels to channels, or back. The encoding is tested once, and only for what may occur. */
LANES_INLINE struct quad convert(const struct simt_image *image, struct layout layout, bool write,
                                 struct quad from)
{
    if (layout.size == layout.channels * sizeof(uint32_t))
        return from;
    if (layout.channels == 3 || image->encoding == SIMT_UNORM)
        return convert_as(image, layout, SIMT_UNORM, write, from);
    if (layout.size == layout.channels * sizeof(_Float16) && image->encoding == SIMT_FLOAT)
        return convert_as(image, layout, SIMT_FLOAT, write, from);
    if (image->encoding == SIMT_UNSIGNED)
        return convert_as(image, layout, SIMT_UNSIGNED, write, from);
    if (image->encoding == SIMT_SIGNED)
        return convert_as(image, layout, SIMT_SIGNED, write, from);
    if (layout.size == 4 && layout.channels == 4 && image->encoding == SIMT_SRGB)
        return convert_as(image, layout, SIMT_SRGB, write, from);
    return convert_as(image, layout, SIMT_SNORM, write, from);
}

#endif
