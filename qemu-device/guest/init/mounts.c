// SPDX-License-Identifier: MIT
/*
 * The guest's view of the host's files.
 *
 * The host's root arrives read-only over 9p. An overlay with a tmpfs on top makes room for mount
 * points and scratch files. The guest's root is a read-only binding of that overlay, so that a
 * stray write fails instead of vanishing; the scratch folders are writable bindings of it. Each
 * share is a 9p mount of its own, which the host exports writable.
 *
 * A guest with slots cannot know its commands' folders when it boots. Its shares are bindings out
 * of one writable export of the root, which each slot drops before it starts its command.
 */
#include "qemu-device/guest/init/init.h"
#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOST    "/host"
#define CHANGES "/changes"
#define OVERLAY "/overlay"
#define ROOT    "/new-root"

/* A slot builds its root in here, as init did in the initramfs. */
#define LOBBY    "/dev/shm"
#define WRITABLE "/writable"

#define OPTIONS_9P "trans=virtio,version=9p2000.L,msize=512000,noxattr"
/* Programs and libraries are cached for good; shares look at the host at each open. */
#define OPTIONS_HOST  OPTIONS_9P ",cache=loose"
#define OPTIONS_SHARE OPTIONS_9P ",cache=mmap"

static void must_make(const char *folder)
{
    if (make_folders(folder, 0755) < 0)
        give_up("cannot make %s: %m", folder);
}

static void must_mount(const char *source, const char *target, const char *type,
                       unsigned long flags, const char *options)
{
    must_make(target);
    if (mount(source, target, type, flags, options) < 0)
        give_up("cannot mount %s on %s: %m", source, target);
}

static void bind_read_only(const char *source, const char *target)
{
    must_mount(source, target, NULL, MS_BIND, NULL);
    must_mount(source, target, NULL, MS_BIND | MS_REMOUNT | MS_RDONLY, NULL);
}

static void mount_overlay(const char *tag)
{
    must_mount(tag, HOST, "9p", MS_RDONLY, OPTIONS_HOST);
    must_mount("tmpfs", CHANGES, "tmpfs", 0, NULL);
    must_make(CHANGES "/upper");
    must_make(CHANGES "/work");
    must_mount("overlay", OVERLAY, "overlay", 0,
               "lowerdir=" HOST ",upperdir=" CHANGES "/upper,workdir=" CHANGES "/work");
}

static void mount_kernel_files(void)
{
    static const char *const links[][2] = {
        {"/proc/self/fd", ROOT "/dev/fd"},
        {"/proc/self/fd/0", ROOT "/dev/stdin"},
        {"/proc/self/fd/1", ROOT "/dev/stdout"},
        {"/proc/self/fd/2", ROOT "/dev/stderr"},
    };

    must_mount("proc", ROOT "/proc", "proc", 0, NULL);
    must_mount("sysfs", ROOT "/sys", "sysfs", 0, NULL);
    must_mount("debugfs", ROOT "/sys/kernel/debug", "debugfs", 0, "mode=755");
    must_mount("devtmpfs", ROOT "/dev", "devtmpfs", 0, NULL);
    must_mount("devpts", ROOT "/dev/pts", "devpts", 0, "mode=620,ptmxmode=666");
    must_make(ROOT "/dev/shm");
    for (size_t i = 0; i < sizeof(links) / sizeof(links[0]); i++) {
        if (symlink(links[i][0], links[i][1]) < 0 && errno != EEXIST)
            give_up("cannot make %s: %m", links[i][1]);
    }
}

/* A scratch folder that cannot be had, such as one in a closed home, stops no command. */
static void mount_scratch(const char *folder, const char *user)
{
    char *source = format(OVERLAY "%s", folder);
    char *target = format(ROOT "%s", folder);
    char *group;
    uid_t uid = strtoul(user, &group, 10);
    gid_t gid = strtoul(group + 1, NULL, 10);

    bool exists = access(source, F_OK) == 0 ||
                  (make_folders(source, 0755) == 0 && chown(source, uid, gid) == 0);
    if (!exists || mount(source, target, NULL, MS_BIND, NULL) < 0)
        fprintf(stderr, "no scratch space in %s: %m\n", folder);
    free(source);
    free(target);
}

