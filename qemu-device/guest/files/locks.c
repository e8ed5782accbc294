// SPDX-License-Identifier: MIT
/*
 * The host's kernel holds every lock, so they work between the guest, the host and other guests.
 *
 * A flock() belongs to an open file, and is taken on the handle's descriptor. A record lock belongs
 * to an owner: a process of the guest, or one of its open files. The server is one process, so each
 * owner gets an open file of its own on the host, and takes "open file description" locks on that.
 * The host then cannot say who holds a lock or find a deadlock, so the ranges are also kept here.
 *
 * A lock also guards the file's mappings, as on NFS. The guest writes back its pages before it
 * gives up the right to write, and drops them once it has a lock, so each holder sees the last
 * one's work.
 */
#include "qemu-device/guest/files/locks.h"

#include "qemu-device/guest/files/caching.h"
#include "qemu-device/guest/files/caller.h"
#include "qemu-device/guest/files/operations.h"
#include "qemu-device/guest/files/wal.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* Linux follows a chain of waiting owners no further. */
#define MAX_DEADLOCK_STEPS 10

/* One owner's locks on one node. */
struct locker {
    uint64_t owner;
    const struct handle *handle; /* the one that it first came through */
    int fd;
    bool can_write;
    GArray *ranges; /* of struct fuse_file_lock; none overlaps another */
};

static struct flock host_lock(const struct fuse_file_lock *lock)
{
    return (struct flock){
        .l_type = (short)lock->type,
        .l_start = (off_t)lock->start,
        .l_len = lock->end == INT64_MAX ? 0 : (off_t)(lock->end - lock->start + 1),
    };
}

static int set_host_lock(int fd, const struct fuse_file_lock *lock)
{
    struct flock wanted = host_lock(lock);

    return result_of(fcntl(fd, F_OFD_SETLK, &wanted));
}

static bool overlap(const struct fuse_file_lock *a, const struct fuse_file_lock *b)
{
    return a->start <= b->end && b->start <= a->end;
}

static struct fuse_file_lock *range_at(const struct locker *locker, unsigned index)
{
    return &g_array_index(locker->ranges, struct fuse_file_lock, index);
}

static void record(struct locker *locker, const struct fuse_file_lock *lock)
{
    for (unsigned i = locker->ranges->len; i-- > 0;) {
        struct fuse_file_lock before = *range_at(locker, i), after = before;

        if (!overlap(&before, lock))
            continue;
        g_array_remove_index_fast(locker->ranges, i);
        before.end = lock->start - 1;
        after.start = lock->end + 1;
        if (before.start < lock->start)
            g_array_append_val(locker->ranges, before);
        if (after.end > lock->end)
            g_array_append_val(locker->ranges, after);
    }
    if (lock->type != F_UNLCK)
        g_array_append_vals(locker->ranges, lock, 1);
}

static struct locker *find_locker(const struct node *node, uint64_t owner)
{
    for (GSList *link = node->lockers; link; link = link->next) {
        if (((struct locker *)link->data)->owner == owner)
            return link->data;
    }
    return NULL;
}

/* A range that stands in the way of `in`, if this locker has one. */
static const struct fuse_file_lock *find_conflict(const struct locker *locker,
                                                  const struct fuse_lk_in *in)
{
    for (unsigned i = 0; locker->owner != in->owner && i < locker->ranges->len; i++) {
        const struct fuse_file_lock *held = range_at(locker, i);

        if (overlap(held, &in->lk) && (held->type == F_WRLCK || in->lk.type == F_WRLCK))
            return held;
    }
    return NULL;
}

/* The same, of any locker. */
static const struct fuse_file_lock *find_holder(const struct node *node,
                                                const struct fuse_lk_in *in)
{
    const struct fuse_file_lock *held = NULL;

    for (GSList *link = node->lockers; link && !held; link = link->next)
        held = find_conflict(link->data, in);
    return held;
}

/* Whether one of the owners that `in` waits for is `owner`, or waits for it in turn. */
static bool waits_for(uint64_t node_id, const struct fuse_lk_in *in, uint64_t owner,
                      GHashTable *seen)
{
    const struct node *node = node_by_id(node_id);

    for (GSList *link = node ? node->lockers : NULL; link; link = link->next) {
        struct locker *holder = link->data;

        if (!find_conflict(holder, in))
            continue;
        if (holder->owner == owner)
            return true;
        if (g_hash_table_size(seen) > MAX_DEADLOCK_STEPS || !g_hash_table_add(seen, &holder->owner))
            continue;
        for (GList *waiter = requests_waiting()->head; waiter; waiter = waiter->next) {
            const struct request *request = waiter->data;
            const struct fuse_in_header *header = request->header;
            const struct fuse_lk_in *wanted = (const void *)(header + 1);

            if (request->is_blocked && !request->locked && wanted->owner == holder->owner &&
                waits_for(header->nodeid, wanted, owner, seen))
                return true;
        }
    }
    return false;
}

static bool would_deadlock(const struct request *request, const struct fuse_lk_in *in)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);

    return waits_for(request->node->id, in, in->owner, seen);
}

static void drop(struct node *node, struct locker *locker)
{
    /* Closing is not enough if it shares its open file with a handle. */
    set_host_lock(locker->fd, &(struct fuse_file_lock){.end = INT64_MAX, .type = F_UNLCK});
    descriptor_close(locker->fd);
    node->lockers = g_slist_remove(node->lockers, locker);
    g_array_unref(locker->ranges);
    g_free(locker);
    if (!node->lockers)
        wal_give_back(node);
}

void locks_drop_owner(struct node *node, uint64_t owner)
{
    struct locker *locker = find_locker(node, owner);

    if (locker) {
        drop(node, locker);
        requests_wake();
    }
}

