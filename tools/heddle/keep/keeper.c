// SPDX-License-Identifier: MIT
/* `heddle up` and `heddle down`. The keeper owns a guest, and relays for each `heddle run`. */
#include "tools/heddle/keep/keeper.h"

#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/relay.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/startup.h"
#include "tools/heddle/keep/kept.h"
#include "tools/heddle/machine/guest.h"
#include "tools/heddle/machine/kernel.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define BACKLOG_LIMIT (4 * (size_t)STREAM_WINDOW)

static struct keeper {
    struct guest guest;
    struct relay relay;
    int listener;
    int signals; /* a signalfd */
    int starter; /* a pipe to the waiting `heddle up`; -1 once the guest is ready */
    uint32_t admissions[SLOT_COUNT]; /* how many callers each slot has had */
} the_keeper;

enum {
    WAIT_GUEST = RELAY_WAITS,
    WAIT_LISTENER = WAIT_GUEST + GUEST_WAITS,
    WAIT_SIGNALS,
    WAIT_COUNT,
};

static bool is_booting(const struct keeper *keeper)
{
    return keeper->starter >= 0;
}

static _Noreturn void end(struct keeper *keeper, const char *reason)
{
    close(keeper->listener);
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
        if (keeper->relay.branches[slot].channel.fd >= 0)
            channel_fail(&keeper->relay.branches[slot].channel, reason);
    }
    die(EXIT_HEDDLE, "%s", reason);
}

/* The commands share the cards, so each hears of them. One that does not listen misses lines. */
static void tell_callers(enum notice kind, const char *line, void *context)
{
    struct keeper *keeper = context;
    struct frame_header header = {.type = FRAME_NOTICE, .value = kind, .size = strlen(line)};

    if (is_booting(keeper) && kind == NOTICE_CARD)
        log_print(line, strlen(line));
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
        struct branch *branch = &keeper->relay.branches[slot];

        if (branch->channel.fd >= 0 && branch->far_end_open &&
            branch->channel.outgoing.size < BACKLOG_LIMIT)
            channel_send(&branch->channel, header, line);
    }
}

/* Until now, the terminal's Ctrl-C could end the boot, and a failure could be printed. */
static void detach(struct keeper *keeper)
{
    int null = open("/dev/null", O_RDWR);
    if (null < 0 || chdir("/") < 0 || setsid() < 0)
        die(EXIT_HEDDLE, "cannot go into the background: %m");
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    keeper->guest.console.echo = keeper->guest.messages.echo = false;
    close(null);
    if (write(keeper->starter, "", 1) < 0)
        exit(EXIT_HEDDLE);
    close(keeper->starter);
    keeper->starter = -1;
}

/* SLOT_COUNT if there is none. Callers then wait in the listener's queue. */
static unsigned find_free_slot(const struct keeper *keeper)
{
    unsigned slot = 0;

    while (slot < SLOT_COUNT && !relay_slot_is_free(&keeper->relay, slot))
        slot++;
    return slot;
}

/* The heartbeat tells the caller that its wait is over. */
static void admit(struct keeper *keeper, unsigned slot)
{
    int caller = accept4(keeper->listener, NULL, NULL, SOCK_NONBLOCK);

    if (caller < 0)
        return;
    keeper->admissions[slot]++;
    relay_connect(&keeper->relay, slot, caller);
    channel_send(&keeper->relay.branches[slot].channel,
                 (struct frame_header){.type = FRAME_HEARTBEAT}, NULL);
    channel_send(&keeper->relay.trunk, (struct frame_header){.type = FRAME_OPEN, .slot = slot},
                 NULL);
}

/* A command's folders are writable from its plan until its caller leaves, whatever the guest says.
 */
static bool tell_file_server(const struct frame *frame)
{
    struct frame_header header = frame->header;

    header.value = the_keeper.admissions[header.slot];
    if (header.type == FRAME_PLAN || header.type == FRAME_CLOSE)
        channel_send(&the_keeper.guest.files.channel, header, frame->payload);
    return header.type != FRAME_PLAN;
}

/* A plan that is in force goes on to the guest, and a failure to the caller. */
static void hear_file_server(struct keeper *keeper)
{
    struct frame frame;

    while (channel_receive(&keeper->guest.files.channel, &frame) == RECEIVED_FRAME) {
        struct channel *caller = &keeper->relay.branches[frame.header.slot].channel;

        if (caller->fd >= 0 && frame.header.value == keeper->admissions[frame.header.slot])
            channel_send(frame.header.type == FRAME_PLAN ? &keeper->relay.trunk : caller,
                         frame.header, frame.payload);
    }
}

