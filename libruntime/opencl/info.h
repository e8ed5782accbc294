/* SPDX-License-Identifier: MIT */
/* Answers to the clGet*Info queries. */
#ifndef HEDDLE_OPENCL_INFO_H
#define HEDDLE_OPENCL_INFO_H

#include "libruntime/opencl/opencl.h"

#include <stdbool.h>

/* The last three arguments of every query. */
struct query {
    size_t capacity;
    void *value;
    size_t *size_ret;
};

/* Checks and reports the size only, for a caller that writes the value itself. */
cl_int answer_in_place(struct query query, size_t size);

cl_int answer_bytes(struct query query, const void *bytes, size_t size);
/* NULL stands for the empty string. */
cl_int answer_string(struct query query, const char *string);
/* The names that a function gives for a list's members, in one string. It may give NULL. */
cl_int answer_names(struct query query, char separator, const void *list, size_t count,
                    const char *(*name_at)(const void *list, size_t index));
/* Also for cl_int, cl_bool and enumerations. */
cl_int answer_uint(struct query query, cl_uint value);
/* Also for bit fields. */
cl_int answer_ulong(struct query query, cl_ulong value);
cl_int answer_size(struct query query, size_t value);
cl_int answer_pointer(struct query query, const void *value);

#endif
