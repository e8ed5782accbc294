// SPDX-License-Identifier: MIT
/*
 * The server of the guest's files. It is a process of the user's, which answers FUSE requests with
 * the host's own system calls, so their results and errors are the host's.
 *
 *     guest's kernel --virtio-fs--> QEMU (glue/files.c) --socket--> request.c --> a handler
 *     guest's init   --virtio-serial port-------------------------> caller.c
 *     heddle run, or the keeper --socket--------------------------> owner.c
 *
 * view.c decides what the guest may see and change, and caching.c what it may keep.
 */
#include "qemu-device/guest/files/caller.h"
#include "qemu-device/guest/files/owner.h"
#include "qemu-device/guest/files/view.h"
#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <err.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum {
    WAIT_OWNER,
    WAIT_INIT,
    WAIT_DEVICE,
    WAIT_COUNT
};

/* The guest's kernel holds a command to the user's limits. They must not bind the server. */
static void lift_limit(int resource)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static bool receive(void *bytes, size_t size)
{
    for (ssize_t count; size; size -= count, bytes = (char *)bytes + count) {
        count = recv(FILES_DEVICE_FD, bytes, size, MSG_WAITALL);
        if (count <= 0)
            return false;
    }
    return true;
}

/* Returns false once QEMU has gone. */
static bool serve_device(void)
{
    static uint64_t bytes[HEDDLE_FILES_MAX_MESSAGE / sizeof(uint64_t)];
    struct heddle_files_message message;

    if (!receive(&message, sizeof(message)) || message.size > sizeof(bytes) ||
        !receive(bytes, message.size))
        return false;
    request_serve(message, bytes);
    return true;
}

static bool step(void)
{
    /* As unsigned numbers, -1 for "never" is the longest. */
    unsigned retry = requests_retry(), grant = owner_confirm_grants();
    struct pollfd waits[WAIT_COUNT] = {
        [WAIT_OWNER] = owner_pollfd(),
        [WAIT_INIT] = {FILES_INIT_FD, POLLIN, 0},
        [WAIT_DEVICE] = {FILES_DEVICE_FD, POLLIN, 0},
    };

    if (poll(waits, WAIT_COUNT, (int)MIN(retry, grant)) < 0)
        return errno == EINTR;
    if (waits[WAIT_INIT].revents)
        callers_receive();
    return !(waits[WAIT_INIT].revents & POLLHUP) &&
           (!waits[WAIT_OWNER].revents || owner_attend(waits[WAIT_OWNER].revents)) &&
           (!waits[WAIT_DEVICE].revents || serve_device());
}

int main(void)
{
    static struct buffer plan;

    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    lift_limit(RLIMIT_NOFILE);
    lift_limit(RLIMIT_FSIZE);
    lift_limit(RLIMIT_CPU);
    if (buffer_append_file(&plan, "/proc/self/fd/" G_STRINGIFY(FILES_PLAN_FD)) < 0 ||
        !plan_is_whole(&plan))
        errx(EXIT_FAILURE, "this serves the files of a guest; use 'heddle run'");

    bool has_slots = plan_next(&plan, PLAN_KEPT, NULL);
    char *complaint = view_init(&plan) ?: has_slots ? NULL : view_grant(0, &plan);
    if (complaint)
        errx(EXIT_FAILURE, "%s", complaint);
    callers_init(has_slots);
    while (step())
        continue;
    return EXIT_SUCCESS;
}