static enum trouble receive(struct keeper *keeper)
{
    struct frame frame;
    enum receive_result result;

    while ((result = channel_receive(&keeper->relay.trunk, &frame)) == RECEIVED_FRAME) {
        if (is_booting(keeper) && frame.header.type == FRAME_READY)
            detach(keeper);
        else if (!relay_accept(&keeper->relay, &frame))
            return TROUBLE_GARBLED;
    }
    return result == RECEIVED_GARBAGE ? TROUBLE_GARBLED : TROUBLE_NONE;
}

/* A command's caller minds the guest's silence, but one that waits for a slot cannot. */
static enum trouble step(struct keeper *keeper)
{
    unsigned slot = find_free_slot(keeper);
    bool is_closed = is_booting(keeper) || slot == SLOT_COUNT;
    struct pollfd waits[WAIT_COUNT] = {
        [WAIT_LISTENER] = {is_closed ? -1 : keeper->listener, POLLIN, 0},
        [WAIT_SIGNALS] = {keeper->signals, POLLIN, 0},
    };
    relay_pollfds(&keeper->relay, waits);
    guest_pollfds(&keeper->guest, &waits[WAIT_GUEST]);
    if (poll(waits, WAIT_COUNT, is_closed ? SILENCE_LIMIT * 1000 : -1) == 0)
        return TROUBLE_SILENT;

    if (waits[WAIT_SIGNALS].revents) {
        guest_stop(&keeper->guest);
        end(keeper, "the guest was ended, as by 'heddle down'");
    }
    guest_attend(&keeper->guest, &waits[WAIT_GUEST]);
    hear_file_server(keeper);
    bool connected = relay_transfer(&keeper->relay, waits);
    if (waits[SLOT_COUNT].revents & POLLIN)
        guest_catch_up(&keeper->guest);
    enum trouble trouble = receive(keeper);
    if (waits[WAIT_LISTENER].revents)
        admit(keeper, slot);
    return connected ? trouble : TROUBLE_GONE;
}

static int watch_for_end(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGPIPE, SIG_IGN);

    int fd = signalfd(-1, &set, SFD_CLOEXEC);
    if (fd < 0)
        die(EXIT_HEDDLE, "cannot watch for signals: %m");
    return fd;
}

static _Noreturn void keep(struct run_options *options, int starter)
{
    struct keeper *keeper = &the_keeper;

    keeper->starter = starter;
    keeper->signals = watch_for_end();
    keeper->listener = kept_listen(options);
    if (keeper->listener < 0) {
        /* Connecting checks that it has the settings that were asked for. */
        kept_connect(options);
        report("a guest is up already");
        exit(EXIT_SUCCESS);
    }
    keeper->guest.log.notify = tell_callers;
    keeper->guest.log.context = keeper;
    relay_init(&keeper->relay, guest_boot(&keeper->guest, options, &(struct buffer){0}));
    keeper->relay.inspect = tell_file_server;

    enum trouble trouble;
    while ((trouble = step(keeper)) == TROUBLE_NONE)
        continue;
    end(keeper, guest_fail(&keeper->guest, trouble));
}

int up_main(int argc, char **argv)
{
    struct run_options options;
    const char *complaint = options_parse_up(&options, argc, argv);
    if (complaint)
        die(EXIT_HEDDLE, "%s", complaint);
    if (options.help) {
        options_print_up_help();
        return EXIT_SUCCESS;
    }

    /* The keeper outlives its caller, who may be waiting for a pipe to close. */
    closefrom(STDERR_FILENO + 1);
    fill_standard_descriptors();
    kernel_prepare(&options);
    signal(SIGCHLD, SIG_DFL);
    int ends[2];
    pid_t pid = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();
    if (pid < 0)
        die(EXIT_HEDDLE, "cannot start the guest's keeper: %m");
    close(ends[pid != 0]);
    if (pid == 0)
        keep(&options, ends[1]);

    char ready;
    int status;
    if (read(ends[0], &ready, 1) == 1)
        return EXIT_SUCCESS;
    return waitpid(pid, &status, 0) == pid && WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_HEDDLE;
}

int down_main(int argc, char **argv)
{
    if (asks_for_help(argc, argv))
        puts("Usage: heddle down\n\nEnds the guest that 'heddle up' started, and its commands.");
    else if (argc > 1)
        die(EXIT_HEDDLE, "'heddle down' takes no arguments");
    else if (!kept_end())
        report("no guest is up");
    return EXIT_SUCCESS;
}
