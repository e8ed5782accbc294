// SPDX-License-Identifier: MIT
#include "qemu-device/guest/protocol/relay.h"

#include <sys/socket.h>
#include <unistd.h>

void relay_init(struct relay *relay, int port)
{
    *relay = (struct relay){.trunk.fd = port};
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        relay->branches[slot].channel.fd = -1;
}

bool relay_slot_is_free(const struct relay *relay, unsigned slot)
{
    return relay->branches[slot].channel.fd < 0 && !relay->branches[slot].far_end_open;
}

void relay_connect(struct relay *relay, unsigned slot, int fd)
{
    relay->branches[slot] = (struct branch){.channel.fd = fd, .far_end_open = true};
}

void relay_pollfds(const struct relay *relay, struct pollfd *waits)
{
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        waits[slot] = channel_pollfd(&relay->branches[slot].channel);
    waits[SLOT_COUNT] = channel_pollfd(&relay->trunk);
}

static void send_on_trunk(struct relay *relay, const struct frame *frame)
{
    if (!relay->inspect || relay->inspect(frame))
        channel_send(&relay->trunk, frame->header, frame->payload);
}

static void hang_up(struct relay *relay, unsigned slot)
{
    channel_close(&relay->branches[slot].channel);
    send_on_trunk(relay, &(struct frame){.header = {.type = FRAME_CLOSE, .slot = slot}});
}

/* The socket stays open for reading, so that the slot is kept until its process has gone. */
static void pass_on_close(const struct branch *branch)
{
    if (branch->channel.fd >= 0 && !branch->far_end_open && !branch->channel.outgoing.size)
        shutdown(branch->channel.fd, SHUT_WR);
}

static void serve_branch(struct relay *relay, unsigned slot, short revents)
{
    struct branch *branch = &relay->branches[slot];
    bool connected = channel_transfer(&branch->channel, revents);
    struct frame frame;
    enum receive_result result;

    while ((result = channel_receive(&branch->channel, &frame)) == RECEIVED_FRAME) {
        frame.header.slot = slot;
        send_on_trunk(relay, &frame);
    }
    if (!connected || result == RECEIVED_GARBAGE)
        hang_up(relay, slot);
    pass_on_close(branch);
}

bool relay_transfer(struct relay *relay, const struct pollfd *waits)
{
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
        if (waits[slot].revents)
            serve_branch(relay, slot, waits[slot].revents);
    }
    return channel_transfer(&relay->trunk, waits[SLOT_COUNT].revents);
}

bool relay_accept(struct relay *relay, const struct frame *frame)
{
    struct branch *branch = &relay->branches[frame->header.slot];

    if (!branch->far_end_open)
        return false;
    if (frame->header.type == FRAME_CLOSE)
        branch->far_end_open = false;
    else if (branch->channel.fd >= 0)
        channel_send(&branch->channel, frame->header, frame->payload);
    pass_on_close(branch);
    return true;
}
