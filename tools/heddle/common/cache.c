// SPDX-License-Identifier: MIT
#include "tools/heddle/common/cache.h"

#include "qemu-device/guest/protocol/path.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

/* A variable's value followed by `suffix`, or NULL if it is unset or empty. */
static char *from_variable(const char *name, const char *suffix)
{
    const char *value = getenv(name);
    return value && *value ? format("%s%s", value, suffix) : NULL;
}

static char *join(char *folder, const char *separator, const char *name)
{
    char *path = folder ? format("%s%s%s", folder, separator, name) : NULL;
    free(folder);
    return path;
}

char *user_cache(const char *suffix)
{
    return join(from_variable("XDG_CACHE_HOME", "") ?: from_variable("HOME", "/.cache"), "",
                suffix);
}

char *cache_folder(const char *name)
{
    return join(from_variable("HEDDLE_CACHE_DIR", "") ?: user_cache("/heddle"), "/", name);
}

char *build_cache(void)
{
    return from_variable("HEDDLE_BUILD_CACHE", "") ?: user_cache("/heddle/build");
}

/* Hosts may share a home. */
char *keeper_folder(void)
{
    struct utsname host;

    uname(&host);
    char *name = format("guest-%s-%u", host.nodename, geteuid());
    char *path = cache_folder(name);
    free(name);
    return path;
}

bool make_private_folder(const char *path)
{
    struct stat status;

    if (make_folders(path, 0700) < 0 || lstat(path, &status) < 0)
        return false;
    errno = EACCES;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 077);
}
