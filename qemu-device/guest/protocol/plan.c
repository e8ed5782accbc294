// SPDX-License-Identifier: MIT
#include "qemu-device/guest/protocol/plan.h"

#include <string.h>

void plan_add(struct buffer *plan, const char *key, const char *value)
{
    buffer_append_string(plan, key);
    buffer_append_string(plan, value);
}

static const char *after(const char *string)
{
    return string + strlen(string) + 1;
}

const char *plan_next(const struct buffer *plan, const char *key, const char *previous)
{
    const char *entry = previous ? after(previous) : plan->data;
    for (; entry < plan->data + plan->size; entry = after(after(entry))) {
        if (strcmp(entry, key) == 0)
            return after(entry);
    }
    return NULL;
}

bool plan_is_whole(const struct buffer *plan)
{
    size_t strings = 0;
    for (size_t i = 0; i < plan->size; i++)
        strings += !plan->data[i];
    return strings % 2 == 0 && (!plan->size || !plan->data[plan->size - 1]);
}
