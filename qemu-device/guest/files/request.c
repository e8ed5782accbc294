// SPDX-License-Identifier: MIT
/*
 * The guest is not trusted, so all that handlers have in common is checked here: sizes, names, the
 * node, and the right to change it. One thread serves the requests in order. One that would block,
 * as for a lock, waits in a list and is run again from its start.
 */
#include "qemu-device/guest/files/caller.h"
#include "qemu-device/guest/files/operations.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* The host does not say when it frees a lock. */
#define RETRY_MILLISECONDS 5
/* A virtqueue holds no more, so only a guest that keeps resetting it gets here. */
#define MAX_WAITING 2048
/* Linux 6.6's FUSE_DIRECT_IO_ALLOW_MMAP, which Debian 12's headers lack. */
#define MAP_DIRECT_FILES (1U << (36 - 32))
#define PROTOCOL_MINOR   38

enum {
    CHANGES = 1, /* it needs the right to write the node */
    NO_REPLY = 2,
    ANY_TEXT = 4, /* its last string is no entry's name */
};

static handler do_init, do_nothing;

#define SIZE(name) sizeof(struct fuse_##name)

static const struct operation {
    handler *handle;
    size_t arguments; /* the least size of its structure */
    unsigned names;
    size_t reply; /* and of the room for its reply */
    unsigned flags;
} operations[] = {
    [FUSE_INIT] = {do_init, 4 * sizeof(uint32_t), 0, SIZE(init_out), 0},
    [FUSE_DESTROY] = {do_nothing, 0, 0, 0, 0},

    [FUSE_LOOKUP] = {do_lookup, 0, 1, SIZE(entry_out), 0},
    [FUSE_FORGET] = {do_forget, SIZE(forget_in), 0, 0, NO_REPLY},
    [FUSE_READLINK] = {do_readlink, 0, 0, 0, 0},
    [FUSE_SYMLINK] = {do_symlink, 0, 2, SIZE(entry_out), CHANGES | ANY_TEXT},
    [FUSE_MKNOD] = {do_mknod, SIZE(mknod_in), 1, SIZE(entry_out), CHANGES},
    [FUSE_MKDIR] = {do_mkdir, SIZE(mkdir_in), 1, SIZE(entry_out), CHANGES},
    [FUSE_LINK] = {do_link, SIZE(link_in), 1, SIZE(entry_out), CHANGES},
    [FUSE_CREATE] = {do_create, SIZE(create_in), 1, SIZE(entry_out) + SIZE(open_out), CHANGES},
    [FUSE_TMPFILE] = {do_tmpfile, SIZE(create_in), 0, SIZE(entry_out) + SIZE(open_out), CHANGES},
    [FUSE_UNLINK] = {do_remove, 0, 1, 0, CHANGES},
    [FUSE_RMDIR] = {do_remove, 0, 1, 0, CHANGES},
    [FUSE_RENAME] = {do_rename, SIZE(rename_in), 2, 0, CHANGES},
    [FUSE_RENAME2] = {do_rename, SIZE(rename2_in), 2, 0, CHANGES},

    [FUSE_GETATTR] = {do_getattr, SIZE(getattr_in), 0, SIZE(attr_out), 0},
    [FUSE_SETATTR] = {do_setattr, SIZE(setattr_in), 0, SIZE(attr_out), CHANGES},
    [FUSE_STATFS] = {do_statfs, 0, 0, SIZE(statfs_out), 0},
    [FUSE_GETXATTR] = {do_getxattr, SIZE(getxattr_in), 1, 0, ANY_TEXT},
    [FUSE_LISTXATTR] = {do_listxattr, SIZE(getxattr_in), 0, 0, 0},
    [FUSE_SETXATTR] = {do_setxattr, FUSE_COMPAT_SETXATTR_IN_SIZE, 1, 0, CHANGES | ANY_TEXT},
    [FUSE_REMOVEXATTR] = {do_removexattr, 0, 1, 0, CHANGES | ANY_TEXT},

    [FUSE_OPEN] = {do_open, SIZE(open_in), 0, SIZE(open_out), 0},
    [FUSE_OPENDIR] = {do_opendir, SIZE(open_in), 0, SIZE(open_out), 0},
    [FUSE_FLUSH] = {do_flush, SIZE(flush_in), 0, 0, 0},
    [FUSE_RELEASE] = {do_release, SIZE(release_in), 0, 0, 0},
    [FUSE_RELEASEDIR] = {do_release, SIZE(release_in), 0, 0, 0},

    /* These write through a handle, whose rights were checked when it was opened. */
    [FUSE_READ] = {do_read, SIZE(read_in), 0, 0, 0},
    [FUSE_WRITE] = {do_write, SIZE(write_in), 0, SIZE(write_out), 0},
    [FUSE_READDIR] = {do_readdir, SIZE(read_in), 0, 0, 0},
    [FUSE_FALLOCATE] = {do_fallocate, SIZE(fallocate_in), 0, 0, 0},
    [FUSE_LSEEK] = {do_lseek, SIZE(lseek_in), 0, SIZE(lseek_out), 0},
    [FUSE_COPY_FILE_RANGE] = {do_copy_file_range, SIZE(copy_file_range_in), 0, SIZE(write_out), 0},
    [FUSE_FSYNC] = {do_fsync, SIZE(fsync_in), 0, 0, 0},
    [FUSE_FSYNCDIR] = {do_fsync, SIZE(fsync_in), 0, 0, 0},
    [FUSE_SYNCFS] = {do_syncfs, 0, 0, 0, 0},

    [FUSE_GETLK] = {do_getlk, SIZE(lk_in), 0, SIZE(lk_out), 0},
    [FUSE_SETLK] = {do_setlk, SIZE(lk_in), 0, 0, 0},
    [FUSE_SETLKW] = {do_setlk, SIZE(lk_in), 0, 0, 0},
};

