/* SPDX-License-Identifier: MIT */
/* Small nonzero numbers that stand for objects. A zeroed table is empty. */
#ifndef HEDDLE_HOSTED_HANDLES_H
#define HEDDLE_HOSTED_HANDLES_H

#include <stdint.h>

struct handles {
    void **objects;
    uint32_t capacity;
    /* No slot below this one is free. */
    uint32_t first_free;
};

/* Returns 0 or -ENOMEM. */
int handles_add(struct handles *table, void *object, uint32_t *handle);
/* Both give NULL for a handle that stands for nothing. */
void *handles_find(const struct handles *table, uint32_t handle);
void *handles_remove(struct handles *table, uint32_t handle);
void handles_destroy(struct handles *table, void (*release)(void *object));

#endif
