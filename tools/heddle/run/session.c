// SPDX-License-Identifier: MIT
/* The host's side of the protocol: one loop that waits for QEMU, the streams and signals. */
#include "tools/heddle/run/session.h"

#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/stream.h"
#include "tools/heddle/common/clock.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/keep/kept.h"
#include "tools/heddle/machine/debugger.h"
#include "tools/heddle/machine/folders.h"
#include "tools/heddle/machine/guest.h"
#include "tools/heddle/run/request.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* A command that outlives a signal by this long has survived it, and a pause must not end it. */
#define IMPATIENT_SECONDS (4 * STUCK_SECONDS)

enum phase {
    QUEUING, /* for a slot of the guest that is kept */
    BOOTING,
    AWAITING_DEBUGGER,
    RUNNING,
    FLUSHING, /* the command has ended, and its output is still on its way */
    DONE,
};

struct session {
    const struct run_options *options;
    char *directory;
    enum phase phase;
    bool has_booted;
    uint64_t start_ns;
    int wait_status;
    enum trouble trouble;
    char *failure; /* what a keeper or the file server gave as its reason */

    struct guest *guest; /* NULL if `heddle up` keeps it */
    struct channel channel;
    struct stream streams[STREAM_COUNT];
    struct terminal terminal;

    int signals; /* a signalfd */
    int ticks;   /* a timerfd */
    /* Ticks come each second. Those missed while this process was stopped do not count. */
    unsigned silent_ticks;
    int end_signal;           /* the last that asked the command to end */
    unsigned impatient_ticks; /* how many more of them that signal holds for */
    int last_signal;          /* the last one that was forwarded */
    uint64_t output_at_tick;  /* how much had been written at the last tick */
};

/* The streams come first, at their own numbers. */
enum {
    WAIT_CHANNEL = STREAM_COUNT,
    WAIT_GUEST,
    WAIT_SIGNALS = WAIT_GUEST + GUEST_WAITS,
    WAIT_TICKS,
    WAIT_COUNT,
};

static bool is_over(const struct session *session)
{
    return session->phase == DONE || session->trouble;
}

static void watch_signals_and_time(struct session *session)
{
    static const int watched[] = {SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof(watched) / sizeof(watched[0]); i++)
        sigaddset(&set, watched[i]);
    /* Under nohup, a hang-up stays ignored. */
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGPIPE, SIG_IGN);

    struct itimerspec each_second = {{1, 0}, {1, 0}};
    session->signals = signalfd(-1, &set, SFD_CLOEXEC);
    session->ticks = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (session->signals < 0 || timerfd_settime(session->ticks, 0, &each_second, NULL) < 0)
        die(EXIT_HEDDLE, "cannot watch for signals: %m");
}

static void start_command(struct session *session)
{
    request_send(&session->channel, &session->terminal, session->directory, session->options);
    for (int i = 0; i < STREAM_COUNT; i++)
        stream_init(&session->streams[i], &session->channel, i,
                    i == STDIN_FILENO ? STREAM_SOURCE : STREAM_SINK, i);
    session->phase = RUNNING;
    session->has_booted = true;
    if (session->options->boot_ns)
        *session->options->boot_ns = clock_now_ns() - session->start_ns;
}

/* Whoever works on a driver wants the kernel's warnings too, as on a serial console. */
static void show_notice(struct session *session, enum notice kind, const char *line, size_t length)
{
    bool wants_console = session->options->rescue || session->options->no_driver;

    if (kind == NOTICE_CARD || (wants_console && session->has_booted))
        log_print(line, length);
    else if (memmem(line, length, DRIVER_MARK, strlen(DRIVER_MARK)))
        session->has_booted = true;
}

static void hear_log(enum notice kind, const char *line, void *session)
{
    show_notice(session, kind, line, strlen(line));
}

static bool accept_while_booting(struct session *session, const struct frame *frame)
{
    if (frame->header.type == FRAME_READY) {
        start_command(session);
        return true;
    }
    if (frame->header.type != FRAME_SYMBOLS || !session->options->gdb)
        return false;
    debugger_invite(&session->guest->qmp, session->options, frame->payload, frame->header.size);
    session->phase = AWAITING_DEBUGGER;
    return true;
}

static bool accept_exit(struct session *session, const struct frame *frame)
{
    struct exit_report ending;
    struct stream *input = &session->streams[STDIN_FILENO];
    if (session->phase != RUNNING || !frame_read(frame, &ending, sizeof(ending)))
        return false;
    /* If stdin is a file, the next program goes on where this one stopped. */
    if (ending.input_used < input->total)
        lseek(STDIN_FILENO, -(off_t)(input->total - ending.input_used), SEEK_CUR);
    stream_stop(input);
    session->wait_status = ending.wait_status;
    session->phase = FLUSHING;
    return true;
}

