/* SPDX-License-Identifier: MIT */
/*
 * Reading images, by the formulas of the specification's "Image Addressing and Filtering". Where it
 * leaves a coordinate undefined, the nearest edge is read: a read never leaves the image. Colours
 * of every type travel as four 32-bit words.
 */
#include "compiler/builtins/image.h"

/* Decoding a texel. */

static uint4 load_texel(const global uint *texel, uint size)
{
    switch (size) {
    case 1:
        return (uint4)(*(const global uchar *)texel, 0, 0, 0);
    case 2:
        return (uint4)(*(const global ushort *)texel, 0, 0, 0);
    case 4:
        return (uint4)(texel[0], 0, 0, 0);
    case 8:
        return (uint4)(vload2(0, texel), 0, 0);
    default:
        return vload4(0, texel);
    }
}

static uint4 unpack_unorm8(uint bits)
{
    return as_uint4(convert_float4(as_uchar4(bits)) * (1.0f / UCHAR_MAX));
}

static float4 unpack_fields(uint bits, struct packing packing)
{
    uint4 fields = (uint4)bits >> packing.shift & packing.largest;

    return convert_float4(fields) / convert_float4(max(packing.largest, 1u));
}

static uint4 unpack(uint4 bits, uint type)
{
    switch (type) {
    case CLK_UNORM_INT8:
        return unpack_unorm8(bits.x);
    case CLK_UNORM_INT16:
        return as_uint4(convert_float4(as_ushort4(bits.xy)) / USHRT_MAX);
    case CLK_SNORM_INT8:
        return as_uint4(fmax(convert_float4(as_char4(bits.x)) / CHAR_MAX, -1.0f));
    case CLK_SNORM_INT16:
        return as_uint4(fmax(convert_float4(as_short4(bits.xy)) / SHRT_MAX, -1.0f));
    case CLK_UNORM_SHORT_565:
    case CLK_UNORM_SHORT_555:
    case CLK_UNORM_INT_101010:
        return as_uint4(unpack_fields(bits.x, packing_of(type)));
    case CLK_HALF_FLOAT:
        return as_uint4(convert_float4(as_half4(bits.xy)));
    case CLK_SIGNED_INT8:
        return convert_uint4(as_char4(bits.x));
    case CLK_SIGNED_INT16:
        return convert_uint4(as_short4(bits.xy));
    case CLK_UNSIGNED_INT8:
        return convert_uint4(as_uchar4(bits.x));
    case CLK_UNSIGNED_INT16:
        return convert_uint4(as_ushort4(bits.xy));
    default:
        return bits;
    }
}

/* Channels that the texel lacks are zero on entry. `one` is the alpha of an opaque colour. */
static uint4 to_rgba(uint4 channels, uint order, uint one)
{
    switch (order) {
    case CLK_RGBA:
    case CLK_sRGBA:
        return channels;
    case CLK_BGRA:
    case CLK_sBGRA:
        return channels.zyxw;
    case CLK_ARGB:
        return channels.yzwx;
    case CLK_A:
        return (uint4)(0, 0, 0, channels.x);
    case CLK_RA:
        return (uint4)(channels.x, 0, 0, channels.y);
    case CLK_INTENSITY:
        return channels.xxxx;
    case CLK_LUMINANCE:
        return (uint4)(channels.xxx, one);
    default:
        return (uint4)(channels.xyz, one);
    }
}

static float3 from_srgb(float3 c)
{
    return c <= 0.04045f ? c / 12.92f : native_powr((c + 0.055f) / 1.055f, 2.4f);
}

/* NULL stands for the border, whose colour is that of a texel with no bit set. */
OUT_OF_LINE uint4 decode(descriptor image, const global uint *texel, uint one)
{
    uint4 channels = texel ? unpack(load_texel(texel, image->texel_size), image->channel_type) : 0;

    if (is_srgb(image->channel_order))
        channels.xyz = as_uint3(from_srgb(as_float3(channels.xyz)));
    return to_rgba(channels, image->channel_order, one);
}

static uint addressing(uint sampler)
{
    return sampler & HEDDLE_SAMPLER_ADDRESS_MASK;
}

