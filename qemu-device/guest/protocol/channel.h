/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_CHANNEL_H
#define HEDDLE_GUEST_CHANNEL_H

#include "qemu-device/guest/protocol/buffer.h"
#include "qemu-device/guest/protocol/protocol.h"

#include <poll.h>
#include <stdbool.h>

/* Frames over a non-blocking descriptor. Sending only queues, so neither side ever waits. */
struct channel {
    int fd;
    struct buffer incoming;
    struct buffer outgoing;
};

struct frame {
    struct frame_header header;
    const char *payload; /* unaligned; valid until the next channel_transfer() */
};

enum receive_result {
    RECEIVED_FRAME,
    RECEIVED_NOTHING,
    RECEIVED_GARBAGE,
};

void channel_send(struct channel *channel, struct frame_header header, const void *payload);
enum receive_result channel_receive(struct channel *channel, struct frame *frame);
struct pollfd channel_pollfd(const struct channel *channel);
/* Moves bytes as poll() allowed. Returns false once the other side is gone. */
bool channel_transfer(struct channel *channel, short revents);
/* Sends a FRAME_FAILURE, and waits a little for it to leave. */
void channel_fail(struct channel *channel, const char *reason);
void channel_close(struct channel *channel);

/* Copies out a payload that must have exactly this size. */
bool frame_read(const struct frame *frame, void *value, size_t size);

#endif
