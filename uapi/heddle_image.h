/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Images and samplers, as the runtime passes them to the texture unit.
 * An image argument is the device address of its descriptor. Texels lie row
 * by row, in the format that OpenCL defines for the host.
 *
 * A descriptor and its texels are in global memory. The unit may keep a copy of
 * a descriptor until the launch ends. One with an unknown format, a size out of
 * range or the wrong texel size makes the instruction illegal.
 */
#ifndef HEDDLE_IMAGE_H
#define HEDDLE_IMAGE_H

#include "heddle_types.h"

/**
 * struct heddle_image - an image descriptor
 * @address: the first texel
 * @row_pitch: bytes from one row to the next
 * @slice_pitch: bytes from one slice, or one layer of any array, to the next
 * @width: in texels
 * @height: in rows, 1 if there is no such dimension
 * @depth: in slices, likewise
 * @array_size: in layers, likewise
 * @channel_order: a HEDDLE_CHANNELS_* value
 * @channel_type: a HEDDLE_TEXEL_* value
 * @texel_size: in bytes
 * @pad: zero
 */
struct heddle_image {
	__u64 address;
	__u64 row_pitch;
	__u64 slice_pitch;
	__u32 width;
	__u32 height;
	__u32 depth;
	__u32 array_size;
	__u32 channel_order;
	__u32 channel_type;
	__u32 texel_size;
	__u32 pad;
};

HEDDLE_ASSERT_SIZE(heddle_image, 56);

/* The width, the height, the depth and the array size are each from 1 to this. */
#define HEDDLE_IMAGE_MAX_EXTENT			(1U << 30)

/* The values of OpenCL's cl_channel_order. */
#define HEDDLE_CHANNELS_R			0x10b0
#define HEDDLE_CHANNELS_A			0x10b1
#define HEDDLE_CHANNELS_RG			0x10b2
#define HEDDLE_CHANNELS_RA			0x10b3
#define HEDDLE_CHANNELS_RGB			0x10b4
#define HEDDLE_CHANNELS_RGBA			0x10b5
#define HEDDLE_CHANNELS_BGRA			0x10b6
#define HEDDLE_CHANNELS_ARGB			0x10b7
#define HEDDLE_CHANNELS_INTENSITY		0x10b8
#define HEDDLE_CHANNELS_LUMINANCE		0x10b9
#define HEDDLE_CHANNELS_DEPTH			0x10bd
#define HEDDLE_CHANNELS_SRGBA			0x10c1
#define HEDDLE_CHANNELS_SBGRA			0x10c2

/* Those of cl_channel_type. The packed ones go with RGB, and sRGB takes only UNORM_INT8. */
#define HEDDLE_TEXEL_SNORM_INT8			0x10d0
#define HEDDLE_TEXEL_SNORM_INT16		0x10d1
#define HEDDLE_TEXEL_UNORM_INT8			0x10d2
#define HEDDLE_TEXEL_UNORM_INT16		0x10d3
#define HEDDLE_TEXEL_UNORM_SHORT_565		0x10d4
#define HEDDLE_TEXEL_UNORM_SHORT_555		0x10d5
#define HEDDLE_TEXEL_UNORM_INT_101010		0x10d6
#define HEDDLE_TEXEL_SIGNED_INT8		0x10d7
#define HEDDLE_TEXEL_SIGNED_INT16		0x10d8
#define HEDDLE_TEXEL_SIGNED_INT32		0x10d9
#define HEDDLE_TEXEL_UNSIGNED_INT8		0x10da
#define HEDDLE_TEXEL_UNSIGNED_INT16		0x10db
#define HEDDLE_TEXEL_UNSIGNED_INT32		0x10dc
#define HEDDLE_TEXEL_HALF_FLOAT			0x10dd
#define HEDDLE_TEXEL_FLOAT			0x10de

/* A sampler argument is 8 bytes that hold these bits, the same as Clang's CLK_* constants. */
#define HEDDLE_SAMPLER_NORMALIZED		0x01
#define HEDDLE_SAMPLER_ADDRESS_NONE		0x00
#define HEDDLE_SAMPLER_ADDRESS_CLAMP_TO_EDGE	0x02
#define HEDDLE_SAMPLER_ADDRESS_CLAMP		0x04
#define HEDDLE_SAMPLER_ADDRESS_REPEAT		0x06
#define HEDDLE_SAMPLER_ADDRESS_MIRRORED_REPEAT	0x08
#define HEDDLE_SAMPLER_ADDRESS_MASK		0x0e
#define HEDDLE_SAMPLER_FILTER_NEAREST		0x10
#define HEDDLE_SAMPLER_FILTER_LINEAR		0x20

#endif
