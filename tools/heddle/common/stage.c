// SPDX-License-Identifier: MIT
#include "tools/heddle/common/stage.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/common/report.h"
#include "uapi/support/heddle_beside.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *stage_path(const char *relative)
{
    const char *bin = strrchr(heddle_own_folder, '/');

    return format("%.*s/%s", bin ? (int)(bin - heddle_own_folder) : 0, heddle_own_folder, relative);
}

char *stage_source(const char *relative)
{
    /* What lies above an installed tree is anybody's. */
    char *recipe = stage_path("meson/build.ninja"), *above = stage_path("..");
    char *path = access(recipe, F_OK) == 0 ? format("%s/%s", above, relative) : NULL;

    free(recipe);
    free(above);
    return path;
}

char *stage_require(const char *pattern, ...)
{
    char relative[PATH_MAX];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(relative, sizeof(relative), pattern, arguments);
    va_end(arguments);

    char *path = stage_path(relative);
    if (access(path, R_OK) < 0)
        die(EXIT_HEDDLE, "%s: %m; 'heddle doctor' says how to mend that", path);
    return path;
}