static void mount_shares(const struct buffer *plan, bool in_slot)
{
    unsigned index = 0;
    for (const char *folder = NULL; (folder = plan_next(plan, PLAN_SHARE, folder));) {
        char *source = in_slot ? format(WRITABLE "%s", folder) : format(SHARE_TAG, index++);
        char *target = format(ROOT "%s", folder);
        must_mount(source, target, "9p", in_slot ? MS_BIND : 0, OPTIONS_SHARE);
        free(source);
        free(target);
    }
}

/* Makes sure that /lib/NAME exists, without adding it to the host. Returns its path. */
static char *make_in_lib(const char *lib, const char *name)
{
    char *overlay_lib = format(OVERLAY "%s", lib);
    char *root_lib = format(ROOT "%s", lib);
    char *made = format("%s/%s", overlay_lib, name);
    char *target = format("%s/%s", root_lib, name);

    must_make(made);
    /* A share that holds /lib hides what the overlay has there. */
    if (access(target, F_OK) < 0)
        bind_read_only(overlay_lib, root_lib);
    free(overlay_lib);
    free(root_lib);
    free(made);
    return target;
}

static void mount_driver_files(const struct buffer *plan)
{
    const char *lib = plan_next(plan, PLAN_LIB, NULL);
    const char *folders[] = {plan_next(plan, PLAN_MODULES, NULL),
                             plan_next(plan, PLAN_FIRMWARE, NULL)};
    char *targets[] = {make_in_lib(lib, "modules"), make_in_lib(lib, "firmware")};

    for (size_t i = 0; i < sizeof(targets) / sizeof(targets[0]); i++) {
        if (folders[i]) {
            char *source = format(ROOT "%s", folders[i]);
            bind_read_only(source, targets[i]);
            free(source);
        }
        free(targets[i]);
    }
}

static void build_root(const struct buffer *plan, const char *tag, bool in_slot)
{
    /* No share lies within another, so if the root is shared, it is the only one. */
    const char *first_share = plan_next(plan, PLAN_SHARE, NULL);
    bool root_is_shared = first_share && strcmp(first_share, "/") == 0;

    mount_overlay(tag);
    if (root_is_shared)
        mount_shares(plan, in_slot);
    else
        bind_read_only(OVERLAY, ROOT);
    mount_kernel_files();

    const char *user = plan_next(plan, PLAN_USER, NULL);
    for (const char *folder = NULL; (folder = plan_next(plan, PLAN_SCRATCH, folder));)
        mount_scratch(folder, user);
    if (!root_is_shared)
        mount_shares(plan, in_slot);
    mount_driver_files(plan);
}

static void enter_root(void)
{
    if (chdir(ROOT) < 0 || mount(".", "/", NULL, MS_MOVE, NULL) < 0 || chroot(".") < 0 ||
        chdir("/") < 0)
        give_up("cannot enter the new root: %m");
}

void enter_host_files(const struct buffer *plan)
{
    build_root(plan, ROOT_TAG, false);
    enter_root();
}

void mount_writable_host(void)
{
    must_mount("tmpfs", LOBBY, "tmpfs", 0, NULL);
    must_mount(WRITABLE_TAG, LOBBY WRITABLE, "9p", 0, OPTIONS_SHARE);
}

void enter_slot_files(const struct buffer *plan, unsigned slot)
{
    char *tag = format(SLOT_TAG, slot);

    if (unshare(CLONE_NEWNS) < 0 || chroot(LOBBY) < 0 || chdir("/") < 0)
        give_up("cannot give the command its own mounts: %m");
    build_root(plan, tag, true);
    if (umount2(WRITABLE, MNT_DETACH) < 0)
        give_up("cannot drop the writable root: %m");
    enter_root();
    free(tag);
}
