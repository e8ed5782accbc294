/* SPDX-License-Identifier: MIT */
/* An image's size and format. */
#include "compiler/builtins/image.h"

#define QUERY(Result, name, Image, value)                                                          \
    BUILTIN Result get_image_##name(Image handle)                                                  \
    {                                                                                              \
        descriptor image = DESCRIPTOR(handle);                                                     \
        return value;                                                                              \
    }

#define LINE_QUERIES(Image)                                                                        \
    QUERY(int, width, Image, image->width)                                                         \
    QUERY(int, channel_order, Image, image->channel_order)                                         \
    QUERY(int, channel_data_type, Image, image->channel_type)

#define PLANE_QUERIES(Image)                                                                       \
    LINE_QUERIES(Image)                                                                            \
    QUERY(int, height, Image, image->height)

#define FLAT_QUERIES(Image)                                                                        \
    PLANE_QUERIES(Image)                                                                           \
    QUERY(int2, dim, Image, (int2)(image->width, image->height))

#define QUERIES(access)                                                                            \
    LINE_QUERIES(access image1d_t)                                                                 \
    LINE_QUERIES(access image1d_buffer_t)                                                          \
    LINE_QUERIES(access image1d_array_t)                                                           \
    FLAT_QUERIES(access image2d_t) FLAT_QUERIES(access image2d_depth_t)                                                               \
    FLAT_QUERIES(access image2d_array_t) FLAT_QUERIES(access image2d_array_depth_t)                                                         \
    PLANE_QUERIES(access image3d_t)                                                                \
    QUERY(int, depth, access image3d_t, image->depth)                                              \
    QUERY(size_t, array_size, access image1d_array_t, image->array_size)                           \
    QUERY(size_t, array_size, access image2d_array_t, image->array_size)                           \
    QUERY(size_t, array_size, access image2d_array_depth_t, image->array_size)                  \
    QUERY(int4, dim, access image3d_t, (int4)(image->width, image->height, image->depth, 0))

QUERIES(read_only)
QUERIES(write_only)
QUERIES(read_write)
