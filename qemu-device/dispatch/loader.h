/* SPDX-License-Identifier: MIT */
/* Finds the decoded kernel that a launch names. Thread-safe. */
#ifndef HEDDLE_DISPATCH_LOADER_H
#define HEDDLE_DISPATCH_LOADER_H

#include "qemu-device/engine/engine.h"
#include "qemu-device/simt/cache.h"

struct loader;

/* NULL if memory ran out. */
struct loader *loader_create(void);
/* Takes NULL. */
void loader_destroy(struct loader *loader);

/* Sets *kernel to a reference, or to NULL if it fails. */
struct outcome loader_load(struct loader *loader, const struct slot *slot, struct port *port,
                           struct simt_kernel **kernel);

#endif
