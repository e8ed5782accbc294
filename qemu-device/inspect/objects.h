/* SPDX-License-Identifier: MIT */
/* The buffers and variables that the checker knows, and the tags that tie pointers to them. */
#ifndef HEDDLE_INSPECT_OBJECTS_H
#define HEDDLE_INSPECT_OBJECTS_H

#include "qemu-device/mmu/port.h"

#define MAX_OBJECTS 4096
#define MAX_EXTENTS 1024

struct object {
    /* As the kernel's hint gave it. */
    uint64_t description;
    struct heddle_extent extent;
    /* The part of its bitmap of written bytes that was last used, and the port's visit then. */
    struct simt_span bitmap;
    const struct port *port;
    uint64_t visit_number;
};

struct objects {
    struct heddle_extent extents[MAX_EXTENTS];
    unsigned extent_count;
    bool has_all_extents;
    /* A tag is an index into this, and the first stands for none. */
    struct object list[MAX_OBJECTS];
    unsigned count;
    /* The tags, hashed by address, since each call of a function asks for those of its variables.
     */
    uint16_t table[2 * MAX_OBJECTS];
};

/* The port must have entered. */
void objects_init(struct objects *objects, const struct heddle_packet_launch *launch,
                  struct port *port);

/* What to add to a pointer to the start of an object; 0 if that cannot be followed. */
uint64_t objects_tag(struct objects *objects, uint64_t description, uint64_t address);
/* Takes the tag out of a pointer. NULL if it has none. */
struct object *objects_untag(struct objects *objects, uint64_t *pointer);
/* What a pointer with no tag points into, or NULL. */
struct object *objects_find(struct objects *objects, uint64_t address);
/* False if the launch has more than there is room for. */
bool objects_are_all_known(const struct objects *objects);

/* The byte of a global object's bitmap that covers an offset; NULL if there is none. */
uint8_t *object_bitmap_at(struct object *object, struct port *port, uint64_t offset);

#endif