static bool accept_frame(struct session *session, const struct frame *frame)
{
    if (frame->header.type == FRAME_FAILURE) {
        session->failure = format("%.*s", (int)frame->header.size, frame->payload);
        return false;
    }
    if (session->phase == QUEUING) {
        session->phase = BOOTING;
        return frame->header.type == FRAME_HEARTBEAT;
    }
    if (frame->header.type == FRAME_NOTICE && !session->guest) {
        show_notice(session, frame->header.value, frame->payload, frame->header.size);
        return true;
    }
    if (session->phase == BOOTING)
        return accept_while_booting(session, frame);
    if (session->phase == AWAITING_DEBUGGER)
        return false;
    switch (frame->header.type) {
    case FRAME_HEARTBEAT:
        return true;
    case FRAME_EXIT:
        return accept_exit(session, frame);
    default:
        return stream_accept(&session->streams[frame->header.stream], frame);
    }
}

static void receive(struct session *session, short revents)
{
    bool connected = channel_transfer(&session->channel, revents);
    struct frame frame;
    enum receive_result result;
    if (session->guest && (revents & POLLIN))
        guest_catch_up(session->guest);
    while ((result = channel_receive(&session->channel, &frame)) != RECEIVED_NOTHING) {
        if (result == RECEIVED_GARBAGE || !accept_frame(session, &frame)) {
            session->trouble = TROUBLE_GARBLED;
            return;
        }
        if (frame.header.type != FRAME_NOTICE)
            session->silent_ticks = 0;
    }
    if (!connected)
        session->trouble = TROUBLE_GONE;
}

static void send_window_size(struct session *session)
{
    struct winsize size;
    if (session->phase == RUNNING && ioctl(session->terminal.fd, TIOCGWINSZ, &size) == 0)
        channel_send(&session->channel,
                     (struct frame_header){.type = FRAME_RESIZE, .size = sizeof(size)}, &size);
}

static void take_signal(struct session *session)
{
    struct signalfd_siginfo info;
    if (read(session->signals, &info, sizeof(info)) != sizeof(info))
        return;
    if (info.ssi_signo == SIGWINCH) {
        send_window_size(session);
    } else if (session->phase == RUNNING) {
        session->last_signal = info.ssi_signo;
        if (signal_asks_to_end(info.ssi_signo)) {
            session->end_signal = info.ssi_signo;
            session->impatient_ticks = IMPATIENT_SECONDS;
        }
        channel_send(&session->channel,
                     (struct frame_header){.type = FRAME_SIGNAL, .value = info.ssi_signo}, NULL);
    } else {
        /* There is no command to take it, so it ends the run. */
        session->wait_status = W_EXITCODE(0, info.ssi_signo);
        session->phase = DONE;
    }
}

/* A program that a signal has killed does not wait for a reader that has stopped reading. */
static bool killed_with_output_stuck(struct session *session)
{
    const struct stream *out = &session->streams[STDOUT_FILENO];
    const struct stream *err = &session->streams[STDERR_FILENO];
    uint64_t before = session->output_at_tick;
    session->output_at_tick = out->total + err->total;
    return session->phase == FLUSHING && WIFSIGNALED(session->wait_status) &&
           WTERMSIG(session->wait_status) == session->last_signal &&
           (out->pending.size || err->pending.size) && session->output_at_tick == before;
}

static void take_tick(struct session *session)
{
    uint64_t unused;
    if (read(session->ticks, &unused, sizeof(unused)) < 0)
        return;
    session->silent_ticks += session->phase != QUEUING;
    session->impatient_ticks -= session->impatient_ticks != 0;
    if (killed_with_output_stuck(session)) {
        session->phase = DONE;
    } else if (session->impatient_ticks && session->silent_ticks > STUCK_SECONDS) {
        session->wait_status = W_EXITCODE(0, session->end_signal);
        session->phase = DONE;
    } else if (session->phase == AWAITING_DEBUGGER &&
               debugger_has_continued(&session->guest->qmp)) {
        channel_send(&session->channel, (struct frame_header){.type = FRAME_CONTINUE}, NULL);
        session->phase = BOOTING;
    } else if (!session->options->gdb && session->silent_ticks >= SILENCE_LIMIT) {
        session->trouble = TROUBLE_SILENT;
    }
}

/* The file server speaks only when data is lost. */
static void attend_guest(struct session *session, const struct pollfd *waits)
{
    struct frame frame;

    guest_attend(session->guest, waits);
    if (channel_receive(&session->guest->files.channel, &frame) == RECEIVED_FRAME &&
        !accept_frame(session, &frame))
        session->trouble = TROUBLE_GARBLED;
}

