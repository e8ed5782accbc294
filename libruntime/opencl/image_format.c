// SPDX-License-Identifier: MIT
/* Image formats. compiler/builtins/image_read.cl and image_write.cl know the same ones. */
#include "libruntime/opencl/image.h"

#include <math.h>
#include <string.h>

enum encoding {
    UNORM,
    SNORM,
    UNSIGNED,
    SIGNED,
    REAL,
    PACKED
};

/* Groups of channel types, by the orders that they go with. */
#define ANY_PLAIN    0x1
#define BYTES        0x2
#define FRACTIONS    0x4
#define THREE_IN_ONE 0x8
#define DEPTHS       0x10
#define SRGB         0x20

static const struct channel_type {
    cl_channel_type name;
    enum encoding encoding;
    unsigned groups;
    /* Of a channel, or of a whole packed texel. */
    unsigned size;
    /* In a packed texel: the bits of red, green and blue, which lie from high to low. */
    unsigned widths[3];
} types[] = {
    {CL_UNORM_INT8, UNORM, ANY_PLAIN | BYTES | FRACTIONS | SRGB, 1, {0}},
    {CL_UNORM_INT16, UNORM, ANY_PLAIN | FRACTIONS | DEPTHS, 2, {0}},
    {CL_SNORM_INT8, SNORM, ANY_PLAIN | BYTES | FRACTIONS, 1, {0}},
    {CL_SNORM_INT16, SNORM, ANY_PLAIN | FRACTIONS, 2, {0}},
    {CL_UNSIGNED_INT8, UNSIGNED, ANY_PLAIN | BYTES, 1, {0}},
    {CL_UNSIGNED_INT16, UNSIGNED, ANY_PLAIN, 2, {0}},
    {CL_UNSIGNED_INT32, UNSIGNED, ANY_PLAIN, 4, {0}},
    {CL_SIGNED_INT8, SIGNED, ANY_PLAIN | BYTES, 1, {0}},
    {CL_SIGNED_INT16, SIGNED, ANY_PLAIN, 2, {0}},
    {CL_SIGNED_INT32, SIGNED, ANY_PLAIN, 4, {0}},
    {CL_HALF_FLOAT, REAL, ANY_PLAIN | FRACTIONS, 2, {0}},
    {CL_FLOAT, REAL, ANY_PLAIN | FRACTIONS | DEPTHS, 4, {0}},
    {CL_UNORM_SHORT_565, PACKED, THREE_IN_ONE, 2, {5, 6, 5}},
    {CL_UNORM_SHORT_555, PACKED, THREE_IN_ONE, 2, {5, 5, 5}},
    {CL_UNORM_INT_101010, PACKED, THREE_IN_ONE, 4, {10, 10, 10}},
};

enum component {
    RED,
    GREEN,
    BLUE,
    ALPHA
};

static const struct channel_order {
    cl_channel_order name;
    unsigned group;
    /* What each channel holds. With none, OpenCL defines the order but the device lacks it. */
    unsigned channel_count;
    enum component components[4];
} orders[] = {
    {CL_RGBA, ANY_PLAIN, 4, {RED, GREEN, BLUE, ALPHA}},
    {CL_BGRA, BYTES, 4, {BLUE, GREEN, RED, ALPHA}},
    {CL_ARGB, BYTES, 4, {ALPHA, RED, GREEN, BLUE}},
    {CL_R, ANY_PLAIN, 1, {RED}},
    {CL_A, ANY_PLAIN, 1, {ALPHA}},
    {CL_RG, ANY_PLAIN, 2, {RED, GREEN}},
    {CL_RA, ANY_PLAIN, 2, {RED, ALPHA}},
    {CL_INTENSITY, FRACTIONS, 1, {RED}},
    {CL_LUMINANCE, FRACTIONS, 1, {RED}},
    {CL_RGB, THREE_IN_ONE, 3, {RED, GREEN, BLUE}},
    {CL_DEPTH, DEPTHS, 1, {RED}},
    {CL_sRGBA, SRGB, 4, {RED, GREEN, BLUE, ALPHA}},
    {CL_sBGRA, SRGB, 4, {BLUE, GREEN, RED, ALPHA}},
    {.name = CL_ABGR, .group = BYTES},
    {.name = CL_Rx, .group = ANY_PLAIN},
    {.name = CL_RGx, .group = ANY_PLAIN},
    {.name = CL_RGBx, .group = THREE_IN_ONE},
    {.name = CL_sRGB, .group = SRGB},
    {.name = CL_sRGBx, .group = SRGB},
};

