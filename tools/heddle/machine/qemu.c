// SPDX-License-Identifier: MIT
/* The life of the QEMU process. */
#include "tools/heddle/machine/qemu.h"

#include "tools/heddle/common/report.h"
#include "tools/heddle/machine/initramfs.h"
#include "tools/heddle/machine/machine.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void exec_qemu(char **arguments, const int *links, int initramfs, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        _exit(EXIT_HEDDLE);
    /* Signals from the terminal are for the command, and must not end QEMU under it. */
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(links[LINK_MESSAGES], fd);
    for (int link = 0; link < LINK_COUNT; link++) {
        if (link != LINK_MESSAGES)
            fcntl(links[link], F_SETFD, 0);
    }
    fcntl(initramfs, F_SETFD, 0);
    execv(arguments[0], arguments);
    report("cannot run %s: %m", arguments[0]);
    _exit(EXIT_HEDDLE);
}

int qemu_start(struct qemu *qemu, const struct run_options *options, const struct buffer *plan)
{
    int far_ends[LINK_COUNT];
    for (int i = 0; i < LINK_COUNT; i++) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ||
            fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
            die(EXIT_HEDDLE, "cannot make a socket: %m");
        qemu->links[i] = ends[0];
        far_ends[i] = ends[1];
    }
    int initramfs = initramfs_make(plan);
    char **arguments = machine_arguments(options, far_ends, initramfs);

    /* Were SIGCHLD ignored, as a caller may leave it, QEMU's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    qemu->pid = fork();
    if (qemu->pid < 0)
        die(EXIT_HEDDLE, "cannot start QEMU: %m");
    if (qemu->pid == 0)
        exec_qemu(arguments, far_ends, initramfs, parent);

    close(initramfs);
    for (int i = 0; i < LINK_COUNT; i++) {
        if (i != LINK_MESSAGES)
            close(far_ends[i]);
    }
    return far_ends[LINK_MESSAGES];
}

int qemu_stop(struct qemu *qemu)
{
    int status = 0;
    kill(qemu->pid, SIGKILL);
    waitpid(qemu->pid, &status, 0);
    return status;
}