static GQueue waiting = G_QUEUE_INIT;
static int64_t next_retry;

/* Without FUSE_WRITEBACK_CACHE, a write returns only once the server has made it. */
static int do_init(struct request *request)
{
    const struct fuse_init_in *offer = request->arguments;
    const uint32_t wanted = FUSE_ASYNC_READ | FUSE_POSIX_LOCKS | FUSE_FLOCK_LOCKS |
                            FUSE_ATOMIC_O_TRUNC | FUSE_BIG_WRITES | FUSE_DONT_MASK |
                            FUSE_AUTO_INVAL_DATA | FUSE_PARALLEL_DIROPS | FUSE_POSIX_ACL |
                            FUSE_MAX_PAGES | FUSE_CACHE_SYMLINKS | FUSE_HANDLE_KILLPRIV_V2 |
                            FUSE_INIT_EXT;

    if (offer->major != FUSE_KERNEL_VERSION || offer->minor < PROTOCOL_MINOR)
        return -EPROTO;
    *(struct fuse_init_out *)request->reply = (struct fuse_init_out){
        .major = FUSE_KERNEL_VERSION,
        .minor = PROTOCOL_MINOR,
        .max_readahead = offer->max_readahead,
        .flags = offer->flags & wanted,
        .flags2 = MAP_DIRECT_FILES,
        .max_background = 64,
        .congestion_threshold = 48,
        .max_write = HEDDLE_FILES_MAX_DATA,
        .time_gran = 1,
        .max_pages = HEDDLE_FILES_MAX_DATA / 4096,
    };
    return sizeof(struct fuse_init_out);
}

static int do_nothing(struct request *request)
{
    (void)request;
    return 0;
}