void locks_drop_handle(const struct handle *handle)
{
    for (GSList *link = handle->node->lockers, *next; link; link = next) {
        next = link->next;
        if (((struct locker *)link->data)->handle == handle)
            drop(handle->node, link->data);
    }
    requests_wake();
}

/* A file may have lost its permissions since it was opened. The handle's own must then do. */
static int open_for_locks(const struct handle *handle)
{
    int fd = node_open(handle->node, handle->access == O_RDONLY ? O_RDONLY : O_RDWR);

    if (fd < 0)
        fd = node_open(handle->node, handle->access);
    return fd < 0 ? dup(handle->fd) : fd;
}

static struct locker *get_locker(const struct handle *handle, uint64_t owner)
{
    struct locker *locker = find_locker(handle->node, owner);
    bool can_write = handle->access != O_RDONLY;

    if (!locker) {
        if (!descriptor_reserve())
            return NULL;
        locker = g_new(struct locker, 1);
        *locker = (struct locker){owner, handle, open_for_locks(handle), can_write,
                                  g_array_new(false, false, sizeof(struct fuse_file_lock))};
        handle->node->lockers = g_slist_prepend(handle->node->lockers, locker);
    } else if (can_write && !locker->can_write) {
        /* It has only read locks, which can move to the new file with no gap. */
        int fd = open_for_locks(handle);

        for (unsigned i = 0; i < locker->ranges->len; i++) {
            if (!wal_is_gate(handle->node, range_at(locker, i)))
                set_host_lock(fd, range_at(locker, i));
        }
        close(locker->fd);
        locker->fd = fd;
        locker->can_write = true;
    }
    return locker;
}

static int set_record_lock(const struct handle *handle, const struct fuse_lk_in *in)
{
    struct locker *locker = get_locker(handle, in->owner);

    if (!locker)
        return in->lk.type == F_UNLCK ? 0 : -ENOLCK;

    int error;
    if (in->lk.type != F_UNLCK && wal_is_gate(handle->node, &in->lk))
        error = find_holder(handle->node, in) ? -EAGAIN : wal_take(handle);
    else
        error = set_host_lock(locker->fd, &in->lk);
    if (!error)
        record(locker, &in->lk);
    if (!locker->ranges->len)
        drop(handle->node, locker);
    return error;
}

static int set_flock(const struct handle *handle, uint32_t type)
{
    int operation = type == F_RDLCK ? LOCK_SH : type == F_WRLCK ? LOCK_EX : LOCK_UN;

    return result_of(flock(handle->fd, operation | LOCK_NB));
}

static bool is_valid(const struct fuse_file_lock *lock)
{
    return lock->start <= lock->end && lock->end <= INT64_MAX && lock->type <= F_UNLCK;
}

int do_setlk(struct request *request)
{
    const struct fuse_lk_in *in = request->arguments;
    const struct handle *handle = handle_find(request, in->fh);
    bool is_flock = in->lk_flags & FUSE_LK_FLOCK;

    if (!handle || !is_valid(&in->lk))
        return handle ? -EINVAL : -EBADF;
    if (in->lk.type != F_UNLCK && !caching_prepare_for_lock(handle->node))
        return REQUEST_RETRY;

    /* Nobody outside the guest uses the index of a WAL while the gate is held. */
    bool is_private = handle->node->wal_fd;
    if (!is_private && in->lk.type != F_WRLCK && handle->access != O_RDONLY &&
        !caller_drop_pages(request, request->arrival))
        return REQUEST_RETRY;

    int error = 0;
    if (!request->locked)
        error = is_flock ? set_flock(handle, in->lk.type) : set_record_lock(handle, in);
    if (!error && !request->locked) {
        request->locked = g_get_monotonic_time();
        requests_wake();
    }
    if (!error && !is_private && in->lk.type != F_UNLCK &&
        !caller_drop_pages(request, request->locked))
        return REQUEST_RETRY;
    if (error != -EAGAIN || request->header->opcode != FUSE_SETLKW)
        return error;
    /* As in Linux, the error goes to the owner that would close the circle. */
    if (!is_flock && !request->is_blocked && would_deadlock(request, in))
        return -EDEADLK;
    request->is_blocked = true;
    return caller_is_interrupted(request) ? -EINTR : REQUEST_RETRY;
}

int do_getlk(struct request *request)
{
    const struct fuse_lk_in *in = request->arguments;
    const struct handle *handle = handle_find(request, in->fh);
    const struct locker *own = find_locker(request->node, in->owner);
    struct fuse_lk_out *out = request->reply;

    if (!handle || !is_valid(&in->lk))
        return handle ? -EINVAL : -EBADF;

    if (wal_is_gate(handle->node, &in->lk)) {
        const struct fuse_file_lock *held = find_holder(handle->node, in);

        out->lk = held ? *held
                       : (struct fuse_file_lock){WAL_GATE, WAL_GATE,
                                                 wal_is_taken(handle) ? F_WRLCK : F_UNLCK, 0};
        return sizeof(*out);
    }

    struct flock found = host_lock(&in->lk);
    if (fcntl(own ? own->fd : handle->fd, F_OFD_GETLK, &found) < 0)
        return -errno;
    out->lk = (struct fuse_file_lock){
        .start = found.l_start,
        .end = found.l_len ? found.l_start + (found.l_len - 1) : INT64_MAX,
        .type = found.l_type,
    };
    /* A process of the host has no number in the guest, and shows as 0. */
    for (GSList *link = request->node->lockers; link; link = link->next) {
        const struct fuse_file_lock *held = find_conflict(link->data, in);

        if (held && held->type == out->lk.type && overlap(held, &out->lk))
            out->lk.pid = held->pid;
    }
    return sizeof(*out);
}
