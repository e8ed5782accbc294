// SPDX-License-Identifier: MIT
#include "qemu-device/guest/protocol/channel.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define READ_SIZE             (128U << 10)
#define PATIENCE_MILLISECONDS 1000

void channel_send(struct channel *channel, struct frame_header header, const void *payload)
{
    buffer_append(&channel->outgoing, &header, sizeof(header));
    buffer_append(&channel->outgoing, payload, header.size);
}

enum receive_result channel_receive(struct channel *channel, struct frame *frame)
{
    struct buffer *incoming = &channel->incoming;
    if (incoming->size < sizeof(frame->header))
        return RECEIVED_NOTHING;
    memcpy(&frame->header, incoming->data, sizeof(frame->header));
    if (frame->header.size > FRAME_MAX_PAYLOAD || frame->header.stream >= STREAM_COUNT ||
        frame->header.slot >= SLOT_COUNT)
        return RECEIVED_GARBAGE;

    size_t size = sizeof(frame->header) + frame->header.size;
    if (incoming->size < size)
        return RECEIVED_NOTHING;
    frame->payload = incoming->data + sizeof(frame->header);
    buffer_consume(incoming, size);
    return RECEIVED_FRAME;
}

struct pollfd channel_pollfd(const struct channel *channel)
{
    return (struct pollfd){channel->fd, POLLIN | (channel->outgoing.size ? POLLOUT : 0), 0};
}

bool channel_transfer(struct channel *channel, short revents)
{
    if (revents & (POLLIN | POLLHUP | POLLERR)) {
        ssize_t count = read(channel->fd, buffer_reserve(&channel->incoming, READ_SIZE), READ_SIZE);
        if (count > 0)
            channel->incoming.size += count;
        else if (count == 0 || errno != EAGAIN)
            return false;
    }
    if (revents & POLLOUT) {
        ssize_t count = write(channel->fd, channel->outgoing.data, channel->outgoing.size);
        if (count > 0)
            buffer_consume(&channel->outgoing, count);
        else if (count < 0 && errno != EAGAIN)
            return false;
    }
    return true;
}

void channel_fail(struct channel *channel, const char *reason)
{
    struct pollfd writable = {channel->fd, POLLOUT, 0};

    channel_send(channel, (struct frame_header){.type = FRAME_FAILURE, .size = strlen(reason)},
                 reason);
    while (channel->outgoing.size && poll(&writable, 1, PATIENCE_MILLISECONDS) > 0 &&
           channel_transfer(channel, POLLOUT))
        continue;
}

void channel_close(struct channel *channel)
{
    close(channel->fd);
    buffer_free(&channel->incoming);
    buffer_free(&channel->outgoing);
    channel->fd = -1;
}

bool frame_read(const struct frame *frame, void *value, size_t size)
{
    if (frame->header.size != size)
        return false;
    memcpy(value, frame->payload, size);
    return true;
}
