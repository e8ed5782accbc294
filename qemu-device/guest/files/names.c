// SPDX-License-Identifier: MIT
/* Finding, making, removing and renaming the entries of a folder. */
#include "qemu-device/guest/files/caching.h"
#include "qemu-device/guest/files/caller.h"
#include "qemu-device/guest/files/handles.h"
#include "qemu-device/guest/files/operations.h"
#include "qemu-device/guest/files/view.h"
#include "uapi/support/heddle_seal.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int do_lookup(struct request *request)
{
    struct fuse_entry_out *entry = request->reply;
    struct statx status;
    /* The folder comes first, so that a change between the two looks breaks the promise. */
    unsigned seconds =
        node_status(request->node, &status) == 0 ? caching_promise(request->node, &status) : 0;
    struct node *node = view_find(request->node, request->names[0], &status);

    if (!node && (errno != ENOENT || !seconds))
        return -errno;
    *entry = (struct fuse_entry_out){0};
    if (node) {
        attributes_describe_entry(node, &status, entry);
        node_release(node);
    }
    entry->entry_valid = seconds;
    return sizeof(*entry);
}

int do_forget(struct request *request)
{
    node_forget(request->node, ((const struct fuse_forget_in *)request->arguments)->nlookup);
    return 0;
}

int do_readlink(struct request *request)
{
    int fd = node_fd(request->node);

    return result_of(fd < 0 ? fd : readlinkat(fd, "", request->reply, request->reply_room));
}

/* What a server that is root makes for another user of the guest is that user's. */
static void give_to_caller(const struct request *request, struct node *node, struct statx *status)
{
    struct statx folder;

    if (geteuid() != 0 || (request->header->uid == 0 && request->header->gid == getegid()) ||
        node_status(request->node, &folder) < 0)
        return;
    if (fchownat(node->fd, "", request->header->uid,
                 folder.stx_mode & S_ISGID ? (gid_t)-1 : request->header->gid, AT_EMPTY_PATH) == 0)
        node_status(node, status);
}

/* Answers for an entry that a system call was to make. */
static int reply_with_entry(struct request *request, int returned)
{
    struct statx status;
    struct node *node = returned < 0 ? NULL : view_find(request->node, request->names[0], &status);

    if (!node)
        return -errno;
    if (request->header->opcode != FUSE_LINK)
        give_to_caller(request, node, &status);
    attributes_describe_entry(node, &status, request->reply);
    node_release(node);
    return sizeof(struct fuse_entry_out);
}

int do_symlink(struct request *request)
{
    int folder = node_fd(request->node);

    return reply_with_entry(
        request, folder < 0 ? -1 : symlinkat(request->names[1], folder, request->names[0]));
}

/* The host applies the umask, since a folder's default ACL takes its place. */
int do_mknod(struct request *request)
{
    const struct fuse_mknod_in *in = request->arguments;
    int folder = node_fd(request->node);

    umask(in->umask);
    return reply_with_entry(
        request,
        folder < 0 ? -1 : mknodat(folder, request->names[0], heddle_unsealed(in->mode), in->rdev));
}

int do_mkdir(struct request *request)
{
    const struct fuse_mkdir_in *in = request->arguments;
    int folder = node_fd(request->node);

    umask(in->umask);
    return reply_with_entry(request,
                            folder < 0 ? -1 : mkdirat(folder, request->names[0], in->mode));
}

int do_link(struct request *request)
{
    struct node *file = node_by_id(((const struct fuse_link_in *)request->arguments)->oldnodeid);
    int error = file ? caller_may_write(request, file) : -ESTALE;

    /* The new name would make it writable. At EXDEV, programs copy it instead. */
    if (error)
        return error == -EROFS ? -EXDEV : error;
    if (node_fd(file) < 0 || node_fd(request->node) < 0)
        return -errno;
    return reply_with_entry(request, linkat(AT_FDCWD, fd_path(file->fd).text, request->node->fd,
                                            request->names[0], AT_SYMLINK_FOLLOW));
}

