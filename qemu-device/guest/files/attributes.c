// SPDX-License-Identifier: MIT
/* A node's status and extended attributes. */
#include "qemu-device/guest/files/caching.h"
#include "qemu-device/guest/files/handles.h"
#include "qemu-device/guest/files/operations.h"
#include "uapi/support/heddle_seal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_PREFIX  "system.posix_acl_"
#define NANOSECONDS 1000000000U
/* The low half of an inode's number stays the host's, since Git keeps it in its index. */
#define DEVICE_SHIFT 48

uint64_t attributes_inode_number(uint64_t device, uint64_t inode)
{
    static GArray *devices;
    uint64_t index = 0;

    if (!devices) {
        devices = g_array_new(false, false, sizeof(device));
        g_array_append_val(devices, node_by_id(FUSE_ROOT_ID)->key.device);
    }
    while (index < devices->len && g_array_index(devices, uint64_t, index) != device)
        index++;
    if (index == devices->len)
        g_array_append_val(devices, device);
    return inode ^ (index << DEVICE_SHIFT);
}

static struct fuse_attr_out describe(struct node *node, const struct statx *status)
{
    return (struct fuse_attr_out){
        .attr_valid = caching_promise(node, status),
        /*
         * A folder's status lasts for a tick. A path's walk has just brought it afresh, and would
         * otherwise ask again to check each folder's permissions.
         */
        .attr_valid_nsec = S_ISDIR(node->type),
        .attr =
            {
                .ino = attributes_inode_number(node->key.device, node->key.inode),
                .size = status->stx_size,
                .blocks = status->stx_blocks,
                .atime = status->stx_atime.tv_sec,
                .mtime = status->stx_mtime.tv_sec,
                .ctime = status->stx_ctime.tv_sec,
                .atimensec = status->stx_atime.tv_nsec,
                .mtimensec = status->stx_mtime.tv_nsec,
                .ctimensec = status->stx_ctime.tv_nsec,
                .mode = status->stx_mode,
                .nlink = status->stx_nlink,
                .uid = status->stx_uid,
                .gid = status->stx_gid,
                .rdev = makedev(status->stx_rdev_major, status->stx_rdev_minor),
                .blksize = status->stx_blksize,
            },
    };
}

void attributes_describe_entry(struct node *node, const struct statx *status,
                               struct fuse_entry_out *entry)
{
    struct fuse_attr_out described = describe(node, status);

    node->lookups++;
    *entry = (struct fuse_entry_out){
        .nodeid = node->id,
        .attr_valid = described.attr_valid,
        .attr_valid_nsec = described.attr_valid_nsec,
        .attr = described.attr,
    };
}

/*
 * A changed mtime is the only way to make the guest drop a file's pages. This one is off by a few
 * nanoseconds, differently each time. It goes only to a read, and is not kept, so stat() never
 * shows it.
 */
static void make_guest_drop_pages(struct fuse_attr_out *reply)
{
    static unsigned count;

    reply->attr.mtimensec = (reply->attr.mtimensec + 1 + count++ % 65536) % NANOSECONDS;
    reply->attr_valid = 0;
}

static int reply_with_status(struct request *request, bool is_for_read)
{
    struct statx status;
    int error = node_status(request->node, &status);

    if (error)
        return error;
    *(struct fuse_attr_out *)request->reply = describe(request->node, &status);
    if (is_for_read && !caching_validate_pages(request->node, &status))
        make_guest_drop_pages(request->reply);
    return sizeof(struct fuse_attr_out);
}

int do_getattr(struct request *request)
{
    const struct fuse_getattr_in *in = request->arguments;

    return reply_with_status(request, in->getattr_flags & FUSE_GETATTR_FH);
}

static struct timespec time_to_set(bool is_given, bool is_now, uint64_t seconds, uint32_t rest)
{
    return (struct timespec){(time_t)seconds, !is_given ? UTIME_OMIT : is_now ? UTIME_NOW : rest};
}

static int set_size(struct request *request, const struct fuse_setattr_in *in, const char *path)
{
    if (!(in->valid & FATTR_FH))
        return result_of(truncate(path, (off_t)in->size));

    const struct handle *handle = handle_find(request, in->fh);
    return handle ? result_of(ftruncate(handle->fd, (off_t)in->size)) : -EBADF;
}

