/* SPDX-License-Identifier: MIT */
/*
 * The command processor: the core, its life cycle, and the events that wake it.
 *
 * The core is only data, so any of the model's threads can run it; the one that does is its owner.
 * Usually that is the processor's own thread. But an engine's thread that has finished a command
 * runs the sleeping firmware itself for a moment, and so finds the next command waiting when it
 * returns: a stream of commands wakes no thread at all.
 */
#ifndef HEDDLE_CP_UNIT_H
#define HEDDLE_CP_UNIT_H

#include "qemu-device/card.h"
#include "qemu-device/cp/core.h"
#include "uapi/heddle_cp.h"

struct mailbox {
    _Atomic uint64_t command;
    _Atomic uint64_t arguments[HEDDLE_MBOX_ARGS];
    _Atomic uint64_t request;
    _Atomic uint64_t result;
    _Atomic uint64_t reply;
};

struct cp_slot {
    struct slot slot;
    /* From the start until the record is collected. */
    bool busy;
    struct engine *engine;
    atomic_bool finished;
    /* An injected hang has kept the command from its engine. */
    bool stalled;
    /* What HEDDLE_CP_SLOT_RECOVER holds. The slot gets it with the next command. */
    bool recovers_faults;
    /* Under the processor's lock: what HEDDLE_REG_COMMAND shows. */
    uint64_t shown[HEDDLE_COMMAND_WORDS];
};

/* What firmware has written to the registers of uapi/heddle_cp.h that only hold a value. */
struct cp_latches {
    uint64_t slot;
    uint64_t command;
    uint64_t dma_address;
    uint64_t dma_sram;
    uint64_t dma_size;
    enum heddle_status dma_status;
};

/* Injected. Each includes the one before it, and outlasts that one's cure. */
enum cp_hang {
    CP_RESPONSIVE,
    CP_HUNG_UNTIL_STOPPED,
    CP_HUNG_UNTIL_RESET,
};

struct cp {
    struct card *card;
    struct host_thread thread;
    struct mailbox mailbox;
    _Atomic uint64_t entry;

    /* Never held while the core runs or memory is reached, so the host never waits long for it. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic uint64_t state;
    _Atomic uint64_t version;
    _Atomic uint64_t crash_pc;
    atomic_bool halt;
    bool owned;
    bool asleep;
    bool resetting;
    bool exiting;
    bool must_crash;
    enum cp_hang hang;
    uint64_t events;
    uint64_t doorbells[HEDDLE_CP_SET_WORDS];
    uint64_t finished[HEDDLE_CP_SET_WORDS];
    uint64_t parked[HEDDLE_CP_SET_WORDS];
    unsigned unfinished_slots;

    /* The owner's. */
    struct cp_latches latches;
    struct cp_slot slots[HEDDLE_MAX_QUEUES];
    struct port port;
    struct core core;
};

/* The processor must be zeroed memory. False if there is no thread to be had. */
bool cp_init(struct cp *cp, struct card *card);
/* Stops all work, and waits for that. The engines may be destroyed afterwards. */
void cp_finish(struct cp *cp);

/* For the host. Those that return bool complain and give false if the state forbids it. */
bool cp_run(struct cp *cp);
void cp_stop(struct cp *cp);
void cp_reset(struct cp *cp);
void cp_ring_doorbell(struct cp *cp, unsigned queue);
void cp_post_request(struct cp *cp, uint64_t request);
uint64_t cp_read_sram(struct cp *cp, uint64_t offset);
bool cp_write_sram(struct cp *cp, uint64_t offset, uint64_t value);
uint64_t cp_read_command(struct cp *cp, unsigned queue, unsigned word);
void cp_inject(struct cp *cp, enum heddle_injection fault);

/* For the owner. */
bool cp_declare_ready(struct cp *cp, uint64_t version);
/* Reads and clears the events, or a word of a set. */
uint64_t cp_take(struct cp *cp, uint64_t *bits);
void cp_slot_started(struct cp *cp, struct cp_slot *held, size_t packet_size);

/* For the engines, as their listener. */
void cp_slot_finished(void *opaque, struct slot *slot);
void cp_slot_parked(void *opaque, unsigned index);

#endif
