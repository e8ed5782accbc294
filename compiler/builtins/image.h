/* SPDX-License-Identifier: MIT */
/*
 * What reads and writes of images share. Every kind of image is addressed as a volume: x, y and z,
 * with z as the layer of an array. The format is the same for all lanes, so tests of it never
 * diverge. The commonest formats are handled in line, and the rest by one call.
 */
#ifndef HEDDLE_BUILTINS_IMAGE_H
#define HEDDLE_BUILTINS_IMAGE_H

#include "compiler/builtins/overload.h"
#include "uapi/heddle_image.h"

#define OUT_OF_LINE static __attribute__((noinline))
#define IN_LINE     static __attribute__((always_inline))

typedef const global struct heddle_image *descriptor;

#define DESCRIPTOR(image) __builtin_astype(image, descriptor)

static inline bool has_format(descriptor image, uint order, uint type)
{
    return image->channel_order == order && image->channel_type == type;
}

static inline bool is_srgb(uint order)
{
    return order == CLK_sRGBA || order == CLK_sBGRA;
}

static inline bool contains(descriptor image, int3 at)
{
    uint slices = image->depth * image->array_size;

    return ((uint)at.x < image->width) & ((uint)at.y < image->height) & ((uint)at.z < slices);
}

static inline global uint *texel_address(descriptor image, int3 at)
{
    ulong row = image->address + (uint)at.z * image->slice_pitch + (uint)at.y * image->row_pitch;

    return (global uint *)(row + (ulong)(uint)at.x * image->texel_size);
}

/* The packed formats hold red, green and blue from the high bits down. */
struct packing {
    uint4 shift;
    uint4 largest;
};

static inline struct packing packing_of(uint type)
{
    uint blue = type == CLK_UNORM_INT_101010 ? 10 : 5;
    uint green = type == CLK_UNORM_SHORT_565 ? 6 : blue;

    return (struct packing){
        .shift = (uint4)(blue + green, blue, 0, 0),
        .largest = ((uint4)1 << (uint4)(blue, green, blue, 0)) - 1,
    };
}

#endif
