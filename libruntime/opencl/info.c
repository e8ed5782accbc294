// SPDX-License-Identifier: MIT
#include "libruntime/opencl/info.h"

#include <string.h>

cl_int answer_in_place(struct query query, size_t size)
{
    if (query.value && query.capacity < size)
        return CL_INVALID_VALUE;
    if (query.size_ret)
        *query.size_ret = size;
    return CL_SUCCESS;
}

cl_int answer_bytes(struct query query, const void *bytes, size_t size)
{
    cl_int error = answer_in_place(query, size);
    if (!error && query.value && size)
        memcpy(query.value, bytes, size);
    return error;
}

cl_int answer_string(struct query query, const char *string)
{
    if (!string)
        string = "";
    return answer_bytes(query, string, strlen(string) + 1);
}

cl_int answer_names(struct query query, char separator, const void *list, size_t count,
                    const char *(*name_at)(const void *list, size_t index))
{
    size_t size = 0;

    for (size_t i = 0; i < count; i++)
        size += name_at(list, i) ? strlen(name_at(list, i)) + 1 : 0;
    if (!size)
        return answer_string(query, "");
    cl_int error = answer_in_place(query, size);
    char *end = error ? NULL : query.value;
    for (size_t i = 0; end && i < count; i++) {
        if (name_at(list, i) && end != query.value)
            *end++ = separator;
        end = stpcpy(end, name_at(list, i) ?: "");
    }
    return error;
}

cl_int answer_uint(struct query query, cl_uint value)
{
    return answer_bytes(query, &value, sizeof(value));
}

cl_int answer_ulong(struct query query, cl_ulong value)
{
    return answer_bytes(query, &value, sizeof(value));
}

cl_int answer_size(struct query query, size_t value)
{
    return answer_bytes(query, &value, sizeof(value));
}

cl_int answer_pointer(struct query query, const void *value)
{
    return answer_bytes(query, &value, sizeof(value));
}
