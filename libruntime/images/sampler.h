/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_RUNTIME_SAMPLER_H
#define HEDDLE_RUNTIME_SAMPLER_H

#include "libruntime/objects/context.h"

struct _cl_sampler {
    struct object object;
    cl_context context;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    /* What a kernel gets: HEDDLE_SAMPLER_* bits. */
    uint64_t bits;
    /* As the application gave them: there are three keys, and none may be repeated. */
    cl_sampler_properties properties[7];
    size_t property_count;
};

#endif
