/* SPDX-License-Identifier: MIT */
/* What the builtins on images share. Reading and writing are each one instruction. */
#ifndef HEDDLE_BUILTINS_IMAGE_H
#define HEDDLE_BUILTINS_IMAGE_H

#include "compiler/builtins/intrinsics.h"
#include "compiler/builtins/overload.h"
#include "uapi/heddle_image.h"

typedef const global struct heddle_image *descriptor;

#define DESCRIPTOR(image) __builtin_astype(image, descriptor)

/* The HEDDLE_TEXTURE_* bits of each shape of image. */
#define LINE   1
#define LINES  (1 | HEDDLE_TEXTURE_ARRAY)
#define PLANE  2
#define PLANES (2 | HEDDLE_TEXTURE_ARRAY)
#define VOLUME 3

/* The three arguments that an intrinsic takes for a coordinate of n components. */
#define COORDINATES(n, at) COORDINATES_##n(at)
#define COORDINATES_(at)   as_float(at), 0, 0
#define COORDINATES_2(at)  as_float((at).x), as_float((at).y), 0
#define COORDINATES_4(at)  as_float((at).x), as_float((at).y), as_float((at).z)

#endif
