// SPDX-License-Identifier: MIT
#include "libruntime/core/device/card.h"

#include "libruntime/core/base/numbers.h"
#include "libruntime/core/device/timeline.h"
#include "uapi/heddle_link.h"
#include "uapi/heddle_mmu.h"
#include "uapi/support/heddle_beside.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The CPU reaches a BAR a cache line at a time. */
#define CPU_LINE_SIZE 64

static struct card cards[MAX_CARDS];
static unsigned card_count;

static const struct driver *load_hosted_driver(void)
{
    char path[PATH_MAX];

    heddle_beside_runtime(path, HOSTED_DRIVER_LIBRARY);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct driver *driver = library ? dlsym(library, HOSTED_DRIVER_SYMBOL) : NULL;
    if (!driver)
        fprintf(stderr, "heddle: cannot load the hosted driver: %s\n", dlerror());
    return driver;
}

static int probe(struct card *card)
{
    struct driver_file *file;
    int error = card->driver->open(card->number, &file);
    if (error)
        return error;
    error = card->driver->get_info(file, &card->info);
    if (!error)
        error = card->driver->get_preset(file, &card->preset);
    card->driver->close(file);
    return error;
}

static void find_cards(void)
{
    const char *hosted = getenv("HEDDLE_HOSTED");
    const struct driver *driver =
        hosted && strcmp(hosted, "1") == 0 ? load_hosted_driver() : &drm_driver;
    unsigned count = driver ? driver->count_cards() : 0;

    /* A child runs this again if it was forked meanwhile. */
    card_count = 0;
    for (unsigned number = 0; number < count && card_count < MAX_CARDS; number++) {
        cards[card_count] = (struct card){.driver = driver, .number = number};
        int error = probe(&cards[card_count]);
        if (error)
            fprintf(stderr, "heddle: cannot use card %u: %s\n", number, strerror(-error));
        else
            card_count++;
    }
}

const struct card *cards_list(unsigned *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_cards);
    *count = card_count;
    return cards;
}

uint64_t card_host_cost(const struct card *card, enum host_work work, uint64_t bytes)
{
    const struct heddle_preset *preset = card_preset(card);

    if (!preset->is_modelled)
        return 0;
    double lines = heddle_link_packets(bytes, CPU_LINE_SIZE);
    switch (work) {
    case HOST_COPIES:
        return bytes * 1000.0 / preset->staging_mb_per_s;
    case HOST_PINS:
        return preset->pin_call_ns +
               preset->pin_page_ns * heddle_link_packets(bytes, HEDDLE_PAGE_SIZE);
    case HOST_READS_VRAM:
        return lines * preset->bar_read_ns;
    default:
        return preset->bar_write_ns + lines * heddle_link_write_ns(preset, CPU_LINE_SIZE);
    }
}

void card_spend(const struct card *card, enum host_work work, uint64_t bytes)
{
    if (card_preset(card)->is_modelled)
        timeline_drop(timeline_add_host_time(card_host_cost(card, work, bytes), NULL));
}
