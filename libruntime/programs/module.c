// SPDX-License-Identifier: MIT
#include "libruntime/programs/module.h"

#include <stdlib.h>
#include <string.h>

static void destroy_module(struct object *object)
{
    struct module *module = (struct module *)object;

    for (unsigned i = 0; i < module->context->port_count; i++)
        block_free(&module->images[i]);
    pthread_mutex_destroy(&module->lock);
    free(module->strings);
    binary_close(module->binary);
    free(module->file);
    object_drop(module->context);
}

static bool uses_printf(const struct binary *binary)
{
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        if (binary->kernels[i].uses_printf)
            return true;
    return false;
}

static cl_int read_file(struct module *module, struct compiler_blob file, const char **reason)
{
    module->binary = binary_open(file.data, file.size, reason);
    if (!module->binary)
        return CL_INVALID_BINARY;

    module->file = malloc(file.size);
    if (!module->file)
        return CL_OUT_OF_HOST_MEMORY;
    memcpy(module->file, file.data, file.size);
    module->file_size = file.size;

    if (uses_printf(module->binary)) {
        module->strings = malloc(module->binary->image_size);
        if (!module->strings)
            return CL_OUT_OF_HOST_MEMORY;
        binary_load_image(module->binary, 0, module->strings);
    }
    return CL_SUCCESS;
}

cl_int module_create(cl_context context, struct compiler_blob file, struct module **module,
                     const char **reason)
{
    size_t size = sizeof(struct module) + context->port_count * sizeof(struct block);

    *reason = "there is not enough memory for the binary";
    struct module *made = object_create(OBJECT_MODULE, &context->claim, size, destroy_module);
    if (!made)
        return CL_OUT_OF_HOST_MEMORY;
    made->context = object_hold(context);
    pthread_mutex_init(&made->lock, NULL);

    cl_int error = read_file(made, file, reason);
    if (error)
        object_drop(made);
    else
        *module = made;
    return error;
}

const struct binary_kernel *module_find_kernel(const struct module *module, const char *name)
{
    const struct binary *binary = module->binary;

    for (uint32_t i = 0; i < binary->kernel_count; i++)
        if (!strcmp(binary->kernels[i].name, name))
            return &binary->kernels[i];
    return NULL;
}

static bool allocate_image(struct block *image, struct client *client, const struct binary *binary)
{
    if (!binary->variables_size)
        return block_allocate(image, client, PLACE_CODE, binary->image_size);
    return block_adopt(image,
                       region_create_program(client, binary->image_size, binary->variables_offset));
}

uint64_t module_load(struct module *module, struct port *port)
{
    struct block *image = &module->images[port->index];

    claim_take(&module->context->claim);
    pthread_mutex_lock(&module->lock);
    if (!image->address && allocate_image(image, &port->client, module->binary)) {
        void *mapped = block_map(image);
        if (mapped)
            binary_load_image(module->binary, image->address, mapped);
        else
            block_free(image);
    }
    uint64_t address = image->address;
    pthread_mutex_unlock(&module->lock);
    return address;
}
