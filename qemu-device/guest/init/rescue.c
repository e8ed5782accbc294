// SPDX-License-Identifier: MIT
/*
 * `heddle run --rescue`. A supervisor stands between init and the command, so init still sees one
 * process with one set of streams. It runs the command while it reads the kernel's log, then a
 * shell if anything went wrong, and ends as the command did.
 */
#include "qemu-device/guest/init/init.h"
#include "qemu-device/guest/protocol/kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PANIC_ON_OOPS    "/proc/sys/kernel/panic_on_oops"
#define LOOKS_PER_SECOND 10
/* The kernel refuses a read that is too small for a whole record. */
#define RECORD_MAX 8192

static const char *boot_failure;

static _Noreturn void fail(const char *what)
{
    dprintf(STDERR_FILENO, "heddle: %s: %m\n", what);
    _exit(EXIT_HEDDLE);
}

void rescue_survive_oopses(void)
{
    set_kernel_value(PANIC_ON_OOPS, "0");
}

void rescue_boot(const char *failure)
{
    boot_failure = failure;
}

/* Returns the worst since the last call. A record is "FIELDS;MESSAGE". */
static enum kernel_news read_news(int log)
{
    enum kernel_news worst = KERNEL_FINE;
    char record[RECORD_MAX];
    ssize_t size;

    /* EPIPE says that records were lost. */
    while ((size = read(log, record, sizeof(record) - 1)) > 0 || (size < 0 && errno == EPIPE)) {
        record[size < 0 ? 0 : size] = '\0';
        const char *message = strchr(record, ';');
        enum kernel_news news = message ? kernel_log_classify(message + 1) : KERNEL_FINE;

        worst = news > worst ? news : worst;
    }
    return worst;
}

static bool is_deaf(pid_t pid)
{
    struct thread_status status;

    return thread_look(pid, &status) && status.state == 'D';
}

/*
 * Waits for the command, and returns why a shell is due, or NULL. An oops leaves locks held, so
 * the command may never end after one, or take a signal.
 */
static const char *await_command(pid_t pid, int log, const sigset_t *signals, int *status)
{
    static const char *const reasons[] = {
        [KERNEL_PROBE_FAILED] = "a driver's probe failed",
        [KERNEL_BUG] = "the kernel reported a bug",
        [KERNEL_OOPS] = "the kernel had an oops",
    };
    const struct timespec pause = {.tv_nsec = 1000000000 / LOOKS_PER_SECOND};
    enum kernel_news worst = KERNEL_FINE;
    int end_signal = 0, stuck_looks = 0;
    bool has_ended = false;

    while (!has_ended && stuck_looks < STUCK_SECONDS * LOOKS_PER_SECOND) {
        int number = sigtimedwait(signals, NULL, &pause);

        has_ended = waitpid(pid, status, WNOHANG) == pid;
        enum kernel_news news = read_news(log);
        worst = news > worst ? news : worst;
        if (signal_asks_to_end(number))
            end_signal = number;
        else if (end_signal && !is_deaf(pid))
            end_signal = 0;
        stuck_looks = end_signal || worst == KERNEL_OOPS ? stuck_looks + 1 : 0;
    }
    if (!has_ended) {
        kill(pid, SIGKILL);
        *status = W_EXITCODE(0, end_signal ?: SIGKILL);
    }

    /* Whoever asks it to end does not wait to type, unless that was by Ctrl-C. */
    int number = WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
    if (number == SIGTERM || number == SIGHUP)
        return NULL;
    if (worst >= KERNEL_BUG)
        *status = W_EXITCODE(EXIT_HEDDLE, 0);
    if (worst != KERNEL_FINE)
        return reasons[worst];
    if (!has_ended)
        return "the command is stuck in the kernel";
    return *status && !signal_asks_to_end(number) ? "the command failed" : NULL;
}

/* Returns 0 in the child, which takes signals again. */
static pid_t fork_child(void)
{
    pid_t pid = fork();
    sigset_t none;

    if (pid < 0)
        fail("cannot start a process");
    sigemptyset(&none);
    if (pid == 0)
        sigprocmask(SIG_SETMASK, &none, NULL);
    return pid;
}

/* A shell with job control has a process group of its own, which these signals do not reach. */
static int await_shell(pid_t pid, const sigset_t *signals)
{
    int status;

    while (waitpid(pid, &status, WNOHANG) != pid) {
        int number = sigwaitinfo(signals, NULL);

        if (number == SIGTERM || number == SIGHUP)
            return W_EXITCODE(0, number);
    }
    return status;
}

static _Noreturn void end_like(int status)
{
    set_kernel_value(PANIC_ON_OOPS, "1");
    if (WIFSIGNALED(status)) {
        sigset_t others;

        sigfillset(&others);
        sigdelset(&others, WTERMSIG(status));
        prctl(PR_SET_DUMPABLE, 0);
        sigprocmask(SIG_SETMASK, &others, NULL);
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

bool rescue_supervise(bool has_command)
{
    int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int status = W_EXITCODE(EXIT_HEDDLE, 0);
    const char *reason = boot_failure;
    sigset_t signals;

    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    if (log < 0 || lseek(log, 0, SEEK_END) < 0)
        fail("cannot read the kernel's log");
    rescue_survive_oopses();

    if (has_command && !reason) {
        pid_t command = fork_child();

        if (command == 0)
            return false;
        reason = await_command(command, log, &signals, &status);
        if (!reason)
            end_like(status);
        /* The command may have given the terminal to another group. */
        tcsetpgrp(STDIN_FILENO, getpgrp());
    }
    if (reason)
        dprintf(STDERR_FILENO, "heddle: %s; here is a root shell in the guest, until you exit\n",
                reason);

    pid_t shell = fork_child();
    if (shell == 0)
        return true;
    int shell_status = await_shell(shell, &signals);
    end_like(reason ? status : shell_status);
}
