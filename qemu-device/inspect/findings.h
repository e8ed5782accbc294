/* SPDX-License-Identifier: MIT */
/* The checker's findings. Each goes to the guest at once, as the launch may never end. */
#ifndef HEDDLE_INSPECT_FINDINGS_H
#define HEDDLE_INSPECT_FINDINGS_H

#include "qemu-device/inspect/inspector.h"
#include "qemu-device/inspect/objects.h"
#include "qemu-device/inspect/races.h"
#include "uapi/heddle_check.h"

#define MAX_FINDINGS 1024

struct findings {
    /* A kind with its instructions, in rising order. */
    uint64_t keys[MAX_FINDINGS];
    unsigned count;
};

struct suspicion {
    enum heddle_finding_kind kind;
    const struct race_access *deed;
    /* These may be NULL. */
    const struct race_access *other;
    const struct object *object;
    uint64_t offset;
    /* Only for a subscript. */
    uint64_t length;
};

/* Does nothing if it is known already. */
void findings_add(struct findings *findings, struct inspector *inspector,
                  struct suspicion suspicion);

#endif
