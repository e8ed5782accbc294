// SPDX-License-Identifier: MIT
#include "tools/heddle/run/terminal.h"

#include "tools/heddle/common/report.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static bool same_file(int first, int second)
{
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

void terminal_describe(struct terminal *terminal, struct start_request *request)
{
    uint32_t *kinds = request->stream_kinds;
    *terminal = (struct terminal){.fd = -1};
    kinds[STDIN_FILENO] = kinds[STDOUT_FILENO] = kinds[STDERR_FILENO] = STREAM_PIPE;

    if (isatty(STDOUT_FILENO))
        terminal->fd = STDOUT_FILENO;
    else if (isatty(STDERR_FILENO))
        terminal->fd = STDERR_FILENO;
    if (terminal->fd >= 0) {
        kinds[terminal->fd] = STREAM_TERMINAL;
        tcgetattr(terminal->fd, &request->terminal_modes);
        ioctl(terminal->fd, TIOCGWINSZ, &request->terminal_size);
    }
    if (same_file(STDOUT_FILENO, STDERR_FILENO))
        kinds[STDERR_FILENO] = STREAM_JOINS_STDOUT;

    /* In a pipeline, the terminal is other programs' too, so its modes are left alone. */
    terminal->interactive = terminal->fd == STDOUT_FILENO && isatty(STDIN_FILENO);
    if (terminal->interactive)
        kinds[STDIN_FILENO] = STREAM_TERMINAL;
    else
        request->terminal_modes.c_oflag &= ~OPOST;
}

bool terminal_claim_input(struct terminal *terminal)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return false;

    if (terminal->interactive && !terminal->raw &&
        tcgetattr(STDIN_FILENO, &terminal->saved_modes) == 0) {
        struct termios modes = terminal->saved_modes;
        cfmakeraw(&modes);
        terminal->raw = tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
    }
    return true;
}

void terminal_restore(struct terminal *terminal)
{
    if (!terminal->raw)
        return;
    /* By now this may be a background job, which would be stopped for trying. */
    signal(SIGTTOU, SIG_IGN);
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal->saved_modes);
    terminal->raw = false;
}
