// SPDX-License-Identifier: MIT
/*
 * Rights belong to inodes, not to paths. A grant marks the nodes of its folders, and any other node
 * takes its rights from the nearest marked node above it. The guest resolves symbolic links and
 * ".." by itself, one name at a time, so neither can lead a write out of a writable folder.
 *
 * The guest must also not steer the next run, whose folders are found by their paths. So each
 * folder and link on such a path is pinned: it cannot be removed, renamed or replaced.
 *
 * The host's /dev, /proc, /sys and /run are hidden. They look empty but for the way to a folder
 * that a grant names. A graft shows one folder of the host in another place.
 */
#include "qemu-device/guest/files/view.h"

#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The grant that lasts as long as the machine. */
#define MACHINE SLOT_COUNT
/* As in Linux. */
#define MAX_LINKS 40

_Static_assert(MACHINE < 32, "a node has a bit for each grant");

static struct node *root, *lib;
/* The nodes that each grant has marked, and so holds. */
static GSList *marked[MACHINE + 1];

static struct graft {
    const char *name; /* in /lib */
    const char *key;
    struct node *node;
} grafts[] = {{"modules", PLAN_MODULES, NULL}, {"firmware", PLAN_FIRMWARE, NULL}};

struct rights view_rights(const struct node *node)
{
    struct rights rights = {0};
    uint32_t decided = 0;
    bool is_sealed = node && node->is_sealed;

    for (; node && !node->is_hidden; node = node->parent) {
        rights.writers |= node->writable & ~decided;
        decided |= node->writable | node->read_only;
    }
    if (is_sealed)
        rights.writers = 0;
    rights.is_hidden = node && !decided;
    return rights;
}

/* Through these, wherever they are mounted, the guest could reach this process or the kernel. */
static bool is_kernel_interface(struct node *node)
{
    static const unsigned long kinds[] = {
        PROC_SUPER_MAGIC,   SYSFS_MAGIC,         DEVPTS_SUPER_MAGIC, DEBUGFS_MAGIC,  TRACEFS_MAGIC,
        CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC, SECURITYFS_MAGIC,   EFIVARFS_MAGIC, BINFMTFS_MAGIC,
    };
    struct statfs system;

    if (fstatfs(node->fd, &system) < 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if ((unsigned long)system.f_type == kinds[i])
            return true;
    }
    return false;
}

static struct node *find_on_host(struct node *parent, const char *name, struct statx *status)
{
    struct node *node = node_find(parent, name, status);

    if (!node)
        return NULL;
    if (node->key.device != parent->key.device && is_kernel_interface(node))
        node->is_hidden = true;
    /* A file with several names stays writable while the guest knows a writable one. */
    if (node->parent == parent || S_ISDIR(node->type) || status->stx_nlink == 1 ||
        view_rights(parent).writers || !view_rights(node).writers)
        node_move(node, parent, name);
    return node;
}

static struct node *find_graft(const struct node *parent, const char *name)
{
    for (size_t i = 0; parent == lib && i < G_N_ELEMENTS(grafts); i++) {
        if (strcmp(name, grafts[i].name) == 0)
            return grafts[i].node;
    }
    return NULL;
}

struct node *view_find(struct node *parent, const char *name, struct statx *status)
{
    struct node *node = find_graft(parent, name);

    if (node)
        return node_adopt(parent, name, dup(node->fd), true, status);
    node = find_on_host(parent, name, status);
    if (!view_rights(parent).is_hidden || (node && node->on_the_way))
        return node;
    if (node)
        node_release(node);
    errno = ENOENT;
    return NULL;
}

bool view_is_pinned(struct node *parent, const char *name)
{
    struct statx status;
    struct node *node = parent->pinned ? view_find(parent, name, &status) : NULL;
    bool is_pinned = node && node->pinned;

    if (node)
        node_release(node);
    return is_pinned;
}

