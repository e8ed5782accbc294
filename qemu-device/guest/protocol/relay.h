/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_GUEST_RELAY_H
#define HEDDLE_GUEST_RELAY_H

/*
 * Carries the frames of several commands over one port. Each end of the port has a relay, with a
 * branch for each slot: on the host to a `heddle run`, in the guest to the process that serves it.
 */

#include "qemu-device/guest/protocol/channel.h"

struct branch {
    struct channel channel; /* its fd is -1 once this end has closed */
    bool far_end_open;
};

struct relay {
    struct channel trunk;
    struct branch branches[SLOT_COUNT];
    /* If set, it sees each frame on its way to the trunk, and returns false to hold that back. */
    bool (*inspect)(const struct frame *frame);
};

/* What a relay waits for: the branches, then the trunk. */
#define RELAY_WAITS (SLOT_COUNT + 1)

void relay_init(struct relay *relay, int port);
/* A slot is free once both of its ends have closed. */
bool relay_slot_is_free(const struct relay *relay, unsigned slot);
/* Takes over a non-blocking socket. */
void relay_connect(struct relay *relay, unsigned slot, int fd);

void relay_pollfds(const struct relay *relay, struct pollfd *waits);
/* Moves bytes, and passes on what the branches sent. Returns false once the trunk is gone. */
bool relay_transfer(struct relay *relay, const struct pollfd *waits);
/* Passes on a frame from the trunk. Returns false if its slot is not in use. */
bool relay_accept(struct relay *relay, const struct frame *frame);

#endif
