// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/kernel.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/common/report.h"
#include "tools/heddle/common/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAME_SIZE 64

/* The script prints the name, and only that, on stdout. */
static char *run_script(char *script, const char *kernel)
{
    char *arguments[] = {script, (char *)kernel, NULL};
    char name[NAME_SIZE] = "";
    posix_spawn_file_actions_t actions;
    int ends[2], status;
    pid_t pid;

    if (pipe2(ends, O_CLOEXEC) < 0)
        die(EXIT_HEDDLE, "cannot make a pipe: %m");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    signal(SIGCHLD, SIG_DFL);
    errno = posix_spawn(&pid, script, &actions, NULL, arguments, environ);
    if (errno)
        die(EXIT_HEDDLE, "cannot run %s: %m", script);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    /* If it failed, it has said why. */
    if (waitpid(pid, &status, 0) < 0 || status != 0 || read(ends[0], name, sizeof(name) - 1) <= 0)
        exit(EXIT_HEDDLE);
    close(ends[0]);
    return format("%.*s", (int)strcspn(name, "\n"), name);
}

void kernel_prepare(struct run_options *options)
{
    if (strcmp(options->kernel, "stock") == 0)
        return;

    char *script = stage_source("tools/setup/guest.sh"),
         *name = format("lib/heddle/guest/%s", options->kernel), *staged = stage_path(name);

    /* A build folder that has been moved away from its source keeps the kernels that it has. */
    if (script)
        options->kernel = run_script(script, options->kernel);
    else if (strchr(options->kernel, '/') || access(staged, F_OK) < 0)
        die(EXIT_HEDDLE, "--kernel %s builds the driver, so use build/bin/heddle of a checkout",
            options->kernel);
    free(script);
    free(staged);
    free(name);
}
