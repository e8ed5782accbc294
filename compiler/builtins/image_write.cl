/* SPDX-License-Identifier: MIT */
/* Writing images. The texture unit converts the colour to the image's format. */
#include "compiler/builtins/image.h"

/* `words` makes a float4 of `colour`. */
#define WRITE_WITH(access, suffix, Colour, words, Image, n, shape)                                 \
    BUILTIN void write_image##suffix(access Image image, int##n at, Colour colour)                 \
    {                                                                                              \
        __heddle_write(shape, DESCRIPTOR(image), words, COORDINATES(n, at));                       \
    }
#define WRITE(...) WRITE_WITH(write_only, __VA_ARGS__) WRITE_WITH(read_write, __VA_ARGS__)

#define WRITES(...)                                                                                \
    WRITE(f, float4, colour, __VA_ARGS__)                                                          \
    WRITE(h, half4, convert_float4(colour), __VA_ARGS__)                                           \
    WRITE(i, int4, as_float4(colour), __VA_ARGS__)                                                 \
    WRITE(ui, uint4, as_float4(colour), __VA_ARGS__)

WRITES(image1d_t, , LINE)
WRITES(image1d_buffer_t, , LINE)
WRITES(image1d_array_t, 2, LINES)
WRITES(image2d_t, 2, PLANE)
WRITES(image2d_array_t, 4, PLANES)
WRITES(image3d_t, 4, VOLUME)
WRITE(f, float, (float4)colour, image2d_depth_t, 2, PLANE)
WRITE(f, float, (float4)colour, image2d_array_depth_t, 4, PLANES)
