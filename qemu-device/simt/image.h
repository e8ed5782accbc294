/* SPDX-License-Identifier: MIT */
/* An image as the texture unit knows it: a descriptor that has been checked and decoded. */
#ifndef HEDDLE_SIMT_IMAGE_H
#define HEDDLE_SIMT_IMAGE_H

#include "qemu-device/simt/simt.h"
#include "uapi/heddle_image.h"

#define SIMT_MAX_TEXEL_SIZE 16

/* X(channels, bytes in a texel). Three channels are bit fields; others share the bytes equally. */
#define SIMT_LAYOUTS(X)                                                                            \
    X(1, 1) X(1, 2) X(1, 4) X(2, 2) X(2, 4) X(2, 8) X(3, 2) X(3, 4) X(4, 4) X(4, 8) X(4, 16)

#define SIMT_LAYOUT_ENUMERATOR(channels, size) SIMT_LAYOUT_##channels##_IN_##size,

enum simt_layout {
    SIMT_LAYOUTS(SIMT_LAYOUT_ENUMERATOR) SIMT_LAYOUT_COUNT
};

/* What a channel's bits mean. Those of a 32-bit channel pass unchanged, whatever they mean. */
enum simt_encoding {
    SIMT_UNORM,
    SIMT_SNORM,
    SIMT_UNSIGNED,
    SIMT_SIGNED,
    SIMT_FLOAT,
    SIMT_SRGB,
};

/*
 * Part of an image that is known to be contiguous in host memory. If offset - first < room, the
 * texel at that offset in the image is at host + (offset - first).
 */
struct simt_image_view {
    uint8_t *host;
    uint32_t first;
    uint32_t room;
};

struct simt_image {
    uint64_t descriptor_address;
    /* For reading, and for writing. They stay empty in an image too large for 32-bit offsets. */
    struct simt_image_view views[2];
    struct heddle_image descriptor;
    /* From the first texel to the end of the last. Zero if that is beyond 32 bits. */
    uint32_t size;
    uint8_t layout;   /* an enum simt_layout */
    uint8_t encoding; /* an enum simt_encoding */
    /* Which of red, green, blue and alpha each channel holds. */
    uint8_t components[HEDDLE_COLOUR_WORDS];
    /* How many components after red read the same as it, as for luminance. */
    uint8_t copies_of_red;
    /* The bits of each of three channels, which lie from high to low. */
    uint8_t field_widths[3];
};

/* False if the descriptor is not one that uapi/heddle_image.h allows. */
bool simt_image_decode(struct simt_image *image, const struct heddle_image *descriptor);

/* Makes a view of what a span has of the image. */
void simt_image_aim(struct simt_image *image, bool write, const struct simt_span *span);

#endif