static bool is_entry_name(const char *name)
{
    return *name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static bool take_apart(struct request *request, const struct operation *operation)
{
    const char *at = (const char *)(request->header + 1);
    const char *end = (const char *)request->header + request->message.size;

    if ((size_t)(end - at) < operation->arguments)
        return false;
    request->arguments = at;
    at += operation->arguments;
    for (unsigned i = 0; i < operation->names; i++) {
        const char *last = memchr(at, '\0', end - at);
        bool is_free = (operation->flags & ANY_TEXT) && i == operation->names - 1;

        if (!last || !(is_free || is_entry_name(at)))
            return false;
        request->names[i] = at;
        at = last + 1;
    }
    request->data = at;
    request->data_size = end - at;
    return true;
}

static int dispatch(struct request *request)
{
    uint32_t code = request->header->opcode;
    const struct operation *operation = code < G_N_ELEMENTS(operations) ? &operations[code] : NULL;

    if (!operation || !operation->handle)
        return -ENOSYS;
    if (request->header->len != request->message.size || !take_apart(request, operation) ||
        request->reply_room < operation->reply ||
        (operation->flags & NO_REPLY ? request->message.room != 0 : !request->message.room))
        return -EINVAL;
    if (code == FUSE_INIT || code == FUSE_DESTROY)
        return operation->handle(request);

    request->node = node_by_id(request->header->nodeid);
    if (!request->node)
        return -ESTALE;
    descriptors_trim();
    node_hold(request->node);
    int result = operation->flags & CHANGES ? caller_may_write(request, request->node) : 0;
    if (result == 0)
        result = operation->handle(request);
    node_release(request->node);
    /* The guest would take that for an operation that no file has. */
    return result == -ENOSYS ? -EOPNOTSUPP : result;
}

static void send_message(struct heddle_files_message message, const struct fuse_out_header *header,
                         const void *bytes)
{
    static GMutex lock;
    size_t header_size = MIN(message.size, sizeof(*header));
    struct iovec parts[] = {{&message, sizeof(message)},
                            {(void *)header, header_size},
                            {(void *)bytes, message.size - header_size}};

    g_mutex_lock(&lock);
    /* The socket blocks, but a stop signal can cut a write short. */
    for (size_t left = sizeof(message) + message.size; left;) {
        ssize_t sent = writev(FILES_DEVICE_FD, parts, G_N_ELEMENTS(parts));
        /* QEMU has ended. */
        if (sent < 0)
            _exit(EXIT_SUCCESS);
        left -= sent;
        for (size_t i = 0; i < G_N_ELEMENTS(parts) && sent; i++) {
            size_t done = MIN((size_t)sent, parts[i].iov_len);

            parts[i] = (struct iovec){(char *)parts[i].iov_base + done, parts[i].iov_len - done};
            sent -= (ssize_t)done;
        }
    }
    g_mutex_unlock(&lock);
}

void request_reply(uint64_t tag, uint64_t unique, int result, const void *bytes)
{
    struct fuse_out_header header = {sizeof(header) + MAX(result, 0), MIN(result, 0), unique};

    send_message((struct heddle_files_message){.tag = tag, .size = header.len}, &header, bytes);
}

/* Returns false if the request must wait. */
static bool attempt(struct request *request)
{
    static uint64_t reply[HEDDLE_FILES_MAX_MESSAGE / sizeof(uint64_t)];
    size_t room = MIN(request->message.room, sizeof(reply));

    request->reply = reply;
    request->reply_room = room - MIN(room, sizeof(struct fuse_out_header));
    int result = dispatch(request);
    request->attempts++;

    if (result == REQUEST_RETRY && waiting.length < MAX_WAITING)
        return false;
    if (result != REQUEST_HANDED_OVER && room)
        request_reply(request->message.tag, request->header->unique,
                      result == REQUEST_RETRY ? -ENOMEM : result, reply);
    return true;
}

void request_serve(struct heddle_files_message message, const void *bytes)
{
    struct request request = {message, g_get_monotonic_time(), .header = bytes};

    if (message.size < sizeof(*request.header)) {
        request_reply(message.tag, 0, -EINVAL, NULL);
    } else if (!attempt(&request)) {
        request.header = g_memdup2(bytes, message.size);
        g_queue_push_tail(&waiting, g_memdup2(&request, sizeof(request)));
        send_message((struct heddle_files_message){.tag = message.tag}, NULL, NULL);
    }
}

const GQueue *requests_waiting(void)
{
    return &waiting;
}

void requests_wake(void)
{
    next_retry = 0;
}

int requests_retry(void)
{
    if (!waiting.length)
        return -1;

    int64_t now = g_get_monotonic_time();
    if (now >= next_retry) {
        next_retry = now + RETRY_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
        for (GList *link = waiting.head, *next; link; link = next) {
            struct request *request = link->data;

            next = link->next;
            if (attempt(request)) {
                g_free((void *)request->header);
                g_free(request);
                g_queue_delete_link(&waiting, link);
            }
        }
    }
    return next_retry ? RETRY_MILLISECONDS : 0;
}
