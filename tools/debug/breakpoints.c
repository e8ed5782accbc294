// SPDX-License-Identifier: MIT
#include "tools/debug/breakpoints.h"

#include "tools/debug/condition.h"
#include "tools/debug/remote.h"
#include "tools/heddle/common/report.h"

#include <stdlib.h>
#include <string.h>

struct breakpoint {
    struct breakpoint *next;
    uint64_t address;
    /* "Xsize,code" for each. With none, it is for every work-item. */
    char conditions[];
};

static void unlink_first(struct breakpoint **list)
{
    struct breakpoint *first = *list;

    *list = first->next;
    free(first);
}

void breakpoint_set(struct breakpoint **list, struct card *card, uint64_t address,
                    const char *conditions)
{
    while (*list && (*list)->address != address)
        list = &(*list)->next;
    if (*list)
        unlink_first(list);
    card_command(card, conditions ? HEDDLE_DEBUG_SET_BREAKPOINT : HEDDLE_DEBUG_CLEAR_BREAKPOINT, 0,
                 address);
    if (!conditions)
        return;

    size_t size = strlen(conditions) + 1;
    struct breakpoint *added = malloc(sizeof(*added) + size);
    if (!added)
        die(EXIT_HEDDLE, "out of memory");
    *added = (struct breakpoint){*list, address};
    memcpy(added->conditions, conditions, size);
    *list = added;
}

void breakpoints_clear(struct breakpoint **list)
{
    while (*list)
        unlink_first(list);
}

void breakpoints_install(const struct breakpoint *list, struct card *card)
{
    for (; list; list = list->next)
        card_command(card, HEDDLE_DEBUG_SET_BREAKPOINT, 0, list->address);
}

static bool is_meant_for(const struct breakpoint *breakpoint, struct card *card, uint32_t item)
{
    const char *text = strchr(breakpoint->conditions, 'X');
    uint8_t code[REMOTE_PACKET_SIZE / 2];

    if (!text)
        return true;
    for (; text; text = strchr(text, 'X')) {
        text++;
        size_t size = take_hex(&text);
        if (size > sizeof(code) || !decode_hex(text, code, size) ||
            condition_holds(card, item, code, size))
            return true;
    }
    return false;
}

bool breakpoints_choose_item(const struct breakpoint *list, struct card *card, uint32_t *item)
{
    uint32_t lane = card->stop.item % HEDDLE_WARP_SIZE, first = card->stop.item - lane;
    const struct heddle_debug_warp *warp = card_warp(card, first);
    uint32_t active = warp->active;

    while (list && list->address != warp->lanes[lane].pc)
        list = list->next;
    if (!list)
        return false;
    lane = *item - first;
    if (lane < HEDDLE_WARP_SIZE && (active >> lane & 1) && is_meant_for(list, card, *item))
        return true;
    for (; active; active &= active - 1) {
        if (is_meant_for(list, card, first + __builtin_ctz(active))) {
            *item = first + __builtin_ctz(active);
            return true;
        }
    }
    return false;
}
