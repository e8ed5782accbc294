// SPDX-License-Identifier: MIT
/*
 * fwrite() will not do. It writes nothing to a stream that has seen wprintf(), spoils a fresh one
 * for wprintf(), and drops its buffer when a write is interrupted or would block. So the text goes
 * straight to the descriptor, after what the application has buffered.
 */
#include "libruntime/core/operations/printf.h"

#include <errno.h>
#include <poll.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#define LOCK_ATTEMPTS 200
#define LOCK_PAUSE_US 1000

static void wait_for_room(int fd)
{
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1));
}

static bool write_fully(int fd, const char *text, size_t size)
{
    while (size) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, text, size));
        if (written > 0) {
            text += written;
            size -= written;
        } else if (written < 0 && errno == EAGAIN) {
            wait_for_room(fd);
        } else {
            return false;
        }
    }
    return true;
}

/* The application may hold the lock while it waits for the very kernel that is printing. */
static bool try_to_lock(FILE *stream)
{
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (!ftrylockfile(stream))
            return true;
        if (!__fpending(stream))
            break;
        usleep(LOCK_PAUSE_US);
    }
    return false;
}

/* On a full pipe or terminal that does not block, fflush() would lose the application's text. */
static void flush(FILE *stream, int fd)
{
    size_t pending = __fpending(stream);

    if (!pending)
        return;
    if (fwide(stream, 0) <= 0 && lseek(fd, 0, SEEK_CUR) < 0) {
        if (write_fully(fd, stream->_IO_write_base, pending))
            __fpurge(stream);
    } else {
        wait_for_room(fd);
        fflush(stream);
    }
}

/* For a stream with no descriptor, as open_memstream() and fopencookie() make. */
static bool write_through_stdio(FILE *stream, const char *text, size_t size)
{
    bool is_written = fwide(stream, 0) > 0 ? fwprintf(stream, L"%.*s", (int)size, text) >= 0
                                           : fwrite(text, 1, size, stream) == size;

    return !fflush(stream) && is_written;
}

bool output_write(FILE *stream, const char *text, size_t size)
{
    int fd = fileno(stream);

    if (fd < 0)
        return write_through_stdio(stream, text, size);
    bool is_locked = try_to_lock(stream);
    if (is_locked)
        flush(stream, fd);
    bool is_written = write_fully(fd, text, size);
    if (is_locked)
        funlockfile(stream);
    return is_written;
}
