// SPDX-License-Identifier: MIT
#include "qemu-device/guest/protocol/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_SIZE (64U << 10)

/* The host's descriptors are shared with other processes, so they cannot be made non-blocking. */
static size_t write_limit(int fd)
{
    struct stat status;
    if ((fcntl(fd, F_GETFL) & O_NONBLOCK) || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)))
        return STREAM_WINDOW;
    return PIPE_BUF;
}

void stream_init(struct stream *stream, struct channel *channel, uint16_t number,
                 enum stream_role role, int fd)
{
    *stream = (struct stream){
        .channel = channel,
        .number = number,
        .role = role,
        .fd = fd,
        .credit = STREAM_WINDOW,
        .write_limit = write_limit(fd),
    };
}

struct pollfd stream_pollfd(const struct stream *stream)
{
    bool source = stream->role == STREAM_SOURCE;
    bool has_work = !stream->finished && (source ? stream->credit : stream->pending.size);
    return (struct pollfd){has_work ? stream->fd : -1, source ? POLLIN : POLLOUT, 0};
}

static void send_control(struct stream *stream, enum frame_type type, uint32_t value)
{
    struct frame_header header = {
        .type = type, .stream = stream->number, .slot = stream->slot, .value = value};
    channel_send(stream->channel, header, NULL);
}

static void finish(struct stream *stream)
{
    stream->finished = true;
    buffer_free(&stream->pending);
}

void stream_stop(struct stream *stream)
{
    if (stream->finished)
        return;
    send_control(stream, stream->role == STREAM_SOURCE ? FRAME_END : FRAME_REFUSE, 0);
    finish(stream);
}

static void read_source(struct stream *stream)
{
    char chunk[CHUNK_SIZE];
    ssize_t count = read(stream->fd, chunk, MIN(sizeof(chunk), stream->credit));
    if (count > 0) {
        struct frame_header header = {
            .type = FRAME_DATA, .stream = stream->number, .slot = stream->slot, .size = count};
        channel_send(stream->channel, header, chunk);
        stream->credit -= count;
        stream->total += count;
    } else if (count < 0 && errno != EAGAIN) {
        stream->error = errno;
        stream_stop(stream);
    } else if (count == 0 || stream->draining) {
        stream_stop(stream);
    }
}

static void write_sink(struct stream *stream)
{
    struct buffer *pending = &stream->pending;
    ssize_t count = write(stream->fd, pending->data, MIN(pending->size, stream->write_limit));
    if (count > 0) {
        buffer_consume(pending, count);
        stream->total += count;
        send_control(stream, FRAME_CREDIT, count);
        if (stream->ended && !pending->size)
            finish(stream);
    } else if (count < 0 && errno != EAGAIN) {
        stream->error = errno;
        stream_stop(stream);
    }
}

void stream_transfer(struct stream *stream)
{
    if (stream_pollfd(stream).fd < 0)
        return;
    if (stream->role == STREAM_SOURCE)
        read_source(stream);
    else
        write_sink(stream);
}

static bool source_accept(struct stream *stream, const struct frame_header *header)
{
    if (header->type == FRAME_REFUSE) {
        finish(stream);
        return true;
    }
    if (header->type != FRAME_CREDIT || header->value > STREAM_WINDOW - stream->credit)
        return false;
    stream->credit += header->value;
    return true;
}

static bool sink_accept(struct stream *stream, const struct frame *frame)
{
    if (stream->ended)
        return false;
    if (frame->header.type == FRAME_END) {
        stream->ended = true;
        if (!stream->pending.size)
            finish(stream);
        return true;
    }
    if (frame->header.type != FRAME_DATA ||
        frame->header.size > STREAM_WINDOW - stream->pending.size)
        return false;
    /* Data may have been on its way when the sink refused it. */
    if (!stream->finished)
        buffer_append(&stream->pending, frame->payload, frame->header.size);
    return true;
}

bool stream_accept(struct stream *stream, const struct frame *frame)
{
    return stream->role == STREAM_SOURCE ? source_accept(stream, &frame->header)
                                         : sink_accept(stream, frame);
}
