// SPDX-License-Identifier: MIT
/* Reading and writing through a handle. */
#include "qemu-device/guest/files/handles.h"
#include "qemu-device/guest/files/operations.h"
#include "qemu-device/guest/files/owner.h"
#include "qemu-device/guest/files/view.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* Other requests wait meanwhile. The guest asks again for the rest. */
#define MAX_COPY    (256U << 20)
#define MAX_SYNCERS 8

static int fd_of(const struct request *request, uint64_t id)
{
    const struct handle *handle = handle_find(request, id);

    return handle ? handle->fd : -1;
}

/* The guest takes a short read for the file's end. */
int do_read(struct request *request)
{
    const struct fuse_read_in *in = request->arguments;
    int fd = fd_of(request, in->fh), count = 0;
    size_t size = MIN(in->size, request->reply_room), done = 0;

    request->node->pages_given = g_get_monotonic_time();
    while (done < size && (count = result_of(pread(fd, (char *)request->reply + done, size - done,
                                                   (off_t)(in->offset + done)))) > 0)
        done += count;
    return count < 0 ? count : (int)done;
}

/*
 * Pages that were changed through a mapping. The stores have long returned, so where the host would
 * have ended the program with SIGBUS, the run fails.
 */
static int write_back(const struct request *request, int fd, uint64_t offset)
{
    for (size_t done = 0; done < request->data_size;) {
        int count = result_of(
            pwrite(fd, request->data + done, request->data_size - done, (off_t)(offset + done)));
        if (count <= 0) {
            owner_report_loss(request->node, count ? -count : EIO);
            return count ?: -EIO;
        }
        done += count;
    }
    return (int)request->data_size;
}

int do_write(struct request *request)
{
    const struct fuse_write_in *in = request->arguments;
    struct iovec data = {(void *)request->data, request->data_size};
    int fd = fd_of(request, in->fh), flags = 0;

    if (fd < 0 || in->size != request->data_size || in->offset > INT64_MAX)
        return fd < 0 ? -EBADF : -EINVAL;
    /* An append bypasses the guest's page cache, and with it the fsync that follows other writes.
     */
    if (in->flags & O_APPEND)
        flags = RWF_APPEND | (in->flags & O_DSYNC ? RWF_SYNC : 0);

    if (!(in->write_flags & FUSE_WRITE_CACHE))
        request->node->pages_given = g_get_monotonic_time();

    int count = in->write_flags & FUSE_WRITE_CACHE
                    ? write_back(request, fd, in->offset)
                    : result_of(pwritev2(fd, &data, 1, (off_t)in->offset, flags));
    if (count < 0)
        return count;
    *(struct fuse_write_out *)request->reply = (struct fuse_write_out){.size = count};
    return sizeof(struct fuse_write_out);
}

int do_readdir(struct request *request)
{
    static uint64_t found[4096];
    const struct fuse_read_in *in = request->arguments;
    size_t room = MIN(MIN(in->size, request->reply_room), sizeof(found)), size = 0;
    int fd = fd_of(request, in->fh);

    if (fd < 0 || view_rights(request->node).is_hidden)
        return fd < 0 ? -EBADF : 0;

    ssize_t count = lseek(fd, (off_t)in->offset, SEEK_SET) < 0 ? -1 : getdents64(fd, found, room);
    for (ssize_t at = 0; at < count;) {
        const struct dirent64 *host = (const void *)((const char *)found + at);
        struct fuse_dirent *guest = (void *)((char *)request->reply + size);
        size_t length = strlen(host->d_name), step = FUSE_DIRENT_ALIGN(FUSE_NAME_OFFSET + length);

        if (size + step > room)
            break;
        memset(guest, 0, step);
        guest->ino = attributes_inode_number(request->node->key.device, host->d_ino);
        guest->off = host->d_off;
        guest->namelen = length;
        guest->type = host->d_type;
        memcpy(guest->name, host->d_name, length);
        size += step;
        at += host->d_reclen;
    }
    return count < 0 ? -errno : (int)size;
}

int do_fallocate(struct request *request)
{
    const struct fuse_fallocate_in *in = request->arguments;

    return result_of(
        fallocate(fd_of(request, in->fh), (int)in->mode, (off_t)in->offset, (off_t)in->length));
}

int do_lseek(struct request *request)
{
    const struct fuse_lseek_in *in = request->arguments;
    int fd = fd_of(request, in->fh);

    if (fd < 0)
        return -EBADF;

    off_t offset = lseek(fd, (off_t)in->offset, (int)in->whence);
    *(struct fuse_lseek_out *)request->reply = (struct fuse_lseek_out){offset};
    return offset < 0 ? -errno : (int)sizeof(struct fuse_lseek_out);
}

int do_copy_file_range(struct request *request)
{
    const struct fuse_copy_file_range_in *in = request->arguments;
    const struct request target = {.node = node_by_id(in->nodeid_out)};
    off_t from = (off_t)in->off_in, to = (off_t)in->off_out;
    ssize_t count = copy_file_range(fd_of(request, in->fh_in), &from, fd_of(&target, in->fh_out),
                                    &to, MIN(in->len, MAX_COPY), 0);

    *(struct fuse_write_out *)request->reply = (struct fuse_write_out){.size = count};
    return count < 0 ? -errno : (int)sizeof(struct fuse_write_out);
}

struct sync_job {
    uint64_t tag, unique;
    int fd; /* its own; -1 for all files */
    bool data_only;
};

static void run_sync(void *data, void *unused)
{
    struct sync_job *job = data;
    int result = 0;

    (void)unused;
    if (job->fd < 0) {
        sync();
    } else {
        result = result_of(job->data_only ? fdatasync(job->fd) : fsync(job->fd));
        close(job->fd);
    }
    request_reply(job->tag, job->unique, result, NULL);
    g_free(job);
}

/* A disk may take seconds, so these have threads of their own. Returns what a handler does. */
static int start_sync(const struct request *request, int fd, bool data_only)
{
    static GThreadPool *pool;

    if (!pool)
        pool = g_thread_pool_new(run_sync, NULL, MAX_SYNCERS, false, NULL);
    if (g_thread_pool_unprocessed(pool) >= MAX_SYNCERS)
        return REQUEST_RETRY;

    struct sync_job job = {request->message.tag, request->header->unique, -1, data_only};
    if (fd >= 0)
        job.fd = dup(fd);
    if (fd >= 0 && job.fd < 0)
        return -errno;
    g_thread_pool_push(pool, g_memdup2(&job, sizeof(job)), NULL);
    return REQUEST_HANDED_OVER;
}

int do_fsync(struct request *request)
{
    const struct fuse_fsync_in *in = request->arguments;
    int fd = fd_of(request, in->fh);

    return fd < 0 ? -EBADF : start_sync(request, fd, in->fsync_flags & FUSE_FSYNC_FDATASYNC);
}

int do_syncfs(struct request *request)
{
    return request->header->gid == FILES_INIT_GID ? 0 : start_sync(request, -1, false);
}