IN_LINE uint4 fetch(descriptor image, uint sampler, int3 at, bool real)
{
    const global uint *texel = texel_address(image, at);
    uint one = real ? as_uint(1.0f) : 1;

    if (addressing(sampler) == HEDDLE_SAMPLER_ADDRESS_CLAMP && !contains(image, at))
        texel = NULL;
    else if (has_format(image, CLK_RGBA, real ? CLK_UNORM_INT8 : CLK_UNSIGNED_INT8))
        return real ? unpack_unorm8(*texel) : convert_uint4(as_uchar4(*texel));
    else if (has_format(image, CLK_RGBA, real ? CLK_FLOAT : CLK_UNSIGNED_INT32))
        return vload4(0, texel);
    else if (has_format(image, CLK_R, real ? CLK_FLOAT : CLK_UNSIGNED_INT32))
        return (uint4)(*texel, 0, 0, one);
    return decode(image, texel, one);
}

/* Addressing, along one axis. */

/* Scales a coordinate to texels. A repeating one lands between 0 and size. */
static float to_texels(float s, int size, uint sampler)
{
    if (addressing(sampler) == HEDDLE_SAMPLER_ADDRESS_REPEAT)
        s -= floor(s);
    else if (addressing(sampler) == HEDDLE_SAMPLER_ADDRESS_MIRRORED_REPEAT)
        s = fabs(s - 2 * rint(0.5f * s));
    return sampler & HEDDLE_SAMPLER_NORMALIZED ? s * size : s;
}

/* Further out than this everything looks the same, and the index might overflow. */
static float near_image(float u, int size)
{
    return clamp(u, -2.0f, (float)size);
}

/* Only a sampler that has a border leaves an index outside the image. */
static int wrap(int i, int size, uint sampler)
{
    if (addressing(sampler) == HEDDLE_SAMPLER_ADDRESS_CLAMP)
        return i;
    if (addressing(sampler) == HEDDLE_SAMPLER_ADDRESS_REPEAT)
        i = i < 0 ? i + size : i >= size ? i - size : i;
    return clamp(i, 0, size - 1);
}

HELPER int nearest(int i, int size, uint sampler)
{
    return wrap(i, size, sampler);
}

HELPER int nearest(float s, int size, uint sampler)
{
    return wrap(convert_int_rtn(near_image(to_texels(s, size, sampler), size)), size, sampler);
}

/* The two texels that a linear filter blends, and the share of the second. */
struct span {
    int first;
    int second;
    float share;
};

static struct span span_around(float s, int size, uint sampler)
{
    float u = near_image(to_texels(s, size, sampler) - 0.5f, size);
    int i = convert_int_rtn(u);

    return (struct span){wrap(i, size, sampler), wrap(i + 1, size, sampler), u - i};
}

/* Filtering. An image has `axes` of x, y and z; if z is not one of them, it is the layer. */

HELPER int layer_at(descriptor image, int z)
{
    return clamp(z, 0, (int)image->array_size - 1);
}

HELPER int layer_at(descriptor image, float z)
{
    return layer_at(image, convert_int_sat_rte(z));
}

#define NEAREST_TEXEL(Point)                                                                       \
    IN_LINE BUILTIN int3 nearest_texel(descriptor image, uint sampler, Point at, int axes,         \
                                       bool layered)                                               \
    {                                                                                              \
        int x = nearest(at.x, image->width, sampler);                                              \
        int y = axes > 1 ? nearest(at.y, image->height, sampler) : 0;                              \
        int z = axes > 2 ? nearest(at.z, image->depth, sampler) : 0;                               \
        return (int3)(x, y, layered ? layer_at(image, at.z) : z);                                  \
    }

NEAREST_TEXEL(int3)
NEAREST_TEXEL(float3)

static float4 blend(descriptor image, uint sampler, float3 at, int axes, bool layered)
{
    struct span x = span_around(at.x, image->width, sampler);
    struct span y = axes > 1 ? span_around(at.y, image->height, sampler) : (struct span){0};
    struct span z = axes > 2 ? span_around(at.z, image->depth, sampler) : (struct span){0};
    float4 sum = -0.0f;

    if (layered)
        z.first = layer_at(image, at.z);
#pragma nounroll
    for (int corner = 0; corner < 1 << axes; corner++) {
        bool right = corner & 1, below = corner & 2, behind = corner & 4;
        int3 texel = (int3)(right ? x.second : x.first, below ? y.second : y.first,
                            behind ? z.second : z.first);
        float weight = (right ? x.share : 1 - x.share) * (below ? y.share : 1 - y.share) *
                       (behind ? z.share : 1 - z.share);

        sum = fma(as_float4(fetch(image, sampler, texel, true)), (float4)weight, sum);
    }
    return sum;
}

