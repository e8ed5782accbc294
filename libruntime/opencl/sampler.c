// SPDX-License-Identifier: MIT
#include "libruntime/opencl/image.h"

#include <string.h>

/* Wide enough for any value in a list of properties. */
struct settings {
    cl_sampler_properties normalized;
    cl_sampler_properties addressing;
    cl_sampler_properties filter;
};

static const uint64_t addressing_bits[] = {
    HEDDLE_SAMPLER_ADDRESS_NONE,
    [CL_ADDRESS_CLAMP_TO_EDGE - CL_ADDRESS_NONE] = HEDDLE_SAMPLER_ADDRESS_CLAMP_TO_EDGE,
    [CL_ADDRESS_CLAMP - CL_ADDRESS_NONE] = HEDDLE_SAMPLER_ADDRESS_CLAMP,
    [CL_ADDRESS_REPEAT - CL_ADDRESS_NONE] = HEDDLE_SAMPLER_ADDRESS_REPEAT,
    [CL_ADDRESS_MIRRORED_REPEAT - CL_ADDRESS_NONE] = HEDDLE_SAMPLER_ADDRESS_MIRRORED_REPEAT,
};

static cl_sampler create_sampler(cl_context context, struct settings settings, cl_int *errcode_ret)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    if (settings.normalized > CL_TRUE || settings.addressing < CL_ADDRESS_NONE ||
        settings.addressing > CL_ADDRESS_MIRRORED_REPEAT ||
        (settings.filter != CL_FILTER_NEAREST && settings.filter != CL_FILTER_LINEAR))
        return refuse(CL_INVALID_VALUE, errcode_ret);

    cl_sampler sampler = object_create(OBJECT_SAMPLER, context, sizeof(*sampler), NULL);
    if (!sampler)
        return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    sampler->context = context;
    sampler->addressing = settings.addressing;
    sampler->filter = settings.filter;
    sampler->bits = (settings.normalized ? HEDDLE_SAMPLER_NORMALIZED : 0) |
                    addressing_bits[settings.addressing - CL_ADDRESS_NONE] |
                    (settings.filter == CL_FILTER_LINEAR ? HEDDLE_SAMPLER_FILTER_LINEAR
                                                         : HEDDLE_SAMPLER_FILTER_NEAREST);
    return succeed(sampler, errcode_ret);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int *errcode_ret)
{
    OBSERVE_CALL();
    return create_sampler(
        context, (struct settings){normalized_coords, addressing_mode, filter_mode}, errcode_ret);
}

/* Counts the list's entries, its terminator included. Returns 0 for a bad or repeated key. */
static size_t parse_properties(const cl_sampler_properties *list, struct settings *settings)
{
    size_t i = 0;

    for (; list[i]; i += 2) {
        for (size_t earlier = 0; earlier < i; earlier += 2)
            if (list[earlier] == list[i])
                return 0;
        if (list[i] == CL_SAMPLER_NORMALIZED_COORDS)
            settings->normalized = list[i + 1];
        else if (list[i] == CL_SAMPLER_ADDRESSING_MODE)
            settings->addressing = list[i + 1];
        else if (list[i] == CL_SAMPLER_FILTER_MODE)
            settings->filter = list[i + 1];
        else
            return 0;
    }
    return i + 1;
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *sampler_properties,
                                         cl_int *errcode_ret)
{
    OBSERVE_CALL();
    struct settings settings = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};

    if (!sampler_properties)
        return create_sampler(context, settings, errcode_ret);
    size_t count = parse_properties(sampler_properties, &settings);
    if (!count)
        return refuse(CL_INVALID_VALUE, errcode_ret);

    cl_sampler sampler = create_sampler(context, settings, errcode_ret);
    if (sampler) {
        memcpy(sampler->properties, sampler_properties, count * sizeof(*sampler_properties));
        sampler->property_count = count;
    }
    return sampler;
}

cl_int clRetainSampler(cl_sampler sampler)
{
    OBSERVE_CALL();
    return object_retain(sampler, OBJECT_SAMPLER) ? CL_SUCCESS : CL_INVALID_SAMPLER;
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    OBSERVE_CALL();
    return object_release(sampler, OBJECT_SAMPLER) ? CL_SUCCESS : CL_INVALID_SAMPLER;
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t value_size, void *value,
                        size_t *size_ret)
{
    OBSERVE_CALL();
    struct query query = {value_size, value, size_ret};

    if (!object_exists(sampler, OBJECT_SAMPLER))
        return CL_INVALID_SAMPLER;
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return answer_uint(query, sampler->object.references);
    case CL_SAMPLER_CONTEXT:
        return answer_pointer(query, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS:
        return answer_uint(query, (sampler->bits & HEDDLE_SAMPLER_NORMALIZED) != 0);
    case CL_SAMPLER_ADDRESSING_MODE:
        return answer_uint(query, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return answer_uint(query, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return answer_bytes(query, sampler->properties,
                            sampler->property_count * sizeof(sampler->properties[0]));
    default:
        return CL_INVALID_VALUE;
    }
}
