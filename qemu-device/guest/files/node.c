// SPDX-License-Identifier: MIT
/*
 * A node holds a descriptor of its inode, so it stays that inode through any rename, unlink or
 * replacement, and no path that the guest can bend is ever resolved on the host.
 *
 * The guest may know more inodes than a process may have descriptors. Those that were used least
 * recently give theirs up. They get it back from an open handle, or else by their last name,
 * if that still leads to the same inode. If not, the guest gets ESTALE and looks the path up anew.
 */
#include "qemu-device/guest/files/node.h"

#include "uapi/support/heddle_seal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Left free for one request, and for the server's own use. */
#define SPARE_DESCRIPTORS 32
/* Each one keeps its inode in the host's memory, and a deleted file on its disk. */
#define MAX_NODE_DESCRIPTORS 65536
/* The deepest that a path of PATH_MAX can go. */
#define MAX_DEPTH 2048

static GHashTable *by_id, *by_key;
static GQueue in_use = G_QUEUE_INIT;
static uint64_t last_id;
static size_t descriptor_limit, other_descriptors;

static guint hash_key(gconstpointer key)
{
    return g_int64_hash(&((const struct node_key *)key)->inode);
}

static gboolean keys_are_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct node_key)) == 0;
}

/* The server's current folder is /proc/self/fd. */
struct fd_path fd_path(int fd)
{
    struct fd_path path;

    snprintf(path.text, sizeof(path.text), "%d", fd);
    return path;
}

static int fd_status(int fd, struct statx *status)
{
    return statx(fd, "", AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW,
                 STATX_BASIC_STATS | STATX_BTIME | STATX_MNT_ID, status);
}

static struct node_key key_of(const struct statx *status, bool is_grafted)
{
    return (struct node_key){status->stx_mnt_id,
                             makedev(status->stx_dev_major, status->stx_dev_minor), status->stx_ino,
                             is_grafted};
}

static bool is_same_inode(const struct node *node, const struct statx *status)
{
    struct node_key key = key_of(status, node->key.is_grafted);

    return keys_are_equal(&key, &node->key) && node->type == (status->stx_mode & S_IFMT) &&
           node->born.tv_sec == status->stx_btime.tv_sec &&
           node->born.tv_nsec == status->stx_btime.tv_nsec;
}

/* Only O_DIRECTORY makes the host mount what it mounts on demand. */
static int open_child(int folder, const char *name)
{
    int fd = openat(folder, name, O_PATH | O_NOFOLLOW | O_DIRECTORY);

    return fd < 0 && errno == ENOTDIR ? openat(folder, name, O_PATH | O_NOFOLLOW) : fd;
}

static void give_fd(struct node *node, int fd)
{
    node->fd = fd;
    g_queue_push_tail_link(&in_use, &node->in_use);
}

static void take_fd(struct node *node)
{
    g_queue_unlink(&in_use, &node->in_use);
    close(node->fd);
    node->fd = -1;
}

static int reopen(const struct node *node, unsigned depth)
{
    const struct node *parent = node->parent;
    struct statx status;
    int fd = -1;

    if (node->open_fds)
        return open(fd_path(GPOINTER_TO_INT(node->open_fds->data)).text, O_PATH);
    if (parent && depth < MAX_DEPTH) {
        int folder = parent->fd >= 0 ? dup(parent->fd) : reopen(parent, depth + 1);
        if (folder >= 0) {
            fd = open_child(folder, node->name);
            close(folder);
        }
    }
    if (fd >= 0 && fd_status(fd, &status) == 0 && is_same_inode(node, &status))
        return fd;
    if (fd >= 0)
        close(fd);
    errno = ESTALE;
    return -1;
}

int node_fd(struct node *node)
{
    int fd = node->fd >= 0 ? node->fd : reopen(node, 0);

    if (node->fd >= 0)
        g_queue_unlink(&in_use, &node->in_use);
    if (fd >= 0)
        give_fd(node, fd);
    return fd;
}

int node_status(struct node *node, struct statx *status)
{
    int fd = node_fd(node);

    return fd < 0 || fd_status(fd, status) < 0 ? -errno : 0;
}

int node_open(struct node *node, int flags)
{
    if (node_fd(node) < 0)
        return -errno;

    int fd = open(fd_path(node->fd).text, flags);
    return fd < 0 ? -errno : fd;
}

static struct node *create(const struct statx *status, struct node_key key)
{
    struct node *node = g_new(struct node, 1);

