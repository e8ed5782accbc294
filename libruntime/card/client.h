/* SPDX-License-Identifier: MIT */
/* One context's use of one card: a driver file, its address space and its memory. */
#ifndef HEDDLE_RUNTIME_CLIENT_H
#define HEDDLE_RUNTIME_CLIENT_H

#include "libruntime/card/heap.h"
#include "libruntime/card/region.h"
#include "libruntime/driver.h"

/* What the platform knows of a card. */
struct card {
    const struct driver *driver;
    unsigned number;
    struct drm_heddle_get_info info;
};

static inline const struct heddle_preset *card_preset(const struct card *card)
{
    return &card->info.timing.preset;
}

struct client {
    const struct card *card;
    const struct driver *driver;
    struct driver_file *file;
    struct address_space space;
    struct heap heap;
    /* From the card's clock to the host's, and when that was measured. */
    int64_t clock_offset;
    uint64_t clock_measured;
};

int client_open(struct client *client, const struct card *card);
/* Every block must have been freed. */
void client_close(struct client *client);

/* Converts a time in a completion record to CLOCK_MONOTONIC. Callers take turns. */
uint64_t client_host_time(struct client *client, uint64_t device_ns);

#endif
