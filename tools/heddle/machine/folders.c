// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/folders.h"

#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"
#include "tools/heddle/common/cache.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"
#include "uapi/support/heddle_cache.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The host's folders must not cover these. /dev/shm and /run hold only ordinary files. */
static bool belongs_to_kernel(const char *path)
{
    return path_is_guests_own(path) && !path_is_within(path, "/dev/shm") &&
           !path_is_within(path, "/run");
}

/* The path with its links resolved, which the caller owns; NULL unless it is a folder's. */
static char *resolve_folder(const char *name)
{
    char *path = name ? realpath(name, NULL) : NULL;
    int fd = path ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

    if (fd >= 0 && close(fd) == 0)
        return path;
    free(path);
    return NULL;
}

/* Adds a path as the user spelt it, links and all. */
static void add_spelt(struct buffer *plan, const char *key, const char *directory, const char *name)
{
    char *path = name[0] == '/' ? format("%s", name) : format("%s/%s", directory, name);

    plan_add(plan, key, path);
    free(path);
}

static bool add_resolved(struct buffer *plan, const char *key, const char *name)
{
    char *path = resolve_folder(name);
    bool is_usable = path && !belongs_to_kernel(path);

    if (is_usable)
        plan_add(plan, key, path);
    free(path);
    return is_usable;
}

/* The next run will share whatever has this name then, so the guest must not put a link there. */
static bool share(struct buffer *plan, const char *directory, const char *name)
{
    if (!add_resolved(plan, PLAN_WRITABLE, name))
        return false;
    add_spelt(plan, PLAN_PINNED, directory, name);
    return true;
}

static void share_named(struct buffer *plan, const char *directory, const char *name)
{
    if (share(plan, directory, name))
        return;
    if (!resolve_folder(name))
        die(EXIT_HEDDLE, "cannot share %s: %m", name);
    die(EXIT_HEDDLE, "cannot share %s: the guest has its own /dev, /proc and /sys", name);
}

/* For folders that hold what the host runs or trusts. They are made, so that the guest cannot. */
static void protect_cache(struct buffer *plan, const char *directory)
{
    char *names[] = {build_cache(), user_cache("/heddle/build"), cache_folder(CACHE_VENDORS),
                     cache_folder(HEDDLE_CACHE_TRANSLATIONS), keeper_folder()};

    for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
        if (names[i]) {
            make_folders(names[i], 0700);
            add_spelt(plan, PLAN_READ_ONLY, directory, names[i]);
            add_resolved(plan, PLAN_VISIBLE, names[i]);
        }
        free(names[i]);
    }
}

/* Without it, programs are only built again, so one that cannot be made is no error. */
static void share_program_cache(struct buffer *plan)
{
    char *name = cache_folder(""), *cache = resolve_folder(name);
    char *programs = cache ? format("%s/" HEDDLE_CACHE_PROGRAMS, cache) : NULL;
    char *found = programs && make_folders(programs, 0700) == 0 ? resolve_folder(programs) : NULL;

    /* An earlier guest may have made it a link. */
    if (found && strcmp(found, programs) == 0)
        add_resolved(plan, PLAN_WRITABLE, programs);
    free(found);
    free(programs);
    free(cache);
    free(name);
}

static void add_runtime_folder(struct buffer *plan, const char *directory)
{
    const char *name = getenv("XDG_RUNTIME_DIR");

    if (!name || name[0] != '/')
        return;

    char *path = resolve_folder(name), *user = format("%u:%u", geteuid(), getegid());
    if (!path_is_guests_own(path ?: name)) {
        share(plan, directory, name);
    } else if (!belongs_to_kernel(path ?: name)) {
        plan_add(plan, PLAN_RUNTIME_FOLDER, path ?: name);
        plan_add(plan, PLAN_USER, user);
    }
    free(user);
    free(path);
}

void folders_choose(struct buffer *plan, const char *directory, const struct option_list *shares)
{
    char *cache = user_cache(""), *stage = stage_path("");
    const char *scratch[] = {"/tmp", "/var/tmp", getenv("TMPDIR"), cache};

    if (!belongs_to_kernel(directory))
        plan_add(plan, PLAN_WRITABLE, directory);
    for (size_t i = 0; i < shares->count; i++)
        share_named(plan, directory, shares->values[i]);
    protect_cache(plan, directory);
    share_program_cache(plan);
    for (size_t i = 0; i < sizeof(scratch) / sizeof(scratch[0]); i++)
        share(plan, directory, scratch[i]);
    add_runtime_folder(plan, directory);
    add_resolved(plan, PLAN_VISIBLE, stage);
    /* The host starts the compiler and the translator from there while the guest runs. */
    add_spelt(plan, PLAN_READ_ONLY, stage, "lib/heddle");
    free(stage);
    free(cache);
}
