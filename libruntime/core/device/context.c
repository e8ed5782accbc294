// SPDX-License-Identifier: MIT
#include "libruntime/core/device/context.h"

#include "libruntime/core/base/numbers.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct client *context_client(const struct context *context, const struct card *card)
{
    for (unsigned i = 0; i < context->client_count; i++)
        if (context->clients[i]->card == card)
            return context->clients[i];
    return NULL;
}

int context_add_card(struct context *context, const struct card *card)
{
    if (context_client(context, card))
        return 0;
    struct client *client = malloc(sizeof(*client));
    if (!client)
        return -ENOMEM;
    *client = (struct client){context, context->client_count, card, .driver = card->driver};
    int error = client->driver->open(card->number, &client->file);
    if (error) {
        free(client);
        return error;
    }
    address_space_init(&client->space);
    heap_init(&client->heap);
    pthread_mutex_init(&client->peer_queue.lock, NULL);
    context->clients[context->client_count++] = client;
    return 0;
}

void context_finish(struct context *context)
{
    for (unsigned i = 0; i < context->client_count; i++) {
        struct client *client = context->clients[i];

        pthread_mutex_destroy(&client->peer_queue.lock);
        heap_trim(&client->heap);
        pthread_mutex_destroy(&client->heap.lock);
        address_space_finish(&client->space);
        client->driver->close(client->file);
        free(client);
    }
}

void context_report(struct context *context, const char *format, ...)
{
    char message[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    if (!context->notify(context, message))
        fprintf(stderr, "heddle: %s\n", message);
}

uint64_t client_address_of(struct client *client, const void *pointer)
{
    uint64_t address;

    return address_space_find(&client->space, pointer, 1, &address) ? address : (uintptr_t)pointer;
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
