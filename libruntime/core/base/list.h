/* SPDX-License-Identifier: MIT */
/* A circular list whose links lie inside its members. */
#ifndef HEDDLE_CORE_LIST_H
#define HEDDLE_CORE_LIST_H

#include <stdbool.h>
#include <stddef.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* Both the head of a list and a link. A link that is in no list points to itself. */
struct list {
    struct list *next;
    struct list *previous;
};

static inline void list_init(struct list *list)
{
    list->next = list;
    list->previous = list;
}

static inline bool list_is_empty(const struct list *list)
{
    return list->next == list;
}

static inline void list_append(struct list *list, struct list *link)
{
    link->next = list;
    link->previous = list->previous;
    list->previous->next = link;
    list->previous = link;
}

static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

/* Removes and returns the first link, or NULL. */
static inline struct list *list_pop(struct list *list)
{
    struct list *first = list->next;
    if (first == list)
        return NULL;
    list->next = first->next;
    first->next->previous = list;
    list_init(first);
    return first;
}

/* Makes a new list of all the members of an old one. */
static inline void list_take(struct list *list, struct list *old)
{
    list_append(old, list);
    list_remove(old);
}

#endif