static const struct channel_type *type_of(cl_image_format format)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].name == format.image_channel_data_type)
            return &types[i];
    return NULL;
}

static const struct channel_order *order_in(cl_image_format format)
{
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i].name == format.image_channel_order)
            return &orders[i];
    return NULL;
}

cl_int format_check(const cl_image_format *format, cl_mem_object_type shape)
{
    if (!format)
        return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    if (format->image_channel_order == CL_RGBA &&
        format->image_channel_data_type == CL_UNORM_INT_101010_2)
        return CL_IMAGE_FORMAT_NOT_SUPPORTED;

    const struct channel_order *order = order_in(*format);
    const struct channel_type *type = type_of(*format);
    if (!order || !type || !(type->groups & order->group))
        return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    if (order->group == DEPTHS && shape != CL_MEM_OBJECT_IMAGE2D &&
        shape != CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return CL_IMAGE_FORMAT_NOT_SUPPORTED;
    return order->channel_count ? CL_SUCCESS : CL_IMAGE_FORMAT_NOT_SUPPORTED;
}

cl_uint format_list(cl_mem_object_type shape, cl_image_format *list, cl_uint capacity)
{
    cl_uint count = 0;

    for (size_t order = 0; order < COUNT_OF(orders); order++) {
        for (size_t type = 0; type < COUNT_OF(types); type++) {
            cl_image_format format = {orders[order].name, types[type].name};
            if (format_check(&format, shape) != CL_SUCCESS)
                continue;
            if (count < capacity)
                list[count] = format;
            count++;
        }
    }
    return count;
}

size_t format_texel_size(cl_image_format format)
{
    const struct channel_type *type = type_of(format);

    return type->encoding == PACKED ? type->size : type->size * order_in(format)->channel_count;
}

static cl_channel_order plain_order(cl_channel_order order)
{
    return order == CL_sRGBA   ? CL_RGBA
           : order == CL_sBGRA ? CL_BGRA
           : order == CL_DEPTH ? CL_R
                               : order;
}

bool formats_are_compatible(cl_image_format a, cl_image_format b)
{
    return a.image_channel_data_type == b.image_channel_data_type &&
           plain_order(a.image_channel_order) == plain_order(b.image_channel_order);
}

/* Encoding. */

union channel {
    float real;
    int32_t integer;
    uint32_t bits;
    _Float16 half;
};

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Rounds to nearest even and saturates, with NaN as zero. */
static int64_t scale(float value, int64_t least, int64_t most)
{
    return isnan(value) ? 0 : lrintf(fminf(fmaxf(value * (float)most, least), most));
}

static uint32_t encode_channel(const struct channel_type *type, union channel channel)
{
    int64_t most = (1LL << 8 * type->size) - 1, most_signed = most / 2;

    switch (type->encoding) {
    case UNORM:
        return scale(channel.real, 0, most);
    case SNORM:
        return scale(channel.real, -most_signed - 1, most_signed);
    case UNSIGNED:
        return smaller(channel.bits, most);
    case SIGNED:
        return clamp(channel.integer, -most_signed - 1, most_signed);
    default:
        if (type->size == sizeof(channel.half))
            channel.half = (_Float16)channel.real;
        return channel.bits;
    }
}

static float to_srgb(float linear)
{
    return linear >= 0.0031308F ? 1.055F * powf(linear, 1 / 2.4F) - 0.055F : 12.92F * linear;
}

/* Channels are little-endian, so a narrow one is the start of a word. */
void format_encode(cl_image_format format, const void *colour, void *texel)
{
    const struct channel_order *order = order_in(format);
    const struct channel_type *type = type_of(format);
    union channel components[4] = {0};
    uint32_t bits = 0;

    memcpy(components, colour, order->group == DEPTHS ? sizeof(*components) : sizeof(components));
    for (unsigned i = RED; i <= BLUE && order->group == SRGB; i++)
        components[i].real = to_srgb(components[i].real);
    if (type->encoding == PACKED) {
        for (size_t i = 0; i < COUNT_OF(type->widths); i++)
            bits =
                bits << type->widths[i] | scale(components[i].real, 0, (1 << type->widths[i]) - 1);
        memcpy(texel, &bits, type->size);
        return;
    }
    for (size_t i = 0; i < order->channel_count; i++) {
        bits = encode_channel(type, components[order->components[i]]);
        memcpy((char *)texel + i * type->size, &bits, type->size);
    }
}
