// SPDX-License-Identifier: MIT
/* Starts a command with the identity, limits and surroundings that its caller has on the host. */
#include "qemu-device/guest/init/command.h"

#include "qemu-device/guest/init/init.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel's default for fs.nr_open; a host may allow more. */
#define MAX_OPEN_FILES (1024UL * 1024)

static _Noreturn void fail_to_start(int status, const char *what)
{
    dprintf(STDERR_FILENO, "heddle: %s: %m\n", what);
    _exit(status);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        fail_to_start(EXIT_CANNOT_EXECUTE, "cannot unpack the command");
    return memory;
}

static char **take_strings(const char **cursor, uint32_t count)
{
    char **strings = allocate(count, sizeof(*strings));
    for (uint32_t i = 0; i < count; i++) {
        strings[i] = (char *)*cursor;
        *cursor += strlen(*cursor) + 1;
    }
    return strings;
}

static void set_limits(const struct start_request *request)
{
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit = request->limits[resource];
        /* The runtime pins the program's pages, so that the card can move them. */
        if (resource == RLIMIT_MEMLOCK)
            limit = (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
        if (resource == RLIMIT_NOFILE)
            limit = (struct rlimit){MIN(limit.rlim_cur, MAX_OPEN_FILES),
                                    MIN(limit.rlim_max, MAX_OPEN_FILES)};
        if (setrlimit(resource, &limit) < 0)
            fail_to_start(EXIT_CANNOT_EXECUTE, "cannot set a resource limit");
    }
}

static void become_user(const struct start_request *request, const char **cursor)
{
    size_t size = request->group_count * sizeof(gid_t);
    gid_t *groups = memcpy(allocate(request->group_count, sizeof(gid_t)), *cursor, size);
    *cursor += size;
    if (setgroups(request->group_count, groups) < 0 || setgid(request->gid) < 0 ||
        setuid(request->uid) < 0)
        fail_to_start(EXIT_CANNOT_EXECUTE, "cannot take the caller's identity");
    free(groups);
    umask(request->umask);
}

static _Noreturn void execute(struct start_request *request, const char *cursor)
{
    bool is_shell = request->rescue && rescue_supervise(request->rescue == RESCUE_ON_FAILURE);

    if (is_shell)
        request->uid = request->gid = 0;
    set_limits(request);
    become_user(request, &cursor);
    if (chdir(cursor) < 0)
        fail_to_start(EXIT_CANNOT_EXECUTE, cursor);
    cursor += strlen(cursor) + 1;

    char **arguments = take_strings(&cursor, request->argument_count);
    environ = take_strings(&cursor, request->variable_count);
    if (is_shell) {
        static char *shell[] = {"/bin/sh", NULL};
        char *chosen = getenv("SHELL");

        if (chosen && *chosen)
            shell[0] = chosen;
        arguments = shell;
    }
    errno = ENOENT;
    if (arguments[0])
        execvp(arguments[0], arguments);
    fail_to_start(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, arguments[0]);
}

/* Init keeps the slave open too, so that the master never reports a hang-up. */
static int open_terminal(struct command *command, const struct start_request *request)
{
    int slave;
    if (openpty(&command->terminal, &slave, NULL, &request->terminal_modes,
                &request->terminal_size) < 0)
        give_up("cannot make a terminal: %m");
    return slave;
}

/* Fills in init's ends, and the command's in `inner`. Returns the terminal's slave, or -1. */
static int open_streams(struct command *command, const struct start_request *request, int *inner)
{
    int slave = -1;
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (i == STDERR_FILENO && request->stream_kinds[i] == STREAM_JOINS_STDOUT) {
            inner[i] = inner[STDOUT_FILENO];
            command->fds[i] = -1;
            continue;
        }
        if (request->stream_kinds[i] == STREAM_TERMINAL) {
            if (slave < 0)
                slave = open_terminal(command, request);
            inner[i] = slave;
            command->fds[i] = dup(command->terminal);
        } else {
            int ends[2];
            if (pipe(ends) < 0)
                give_up("cannot make a pipe: %m");
            inner[i] = ends[i != STDIN_FILENO];
            command->fds[i] = ends[i == STDIN_FILENO];
        }
        /* Only its owner can open a descriptor anew, as writing to /dev/stdout does. */
        if (inner[i] < 0 || command->fds[i] < 0 ||
            fcntl(command->fds[i], F_SETFL, O_NONBLOCK) < 0 ||
            fchown(inner[i], request->uid, request->gid) < 0)
            give_up("cannot prepare descriptor %d: %m", i);
    }
    return slave;
}

static void enter_session(const int *inner, int slave)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    for (int i = 0; i < STREAM_COUNT; i++)
        dup2(inner[i], i);
    if (setsid() < 0 || (slave >= 0 && ioctl(slave, TIOCSCTTY, 0) < 0))
        fail_to_start(EXIT_CANNOT_EXECUTE, "cannot start a session");
    closefrom(STREAM_COUNT);
}

/* Forks, and returns in the parent only once the child's process group can take signals. */
static pid_t fork_session(const int *inner, int slave)
{
    int gate[2];
    pid_t pid = pipe(gate) < 0 ? -1 : fork();
    if (pid < 0)
        give_up("cannot start the command: %m");
    if (pid == 0) {
        enter_session(inner, slave);
        return 0;
    }
    char unused;
    close(gate[1]);
    if (read(gate[0], &unused, 1) < 0)
        give_up("cannot wait for the command to start: %m");
    close(gate[0]);
    return pid;
}

void command_start(struct command *command, const struct frame *frame)
{
    struct start_request request;
    memcpy(&request, frame->payload, sizeof(request));
    /* The emulated clock chip gave the time only to the second. */
    if (clock_settime(CLOCK_REALTIME, &request.now) < 0)
        give_up("cannot set the clock: %m");

    int inner[STREAM_COUNT] = {-1, -1, -1};
    command->terminal = -1;
    int slave = open_streams(command, &request, inner);
    command->pid = fork_session(inner, slave);
    if (command->pid == 0)
        execute(&request, frame->payload + sizeof(request));

    command->input = inner[STDIN_FILENO];
    for (int i = STDOUT_FILENO; i < STREAM_COUNT; i++) {
        if (request.stream_kinds[i] == STREAM_PIPE)
            close(inner[i]);
    }
}
