// SPDX-License-Identifier: MIT
#include "libruntime/hosted/handles.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int handles_add(struct handles *table, void *object, uint32_t *handle)
{
    while (table->first_free < table->capacity && table->objects[table->first_free])
        table->first_free++;
    if (table->first_free == table->capacity) {
        uint32_t added = table->capacity + 16;
        void **objects = reallocarray(table->objects, table->capacity + added, sizeof(void *));
        if (!objects)
            return -ENOMEM;
        memset(objects + table->capacity, 0, added * sizeof(void *));
        table->objects = objects;
        table->capacity += added;
    }
    table->objects[table->first_free] = object;
    *handle = ++table->first_free;
    return 0;
}

void *handles_find(const struct handles *table, uint32_t handle)
{
    return handle && handle <= table->capacity ? table->objects[handle - 1] : NULL;
}

void *handles_remove(struct handles *table, uint32_t handle)
{
    void *object = handles_find(table, handle);

    if (object) {
        table->objects[handle - 1] = NULL;
        if (handle <= table->first_free)
            table->first_free = handle - 1;
    }
    return object;
}

void handles_destroy(struct handles *table, void (*release)(void *object))
{
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->objects[i])
            release(table->objects[i]);
    free(table->objects);
}
