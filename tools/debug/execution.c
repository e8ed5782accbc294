// SPDX-License-Identifier: MIT
/* Turns the cards' stops into GDB's. Those that GDB did not ask for pass unseen. */
#include "tools/debug/session.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/run/watch.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* GDB has numbers of its own. */
enum gdb_signal {
    GDB_SIGINT = 2,
    GDB_SIGILL = 4,
    GDB_SIGTRAP = 5,
    GDB_SIGABRT = 6,
    GDB_SIGBUS = 10,
    GDB_SIGSEGV = 11,
};

static void await_any(struct pollfd *fds, size_t count)
{
    if (TEMP_FAILURE_RETRY(poll(fds, count, -1)) < 0)
        die(EXIT_HEDDLE, "cannot wait: %m");
}

bool session_await(const struct session *session, int fd)
{
    struct pollfd fds[] = {{fd, POLLIN, 0}, {session->command_fd, POLLIN, 0}};

    await_any(fds, 2);
    return !fds[1].revents;
}

static void report_stop(struct session *session, enum gdb_signal signal, uint32_t item,
                        const char *reason)
{
    session->selected = session->followed = item;
    remote_send(&session->remote, "T%02xthread:%x;%s", signal, item + 1, reason);
}

static void report_fault(struct session *session)
{
#define DESCRIBE(name, value, description) [value] = (description),
    static const char *const descriptions[] = {HEDDLE_STATUS_LIST(DESCRIBE)};
#undef DESCRIBE
    const struct heddle_debug_event *stop = &session->card.stop;
    bool is_known = stop->status < sizeof(descriptions) / sizeof(descriptions[0]);
    char text[160];

    snprintf(text, sizeof(text), "The kernel failed: %s (address 0x%llx)\n",
             is_known ? descriptions[stop->status] : "unknown status", stop->address);
    remote_send_hex(&session->remote, "O", text, strlen(text));
    report_stop(session,
                stop->status == HEDDLE_STATUS_MISALIGNED            ? GDB_SIGBUS
                : stop->status == HEDDLE_STATUS_ILLEGAL_INSTRUCTION ? GDB_SIGILL
                : stop->status == HEDDLE_STATUS_TRAP                ? GDB_SIGABRT
                                                                    : GDB_SIGSEGV,
                stop->item, "");
}

/* True if the launch has another program than GDB knows. GDB will set its breakpoints anew. */
static bool adopt_program(struct session *session)
{
    const struct heddle_debug_event *stop = &session->card.stop;

    if (stop->program == session->program && stop->code == session->code)
        return false;
    session->program = stop->program;
    session->code = stop->code;
    breakpoints_clear(&session->breakpoints);
    return true;
}

void session_report_launch(struct session *session)
{
    adopt_program(session);
    report_stop(session, GDB_SIGTRAP, session->card.stop.item, "");
}

/* False if it is none for GDB. */
static bool report_event(struct session *session, bool is_interrupted)
{
    struct card *card = &session->card;
    uint32_t item = session->followed;

    if (card->stop.reason == HEDDLE_STOP_LAUNCH && adopt_program(session)) {
        report_stop(session, GDB_SIGTRAP, card->stop.item, "library:;");
        return true;
    }
    if (card->stop.reason == HEDDLE_STOP_LAUNCH)
        breakpoints_install(session->breakpoints, card);

    if (card->stop.reason == HEDDLE_STOP_FAULT)
        report_fault(session);
    else if (card->stop.reason == HEDDLE_STOP_STEP)
        report_stop(session, GDB_SIGTRAP, card->stop.item, "");
    else if (card->stop.reason == HEDDLE_STOP_BREAKPOINT &&
             breakpoints_choose_item(session->breakpoints, card, &item))
        report_stop(session, GDB_SIGTRAP, item, "");
    else if (is_interrupted)
        report_stop(session, GDB_SIGINT, card->stop.item, "");
    else
        return false;
    return true;
}

static void report_exit(struct session *session)
{
    int status = watch_wait();

    if (WIFEXITED(status))
        remote_send(&session->remote, "W%02x", WEXITSTATUS(status));
    else
        remote_send(&session->remote, "X%02x", WTERMSIG(status));
}

bool session_resume(struct session *session, enum heddle_debug_command how, uint32_t item)
{
    struct card *card = &session->card;
    bool is_interrupted = false;

    if (how != HEDDLE_DEBUG_CONTINUE)
        session->followed = item;
    card_command(card, how, item, 0);
    for (;;) {
        struct pollfd fds[] = {{session->remote.socket, POLLIN, 0},
                               {card_descriptor(card), POLLIN, 0},
                               {session->command_fd, POLLIN, 0}};

        if (!remote_has_input(&session->remote))
            await_any(fds, 3);
        if (remote_has_input(&session->remote) || fds[0].revents) {
            int byte = remote_read(&session->remote);

            if (byte == EOF)
                return false;
            if (byte == REMOTE_INTERRUPT)
                card_command(card, HEDDLE_DEBUG_INTERRUPT, 0, 0);
            is_interrupted |= byte == REMOTE_INTERRUPT;
        } else if (fds[2].revents) {
            report_exit(session);
            return false;
        } else if (card_receive(card)) {
            if (report_event(session, is_interrupted))
                return true;
            card_command(card, HEDDLE_DEBUG_GO_ON, 0, 0);
        }
    }
}
