// SPDX-License-Identifier: MIT
#include "libruntime/core/memory/module.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void destroy_module(struct task *disposal)
{
    struct module *module = CONTAINER_OF(disposal, struct module, count.disposal);

    for (unsigned i = 0; i < module->context->client_count; i++)
        block_free(&module->images[i]);
    pthread_mutex_destroy(&module->lock);
    free(module->strings);
    free((void *)module->by_name);
    binary_close(module->binary);
    free((void *)module->file.data);
    refcount_drop(module->context->owner);
    free(module);
}

struct module *module_hold(struct module *module)
{
    if (module)
        refcount_hold(&module->count);
    return module;
}

void module_drop(struct module *module)
{
    if (module)
        refcount_drop(&module->count);
}

static int compare_names(const void *left, const void *right)
{
    const struct binary_kernel *const *a = left, *const *b = right;

    return strcmp((*a)->name, (*b)->name);
}

static int read_file(struct module *module, struct compiler_blob file, const char **reason)
{
    module->binary = binary_open(file.data, file.size, reason);
    if (!module->binary)
        return -ENOEXEC;

    uint32_t count = module->binary->kernel_count;
    void *copy = malloc(file.size);
    module->file = (struct compiler_blob){copy, file.size};
    module->by_name = (const struct binary_kernel **)calloc(count + 1UL, sizeof(*module->by_name));
    if (!copy || !module->by_name)
        return -ENOMEM;
    memcpy(copy, file.data, file.size);
    bool uses_printf = false;
    for (uint32_t i = 0; i < count; i++) {
        module->by_name[i] = &module->binary->kernels[i];
        uses_printf |= module->by_name[i]->uses_printf;
    }
    qsort((void *)module->by_name, count, sizeof(*module->by_name), compare_names);

    if (uses_printf) {
        module->strings = malloc(module->binary->image_size);
        if (!module->strings)
            return -ENOMEM;
        binary_load_image(module->binary, 0, module->strings);
    }
    return 0;
}

int module_create(struct context *context, struct compiler_blob file, struct module **module,
                  const char **reason)
{
    *reason = "there is not enough memory for the binary";
    struct module *made = calloc(1, sizeof(*made) + context->client_count * sizeof(struct block));
    if (!made)
        return -ENOMEM;
    made->count = (struct refcount){1, {.run = destroy_module}};
    made->context = context;
    refcount_hold(context->owner);
    pthread_mutex_init(&made->lock, NULL);

    int error = read_file(made, file, reason);
    if (error)
        module_drop(made);
    else
        *module = made;
    return error;
}

const struct binary_kernel *module_find_kernel(const struct module *module, const char *name)
{
    const struct binary_kernel *key = &(struct binary_kernel){.name = name};
    const struct binary_kernel **found = (const struct binary_kernel **)bsearch(
        (void *)&key, (void *)module->by_name, module->binary->kernel_count, sizeof(*found),
        compare_names);

    return found ? *found : NULL;
}

static bool allocate_image(struct block *image, struct client *client, const struct binary *binary)
{
    if (!binary->variables_size)
        return block_allocate(image, client, PLACE_CODE, binary->image_size);
    return block_adopt(image, region_create(client, binary->image_size, binary->variables_offset,
                                            DRM_HEDDLE_BO_PRIVATE, DRM_HEDDLE_BIND_WRITE));
}

uint64_t module_load(struct module *module, struct client *client)
{
    struct block *image = &module->images[client->index];

    if (module->loaded & 1U << client->index)
        return image->address;
    claim_take(&module->context->claim);
    pthread_mutex_lock(&module->lock);
    if (!image->address && allocate_image(image, client, module->binary)) {
        void *mapped = block_map(image);
        if (mapped) {
            binary_load_image(module->binary, image->address, mapped);
            block_unmap(image);
        } else {
            block_free(image);
        }
    }
    uint64_t address = image->address;
    module->loaded |= address ? 1U << client->index : 0;
    pthread_mutex_unlock(&module->lock);
    return address;
}
