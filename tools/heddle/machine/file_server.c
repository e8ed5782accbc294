// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/file_server.h"

#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* It may be stuck in a file system of the host's, where not even SIGKILL reaches it. */
#define PATIENCE_MILLISECONDS 2000

static void spawn(struct file_server *server, int *fds)
{
    char *arguments[] = {stage_require("lib/heddle/heddle-files"), NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;

    /* Each first moves out of the way of the numbers that the server expects. */
    posix_spawn_file_actions_init(&actions);
    for (int target = 0; target < FILES_FD_COUNT; target++) {
        fds[target] = fcntl(fds[target], F_DUPFD_CLOEXEC, FILES_FD_COUNT);
        posix_spawn_file_actions_adddup2(&actions, fds[target], target);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, FILES_FD_COUNT);
    /* Signals from the terminal are for the command. */
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

    errno = posix_spawn(&server->pid, arguments[0], &actions, &attributes, arguments, environ);
    if (errno)
        die(EXIT_HEDDLE, "cannot run %s: %m", arguments[0]);
    for (int target = 0; target < FILES_FD_COUNT; target++)
        close(fds[target]);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free(arguments[0]);
}

void file_server_start(struct file_server *server, struct qemu *qemu, const struct buffer *plan,
                       int messages)
{
    int ends[2], plan_file = buffer_to_file(plan);

    if (plan_file < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0 ||
        fcntl(qemu->links[LINK_FILES], F_SETFL, 0) < 0)
        die(EXIT_HEDDLE, "cannot prepare the file server: %m");
    spawn(server, (int[FILES_FD_COUNT]){
                      [FILES_PLAN_FD] = plan_file,
                      [STDOUT_FILENO] = messages,
                      [STDERR_FILENO] = messages,
                      [FILES_DEVICE_FD] = qemu->links[LINK_FILES],
                      [FILES_INIT_FD] = qemu->links[LINK_THREADS],
                      [FILES_OWNER_FD] = ends[1],
                  });
    server->channel.fd = ends[0];
    close(plan_file);
    close(messages);
    close(qemu->links[LINK_FILES]);
    close(qemu->links[LINK_THREADS]);
    close(ends[1]);
}

void file_server_stop(struct file_server *server)
{
    struct pollfd ended = {pidfd_open(server->pid, 0), POLLIN, 0};

    kill(server->pid, SIGKILL);
    poll(&ended, 1, PATIENCE_MILLISECONDS);
    waitpid(server->pid, NULL, WNOHANG);
    close(ended.fd);
}
