// SPDX-License-Identifier: MIT
/*
 * A request names only its thread. Two more things matter, and the server asks the guest's init:
 *
 * - Which command of a kept guest the thread belongs to. They all share one mount, so that they
 *   also share sockets, pipes and mappings. An init that lies gains the folders of the commands
 * that are running, which its kernel could take from them anyway, and nothing else.
 * - Whether a signal has come for a thread that waits for a lock. Linux's virtio-fs never says so,
 *   and the thread could then not even be killed.
 *
 * Init is also the only one who can make the guest drop pages that are mapped.
 */
#include "qemu-device/guest/files/caller.h"

#include "qemu-device/guest/files/view.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <sys/socket.h>

/* Too short for the guest to go through all its thread numbers, and use one again. */
#define SLOT_LIFETIME      (G_TIME_SPAN_SECOND / 4)
#define INTERRUPT_INTERVAL (G_TIME_SPAN_SECOND / 20)
#define MAX_THREADS        4096

struct thread {
    struct thread_report report; /* the latest answer; its `asked` is 0 if there is none */
    bool is_asked;
};

static GHashTable *threads;
static bool guest_has_slots;

void callers_init(bool has_slots)
{
    guest_has_slots = has_slots;
    threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void callers_receive(void)
{
    static struct thread_report report;
    static size_t received;
    ssize_t count;

    while ((count = recv(FILES_INIT_FD, (char *)&report + received, sizeof(report) - received,
                         MSG_DONTWAIT)) > 0) {
        received = (received + count) % sizeof(report);

        struct thread *thread = g_hash_table_lookup(threads, GUINT_TO_POINTER(report.thread));
        struct node *node = node_by_id(report.node);
        if (received)
            continue;
        if (node)
            node->pages_dropped = report.asked;
        if (thread && !report.node)
            thread->report = report;
        if (thread)
            thread->is_asked = false;
        requests_wake();
    }
}

static struct thread *find_thread(uint32_t id)
{
    struct thread *thread = g_hash_table_lookup(threads, GUINT_TO_POINTER(id));

    if (!thread) {
        if (g_hash_table_size(threads) == MAX_THREADS)
            g_hash_table_remove_all(threads);
        thread = g_new0(struct thread, 1);
        g_hash_table_insert(threads, GUINT_TO_POINTER(id), thread);
    }
    return thread;
}

/* A thread has one question under way at a time. Its request is retried, and asks again. */
static void send_question(uint32_t id, uint64_t node)
{
    struct thread *thread = find_thread(id);
    struct thread_report question = {.asked = g_get_monotonic_time(), .node = node, .thread = id};

    if (!thread->is_asked)
        thread->is_asked = send(FILES_INIT_FD, &question, sizeof(question), MSG_DONTWAIT) > 0;
}

/* Returns a report that was asked for at `since` or later. Until there is one, returns NULL. */
static const struct thread_report *ask(uint32_t id, int64_t since)
{
    const struct thread *thread = find_thread(id);

    if (thread->report.asked >= since)
        return &thread->report;
    send_question(id, 0);
    return NULL;
}

bool caller_drop_pages(const struct request *request, int64_t since)
{
    const struct node *node = request->node;

    if (!node->pages_given || node->pages_dropped >= MIN(since, node->pages_given + 1))
        return true;
    send_question(request->header->pid, node->id);
    return false;
}

int caller_may_write(const struct request *request, const struct node *node)
{
    uint32_t writers = view_rights(node).writers;

    if (!writers || !guest_has_slots)
        return writers ? 0 : -EROFS;

    const struct thread_report *report =
        ask(request->header->pid, request->arrival - SLOT_LIFETIME);
    if (!report)
        return REQUEST_RETRY;
    return report->slot < SLOT_COUNT && (writers >> report->slot & 1) ? 0 : -EROFS;
}

bool caller_is_interrupted(const struct request *request)
{
    int64_t waited = g_get_monotonic_time() - request->arrival;

    if (waited < INTERRUPT_INTERVAL)
        return false;

    /* Only what was seen during this very wait counts. */
    const struct thread_report *report = ask(request->header->pid, request->arrival);
    if (report && !report->is_interrupted)
        ask(request->header->pid, request->arrival + waited - INTERRUPT_INTERVAL);
    return report && report->is_interrupted;
}
