/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_TUNNEL_H
#define HEDDLE_GUEST_TUNNEL_H

/*
 * Carries the bytes of several sockets over one port, each in a slot of its own. The guest's end
 * sends OPEN, and the host's end then connects a socket too. Each direction is a stream, so a slow
 * reader holds up no other slot, and neither end keeps more than a window for it. An end sends
 * CLOSE when its socket has closed, and the slot is free once both have.
 */

#include "qemu-device/guest/protocol/stream.h"

struct tunnel_slot {
    int fd; /* -1 once this end has closed */
    bool far_end_open;
    struct stream source, sink;
};

struct tunnel {
    struct channel port; /* its fd is -1 once the tunnel has closed */
    struct tunnel_slot slots[SLOT_COUNT];
    /* Only on the host: returns a non-blocking socket for the guest's OPEN, or -1. */
    int (*connect)(void);
    void (*disconnect)(int fd);
};

/* What a tunnel waits for: the slots, then the port. */
#define TUNNEL_WAITS (SLOT_COUNT + 1)

void tunnel_init(struct tunnel *tunnel, int port, int (*connect)(void), void (*disconnect)(int fd));
/* In the guest: takes over a non-blocking socket, and closes it if no slot is free. */
void tunnel_open(struct tunnel *tunnel, int fd);

void tunnel_pollfds(const struct tunnel *tunnel, struct pollfd *waits);
/* Moves bytes. If the other end has gone, or breaks the protocol, it closes the tunnel. */
void tunnel_transfer(struct tunnel *tunnel, const struct pollfd *waits);
void tunnel_close(struct tunnel *tunnel);

#endif
