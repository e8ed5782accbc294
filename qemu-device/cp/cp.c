// SPDX-License-Identifier: MIT
#include "qemu-device/cp/cp.h"

#include "qemu-device/cp/bus.h"
#include "qemu-device/cp/explain.h"
#include "qemu-device/cp/slots.h"

#include <string.h>

/* Instructions that an engine's thread runs before it leaves the rest to the processor's own. */
#define BORROWED_BUDGET 10000

static bool is_live(const struct cp *cp)
{
    return cp->state == HEDDLE_FW_BOOTING || cp->state == HEDDLE_FW_READY;
}

static const char *state_name(const struct cp *cp)
{
    static const char *const names[] = {
        [HEDDLE_FW_STOPPED] = "STOPPED",   [HEDDLE_FW_BOOTING] = "BOOTING",
        [HEDDLE_FW_READY] = "READY",       [HEDDLE_FW_CRASHED] = "CRASHED",
        [HEDDLE_FW_STOPPING] = "STOPPING",
    };

    return names[cp->state];
}

static bool wants_to_run(const struct cp *cp)
{
    return is_live(cp) && !cp->hang && (!cp->asleep || cp->events || cp->must_crash);
}

static bool needs_thread(const struct cp *cp)
{
    return !cp->owned && (wants_to_run(cp) || cp->state == HEDDLE_FW_STOPPING);
}

static void unlock_and_wake(struct cp *cp)
{
    bool wake = needs_thread(cp);

    pthread_mutex_unlock(&cp->lock);
    if (wake)
        pthread_cond_signal(&cp->changed);
}

static void set_state(struct cp *cp, uint64_t state)
{
    host_trace(&cp->card->host, HEDDLE_TRACE_FIRMWARE_STATE, state, cp->crash_pc, cp->version);
    cp->state = state;
}

/* Called and returns with the lock held. */
static void announce_state(struct cp *cp, uint64_t state)
{
    set_state(cp, state);
    pthread_mutex_unlock(&cp->lock);
    link_interrupt(&cp->card->link, HEDDLE_IRQ_FIRMWARE);
    pthread_mutex_lock(&cp->lock);
}

/* Called and returns with the lock held. */
static void run_core(struct cp *cp, uint64_t budget)
{
    cp->owned = true;
    while (budget && wants_to_run(cp)) {
        bool must_crash = cp->must_crash;

        pthread_mutex_unlock(&cp->lock);
        enum core_state state = must_crash ? CORE_CRASHED : core_run(&cp->core, &budget, &cp->halt);
        if (state == CORE_CRASHED)
            slots_abort_all(cp);
        pthread_mutex_lock(&cp->lock);

        cp->asleep = state == CORE_ASLEEP;
        if (state == CORE_CRASHED && is_live(cp)) {
            if (!must_crash)
                explain_crash(cp);
            cp->crash_pc = cp->core.pc;
            announce_state(cp, HEDDLE_FW_CRASHED);
        }
    }
    cp->owned = false;
}

/* Neither unit can be cut short. A stop waits for the mover, and a reset for the scrubber too. */
static bool can_stop(struct cp *cp)
{
    return (!cp->resetting || scrubber_reset(&cp->card->scrubber)) &&
           !mover_is_busy(&cp->card->mover);
}

/* The part of a reset that a stop does not do. Nothing may be running. */
static void restore_registers(struct cp *cp)
{
    struct mailbox *mailbox = &cp->mailbox;

    mailbox->command = mailbox->request = mailbox->result = mailbox->reply = 0;
    for (unsigned i = 0; i < HEDDLE_MBOX_ARGS; i++)
        mailbox->arguments[i] = 0;
    for (unsigned i = 0; i < HEDDLE_MAX_QUEUES; i++) {
        struct cp_slot *held = &cp->slots[i];

        held->slot.progress = 0;
        held->slot.heartbeat = 0;
        for (unsigned engine = 0; engine < HEDDLE_ENGINE_COUNT; engine++)
            held->slot.busy_ns[engine] = 0;
        memset(held->shown, 0, sizeof(held->shown));
    }
    cp->entry = 0;
    cp->crash_pc = 0;
    memset(cp->core.sram, 0, sizeof(cp->core.sram));
    mover_reset(&cp->card->mover);
    mmu_reset(&cp->card->mmu);
    cp->resetting = false;
}

/* Called and returns with the lock held. */
static void complete_stop(struct cp *cp)
{
    cp->owned = true;
    pthread_mutex_unlock(&cp->lock);
    slots_abort_all(cp);
    pthread_mutex_lock(&cp->lock);
    while (cp->unfinished_slots)
        pthread_cond_wait(&cp->changed, &cp->lock);

    while (!can_stop(cp)) {
        pthread_mutex_unlock(&cp->lock);
        scrubber_wait(&cp->card->scrubber);
        mover_wait(&cp->card->mover);
        pthread_mutex_lock(&cp->lock);
    }
    if (cp->resetting)
        restore_registers(cp);
    cp->version = 0;
    cp->owned = false;
    announce_state(cp, HEDDLE_FW_STOPPED);
}

