// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/folders.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/common/cache.h"
#include "tools/heddle/common/report.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool folder_set_covers(const struct folder_set *set, const char *path)
{
    for (size_t i = 0; i < set->count; i++) {
        if (path_is_within(path, set->paths[i]))
            return true;
    }
    return false;
}

void folder_set_add(struct folder_set *set, const char *path)
{
    if (folder_set_covers(set, path))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (path_is_within(set->paths[i], path))
            free(set->paths[i]);
        else
            set->paths[kept++] = set->paths[i];
    }
    set->paths[kept] = format("%s", path);
    set->count = kept + 1;
}

/* The guest has these of its own, and the host's must not cover them. */
static bool belongs_to_kernel(const char *path)
{
    return path_is_within(path, "/proc") || path_is_within(path, "/sys") ||
           (path_is_within(path, "/dev") && !path_is_within(path, "/dev/shm"));
}

static bool can_list(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

static void share_named(struct folder_set *shares, const char *name)
{
    char *path = realpath(name, NULL);
    if (!path || !can_list(path))
        die(EXIT_HEDDLE, "cannot share %s: %m", name);
    if (belongs_to_kernel(path))
        die(EXIT_HEDDLE, "cannot share %s: the guest has its own /dev, /proc and /sys", name);
    folder_set_add(shares, path);
    free(path);
}

/* Without a cache, programs are only built again, so one that cannot be made is no error. */
static void share_program_cache(struct folder_set *shares)
{
    char *cache = cache_folder("programs");
    if (cache && make_folders(cache, 0700) == 0 && can_list(cache))
        share_named(shares, cache);
    free(cache);
}

/* A folder that the host lacks is made in the guest, so even one within another is listed. */
static void add_scratch(struct folders *folders, const char *name)
{
    if (!name || name[0] != '/')
        return;
    char *resolved = realpath(name, NULL);
    const char *path = resolved ? resolved : name;
    /* Even a share of the whole root does not reach below the guest's own /dev. */
    bool shared = folder_set_covers(&folders->shares, path) && strcmp(path, "/dev/shm") != 0;
    if (!shared && !belongs_to_kernel(path) && strcmp(path, "/") != 0)
        folders->scratch.paths[folders->scratch.count++] = format("%s", path);
    free(resolved);
}

void folders_choose(struct folders *folders, const char *directory,
                    const struct option_list *shares)
{
    *folders = (struct folders){0};
    if (!belongs_to_kernel(directory))
        share_named(&folders->shares, directory);
    for (size_t i = 0; i < shares->count; i++)
        share_named(&folders->shares, shares->values[i]);
    share_program_cache(&folders->shares);

    char *home_cache = user_cache("");
    add_scratch(folders, "/tmp");
    add_scratch(folders, "/var/tmp");
    add_scratch(folders, "/dev/shm");
    add_scratch(folders, home_cache);
    add_scratch(folders, getenv("TMPDIR"));
    add_scratch(folders, getenv("XDG_CACHE_HOME"));
    add_scratch(folders, getenv("XDG_RUNTIME_DIR"));
    free(home_cache);
}