/* The node has its descriptor. */
static int set_mode(const struct node *node, mode_t mode)
{
    mode = heddle_unsealed(node->type | (mode & ALLPERMS));
    return result_of(chmod(fd_path(node->fd).text, mode & ALLPERMS));
}

int do_setattr(struct request *request)
{
    const struct fuse_setattr_in *in = request->arguments;
    const struct timespec times[] = {
        time_to_set(in->valid & FATTR_ATIME, in->valid & FATTR_ATIME_NOW, in->atime, in->atimensec),
        time_to_set(in->valid & FATTR_MTIME, in->valid & FATTR_MTIME_NOW, in->mtime, in->mtimensec),
    };
    int fd = node_fd(request->node), error = MIN(result_of(fd), 0);
    struct fd_path path = fd_path(fd);

    if (!error && (in->valid & (FATTR_UID | FATTR_GID)))
        error = result_of(fchownat(fd, "", in->valid & FATTR_UID ? in->uid : (uid_t)-1,
                                   in->valid & FATTR_GID ? in->gid : (gid_t)-1, AT_EMPTY_PATH));
    if (!error && (in->valid & FATTR_MODE))
        error = set_mode(request->node, in->mode);
    if (!error && (in->valid & FATTR_SIZE))
        error = set_size(request, in, path.text);
    if (!error && (in->valid & (FATTR_ATIME | FATTR_MTIME)))
        error = result_of(utimensat(AT_FDCWD, path.text, times, 0));
    return error ?: reply_with_status(request, false);
}

int do_statfs(struct request *request)
{
    struct statfs system;

    if (node_fd(request->node) < 0 || fstatfs(request->node->fd, &system) < 0)
        return -errno;
    *(struct fuse_statfs_out *)request->reply = (struct fuse_statfs_out){{
        .blocks = system.f_blocks,
        .bfree = system.f_bfree,
        .bavail = system.f_bavail,
        .files = system.f_files,
        .ffree = system.f_ffree,
        .bsize = system.f_bsize,
        .namelen = system.f_namelen,
        .frsize = system.f_frsize,
    }};
    return sizeof(struct fuse_statfs_out);
}

/* With a name, gets that attribute; without, their list. A size of 0 asks only for the size. */
static int read_xattrs(struct request *request, const char *name)
{
    const struct fuse_getxattr_in *in = request->arguments;
    struct fuse_getxattr_out *out = request->reply;

    if (request->reply_room < (in->size ?: sizeof(*out)))
        return -EINVAL;
    if (node_fd(request->node) < 0)
        return -errno;

    struct fd_path path = fd_path(request->node->fd);
    int size = result_of(name ? getxattr(path.text, name, request->reply, in->size)
                              : listxattr(path.text, request->reply, in->size));
    if (size < 0 || in->size)
        return size;
    *out = (struct fuse_getxattr_out){.size = size};
    return sizeof(*out);
}

int do_getxattr(struct request *request)
{
    int result = read_xattrs(request, request->names[0]);

    /* The guest asks for ACLs to check permissions, and would deny all where the host has none. */
    return result == -EOPNOTSUPP && g_str_has_prefix(request->names[0], ACL_PREFIX) ? -ENODATA
                                                                                    : result;
}

int do_listxattr(struct request *request)
{
    return read_xattrs(request, NULL);
}

int do_setxattr(struct request *request)
{
    const struct fuse_setxattr_in *in = request->arguments;
    struct statx status;

    if (in->size != request->data_size)
        return -EINVAL;

    /* An ACL changes the mode too, and could make a sealed one of any with the sticky bit. */
    int error = node_status(request->node, &status);
    if (!error && heddle_unsealed(status.stx_mode) != status.stx_mode)
        error = set_mode(request->node, status.stx_mode);
    if (error)
        return error;
    return result_of(setxattr(fd_path(request->node->fd).text, request->names[0], request->data,
                              in->size, (int)in->flags));
}

int do_removexattr(struct request *request)
{
    if (node_fd(request->node) < 0)
        return -errno;
    return result_of(removexattr(fd_path(request->node->fd).text, request->names[0]));
}