static void cp_main(void *argument)
{
    struct cp *cp = argument;

    pthread_mutex_lock(&cp->lock);
    while (!cp->exiting || cp->state != HEDDLE_FW_STOPPED) {
        if (!needs_thread(cp))
            pthread_cond_wait(&cp->changed, &cp->lock);
        else if (cp->state == HEDDLE_FW_STOPPING)
            complete_stop(cp);
        else
            run_core(cp, UINT64_MAX);
    }
    pthread_mutex_unlock(&cp->lock);
}

bool cp_run(struct cp *cp)
{
    pthread_mutex_lock(&cp->lock);
    bool stopped = cp->state == HEDDLE_FW_STOPPED;
    if (stopped) {
        core_restart(&cp->core, cp->entry);
        slots_reset(cp);
        cp->latches = (struct cp_latches){0};
        cp->events = 0;
        memset(cp->doorbells, 0, sizeof(cp->doorbells));
        memset(cp->finished, 0, sizeof(cp->finished));
        memset(cp->parked, 0, sizeof(cp->parked));
        cp->crash_pc = 0;
        cp->asleep = false;
        cp->halt = false;
        cp->must_crash = false;
        set_state(cp, HEDDLE_FW_BOOTING);
    } else {
        host_complain(&cp->card->host,
                      "CP_RUN was ignored: FW_STATE is %s; write CP_STOP and wait for STOPPED",
                      state_name(cp));
    }
    unlock_and_wake(cp);
    return stopped;
}

static void begin_stop(struct cp *cp)
{
    cp->halt = true;
    cp->hang = CP_RESPONSIVE;
    if (cp->state != HEDDLE_FW_STOPPING)
        set_state(cp, HEDDLE_FW_STOPPING);
}

void cp_stop(struct cp *cp)
{
    pthread_mutex_lock(&cp->lock);
    if (!(cp->state == HEDDLE_FW_STOPPED && can_stop(cp)) && cp->hang != CP_HUNG_UNTIL_RESET)
        begin_stop(cp);
    unlock_and_wake(cp);
}

void cp_reset(struct cp *cp)
{
    pthread_mutex_lock(&cp->lock);
    cp->resetting = true;
    if (cp->state == HEDDLE_FW_STOPPED && can_stop(cp))
        restore_registers(cp);
    else
        begin_stop(cp);
    unlock_and_wake(cp);
}

static void add_to_set(uint64_t set[HEDDLE_CP_SET_WORDS], unsigned member)
{
    set[member / 64] |= UINT64_C(1) << member % 64;
}

void cp_ring_doorbell(struct cp *cp, unsigned queue)
{
    pthread_mutex_lock(&cp->lock);
    if (cp->state == HEDDLE_FW_STOPPED)
        host_complain(
            &cp->card->host,
            "the doorbell of queue %u was rung, but FW_STATE is STOPPED, so there are no queues",
            queue);
    add_to_set(cp->doorbells, queue);
    cp->events |= HEDDLE_CP_EVENT_DOORBELL;
    unlock_and_wake(cp);
}

/* A driver cannot know that its firmware has just crashed or hung, so those get no complaint. */
static void check_request(const struct cp *cp, uint64_t request)
{
    const struct heddle_model_host *host = &cp->card->host;
    uint64_t pending = cp->mailbox.request, reply = cp->mailbox.reply;
    bool is_ready = cp->state == HEDDLE_FW_READY && !cp->hang;

    if (is_ready && pending != reply)
        host_complain(host,
                      "mailbox request 0x%" PRIx64 " was made while 0x%" PRIx64
                      " was pending; wait until MBOX_REPLY shows that one",
                      request, pending);
    else if (is_ready && request == reply)
        host_complain(host,
                      "MBOX_REQUEST was given 0x%" PRIx64
                      ", which MBOX_REPLY shows already; each request needs a new value",
                      request);
    else if (cp->state == HEDDLE_FW_STOPPED && request != reply)
        host_complain(host,
                      "mailbox request 0x%" PRIx64
                      " will get no reply: FW_STATE is STOPPED; start the firmware first",
                      request);
}

void cp_post_request(struct cp *cp, uint64_t request)
{
    pthread_mutex_lock(&cp->lock);
    check_request(cp, request);
    cp->mailbox.request = request;
    cp->events |= HEDDLE_CP_EVENT_MAILBOX;
    unlock_and_wake(cp);
}