    *node = (struct node){
        .id = ++last_id,
        .key = key,
        .born = status->stx_btime,
        .type = status->stx_mode & S_IFMT,
        .fd = -1,
        .in_use.data = node,
    };
    g_hash_table_insert(by_id, &node->id, node);
    g_hash_table_replace(by_key, &node->key, node);
    return node;
}

struct node *node_adopt(struct node *parent, const char *name, int fd, bool is_grafted,
                        struct statx *status)
{
    if (fd < 0)
        return NULL;
    if (fd_status(fd, status) < 0) {
        int error = errno;
        close(fd);
        errno = error;
        return NULL;
    }

    struct node_key key = key_of(status, is_grafted);
    struct node *node = g_hash_table_lookup(by_key, &key);
    /* The host cannot give the number to another inode while this one is open. */
    if (!node || (node->fd < 0 && !node->open_fds && !is_same_inode(node, status))) {
        node = create(status, key);
        node_move(node, parent, name);
    }
    if (node->fd < 0)
        give_fd(node, fd);
    else
        close(fd);
    node->is_sealed = heddle_is_sealed(status->stx_mode);
    node_hold(node);
    return node;
}

struct node *node_find(struct node *parent, const char *name, struct statx *status)
{
    int folder = node_fd(parent);

    return node_adopt(parent, name, folder < 0 ? -1 : open_child(folder, name),
                      parent->key.is_grafted, status);
}

static void set_parent(struct node *node, struct node *parent)
{
    struct node *old = node->parent;

    node->parent = parent;
    if (parent)
        node_hold(parent);
    if (old)
        node_release(old);
}

void node_move(struct node *node, struct node *parent, const char *name)
{
    if (node->id == FUSE_ROOT_ID || node == parent)
        return;
    if (g_strcmp0(node->name, name) != 0) {
        g_free(node->name);
        node->name = g_strdup(name);
    }
    if (node->parent == parent)
        return;
    /* The host may have put a folder below what was its child. That would close a loop. */
    for (struct node *above = parent; above; above = above->parent) {
        if (above->parent == node)
            set_parent(above, NULL);
    }
    set_parent(node, parent);
}

void node_hold(struct node *node)
{
    node->holds++;
}

void node_release(struct node *node)
{
    while (node && --node->holds == 0 && !node->lookups) {
        struct node *parent = node->parent;

        if (node->fd >= 0)
            take_fd(node);
        if (g_hash_table_lookup(by_key, &node->key) == node)
            g_hash_table_remove(by_key, &node->key);
        g_hash_table_remove(by_id, &node->id);
        g_free(node->name);
        g_free(node);
        node = parent;
    }
}

void node_forget(struct node *node, uint64_t lookups)
{
    node_hold(node);
    node->lookups -= MIN(lookups, node->lookups);
    node_release(node);
}

struct node *node_by_id(uint64_t id)
{
    struct node *node = g_hash_table_lookup(by_id, &id);

    return node && (node->lookups || id == FUSE_ROOT_ID) ? node : NULL;
}

void nodes_for_each(GHFunc visit, void *context)
{
    g_hash_table_foreach(by_id, visit, context);
}

bool descriptor_reserve(void)
{
    /* Anchored nodes need some too. */
    if (other_descriptors + 2UL * SPARE_DESCRIPTORS >= descriptor_limit)
        return false;
    other_descriptors++;
    return true;
}

void descriptor_close(int fd)
{
    if (fd >= 0)
        close(fd);
    other_descriptors--;
}

void descriptors_trim(void)
{
    size_t room =
        MIN(descriptor_limit - SPARE_DESCRIPTORS - other_descriptors, MAX_NODE_DESCRIPTORS);

    for (size_t left = in_use.length; left && in_use.length > room; left--) {
        struct node *oldest = in_use.head->data;

        if (oldest->anchors)
            node_fd(oldest);
        else
            take_fd(oldest);
    }
}

struct node *nodes_init(void)
{
    struct rlimit limit;
    struct statx status;

    if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || chdir("/proc/self/fd") < 0)
        return NULL;
    descriptor_limit = MAX(limit.rlim_cur, 2UL * SPARE_DESCRIPTORS);
    by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    by_key = g_hash_table_new(hash_key, keys_are_equal);

    struct node *root = node_adopt(NULL, "", open("/", O_PATH), false, &status);
    if (root)
        root->anchors++;
    return root;
}