IN_LINE BUILTIN uint4 sample(descriptor image, uint sampler, int3 at, int axes, bool layered,
                             bool real)
{
    return fetch(image, sampler, nearest_texel(image, sampler, at, axes, layered), real);
}

IN_LINE BUILTIN uint4 sample(descriptor image, uint sampler, float3 at, int axes, bool layered,
                             bool real)
{
    if (real && sampler & HEDDLE_SAMPLER_FILTER_LINEAR)
        return as_uint4(blend(image, sampler, at, axes, layered));
    return fetch(image, sampler, nearest_texel(image, sampler, at, axes, layered), real);
}

/* The builtins. */

/* Clang calls this to turn a sampler in the source into a value. */
constant void *__translate_sampler_initializer(uint bits)
{
    return (constant void *)(ulong)bits;
}

/* m(suffix, colour type, whether it is real, how to make it from four words, ...) */
#define EACH_COLOUR(m, ...)                                                                        \
    m(f, float4, true, as_float4, __VA_ARGS__) m(h, half4, true, to_half4, __VA_ARGS__)            \
        m(i, int4, false, as_int4, __VA_ARGS__) m(ui, uint4, false, as_uint4, __VA_ARGS__)

static half4 to_half4(uint4 words)
{
    return convert_half4(as_float4(words));
}

#define DEPTH(m, ...) m(f, float, true, to_depth, __VA_ARGS__)

static float to_depth(uint4 words)
{
    return as_float(words.x);
}

/* `volume` lists x, y and z in terms of the coordinate, `at`. */
#define READ_SAMPLED(suffix, Colour, real, from_words, Image, T, n, volume, axes, layered)         \
    BUILTIN Colour read_image##suffix(read_only Image image, sampler_t sampler, T##n at)           \
    {                                                                                              \
        uint bits = (ulong)__builtin_astype(sampler, constant void *);                             \
        return from_words(sample(DESCRIPTOR(image), bits, (T##3)volume, axes, layered, real));     \
    }

#define READ_DIRECT(suffix, Colour, real, from_words, Image, n, volume, axes, layered)             \
    BUILTIN Colour read_image##suffix(Image image, int##n at)                            \
    {                                                                                              \
        uint bits = HEDDLE_SAMPLER_ADDRESS_NONE | HEDDLE_SAMPLER_FILTER_NEAREST;                   \
        return from_words(sample(DESCRIPTOR(image), bits, (int3)volume, axes, layered, real));     \
    }

#define DIRECT_READS(EACH_KIND, Image, ...)                                                        \
    EACH_KIND(READ_DIRECT, read_only Image, __VA_ARGS__)                                           \
    EACH_KIND(READ_DIRECT, read_write Image, __VA_ARGS__)

#define READS(EACH_KIND, Image, ...)                                                               \
    DIRECT_READS(EACH_KIND, Image, __VA_ARGS__)                                                    \
    EACH_KIND(READ_SAMPLED, Image, int, __VA_ARGS__)                                               \
    EACH_KIND(READ_SAMPLED, Image, float, __VA_ARGS__)

READS(EACH_COLOUR, image1d_t, , (at, 0, 0), 1, false)
READS(EACH_COLOUR, image1d_array_t, 2, (at.x, 0, at.y), 1, true)
READS(EACH_COLOUR, image2d_t, 2, (at, 0), 2, false)
READS(EACH_COLOUR, image2d_array_t, 4, (at.xyz), 2, true)
READS(EACH_COLOUR, image3d_t, 4, (at.xyz), 3, false)
READS(DEPTH, image2d_depth_t, 2, (at, 0), 2, false)
READS(DEPTH, image2d_array_depth_t, 4, (at.xyz), 2, true)
DIRECT_READS(EACH_COLOUR, image1d_buffer_t, , (at, 0, 0), 1, false)
