/* SPDX-License-Identifier: MIT */
/*
 * A module is one checked binary. An executable's code goes to a card at its first launch there,
 * and leaves when no program and no command holds the module.
 */
#ifndef HEDDLE_RUNTIME_MODULE_H
#define HEDDLE_RUNTIME_MODULE_H

#include "compiler/compiler.h"
#include "libruntime/objects/context.h"

struct module {
    struct object object;
    cl_context context;
    void *file;
    size_t file_size;
    struct binary *binary;
    /* The host's copy of the image, if any kernel has strings in it to print. */
    char *strings;

    pthread_mutex_t lock;
    /* Its name for a tool, once it has one. */
    uint64_t published_as;
    /* The image on each of the context's ports; empty until it is loaded. */
    struct block images[];
};

/* Copies the file. If it is refused, points *reason at a constant sentence. */
cl_int module_create(cl_context context, struct compiler_blob file, struct module **module,
                     const char **reason);

static inline bool module_is_executable(const struct module *module)
{
    return module && module->binary->kind == BINARY_EXECUTABLE;
}

/* Returns NULL if there is no such kernel. */
const struct binary_kernel *module_find_kernel(const struct module *module, const char *name);

/* The device address of an executable's image, or 0 if the card has no room for it. */
uint64_t module_load(struct module *module, struct port *port);

#endif
