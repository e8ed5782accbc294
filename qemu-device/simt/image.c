// SPDX-License-Identifier: MIT
#include "qemu-device/simt/image.h"

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum component {
    RED,
    GREEN,
    BLUE,
    ALPHA,
};

static const struct order {
    uint32_t name;
    uint8_t channels;
    uint8_t components[HEDDLE_COLOUR_WORDS];
    uint8_t copies_of_red;
    bool is_srgb;
} orders[] = {
    {HEDDLE_CHANNELS_R, 1, {RED}, 0, false},
    {HEDDLE_CHANNELS_A, 1, {ALPHA}, 0, false},
    {HEDDLE_CHANNELS_DEPTH, 1, {RED}, 0, false},
    {HEDDLE_CHANNELS_LUMINANCE, 1, {RED}, 2, false},
    {HEDDLE_CHANNELS_INTENSITY, 1, {RED}, 3, false},
    {HEDDLE_CHANNELS_RG, 2, {RED, GREEN}, 0, false},
    {HEDDLE_CHANNELS_RA, 2, {RED, ALPHA}, 0, false},
    {HEDDLE_CHANNELS_RGB, 3, {RED, GREEN, BLUE}, 0, false},
    {HEDDLE_CHANNELS_RGBA, 4, {RED, GREEN, BLUE, ALPHA}, 0, false},
    {HEDDLE_CHANNELS_BGRA, 4, {BLUE, GREEN, RED, ALPHA}, 0, false},
    {HEDDLE_CHANNELS_ARGB, 4, {ALPHA, RED, GREEN, BLUE}, 0, false},
    {HEDDLE_CHANNELS_SRGBA, 4, {RED, GREEN, BLUE, ALPHA}, 0, true},
    {HEDDLE_CHANNELS_SBGRA, 4, {BLUE, GREEN, RED, ALPHA}, 0, true},
};

static const struct type {
    uint32_t name;
    enum simt_encoding encoding;
    /* Of a channel, or of a whole texel that has bit fields. */
    uint8_t size;
    uint8_t field_widths[3];
} types[] = {
    {HEDDLE_TEXEL_UNORM_INT8, SIMT_UNORM, 1, {0}},
    {HEDDLE_TEXEL_UNORM_INT16, SIMT_UNORM, 2, {0}},
    {HEDDLE_TEXEL_SNORM_INT8, SIMT_SNORM, 1, {0}},
    {HEDDLE_TEXEL_SNORM_INT16, SIMT_SNORM, 2, {0}},
    {HEDDLE_TEXEL_UNSIGNED_INT8, SIMT_UNSIGNED, 1, {0}},
    {HEDDLE_TEXEL_UNSIGNED_INT16, SIMT_UNSIGNED, 2, {0}},
    {HEDDLE_TEXEL_UNSIGNED_INT32, SIMT_UNSIGNED, 4, {0}},
    {HEDDLE_TEXEL_SIGNED_INT8, SIMT_SIGNED, 1, {0}},
    {HEDDLE_TEXEL_SIGNED_INT16, SIMT_SIGNED, 2, {0}},
    {HEDDLE_TEXEL_SIGNED_INT32, SIMT_SIGNED, 4, {0}},
    {HEDDLE_TEXEL_HALF_FLOAT, SIMT_FLOAT, 2, {0}},
    {HEDDLE_TEXEL_FLOAT, SIMT_FLOAT, 4, {0}},
    {HEDDLE_TEXEL_UNORM_SHORT_565, SIMT_UNORM, 2, {5, 6, 5}},
    {HEDDLE_TEXEL_UNORM_SHORT_555, SIMT_UNORM, 2, {5, 5, 5}},
    {HEDDLE_TEXEL_UNORM_INT_101010, SIMT_UNORM, 4, {10, 10, 10}},
};

#define LAYOUT_ROW(channels, size) [channels][size] = SIMT_LAYOUT_##channels##_IN_##size,

static const uint8_t layouts[HEDDLE_COLOUR_WORDS + 1][SIMT_MAX_TEXEL_SIZE + 1] = {
    SIMT_LAYOUTS(LAYOUT_ROW)};

static bool decode_format(struct simt_image *image)
{
    const struct order *order = orders;
    const struct type *type = types;

    while (order->name != image->descriptor.channel_order) {
        if (++order == orders + COUNT_OF(orders))
            return false;
    }
    while (type->name != image->descriptor.channel_type) {
        if (++type == types + COUNT_OF(types))
            return false;
    }

    bool has_fields = type->field_widths[0];
    unsigned texel_size = has_fields ? type->size : type->size * order->channels;
    if (has_fields != (order->channels == 3) || texel_size != image->descriptor.texel_size ||
        (order->is_srgb && type->name != HEDDLE_TEXEL_UNORM_INT8))
        return false;

    image->layout = layouts[order->channels][texel_size];
    image->encoding = order->is_srgb ? SIMT_SRGB : type->encoding;
    image->copies_of_red = order->copies_of_red;
    memcpy(image->components, order->components, sizeof(image->components));
    memcpy(image->field_widths, type->field_widths, sizeof(image->field_widths));
    return true;
}

static bool is_extent(uint32_t extent)
{
    return extent >= 1 && extent <= HEDDLE_IMAGE_MAX_EXTENT;
}

static uint32_t size_of(const struct heddle_image *image)
{
    uint32_t slices = image->depth > image->array_size ? image->depth : image->array_size;
    __uint128_t size = (__uint128_t)image->slice_pitch * (slices - 1) +
                       (__uint128_t)image->row_pitch * (image->height - 1) +
                       (__uint128_t)image->texel_size * image->width;

    return size <= UINT32_MAX && size <= UINT64_MAX - image->address ? size : 0;
}

bool simt_image_decode(struct simt_image *image, const struct heddle_image *descriptor)
{
    *image = (struct simt_image){.descriptor = *descriptor};
    if (!is_extent(descriptor->width) || !is_extent(descriptor->height) ||
        !is_extent(descriptor->depth) || !is_extent(descriptor->array_size) ||
        !decode_format(image))
        return false;
    image->size = size_of(descriptor);
    return true;
}

void simt_image_aim(struct simt_image *image, bool write, const struct simt_span *span)
{
    uint64_t address = image->descriptor.address, texel_size = image->descriptor.texel_size;
    uint64_t image_end = address + image->size, span_end = span->start + span->size;
    uint64_t start = span->start > address ? span->start : address;
    uint64_t end = span_end < image_end ? span_end : image_end;

    if (start < end && end - start >= texel_size)
        image->views[write] = (struct simt_image_view){
            .host = span->host + (start - span->start),
            .first = start - address,
            .room = end - start - texel_size + 1,
        };
}
