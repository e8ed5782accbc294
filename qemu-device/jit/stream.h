/* SPDX-License-Identifier: MIT */
/* Whole messages over the translator's socket. False if the other end has gone. */
#ifndef HEDDLE_JIT_STREAM_H
#define HEDDLE_JIT_STREAM_H

#include <errno.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

static inline bool stream_move(int socket, void *bytes, size_t size, bool sending)
{
    for (char *next = bytes, *end = next + size; next < end;) {
        ssize_t moved = TEMP_FAILURE_RETRY(sending ? send(socket, next, end - next, MSG_NOSIGNAL)
                                                   : recv(socket, next, end - next, 0));

        if (moved <= 0)
            return false;
        next += moved;
    }
    return true;
}

static inline bool stream_send(int socket, const void *bytes, size_t size)
{
    return !size || stream_move(socket, (void *)bytes, size, true);
}

static inline bool stream_receive(int socket, void *bytes, size_t size)
{
    return !size || stream_move(socket, bytes, size, false);
}

#endif
