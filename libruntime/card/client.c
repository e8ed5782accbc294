// SPDX-License-Identifier: MIT
#include "libruntime/card/client.h"

#include "libruntime/support/numbers.h"

int client_open(struct client *client, const struct card *card)
{
    *client = (struct client){.card = card, .driver = card->driver};
    int error = client->driver->open(card->number, &client->file);
    if (error)
        return error;
    address_space_init(&client->space);
    heap_init(&client->heap);
    return 0;
}

void client_close(struct client *client)
{
    heap_finish(&client->heap);
    address_space_finish(&client->space);
    client->driver->close(client->file);
}

uint64_t client_host_time(struct client *client, uint64_t device_ns)
{
    struct drm_heddle_get_time time = {0};

    /* The clocks drift apart, and a reset restarts the card's. */
    bool stale = monotonic_ns() - client->clock_measured > NS_PER_SECOND;
    if (stale && client->driver->get_time(client->file, &time) == 0) {
        client->clock_offset = (int64_t)(time.host_ns - time.device_ns);
        client->clock_measured = time.host_ns;
    }
    return device_ns + client->clock_offset;
}
