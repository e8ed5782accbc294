// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/log.h"

#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_LIMIT    (4U << 20)
#define LOG_SUFFIX   ".log"
#define PANIC_PREFIX "Kernel panic - not syncing: "

static char *find_cause(const char *line)
{
    const char *found = strstr(line, INIT_FAILURE_PREFIX);
    if (found)
        return format("%s", found + strlen(INIT_FAILURE_PREFIX));
    found = strstr(line, FILES_FAILURE_PREFIX);
    if (found)
        return format("%s", found + strlen(FILES_FAILURE_PREFIX));
    found = strstr(line, PANIC_PREFIX);
    if (found)
        return format("the guest's kernel panicked (%s)", found + strlen(PANIC_PREFIX));
    return NULL;
}

/* How WARN(), KASAN, lockdep and UBSAN begin their reports, after the time stamp. */
static char *find_bug(const char *line)
{
    const char *found = strstr(line, "] WARNING: ") ?: strstr(line, "] BUG: ") ?: strstr(line, "] UBSAN: ");
    return found ? format("the guest's kernel reported a bug (%s)", found + 2) : NULL;
}

/* A terminal in raw mode does not return to the margin by itself. */
static const char *line_end(void)
{
    struct termios modes;
    return tcgetattr(STDERR_FILENO, &modes) == 0 && !(modes.c_oflag & OPOST) ? "\r\n" : "\n";
}

static void end_line(struct log *log, struct log_source *source)
{
    source->line[source->length] = '\0';
    memcpy(source->last_line, source->line, source->length + 1);
    if (source->echo)
        fprintf(stderr, "%s%s", source->line, line_end());
    if (!log->cause)
        log->cause = find_cause(source->line);
    if (!log->bug)
        log->bug = find_bug(source->line);

    buffer_append(&log->text, source->line, source->length);
    buffer_append(&log->text, "\n", 1);
    if (log->text.size > LOG_LIMIT)
        buffer_consume(&log->text, log->text.size - LOG_LIMIT);
    source->length = 0;
}

bool log_read(struct log *log, struct log_source *source)
{
    if (source->fd < 0)
        return false;
    char chunk[BUFSIZ];
    ssize_t count = read(source->fd, chunk, sizeof(chunk));
    for (ssize_t i = 0; i < count; i++) {
        if (chunk[i] != '\n' && chunk[i] != '\r')
            source->line[source->length++] = chunk[i];
        if (chunk[i] == '\n' || source->length == LOG_LINE_MAX - 1)
            end_line(log, source);
    }
    if (count == 0 || (count < 0 && errno != EAGAIN)) {
        if (source->length)
            end_line(log, source);
        close(source->fd);
        source->fd = -1;
    }
    return count > 0;
}

static char *save_in(const struct log *log, const char *folder)
{
    char *path = format("%s/heddle-XXXXXX" LOG_SUFFIX, folder);
    int fd = mkstemps(path, strlen(LOG_SUFFIX));
    if (fd >= 0) {
        bool written = write(fd, log->text.data, log->text.size) == (ssize_t)log->text.size;
        if (close(fd) == 0 && written)
            return path;
        unlink(path);
    }
    free(path);
    return NULL;
}

char *log_save(const struct log *log)
{
    const char *folder = getenv("TMPDIR");
    char *path = folder && *folder ? save_in(log, folder) : NULL;
    return path ? path : save_in(log, P_tmpdir);
}