/* Takes over a hold. */
static void mark(struct node *node, unsigned grant, bool pin)
{
    node->anchors++;
    node->on_the_way |= 1U << grant;
    node->pinned |= (uint32_t)pin << grant;
    marked[grant] = g_slist_prepend(marked[grant], node);
}

/*
 * Marks each node on a path, and returns the last; or NULL, with errno set. Only a path that is
 * being pinned may have links, since the guest could have changed any other's.
 */
static struct node *walk(struct node *at, const char *path, unsigned grant, bool pin, int *links)
{
    char **names = g_strsplit(path, "/", 0);

    at = path[0] == '/' ? root : at;
    for (char **name = names; at && *name; name++) {
        char target[PATH_MAX] = "";
        struct statx status;

        if (!**name || strcmp(*name, ".") == 0)
            continue;
        if (strcmp(*name, "..") == 0) {
            at = at->parent ?: root;
            continue;
        }
        struct node *next = find_on_host(at, *name, &status);
        if (next)
            mark(next, grant, pin);
        if (next && S_ISLNK(next->type)) {
            errno = ELOOP;
            bool follow = pin && ++*links <= MAX_LINKS &&
                          readlinkat(next->fd, "", target, sizeof(target) - 1) > 0;
            next = follow ? walk(at, target, grant, pin, links) : NULL;
        }
        at = next;
    }
    g_strfreev(names);
    return at;
}

static struct node *mark_path(const char *path, unsigned grant, bool pin)
{
    return walk(root, path, grant, pin, &(int){0});
}

void view_revoke(unsigned slot)
{
    uint32_t others = ~(1U << slot);

    for (; marked[slot]; marked[slot] = g_slist_delete_link(marked[slot], marked[slot])) {
        struct node *node = marked[slot]->data;

        node->writable &= others;
        node->read_only &= others;
        node->on_the_way &= others;
        node->pinned &= others;
        node->anchors--;
        node_release(node);
    }
}

char *view_grant(unsigned slot, const struct buffer *plan)
{
    view_revoke(slot);
    for (const char *path = NULL; (path = plan_next(plan, PLAN_PINNED, path));)
        mark_path(path, slot, true);
    for (const char *path = NULL; (path = plan_next(plan, PLAN_READ_ONLY, path));) {
        struct node *folder = mark_path(path, slot, true);
        if (folder)
            folder->read_only |= 1U << slot;
    }
    for (const char *path = NULL; (path = plan_next(plan, PLAN_WRITABLE, path));) {
        struct node *folder = mark_path(path, slot, false);
        if (!folder)
            return format("cannot share %s: %m", path);
        folder->writable |= (1U << slot) & ~folder->read_only;
    }
    for (const char *path = NULL; (path = plan_next(plan, PLAN_VISIBLE, path));) {
        struct node *folder = mark_path(path, slot, false);
        if (folder && view_rights(folder).is_hidden)
            folder->read_only |= 1U << slot;
    }
    return NULL;
}

char *view_init(const struct buffer *plan)
{
    static const char *const own_folders[] = GUEST_OWN_FOLDERS;

    root = nodes_init();
    lib = root ? mark_path("/lib", MACHINE, true) : NULL;
    if (!lib)
        return format("cannot open the host's files: %m");
    root->pinned |= 1U << MACHINE;

    for (size_t i = 0; i < G_N_ELEMENTS(own_folders); i++) {
        struct node *folder = mark_path(own_folders[i], MACHINE, true);
        if (folder)
            folder->is_hidden = true;
    }
    for (struct graft *graft = grafts; graft < grafts + G_N_ELEMENTS(grafts); graft++) {
        const char *path = plan_next(plan, graft->key, NULL);
        struct statx status;

        if (!path)
            continue;
        graft->node = node_adopt(lib, graft->name, open(path, O_PATH | O_DIRECTORY), true, &status);
        if (!graft->node)
            return format("cannot open %s: %m", path);
        mark(graft->node, MACHINE, true);
        graft->node->read_only = UINT32_MAX;
    }
    return NULL;
}
