/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_RUNTIME_KERNEL_H
#define HEDDLE_RUNTIME_KERNEL_H

#include "libruntime/programs/arguments.h"
#include "libruntime/programs/program.h"

/* A kernel's code for one device. */
struct variant {
    /* The program keeps it for as long as the kernel lives. NULL if nothing was built. */
    struct module *module;
    const struct binary_kernel *code;
};

struct _cl_kernel {
    struct object object;
    cl_program program;
    struct arguments arguments;
    /* One for each of the program's devices. They all have the same parameters. */
    struct variant variants[];
};

/* A sub-device can also run what was built for its ancestors. NULL if there is no code. */
const struct variant *kernel_variant(cl_kernel kernel, cl_device_id device);
/* The same for a query, which may leave the device NULL if the kernel has only one. */
const struct variant *kernel_queried_variant(cl_kernel kernel, cl_device_id *device);

#endif
