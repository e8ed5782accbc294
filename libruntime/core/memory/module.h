/* SPDX-License-Identifier: MIT */
/*
 * A module is one checked binary. An executable's code goes to a card at its first launch there,
 * and leaves when no program and no command holds the module.
 */
#ifndef HEDDLE_CORE_MODULE_H
#define HEDDLE_CORE_MODULE_H

#include "compiler/compiler.h"
#include "libruntime/core/device/context.h"

struct module {
    struct refcount count;
    struct context *context;
    struct compiler_blob file;
    struct binary *binary;
    /* Its kernels in the order of their names. */
    const struct binary_kernel **by_name;
    /* The host's copy of the image, if any kernel has strings in it to print. */
    char *strings;

    /* A bit for each client that has the image. */
    atomic_uint loaded;

    /* Guards the rest. */
    pthread_mutex_t lock;
    uint64_t observer_note;
    /* The image on each of the context's cards; empty until it is loaded. */
    struct block images[];
};

/* Copies the file. Returns 0, -ENOEXEC or -ENOMEM, and points *reason at a constant sentence. */
int module_create(struct context *context, struct compiler_blob file, struct module **module,
                  const char **reason);
/* These two take NULL too. */
struct module *module_hold(struct module *module);
void module_drop(struct module *module);

static inline bool module_is_executable(const struct module *module)
{
    return module && module->binary->kind == BINARY_EXECUTABLE;
}

/* Returns NULL if there is no such kernel. */
const struct binary_kernel *module_find_kernel(const struct module *module, const char *name);

/* The device address of an executable's image, or 0 if the card has no room for it. */
uint64_t module_load(struct module *module, struct client *client);

#endif