static void step(struct session *session)
{
    struct pollfd waits[WAIT_COUNT] = {
        [WAIT_CHANNEL] = channel_pollfd(&session->channel),
        [WAIT_GUEST... WAIT_SIGNALS - 1] = {.fd = -1},
        [WAIT_SIGNALS] = {session->signals, POLLIN, 0},
        [WAIT_TICKS] = {session->ticks, POLLIN, 0},
    };
    for (int i = 0; i < STREAM_COUNT; i++)
        waits[i] = stream_pollfd(&session->streams[i]);
    if (session->guest)
        guest_pollfds(session->guest, &waits[WAIT_GUEST]);
    if (session->phase != RUNNING || !terminal_claim_input(&session->terminal))
        waits[STDIN_FILENO].fd = -1;
    if (poll(waits, WAIT_COUNT, -1) < 0)
        return;

    for (int i = 0; i < STREAM_COUNT; i++) {
        if (waits[i].revents)
            stream_transfer(&session->streams[i]);
    }
    if (session->guest)
        attend_guest(session, &waits[WAIT_GUEST]);
    if (waits[WAIT_SIGNALS].revents && !is_over(session))
        take_signal(session);
    if (waits[WAIT_TICKS].revents && !is_over(session))
        take_tick(session);
    if (waits[WAIT_CHANNEL].revents && !is_over(session))
        receive(session, waits[WAIT_CHANNEL].revents);

    if (session->phase == FLUSHING && session->streams[STDOUT_FILENO].finished &&
        session->streams[STDERR_FILENO].finished)
        session->phase = DONE;
}

static _Noreturn void fail(struct session *session)
{
    const char *reason = session->failure;

    if (!reason)
        reason = session->guest ? guest_fail(session->guest, session->trouble)
                                : trouble_describe(session->trouble);
    else if (session->guest)
        guest_stop(session->guest);

    /* What the command printed before the guest failed is often the best clue. */
    for (int i = STDOUT_FILENO; i < STREAM_COUNT; i++) {
        struct pollfd output;
        while ((output = stream_pollfd(&session->streams[i])).fd >= 0 &&
               poll(&output, 1, LAST_WORDS_MILLISECONDS) > 0)
            stream_transfer(&session->streams[i]);
    }
    terminal_restore(&session->terminal);
    die(EXIT_HEDDLE, "%s", reason);
}

/* The command saw only a pipe, so it cannot have noticed a full disk or an unreadable input. */
static void check_streams(const struct session *session)
{
    static const char *const actions[] = {"read stdin", "write to stdout", "write to stderr"};
    for (int i = 0; i < STREAM_COUNT; i++) {
        int error = session->streams[i].error;
        /* nohup leaves a stdin that is not open for reading. */
        bool harmless = error == EPIPE || (i == STDIN_FILENO && error == EBADF);
        if (error && !harmless)
            die(EXIT_HEDDLE, "cannot %s: %s", actions[i], strerror(error));
    }
}

static void reach_guest(struct session *session, struct run_options *options)
{
    static struct guest own_guest;
    struct buffer folders = {0};

    session->directory = getcwd(NULL, 0);
    if (!session->directory)
        die(EXIT_HEDDLE, "cannot find the current directory: %m");
    folders_choose(&folders, session->directory, &options->shares);

    /* The cards of a guest that is kept have no debug port. */
    session->channel.fd = options->debugger ? -1 : kept_connect(options);
    if (session->channel.fd < 0) {
        own_guest.log.notify = hear_log;
        own_guest.log.context = session;
        session->guest = &own_guest;
        session->channel.fd = guest_boot(session->guest, options, &folders);
    } else {
        session->phase = QUEUING;
        channel_send(&session->channel,
                     (struct frame_header){.type = FRAME_PLAN, .size = folders.size}, folders.data);
    }
    buffer_free(&folders);
}

int session_run(struct run_options *options)
{
    struct session session = {.options = options, .phase = BOOTING, .start_ns = clock_now_ns()};
    watch_signals_and_time(&session);
    reach_guest(&session, options);
    while (!is_over(&session))
        step(&session);
    if (session.phase != DONE)
        fail(&session);

    if (session.guest)
        guest_stop(session.guest);
    terminal_restore(&session.terminal);
    check_streams(&session);

    const char *bug = session.guest ? guest_find_bug(session.guest) : NULL;
    if (bug)
        die(EXIT_HEDDLE, "%s", bug);
    return session.wait_status;
}
