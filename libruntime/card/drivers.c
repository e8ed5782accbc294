// SPDX-License-Identifier: MIT
#include "libruntime/card/drivers.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The ICD lies beside the hosted driver, and libOpenCL.so.1 one folder above it. */
static void locate_hosted_library(char *path, size_t size)
{
    char folder[PATH_MAX] = ".";
    Dl_info self;

    if (dladdr(&drm_driver, &self) && realpath(self.dli_fname, folder))
        *strrchr(folder, '/') = '\0';
    snprintf(path, size, "%s/%s", folder, HOSTED_DRIVER_LIBRARY);
    if (access(path, F_OK) != 0)
        snprintf(path, size, "%s/heddle/%s", folder, HOSTED_DRIVER_LIBRARY);
}

static const struct driver *load_hosted_driver(void)
{
    char path[PATH_MAX + sizeof("/heddle/" HOSTED_DRIVER_LIBRARY)];

    locate_hosted_library(path, sizeof(path));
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
