/* SPDX-License-Identifier: MIT */
/* The debugger's end of the cards' debug port. It attends to one launch at a time. */
#ifndef HEDDLE_DEBUG_CARD_H
#define HEDDLE_DEBUG_CARD_H

#include "uapi/heddle_debug.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct card {
    char name[48];
    int listener;
    /* The launch's connection, or -1. */
    int socket;
    struct heddle_debug_event stop;
    /* The warp that was last read since the stop, by its number plus one. */
    uint32_t cached;
    struct heddle_debug_warp warp;
};

void card_listen(struct card *card);
/* Launches run on undisturbed from now on. */
void card_close(struct card *card);

/* When this is readable, call card_receive(). That returns true if a launch has stopped. */
int card_descriptor(const struct card *card);
bool card_receive(struct card *card);

void card_command(struct card *card, enum heddle_debug_command command, uint32_t item,
                  uint64_t address);

/* These are for a launch that has stopped. A warp has no live lanes if it cannot be read. */
const struct heddle_debug_warp *card_warp(struct card *card, uint32_t item);
bool card_has_item(struct card *card, uint32_t item);
void card_write_register(struct card *card, uint32_t item, unsigned number, uint64_t value);
/* Reads or writes, and returns how many bytes it could. */
size_t card_access(struct card *card, enum heddle_debug_command command, uint32_t item,
                   uint64_t address, void *data, size_t size);

#endif
