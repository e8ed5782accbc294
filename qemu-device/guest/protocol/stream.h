/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_STREAM_H
#define HEDDLE_GUEST_STREAM_H

/*
 * One end of stdin, stdout or stderr. The source reads a descriptor and sends what it has credit
 * for; the sink writes to a descriptor and returns the credit. So a slow reader holds up its own
 * writer, and never another stream or a signal.
 */

#include "qemu-device/guest/protocol/channel.h"

enum stream_role {
    STREAM_SOURCE,
    STREAM_SINK,
};

struct stream {
    struct channel *channel;
    uint16_t number;
    uint32_t slot; /* 0, unless several connections share the channel */
    enum stream_role role;
    int fd;
    bool finished;  /* nothing more will pass; the descriptor is the owner's to close */
    int error;      /* the errno that finished it, if any */
    uint64_t total; /* bytes read from or written to the descriptor */

    uint32_t credit; /* source: how much more it may send */
    bool draining;   /* source: ends as soon as it has nothing to read */

    struct buffer pending; /* sink: received, and not yet written */
    size_t write_limit;    /* sink: the most that it can write, after poll(), without blocking */
    bool ended;            /* sink: the source has no more */
};

void stream_init(struct stream *stream, struct channel *channel, uint16_t number,
                 enum stream_role role, int fd);
/* What to wait for; the descriptor is -1 if nothing. */
struct pollfd stream_pollfd(const struct stream *stream);
/* Reads or writes once. Call it when poll() has reported something. */
void stream_transfer(struct stream *stream);
/* Takes a frame addressed to this stream. Returns false if it breaks the protocol. */
bool stream_accept(struct stream *stream, const struct frame *frame);
/* Finishes the stream, and tells the other end. */
void stream_stop(struct stream *stream);

#endif
