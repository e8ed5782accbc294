/* SPDX-License-Identifier: MIT */
/*
 * Every image is a volume of texels, stored row by row. The layers of any array are its slices,
 * so a 1-D array has one row a slice.
 */
#ifndef HEDDLE_RUNTIME_IMAGE_H
#define HEDDLE_RUNTIME_IMAGE_H

#include "libruntime/objects/memory.h"
#include "uapi/heddle_image.h"

/* What one type of image is like. */
struct image_shape {
    cl_mem_object_type type;
    /* In OpenCL C. */
    const char *type_name;
    /* Of one layer. */
    unsigned dimensions;
    bool is_array;
    size_t max_side;
};

struct image_geometry {
    size_t texel_size;
    /* Texels a row, rows a slice, and slices. */
    size_t extent[3];
    size_t row_pitch;
    size_t slice_pitch;
};

struct image {
    struct _cl_mem memory;
    const struct image_shape *shape;
    cl_image_format format;
    struct image_geometry geometry;
};

static inline bool shape_has_slices(const struct image_shape *shape)
{
    return shape->is_array || shape->dimensions == 3;
}

static inline bool memory_is_image(cl_mem memory)
{
    return object_is(memory, OBJECT_MEMORY) && !memory_is_buffer(memory) && !memory_is_pipe(memory);
}

static inline const struct image *as_image(cl_mem memory)
{
    return (const struct image *)memory;
}

/* False if a kernel's parameter is declared as another type of image. */
bool image_suits_parameter(cl_mem memory, const char *type_name);
/* What a kernel gets, given where the texels lie on its card. */
struct heddle_image image_descriptor(cl_mem memory, uint64_t address);

#endif
