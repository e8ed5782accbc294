// SPDX-License-Identifier: MIT
/*
 * A guest that `heddle up` keeps. Each command gets what a boot would have given it: a first
 * process of its own, whose end ends all the others, and mounts of its own.
 */
#include "qemu-device/guest/init/init.h"
#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/relay.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLOT_FD 3

/* This process holds the socket until all of the command's processes are gone, and with it the
 * slot. */
static _Noreturn void run_slot(unsigned slot, int fd)
{
    static struct channel channel = {.fd = SLOT_FD};
    static struct buffer plan;

    dup2(fd, SLOT_FD);
    closefrom(SLOT_FD + 1);
    signal(SIGCHLD, SIG_DFL);
    give_up_through(&channel);
    prctl(PR_SET_NAME, format(SLOT_NAME "%u", slot));

    pid_t first = unshare(CLONE_NEWPID) < 0 ? -1 : fork();
    if (first < 0)
        give_up("cannot start the command's first process: %m");
    if (first > 0) {
        waitpid(first, NULL, 0);
        _exit(EXIT_SUCCESS);
    }
    /* The host sends nothing more until it hears READY. */
    struct frame frame = await_frame(&channel, FRAME_PLAN);
    buffer_append(&plan, frame.payload, frame.header.size);
    enter_slot_files(&plan);
    serve(&channel);
}

static bool open_slot(struct relay *relay, unsigned slot)
{
    int ends[2];

    if (!relay_slot_is_free(relay, slot))
        return false;
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) < 0 ? -1 : fork();
    if (pid < 0)
        give_up("cannot start a command: %m");
    if (pid == 0)
        run_slot(slot, ends[1]);
    close(ends[1]);
    relay_connect(relay, slot, ends[0]);
    return true;
}

static void step(struct relay *relay)
{
    struct pollfd waits[RELAY_WAITS];
    struct frame frame;
    enum receive_result result;

    relay_pollfds(relay, waits);
    if (poll(waits, RELAY_WAITS, -1) < 0)
        give_up("cannot wait: %m");
    if (!relay_transfer(relay, waits))
        give_up("the host has gone");
    while ((result = channel_receive(&relay->trunk, &frame)) != RECEIVED_NOTHING) {
        bool accepted = result == RECEIVED_FRAME &&
                        (frame.header.type == FRAME_OPEN ? open_slot(relay, frame.header.slot)
                                                         : relay_accept(relay, &frame));
        if (!accepted)
            give_up("the host broke the protocol");
    }
}

void serve_slots(int port)
{
    static struct relay relay;

    /* The kernel then reaps the slots' processes. */
    signal(SIGCHLD, SIG_IGN);
    relay_init(&relay, port);
    channel_send(&relay.trunk, (struct frame_header){.type = FRAME_READY}, NULL);
    for (;;)
        step(&relay);
}
