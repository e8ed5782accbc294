/* SPDX-License-Identifier: MIT */
/*
 * What the copy engines and the dispatcher have in common: a pool of threads that runs commands a
 * slice at a time. The slot that has had the least time for its share goes next, so no command,
 * however long, keeps another waiting.
 *
 * Between slices a command holds no pointer into memory. So to preempt it, or to let the driver
 * repair a fault, the engine only calls its threads off and gives it no more turns: it is parked.
 */
#ifndef HEDDLE_ENGINE_H
#define HEDDLE_ENGINE_H

#include "qemu-device/mmu/port.h"
#include "uapi/heddle_packet_rules.h"
#include "uapi/heddle_regs.h"

/* How a slice ended; HEDDLE_STATUS_PENDING if the command goes on. */
struct outcome {
    enum heddle_status status;
    struct heddle_fault fault;
    /*
     * Only for a read or write fault, in a slot that recovers them: the access has had no lasting
     * effect, and the next slice of the same work tries it again. The work is then settled as
     * HEDDLE_STATUS_PENDING, and the command parked.
     */
    bool is_replayable;
};

/* One queue's command. The engine owns it from engine_start() until it reports the finish. */
struct slot {
    unsigned index;
    struct address_space space;
    unsigned share;
    /* Its commands may be parked at a page fault, for the driver to repair. */
    bool recovers_faults;
    union heddle_packet packet;
    /* Its status is HEDDLE_STATUS_PENDING until the outcome is known. */
    struct heddle_record record;
    _Atomic uint64_t progress;
    _Atomic uint64_t heartbeat;
    _Atomic uint64_t busy_ns[HEDDLE_ENGINE_COUNT];

    /* Under the engine's lock. */
    TAILQ_ENTRY(slot) node;
    bool queued;
    bool begun;
    unsigned threads;
    bool suspended;
    /* The fault that awaits engine_resolve(), if it is replayable. */
    struct outcome unresolved;
};

/* Under the engine's lock. */
static inline bool slot_is_parked(const struct slot *slot)
{
    return slot->suspended || slot->unresolved.is_replayable;
}

/* A kind of engine. All but run are called under the engine's lock; all but run are optional. */
struct engine_ops {
    /* Whether the command has work for one more thread. Without this, it takes one. */
    bool (*has_work)(void *unit, const struct slot *slot);
    /* Sets some of that work aside, for run. */
    void *(*claim)(void *unit, struct slot *slot);
    /* Works for about a millisecond, or until the port is asked to yield. */
    struct outcome (*run)(void *unit, struct slot *slot, void *work, struct port *port);
    /* Takes the work back, and turns the status of the slice into that of the command. */
    enum heddle_status (*settle)(void *unit, struct slot *slot, void *work,
                                 enum heddle_status status);
    /*
     * The driver cannot repair a fault. True if the command is to go on, and report that by itself
     * as if the slot did not recover faults. Otherwise it ends with the fault as it stands.
     */
    bool (*refuse)(void *unit, struct slot *slot, const struct heddle_fault *fault);
    /* The command is over, and no thread has work of it. Its address space may be stale. */
    void (*release)(void *unit, struct slot *slot);
};

/* Whom engines tell what became of a command. They hold no lock then. */
struct engine_listener {
    void (*finished)(void *opaque, struct slot *slot);
    /* The last thread has left a parked command. By now that may have gone on, or ended. */
    void (*parked)(void *opaque, unsigned index);
    void *opaque;
};

struct engine_config {
    unsigned kind; /* a HEDDLE_ENGINE_* value */
    unsigned threads;
    const struct engine_ops *ops;
    void *unit;
    struct mmu *mmu;
    struct engine_listener listener;
};

struct engine;

/* NULL if memory or threads ran out. */
struct engine *engine_create(const struct engine_config *config);
/* It must have no commands. Takes NULL. */
void engine_destroy(struct engine *engine);

void engine_start(struct engine *engine, struct slot *slot);
/* Makes the command finish soon, unless it already has. */
void engine_abort(struct engine *engine, struct slot *slot);
/* Parks the command soon, or lets it go on. */
void engine_suspend(struct engine *engine, struct slot *slot, bool suspended);
/* Tries the faulting access again, or ends the command with that fault. Without one, does nothing.
 */
void engine_resolve(struct engine *engine, struct slot *slot, bool replay);

struct slot_state {
    /* Some thread is working on the command. */
    bool is_active;
    /* What awaits engine_resolve(). All zero if nothing does, and while the command is active. */
    struct outcome unresolved;
};

struct slot_state engine_slot_state(struct engine *engine, const struct slot *slot);

#endif
