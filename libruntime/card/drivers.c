// SPDX-License-Identifier: MIT
#include "libruntime/card/drivers.h"

#include "uapi/support/heddle_beside.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct driver *load_hosted_driver(void)
{
    char path[PATH_MAX];

    heddle_beside_runtime(path, HOSTED_DRIVER_LIBRARY);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct driver *driver = library ? dlsym(library, HOSTED_DRIVER_SYMBOL) : NULL;
    if (!driver)
        fprintf(stderr, "heddle: cannot load the hosted driver: %s\n", dlerror());
    return driver;
}

const struct driver *driver_choose(void)
{
    const char *hosted = getenv("HEDDLE_HOSTED");
    return hosted && strcmp(hosted, "1") == 0 ? load_hosted_driver() : &drm_driver;
}
