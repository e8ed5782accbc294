// SPDX-License-Identifier: MIT
/* Watches a guest from outside, so as to say why it stopped. */
#include "tools/heddle/machine/guest.h"

#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/protocol.h"
#include "tools/heddle/machine/debugger.h"
#include "tools/heddle/machine/planner.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CATCH_UP_READS 64

int guest_boot(struct guest *guest, const struct run_options *options, const struct buffer *folders)
{
    struct buffer plan = {0};

    planner_add_machine(&plan, options);
    buffer_append(&plan, folders->data, folders->size);
    int messages = qemu_start(&guest->qemu, options, &plan);
    file_server_start(&guest->files, &guest->qemu, &plan, messages);
    buffer_free(&plan);

    compilers_offer(&guest->compilers, guest->qemu.links[LINK_COMPILER]);
    guest->options = options;
    guest->qmp.fd = guest->qemu.links[LINK_QMP];
    guest->control.fd = guest->qemu.links[LINK_CONTROL];
    guest->console.fd = guest->qemu.links[LINK_CONSOLE];
    guest->log.options = options;
    guest->console.is_console = true;
    guest->console.echo = options->verbose;
    guest->messages.fd = guest->qemu.links[LINK_MESSAGES];
    guest->messages.echo = options->verbose || options->traces.count;
    return guest->qemu.links[LINK_PORT];
}

void guest_pollfds(const struct guest *guest, struct pollfd *waits)
{
    waits[0] = (struct pollfd){guest->console.fd, POLLIN, 0};
    waits[1] = (struct pollfd){guest->messages.fd, POLLIN, 0};
    waits[2] = (struct pollfd){guest->control.fd, POLLIN, 0};
    waits[3] = channel_pollfd(&guest->files.channel);
    tunnel_pollfds(&guest->compilers, &waits[4]);
}

void guest_attend(struct guest *guest, const struct pollfd *waits)
{
    if (waits[0].revents)
        log_read(&guest->log, &guest->console);
    if (waits[1].revents)
        log_read(&guest->log, &guest->messages);
    if (waits[2].revents)
        control_serve(&guest->control, &guest->qmp, guest->options);
    /* QEMU notices that too, and ends. */
    if (waits[3].revents && !channel_transfer(&guest->files.channel, waits[3].revents))
        channel_close(&guest->files.channel);
    tunnel_transfer(&guest->compilers, &waits[4]);
}

/* The limit keeps a guest that never stops talking from starving everything else. */
void guest_catch_up(struct guest *guest)
{
    for (int i = 0; i < CATCH_UP_READS; i++) {
        if (!log_read(&guest->log, &guest->console) && !log_read(&guest->log, &guest->messages))
            break;
    }
}

int guest_stop(struct guest *guest)
{
    int status = qemu_stop(&guest->qemu);
    file_server_stop(&guest->files);
    tunnel_close(&guest->compilers);
    if (guest->options->qmp)
        unlink(guest->options->qmp);
    debugger_clean_up();
    while (log_read(&guest->log, &guest->console) || log_read(&guest->log, &guest->messages))
        continue;
    return status;
}

/* QEMU closes the port before it exits, so let it finish: its own status tells what happened. */
static void await_last_words(struct guest *guest)
{
    struct pollfd messages = {guest->messages.fd, POLLIN, 0};
    while (guest->messages.fd >= 0 && poll(&messages, 1, LAST_WORDS_MILLISECONDS) > 0)
        log_read(&guest->log, &guest->messages);
}

const char *trouble_describe(enum trouble trouble)
{
    if (trouble == TROUBLE_SILENT)
        return format("the guest has not answered for %d seconds", SILENCE_LIMIT);
    if (trouble == TROUBLE_GARBLED)
        return "the guest broke the protocol";
    return "the guest stopped before the command had ended";
}

static const char *explain(const struct guest *guest, enum trouble trouble, int qemu_status)
{
    if (guest->log.cause)
        return guest->log.cause;
    if (trouble == TROUBLE_GONE && WIFSIGNALED(qemu_status))
        return format("QEMU died (%s)", strsignal(WTERMSIG(qemu_status)));
    if (trouble == TROUBLE_GONE && WEXITSTATUS(qemu_status) != 0)
        return format("QEMU failed (%s)", guest->messages.last_line);
    return trouble_describe(trouble);
}

static char *name_log(const struct guest *guest, const char *reason)
{
    char *path = log_save(&guest->log);
    return path ? format("%s; the log is in %s", reason, path)
                : format("%s; cannot save the log: %m", reason);
}

char *guest_fail(struct guest *guest, enum trouble trouble)
{
    if (trouble == TROUBLE_GONE)
        await_last_words(guest);
    return name_log(guest, explain(guest, trouble, guest_stop(guest)));
}

char *guest_find_bug(const struct guest *guest)
{
    char *bug = log_describe_bug(&guest->log), *line = bug ? name_log(guest, bug) : NULL;

    free(bug);
    return line;
}