uint64_t cp_read_sram(struct cp *cp, uint64_t offset)
{
    uint64_t value;

    pthread_mutex_lock(&cp->lock);
    copy_words(&value, cp->core.sram + offset, sizeof(value));
    pthread_mutex_unlock(&cp->lock);
    return value;
}

bool cp_write_sram(struct cp *cp, uint64_t offset, uint64_t value)
{
    pthread_mutex_lock(&cp->lock);
    bool stopped = cp->state == HEDDLE_FW_STOPPED;
    if (stopped)
        memcpy(cp->core.sram + offset, &value, sizeof(value));
    else
        host_complain(&cp->card->host,
                      "a write to SRAM offset 0x%" PRIx64
                      " was ignored: FW_STATE is %s; write CP_STOP and wait for STOPPED",
                      offset, state_name(cp));
    pthread_mutex_unlock(&cp->lock);
    return stopped;
}

uint64_t cp_read_command(struct cp *cp, unsigned queue, unsigned word)
{
    pthread_mutex_lock(&cp->lock);
    uint64_t value = cp->slots[queue].shown[word];
    pthread_mutex_unlock(&cp->lock);
    return value;
}

/* Firmware that is not running can neither crash nor hang. */
void cp_inject(struct cp *cp, enum heddle_injection fault)
{
    pthread_mutex_lock(&cp->lock);
    if (is_live(cp) && fault == HEDDLE_INJECT_FIRMWARE_CRASH)
        cp->must_crash = true;
    else if (is_live(cp) && fault == HEDDLE_INJECT_CARD_HANG)
        cp->hang = CP_HUNG_UNTIL_RESET;
    else if (is_live(cp) && fault == HEDDLE_INJECT_FIRMWARE_HANG && !cp->hang)
        cp->hang = CP_HUNG_UNTIL_STOPPED;
    unlock_and_wake(cp);
}

bool cp_declare_ready(struct cp *cp, uint64_t version)
{
    pthread_mutex_lock(&cp->lock);
    bool booting = cp->state == HEDDLE_FW_BOOTING;
    if (booting) {
        cp->version = version;
        announce_state(cp, HEDDLE_FW_READY);
    }
    pthread_mutex_unlock(&cp->lock);
    return booting;
}

uint64_t cp_take(struct cp *cp, uint64_t *bits)
{
    pthread_mutex_lock(&cp->lock);
    uint64_t taken = *bits;
    *bits = 0;
    pthread_mutex_unlock(&cp->lock);
    return taken;
}

void cp_slot_started(struct cp *cp, struct cp_slot *held, size_t packet_size)
{
    _Static_assert(sizeof(held->shown) >= sizeof(held->slot.packet), "every packet can be shown");

    pthread_mutex_lock(&cp->lock);
    memset(held->shown, 0, sizeof(held->shown));
    memcpy(held->shown, &held->slot.packet, packet_size);
    cp->unfinished_slots++;
    pthread_mutex_unlock(&cp->lock);
}

/* For an engine's thread, which runs the firmware itself unless another thread is doing so. */
static void deliver_and_unlock(struct cp *cp, uint64_t event)
{
    cp->events |= event;
    if (!cp->owned)
        run_core(cp, BORROWED_BUDGET);
    unlock_and_wake(cp);
}

void cp_slot_finished(void *opaque, struct slot *slot)
{
    struct cp *cp = opaque;
    unsigned index = slot->index;

    slots_close_record(cp, slot);
    pthread_mutex_lock(&cp->lock);
    cp->slots[index].finished = true;
    add_to_set(cp->finished, index);
    if (--cp->unfinished_slots == 0 && cp->state == HEDDLE_FW_STOPPING)
        pthread_cond_signal(&cp->changed);
    deliver_and_unlock(cp, HEDDLE_CP_EVENT_FINISHED);
}

void cp_slot_parked(void *opaque, unsigned index)
{
    struct cp *cp = opaque;

    pthread_mutex_lock(&cp->lock);
    add_to_set(cp->parked, index);
    deliver_and_unlock(cp, HEDDLE_CP_EVENT_PARKED);
}

bool cp_init(struct cp *cp, struct card *card)
{
    cp->card = card;
    cp->core.bus = (struct core_bus){.read = bus_read, .write = bus_write, .opaque = cp};
    pthread_mutex_init(&cp->lock, NULL);
    pthread_cond_init(&cp->changed, NULL);
    port_init(&cp->port, &card->mmu);
    return host_thread_start(&cp->thread, &card->host, "heddle-cp", cp_main, cp);
}

void cp_finish(struct cp *cp)
{
    if (!cp->thread.started)
        return;

    cp_reset(cp);
    pthread_mutex_lock(&cp->lock);
    cp->exiting = true;
    pthread_cond_signal(&cp->changed);
    pthread_mutex_unlock(&cp->lock);
    host_thread_join(&cp->thread);
    port_finish(&cp->port);
}
