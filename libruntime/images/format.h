/* SPDX-License-Identifier: MIT */
/* Image formats. compiler/builtins/image_read.cl and image_write.cl know the same ones. */
#ifndef HEDDLE_RUNTIME_FORMAT_H
#define HEDDLE_RUNTIME_FORMAT_H

#include "libruntime/support/opencl.h"

#include <stdbool.h>

#define MAX_TEXEL_SIZE 16

/* Tells a format that OpenCL does not define from one that the device lacks. It may be NULL. */
cl_int format_check(const cl_image_format *format, cl_mem_object_type shape);
/* Fills as much of a list as there is room for, and returns how many formats there are. */
cl_uint format_list(cl_mem_object_type shape, cl_image_format *list, cl_uint capacity);

/* These take a checked format. */

size_t format_texel_size(cl_image_format format);
/* Whether an image of one may be made from an image of the other. */
bool formats_are_compatible(cl_image_format a, cl_image_format b);
/* Converts four floats, ints or unsigned ints, or one depth, to a texel, as write_image does. */
void format_encode(cl_image_format format, const void *colour, void *texel);

#endif
