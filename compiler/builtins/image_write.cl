/* SPDX-License-Identifier: MIT */
/* Writing images. A write outside the image, which OpenCL leaves undefined, is dropped. */
#include "compiler/builtins/image.h"

static uint4 from_rgba(uint4 colour, uint order)
{
    switch (order) {
    case CLK_BGRA:
    case CLK_sBGRA:
        return colour.zyxw;
    case CLK_ARGB:
        return colour.wxyz;
    case CLK_A:
        return colour.wwww;
    case CLK_RA:
        return colour.xwww;
    default:
        return colour;
    }
}

static uint pack_unorm8(float4 channels)
{
    return as_uint(convert_uchar4_sat_rte(channels * UCHAR_MAX));
}

static uint pack_fields(float4 channels, struct packing packing)
{
    uint4 scaled = convert_uint4_sat_rte(channels * convert_float4(packing.largest));
    uint4 fields = min(scaled, packing.largest) << packing.shift;

    return fields.x | fields.y | fields.z;
}

static uint4 pack(uint4 channels, uint type)
{
    float4 real = as_float4(channels);

    switch (type) {
    case CLK_UNORM_INT8:
        return pack_unorm8(real);
    case CLK_UNORM_INT16:
        return as_uint2(convert_ushort4_sat_rte(real * USHRT_MAX)).xyxy;
    case CLK_SNORM_INT8:
        return as_uint(convert_char4_sat_rte(real * CHAR_MAX));
    case CLK_SNORM_INT16:
        return as_uint2(convert_short4_sat_rte(real * SHRT_MAX)).xyxy;
    case CLK_UNORM_SHORT_565:
    case CLK_UNORM_SHORT_555:
    case CLK_UNORM_INT_101010:
        return pack_fields(real, packing_of(type));
    case CLK_HALF_FLOAT:
        return as_uint2(convert_half4(real)).xyxy;
    case CLK_SIGNED_INT8:
        return as_uint(convert_char4_sat(as_int4(channels)));
    case CLK_SIGNED_INT16:
        return as_uint2(convert_short4_sat(as_int4(channels))).xyxy;
    case CLK_UNSIGNED_INT8:
        return as_uint(convert_uchar4_sat(channels));
    case CLK_UNSIGNED_INT16:
        return as_uint2(convert_ushort4_sat(channels)).xyxy;
    default:
        return channels;
    }
}

/* Whatever is out of range, NaN included, is left for the packing to saturate. */
static float3 to_srgb(float3 c)
{
    return c >= 0.0031308f ? 1.055f * native_powr(fmin(c, 1), 1 / 2.4f) - 0.055f : 12.92f * c;
}

OUT_OF_LINE void encode(descriptor image, global uint *texel, uint4 colour)
{
    if (is_srgb(image->channel_order))
        colour.xyz = as_uint3(to_srgb(as_float3(colour.xyz)));
    uint4 bits = pack(from_rgba(colour, image->channel_order), image->channel_type);

    switch (image->texel_size) {
    case 1:
        *(global uchar *)texel = bits.x;
        break;
    case 2:
        *(global ushort *)texel = bits.x;
        break;
    case 4:
        *texel = bits.x;
        break;
    case 8:
        vstore2(bits.xy, 0, texel);
        break;
    default:
        vstore4(bits, 0, texel);
    }
}

IN_LINE void put(descriptor image, int3 at, uint4 colour, bool real)
{
    global uint *texel = texel_address(image, at);

    if (!contains(image, at))
        return;
    if (has_format(image, CLK_RGBA, real ? CLK_UNORM_INT8 : CLK_UNSIGNED_INT8))
        *texel = real ? pack_unorm8(as_float4(colour)) : as_uint(convert_uchar4_sat(colour));
    else if (has_format(image, CLK_RGBA, real ? CLK_FLOAT : CLK_UNSIGNED_INT32))
        vstore4(colour, 0, texel);
    else if (has_format(image, CLK_R, real ? CLK_FLOAT : CLK_UNSIGNED_INT32))
        *texel = colour.x;
    else
        encode(image, texel, colour);
}

/* `volume` lists x, y and z in terms of the coordinate, `at`. */
#define WRITE_WITH(access, suffix, Colour, words, real, Image, Point, volume) \
    BUILTIN void write_image##suffix(access Image image, Point at, Colour colour) \
    { \
        put(DESCRIPTOR(image), (int3)volume, as_uint4(words), real); \
    }
#define WRITE(...) WRITE_WITH(write_only, __VA_ARGS__) WRITE_WITH(read_write, __VA_ARGS__)

#define WRITES(...)                                                                                \
    WRITE(f, float4, colour, true, __VA_ARGS__)                                                    \
    WRITE(h, half4, convert_float4(colour), true, __VA_ARGS__)                                     \
    WRITE(i, int4, colour, false, __VA_ARGS__)                                                     \
    WRITE(ui, uint4, colour, false, __VA_ARGS__)

WRITES(image1d_t, int, (at, 0, 0))
WRITES(image1d_buffer_t, int, (at, 0, 0))
WRITES(image1d_array_t, int2, (at.x, 0, at.y))
WRITES(image2d_t, int2, (at, 0))
WRITES(image2d_array_t, int4, (at.xyz))
WRITES(image3d_t, int4, (at.xyz))
WRITE(f, float, (float4)colour, true, image2d_depth_t, int2, (at, 0))
WRITE(f, float, (float4)colour, true, image2d_array_depth_t, int4, (at.xyz))
