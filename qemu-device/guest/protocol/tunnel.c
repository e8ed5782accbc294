// SPDX-License-Identifier: MIT
#include "qemu-device/guest/protocol/tunnel.h"

/* Only an end that gives credit for what it has not read can make this much wait for it. */
#define MAX_BACKLOG (4UL * SLOT_COUNT * STREAM_WINDOW)

void tunnel_init(struct tunnel *tunnel, int port, int (*connect)(void), void (*disconnect)(int fd))
{
    *tunnel = (struct tunnel){.port.fd = port, .connect = connect, .disconnect = disconnect};
    for (unsigned number = 0; number < SLOT_COUNT; number++)
        tunnel->slots[number].fd = -1;
}

static bool is_free(const struct tunnel_slot *slot)
{
    return slot->fd < 0 && !slot->far_end_open;
}

static void announce(struct tunnel *tunnel, enum frame_type type, unsigned number)
{
    channel_send(&tunnel->port, (struct frame_header){.type = type, .slot = number}, NULL);
}

static void fill_slot(struct tunnel *tunnel, unsigned number, int fd)
{
    struct tunnel_slot *slot = &tunnel->slots[number];

    *slot = (struct tunnel_slot){.fd = fd, .far_end_open = true};
    if (fd < 0) {
        announce(tunnel, FRAME_CLOSE, number);
        return;
    }
    stream_init(&slot->source, &tunnel->port, 0, STREAM_SOURCE, fd);
    stream_init(&slot->sink, &tunnel->port, 0, STREAM_SINK, fd);
    slot->source.slot = slot->sink.slot = number;
}

static void hang_up(struct tunnel *tunnel, unsigned number)
{
    struct tunnel_slot *slot = &tunnel->slots[number];

    tunnel->disconnect(slot->fd);
    slot->fd = -1;
    buffer_free(&slot->sink.pending);
    announce(tunnel, FRAME_CLOSE, number);
}

void tunnel_open(struct tunnel *tunnel, int fd)
{
    for (unsigned number = 0; number < SLOT_COUNT && tunnel->port.fd >= 0; number++) {
        if (is_free(&tunnel->slots[number])) {
            announce(tunnel, FRAME_OPEN, number);
            fill_slot(tunnel, number, fd);
            return;
        }
    }
    tunnel->disconnect(fd);
}

void tunnel_close(struct tunnel *tunnel)
{
    for (unsigned number = 0; number < SLOT_COUNT; number++) {
        if (tunnel->slots[number].fd >= 0)
            hang_up(tunnel, number);
    }
    if (tunnel->port.fd >= 0)
        channel_close(&tunnel->port);
}

void tunnel_pollfds(const struct tunnel *tunnel, struct pollfd *waits)
{
    for (unsigned number = 0; number < SLOT_COUNT; number++) {
        const struct tunnel_slot *slot = &tunnel->slots[number];
        bool reads = slot->far_end_open && stream_pollfd(&slot->source).fd >= 0;
        bool writes = stream_pollfd(&slot->sink).fd >= 0;

        waits[number] = (struct pollfd){reads || writes ? slot->fd : -1,
                                        (reads ? POLLIN : 0) | (writes ? POLLOUT : 0), 0};
    }
    waits[SLOT_COUNT] = channel_pollfd(&tunnel->port);
}

static bool accept_frame(struct tunnel *tunnel, const struct frame *frame)
{
    struct tunnel_slot *slot = &tunnel->slots[frame->header.slot];

    if (frame->header.type == FRAME_OPEN && tunnel->connect && is_free(slot)) {
        fill_slot(tunnel, frame->header.slot, tunnel->connect());
        return true;
    }
    if (!slot->far_end_open)
        return false;
    if (frame->header.type == FRAME_CLOSE) {
        slot->far_end_open = false;
        /* A helper is ended at once. Its own last bytes must still reach the guest's process. */
        if (tunnel->connect && slot->fd >= 0)
            hang_up(tunnel, frame->header.slot);
        return true;
    }
    /* Frames may have been on their way when this end closed. */
    if (slot->fd < 0)
        return true;
    if (frame->header.type == FRAME_DATA || frame->header.type == FRAME_END)
        return stream_accept(&slot->sink, frame);
    /* After a refusal the socket is still read, so that its closing is seen. */
    return frame->header.type == FRAME_REFUSE || stream_accept(&slot->source, frame);
}

static bool serve_port(struct tunnel *tunnel, short revents)
{
    struct frame frame;
    enum receive_result result;

    if (!channel_transfer(&tunnel->port, revents))
        return false;
    while ((result = channel_receive(&tunnel->port, &frame)) == RECEIVED_FRAME) {
        if (!accept_frame(tunnel, &frame))
            return false;
    }
    return result == RECEIVED_NOTHING && tunnel->port.outgoing.size <= MAX_BACKLOG;
}

static void serve_slot(struct tunnel *tunnel, unsigned number, short revents)
{
    struct tunnel_slot *slot = &tunnel->slots[number];

    stream_transfer(&slot->sink);
    if (slot->far_end_open && (revents & ~POLLOUT))
        stream_transfer(&slot->source);
    if (slot->source.finished || (!slot->far_end_open && !slot->sink.pending.size))
        hang_up(tunnel, number);
}

void tunnel_transfer(struct tunnel *tunnel, const struct pollfd *waits)
{
    if (tunnel->port.fd < 0)
        return;
    if (!serve_port(tunnel, waits[SLOT_COUNT].revents)) {
        tunnel_close(tunnel);
        return;
    }
    for (unsigned number = 0; number < SLOT_COUNT; number++) {
        if (tunnel->slots[number].fd >= 0)
            serve_slot(tunnel, number, waits[number].revents);
    }
}
