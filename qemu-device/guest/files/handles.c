// SPDX-License-Identifier: MIT
#include "qemu-device/guest/files/handles.h"

#include "qemu-device/guest/files/caching.h"
#include "qemu-device/guest/files/caller.h"
#include "qemu-device/guest/files/locks.h"
#include "qemu-device/guest/files/operations.h"
#include "qemu-device/guest/files/view.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <fcntl.h>
#include <unistd.h>

#define MAX_SENT_BACK 4096

static GHashTable *handles;

struct handle *handle_find(const struct request *request, uint64_t id)
{
    struct handle *handle = handles ? g_hash_table_lookup(handles, &id) : NULL;

    return handle && handle->node == request->node ? handle : NULL;
}

/* O_APPEND and O_SYNC come with each write, since fcntl() can change them. */
int handle_host_flags(uint32_t flags)
{
    return (int)flags & (O_ACCMODE | O_TRUNC | O_NOATIME);
}

void handle_add(struct node *node, int fd, uint32_t flags, const struct statx *status,
                struct fuse_open_out *reply)
{
    static uint64_t last_id;
    struct handle *handle = g_new(struct handle, 1);

    *handle = (struct handle){++last_id, node, fd, (int)flags & O_ACCMODE};
    if (!handles)
        handles = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_hash_table_insert(handles, &handle->id, handle);
    node->open_fds = g_slist_prepend(node->open_fds, GINT_TO_POINTER(fd));
    node_hold(node);

    *reply = (struct fuse_open_out){.fh = handle->id};
    if (caching_validate_pages(node, status))
        reply->open_flags |= FOPEN_KEEP_CACHE;
    /* The page cache would split an append at a page's end, and the host's could come between. */
    if (flags & O_APPEND)
        reply->open_flags |= FOPEN_DIRECT_IO;
    if (S_ISDIR(node->type) && caching_promise(node, status))
        reply->open_flags |= FOPEN_CACHE_DIR;
}

static int open_node(struct node *node, uint32_t flags, struct fuse_open_out *reply)
{
    struct statx status;

    if (!descriptor_reserve())
        return -ENFILE;

    int fd = node_open(node, handle_host_flags(flags));
    /* The host may allow nothing but appending. */
    if (fd == -EPERM && (flags & O_APPEND))
        fd = node_open(node, handle_host_flags(flags) | O_APPEND);
    int error = fd < 0 ? fd : node_status(node, &status);
    if (error)
        descriptor_close(fd);
    else
        handle_add(node, fd, flags, &status, reply);
    return error;
}

int handle_open(const struct request *request, struct node *node, uint32_t flags,
                struct fuse_open_out *reply)
{
    int error = flags & (O_ACCMODE | O_TRUNC) ? caller_may_write(request, node) : 0;

    if (!S_ISREG(node->type) || view_rights(node).is_hidden)
        return -EACCES;
    return error ?: open_node(node, flags, reply);
}

/*
 * At ESTALE the guest looks each name of the path up anew, and opens again. It does that only once,
 * so a thread that was sent back gets through next time.
 */
static bool must_look_again(const struct request *request)
{
    static GHashTable *sent_back;
    void *thread = GUINT_TO_POINTER(request->header->pid);

    if (!sent_back)
        sent_back = g_hash_table_new(NULL, NULL);
    if (request->attempts || g_hash_table_remove(sent_back, thread) ||
        !caching_is_stale(request->node))
        return false;
    if (g_hash_table_size(sent_back) == MAX_SENT_BACK)
        g_hash_table_remove_all(sent_back);
    return g_hash_table_add(sent_back, thread);
}

int do_open(struct request *request)
{
    const struct fuse_open_in *in = request->arguments;

    /* Without FOPEN_KEEP_CACHE the guest drops the pages. No handle has the id 0. */
    if (request->header->gid == FILES_INIT_GID) {
        *(struct fuse_open_out *)request->reply =
            (struct fuse_open_out){.open_flags = FOPEN_NOFLUSH};
        return sizeof(struct fuse_open_out);
    }
    if (must_look_again(request))
        return -ESTALE;
    return handle_open(request, request->node, in->flags, request->reply)
               ?: (int)sizeof(struct fuse_open_out);
}

int do_opendir(struct request *request)
{
    if (!S_ISDIR(request->node->type))
        return -ENOTDIR;
    if (must_look_again(request))
        return -ESTALE;
    return open_node(request->node, O_RDONLY, request->reply) ?: (int)sizeof(struct fuse_open_out);
}

/* Some file systems, such as NFS, report a failed write only when a descriptor is closed. */
int do_flush(struct request *request)
{
    const struct fuse_flush_in *in = request->arguments;
    const struct handle *handle = handle_find(request, in->fh);

    if (!handle)
        return -EBADF;
    locks_drop_owner(handle->node, in->lock_owner);
    return handle->access == O_RDONLY ? 0 : result_of(close(dup(handle->fd)));
}

int do_release(struct request *request)
{
    struct handle *handle =
        handle_find(request, ((const struct fuse_release_in *)request->arguments)->fh);

    if (!handle)
        return -EBADF;
    locks_drop_handle(handle);
    handle->node->open_fds = g_slist_remove(handle->node->open_fds, GINT_TO_POINTER(handle->fd));
    descriptor_close(handle->fd);
    node_release(handle->node);
    g_hash_table_remove(handles, &handle->id);
    g_free(handle);
    return 0;
}