struct create_reply {
    struct fuse_entry_out entry;
    struct fuse_open_out open;
};

/* Makes a file and opens it. It must be new, since only what is known to be a file is opened. */
static int create_file(struct request *request, const char *name, int flags)
{
    const struct fuse_create_in *in = request->arguments;
    struct create_reply *reply = request->reply;
    struct statx status;

    if (node_fd(request->node) < 0)
        return -errno;
    if (!descriptor_reserve())
        return -ENFILE;
    umask(in->umask);

    int fd = openat(request->node->fd, name, handle_host_flags(in->flags) | flags,
                    heddle_unsealed(in->mode & ALLPERMS));
    struct node *node = node_adopt(request->node, name,
                                   fd < 0 ? -1 : open(fd_path(fd).text, O_PATH), false, &status);
    if (!node) {
        int error = -errno;
        descriptor_close(fd);
        return error;
    }
    give_to_caller(request, node, &status);
    attributes_describe_entry(node, &status, &reply->entry);
    handle_add(node, fd, in->flags, &status, &reply->open);
    node_release(node);
    return sizeof(*reply);
}

/* For a file that the host made after the guest had looked for it. */
static int open_existing(struct request *request)
{
    const struct fuse_create_in *in = request->arguments;
    struct create_reply *reply = request->reply;
    struct statx status;
    struct node *node = view_find(request->node, request->names[0], &status);

    /* It has gone again already. */
    if (!node)
        return errno == ENOENT ? REQUEST_RETRY : -errno;

    /* At ESTALE, the guest looks again, and deals with whatever else is there. */
    int result =
        S_ISREG(node->type) ? handle_open(request, node, in->flags, &reply->open) : -ESTALE;
    if (result == 0) {
        node_status(node, &status);
        attributes_describe_entry(node, &status, &reply->entry);
        result = sizeof(*reply);
    }
    node_release(node);
    return result;
}

int do_create(struct request *request)
{
    const struct fuse_create_in *in = request->arguments;
    int result = create_file(request, request->names[0], O_CREAT | O_EXCL);

    return result == -EEXIST && !(in->flags & O_EXCL) ? open_existing(request) : result;
}

int do_tmpfile(struct request *request)
{
    const struct fuse_create_in *in = request->arguments;

    return create_file(request, ".", O_TMPFILE | (int)(in->flags & O_EXCL));
}

int do_remove(struct request *request)
{
    int flags = request->header->opcode == FUSE_RMDIR ? AT_REMOVEDIR : 0;

    if (view_is_pinned(request->node, request->names[0]))
        return -EBUSY;
    if (node_fd(request->node) < 0)
        return -errno;
    return result_of(unlinkat(request->node->fd, request->names[0], flags));
}

/* Finding a node notes where it now is. */
static void follow_rename(struct node *parent, const char *name)
{
    struct statx status;
    struct node *node = view_find(parent, name, &status);

    if (node)
        node_release(node);
}

int do_rename(struct request *request)
{
    const struct fuse_rename2_in *in = request->arguments;
    unsigned flags = request->header->opcode == FUSE_RENAME2 ? in->flags : 0;
    struct node *from = request->node, *to = node_by_id(in->newdir);
    int error = to ? caller_may_write(request, to) : -ESTALE;

    if (error)
        return error;
    if (view_is_pinned(from, request->names[0]) || view_is_pinned(to, request->names[1]))
        return -EBUSY;
    if (node_fd(from) < 0 || node_fd(to) < 0 ||
        renameat2(from->fd, request->names[0], to->fd, request->names[1], flags) < 0)
        return -errno;
    follow_rename(to, request->names[1]);
    if (flags & RENAME_EXCHANGE)
        follow_rename(from, request->names[0]);
    return 0;
}
