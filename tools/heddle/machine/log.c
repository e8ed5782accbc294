// SPDX-License-Identifier: MIT
#include "tools/heddle/machine/log.h"

#include "qemu-device/guest/protocol/path.h"
#include "tools/heddle/machine/modules.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOG_LIMIT    (4U << 20)
#define LOG_SUFFIX   ".log"
#define PANIC_PREFIX "Kernel panic - not syncing: "
/* How a card begins a line about its driver's mistake. */
#define CARD_PREFIX "heddle card "

static char *find_cause(const struct log *log, const char *line)
{
    const char *found = strstr(line, INIT_FAILURE_PREFIX);
    if (found)
        return format("%s", found + strlen(INIT_FAILURE_PREFIX));
    found = strstr(line, FILES_FAILURE_PREFIX);
    if (found)
        return format("%s", found + strlen(FILES_FAILURE_PREFIX));
    found = strstr(line, PANIC_PREFIX);
    if (!found)
        return NULL;
    if (log->worst != KERNEL_OOPS)
        return format("the guest's kernel panicked (%s)", found + strlen(PANIC_PREFIX));

    /* Nothing survives an oops in an interrupt handler. */
    char *oops = log_describe_bug(log);
    char *cause = format("%s%s", oops,
                         strstr(found, "in interrupt") ? ", in an interrupt"
                         : log->options->rescue        ? ""
                                                       : RESCUE_ADVICE);
    free(oops);
    return cause;
}

static void note_report(struct log *log, const char *message)
{
    enum kernel_news news = kernel_log_classify(message);

    if (news >= KERNEL_BUG && news > log->worst) {
        free(log->headline);
        free(log->place);
        log->worst = news;
        log->headline = format("%s", message);
        log->place = NULL;
        log->is_in_report = true;
    } else if (news == KERNEL_BUG) {
        log->is_in_report = false;
    }
}

char *log_describe_bug(const struct log *log)
{
    if (!log->headline)
        return NULL;
    return format("the guest's kernel %s (%s)%s%s",
                  log->worst == KERNEL_OOPS ? "had an oops" : "reported a bug", log->headline,
                  log->place ? " at " : "", log->place ?: "");
}

/* Returns the line, which the caller owns, with the source lines of any frame that it names. */
static char *read_console(struct log *log, const char *line)
{
    const char *stamp_end = line[0] == '[' ? strstr(line, "] ") : NULL;
    struct source_lines lines;

    if (!stamp_end)
        return format("%s", line);
    note_report(log, stamp_end + 2);
    if (!modules_find_lines(log->options, stamp_end + 2, &lines))
        return format("%s", line);
    if (log->is_in_report && !log->place)
        log->place = format("%s", lines.place);

    char *longer = format("%s %s", line, lines.all);
    free(lines.all);
    free(lines.place);
    return longer;
}

/* A terminal in raw mode does not return to the margin by itself. */
void log_print(const char *line, size_t length)
{
    struct termios modes;
    bool is_raw = tcgetattr(STDERR_FILENO, &modes) == 0 && !(modes.c_oflag & OPOST);

    fprintf(stderr, "%.*s%s", (int)length, line, is_raw ? "\r\n" : "\n");
}

static void end_line(struct log *log, struct log_source *source)
{
    source->line[source->length] = '\0';
    memcpy(source->last_line, source->line, source->length + 1);
    source->length = 0;

    char *line = source->is_console ? read_console(log, source->line) : format("%s", source->line);
    if (!log->cause)
        log->cause = find_cause(log, line);
    if (source->echo)
        log_print(line, strlen(line));
    else if (source->is_console && !log->cause)
        log->notify(NOTICE_CONSOLE, line, log->context);
    else if (!source->is_console && strncmp(line, CARD_PREFIX, strlen(CARD_PREFIX)) == 0)
        log->notify(NOTICE_CARD, line, log->context);

    buffer_append(&log->text, line, strlen(line));
    buffer_append(&log->text, "\n", 1);
    if (log->text.size > LOG_LIMIT)
        buffer_consume(&log->text, log->text.size - LOG_LIMIT);
    free(line);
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
