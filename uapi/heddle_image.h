/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Images and samplers, as the runtime passes them to the builtin library.
 * An image argument is the device address of its descriptor. Texels lie row
 * by row, in the format that OpenCL defines for the host.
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
 * @channel_order: OpenCL's cl_channel_order
 * @channel_type: OpenCL's cl_channel_type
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
