// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/initramfs.h"

#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"

#include <dirent.h>
#include <libkmod.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const boot_modules[] = {
    "virtio_pci",
    "virtio_console",
    "virtiofs",
};

struct initramfs {
    struct buffer archive;
    struct buffer plan;
};

static void append_padded(struct buffer *archive, const void *bytes, size_t size)
{
    buffer_append(archive, bytes, size);
    buffer_append(archive, "\0\0\0", -archive->size % 4);
}

/*
 * An entry in cpio's "newc" format: a magic number and 13 fields of 8 hexadecimal digits (inode,
 * mode, uid, gid, links, time, size, 4 for devices, name size, checksum), the name, the contents.
 */
static void add_entry(struct buffer *archive, const char *name, const struct buffer *contents)
{
    size_t name_size = strlen(name) + 1;
    char *header = format("070701%08x%08x%016x%08x%08x%08zx%032x%08zx%08x", 0, S_IFREG | 0755, 0, 1,
                          0, contents->size, 0, name_size, 0);
    buffer_append(archive, header, strlen(header));
    append_padded(archive, name, name_size);
    append_padded(archive, contents->data, contents->size);
    free(header);
}

static void add_file(struct buffer *archive, const char *name, const char *path)
{
    struct buffer contents = {0};
    if (buffer_append_file(&contents, path) < 0)
        die(EXIT_HEDDLE, "cannot read %s: %m", path);
    add_entry(archive, name, &contents);
    buffer_free(&contents);
}

/* Adds a module after those that it needs. One without a file is built into the kernel. */
static void add_module(struct initramfs *initramfs, struct kmod_module *module)
{
    const char *path = kmod_module_get_path(module);
    if (!path)
        return;
    const char *name = basename(path);
    for (const char *added = NULL;
         (added = plan_next(&initramfs->plan, PLAN_BOOT_MODULE, added));) {
        if (strcmp(added, name) == 0)
            return;
    }

    struct kmod_list *dependencies = kmod_module_get_dependencies(module);
    for (struct kmod_list *at = dependencies; at; at = kmod_list_next(dependencies, at)) {
        struct kmod_module *dependency = kmod_module_get_module(at);
        add_module(initramfs, dependency);
        kmod_module_unref(dependency);
    }
    kmod_module_unref_list(dependencies);
    add_file(&initramfs->archive, name, path);
    plan_add(&initramfs->plan, PLAN_BOOT_MODULE, name);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static char *find_release(const char *modules)
{
    struct dirent **releases;
    if (scandir(modules, &releases, is_visible, NULL) != 1)
        die(EXIT_HEDDLE, "%s must hold the modules of exactly one kernel", modules);
    char *path = format("%s/%s", modules, releases[0]->d_name);
    free(releases[0]);
    free(releases);
    return path;
}

static void add_boot_modules(struct initramfs *initramfs, const char *modules)
{
    const char *no_configuration[] = {NULL};
    char *release = find_release(modules);
    struct kmod_ctx *context = kmod_new(release, no_configuration);

    for (size_t i = 0; i < sizeof(boot_modules) / sizeof(boot_modules[0]); i++) {
        struct kmod_module *module;
        if (!context || kmod_module_new_from_name(context, boot_modules[i], &module) < 0)
            die(EXIT_HEDDLE, "cannot look up the module %s in %s", boot_modules[i], release);
        add_module(initramfs, module);
        kmod_module_unref(module);
    }
    kmod_unref(context);
    free(release);
}

int initramfs_make(const struct buffer *plan)
{
    struct initramfs initramfs = {0};
    char *init = stage_require("lib/heddle/heddle-init");

    add_file(&initramfs.archive, "init", init);
    buffer_append(&initramfs.plan, plan->data, plan->size);
    add_boot_modules(&initramfs, plan_next(plan, PLAN_MODULES, NULL));
    add_entry(&initramfs.archive, PLAN_FILE, &initramfs.plan);
    add_entry(&initramfs.archive, "TRAILER!!!", &(struct buffer){0});

    int fd = buffer_to_file(&initramfs.archive);
    if (fd < 0)
        die(EXIT_HEDDLE, "cannot store the initramfs: %m");
    buffer_free(&initramfs.archive);
    buffer_free(&initramfs.plan);
    free(init);
    return fd;
}
