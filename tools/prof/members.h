/* SPDX-License-Identifier: MIT */
/* Adding members to a JSON object. */
#ifndef HEDDLE_PROF_MEMBERS_H
#define HEDDLE_PROF_MEMBERS_H

#include "tools/present/label.h"

#include <json.h>

static inline void put_count(json_object *object, const char *key, uint64_t value)
{
    json_object_object_add(object, key, json_object_new_uint64(value));
}

static inline void put_number(json_object *object, const char *key, double value)
{
    json_object_object_add(object, key, json_object_new_double_s(value, label("%.9g", value).text));
}

static inline void put_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static inline json_object *put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
    return value;
}

#endif
