/* SPDX-License-Identifier: MIT */
/* A 32-bit value for each lane, as one vector. The compiler splits it to fit the host's registers.
 */
#ifndef HEDDLE_SIMT_LANES_VECTORS_H
#define HEDDLE_SIMT_LANES_VECTORS_H

#include "qemu-device/simt/lanes/map.h"

typedef uint32_t lanes_u32 __attribute__((ext_vector_type(HEDDLE_WARP_SIZE), aligned(64)));
typedef int32_t lanes_i32 __attribute__((ext_vector_type(HEDDLE_WARP_SIZE), aligned(64)));
typedef float lanes_f32 __attribute__((ext_vector_type(HEDDLE_WARP_SIZE), aligned(64)));
typedef uint8_t lanes_u8 __attribute__((ext_vector_type(HEDDLE_WARP_SIZE)));
typedef uint16_t lanes_u16 __attribute__((ext_vector_type(HEDDLE_WARP_SIZE)));
typedef _Float16 lanes_f16 __attribute__((ext_vector_type(HEDDLE_WARP_SIZE)));

/* The same values in another type, and the same bits. */
#define LANES_CONVERT(Type, vector) __builtin_convertvector(vector, Type)
#define LANES_BITS(Type, vector)    __builtin_bit_cast(Type, vector)

/* All ones in the lanes of a mask. */
LANES_INLINE lanes_u32 lanes_of(uint32_t mask)
{
    return -LANES_CONVERT(lanes_u32, LANES_BITS(lanes_bool, mask));
}

LANES_INLINE lanes_i32 clamp_integers(lanes_i32 value, int32_t least, int32_t most)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(value, (lanes_i32)least),
                                     (lanes_i32)most);
}

/* A NaN becomes the least. */
LANES_INLINE lanes_f32 clamp_floats(lanes_f32 value, float least, float most)
{
    value = value > least ? value : (lanes_f32)least;
    return value < most ? value : (lanes_f32)most;
}

#endif
