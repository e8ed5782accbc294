/* SPDX-License-Identifier: MIT */
/* Reading images. The texture unit addresses, filters and converts: see uapi/heddle_isa.h. */
#include "compiler/builtins/image.h"

/* Clang calls this to turn a sampler in the source into a value. */
constant void *__translate_sampler_initializer(uint bits)
{
    return (constant void *)(ulong)bits;
}

/* m(suffix, colour type, its HEDDLE_TEXTURE_* bits, how to make it from four words, ...) */
#define EACH_COLOUR(m, ...)                                                                        \
    m(f, float4, 0, as_float4, __VA_ARGS__)                                                        \
    m(h, half4, 0, convert_half4, __VA_ARGS__)                                                     \
    m(i, int4, HEDDLE_TEXTURE_INTEGER_COLOUR, as_int4, __VA_ARGS__)                                \
    m(ui, uint4, HEDDLE_TEXTURE_INTEGER_COLOUR, as_uint4, __VA_ARGS__)

#define DEPTH(m, ...) m(f, float, 0, to_depth, __VA_ARGS__)

static float to_depth(float4 words)
{
    return words.x;
}

#define READ_SAMPLED(suffix, Colour, colour_bits, from_words, Image, T, n, bits)                   \
    BUILTIN Colour read_image##suffix(read_only Image image, sampler_t sampler, T##n at)           \
    {                                                                                              \
        ulong how = (ulong)__builtin_astype(sampler, constant void *);                             \
        return from_words(                                                                         \
            __heddle_read(bits | colour_bits, DESCRIPTOR(image), how, COORDINATES(n, at)));        \
    }

#define READ_DIRECT(suffix, Colour, colour_bits, from_words, Image, n, bits)                       \
    BUILTIN Colour read_image##suffix(Image image, int##n at)                                      \
    {                                                                                              \
        ulong how = HEDDLE_SAMPLER_ADDRESS_NONE | HEDDLE_SAMPLER_FILTER_NEAREST;                   \
        return from_words(                                                                         \
            __heddle_read(bits | colour_bits, DESCRIPTOR(image), how, COORDINATES(n, at)));        \
    }

#define DIRECT_READS(EACH_KIND, Image, n, shape)                                                   \
    EACH_KIND(READ_DIRECT, read_only Image, n, shape)                                              \
    EACH_KIND(READ_DIRECT, read_write Image, n, shape)

#define READS(EACH_KIND, Image, n, shape)                                                          \
    DIRECT_READS(EACH_KIND, Image, n, shape)                                                       \
    EACH_KIND(READ_SAMPLED, Image, int, n, shape)                                                  \
    EACH_KIND(READ_SAMPLED, Image, float, n, shape | HEDDLE_TEXTURE_FLOAT_COORDINATES)

READS(EACH_COLOUR, image1d_t, , LINE)
READS(EACH_COLOUR, image1d_array_t, 2, LINES)
READS(EACH_COLOUR, image2d_t, 2, PLANE)
READS(EACH_COLOUR, image2d_array_t, 4, PLANES)
READS(EACH_COLOUR, image3d_t, 4, VOLUME)
READS(DEPTH, image2d_depth_t, 2, PLANE)
READS(DEPTH, image2d_array_depth_t, 4, PLANES)
DIRECT_READS(EACH_COLOUR, image1d_buffer_t, , LINE)
