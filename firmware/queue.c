// SPDX-License-Identifier: MIT
/*
 * A queue is ready when it may have a packet to start. Each round serves every ready queue once,
 * so priority decides who goes first and how much of an engine's time a command gets, but never
 * shuts a queue out.
 *
 * A suspended queue keeps its state, and neither its ring nor its address space is touched. What
 * its command did in its last moments, be it a finish or a fault, is dealt with on resuming.
 */
#include "firmware/queue.h"

#include "firmware/complain.h"
#include "firmware/hardware.h"
#include "firmware/packet.h"
#include "uapi/heddle_mmu.h"
#include "uapi/heddle_regs.h"

#include <stddef.h>

enum queue_state {
    QUEUE_UNUSED,
    QUEUE_BETWEEN_JOBS,
    QUEUE_BETWEEN_PACKETS,
    /* In the rest, its slot has one of its packets. */
    QUEUE_RUNNING,
    /* The driver has been told of a fault, and has not answered. */
    QUEUE_FAULTED,
    /* Only while suspended: the command has finished, and its record is still to be written. */
    QUEUE_FINISHED,
    QUEUE_ABORTING,
    QUEUE_DYING,
};

struct queue {
    enum queue_state state;
    bool suspended;
    unsigned priority;
    uint64_t ring;
    /* Our own copies: the ring is the host's to scribble on. */
    uint64_t submitted;
    uint64_t completed;
    uint64_t faults;
    /* Bit i is set if the job i + 1 places before the current one failed. */
    uint64_t failures;
    struct packet_stream stream;
};

static const uint8_t share_of_priority[HEDDLE_PRIORITY_COUNT] = {1, 4, HEDDLE_CP_MAX_SHARE};

static struct queue queues[HEDDLE_MAX_QUEUES];
static uint64_t ready[HEDDLE_PRIORITY_COUNT][HEDDLE_CP_SET_WORDS];
static bool any_ready;

static uint64_t index_of(const struct queue *queue)
{
    return queue - queues;
}

static void make_ready(const struct queue *queue)
{
    ready[queue->priority][index_of(queue) / 64] |= UINT64_C(1) << index_of(queue) % 64;
    any_ready = true;
}

static struct queue *first_of(unsigned word, uint64_t set)
{
    return &queues[word * 64 + __builtin_ctzll(set)];
}

static void select_slot(const struct queue *queue)
{
    reg_write(HEDDLE_CP_SLOT_SELECT, index_of(queue));
}

static enum heddle_status ring_read(const struct queue *queue, size_t offset, void *to, size_t size)
{
    return dma(HEDDLE_CP_DMA_BUS, queue->ring + offset, to, size);
}

/* If the ring cannot be reached there is nobody to tell; the driver's watchdog will notice. */
static void ring_write(const struct queue *queue, size_t offset, void *from, size_t size)
{
    dma(HEDDLE_CP_DMA_BUS | HEDDLE_CP_DMA_WRITE, queue->ring + offset, from, size);
}

static size_t job_offset(const struct queue *queue)
{
    return offsetof(struct heddle_ring, slots) +
           queue->completed % HEDDLE_RING_SLOTS * sizeof(struct heddle_ring_slot);
}

static bool has_job(struct queue *queue)
{
    uint64_t submitted;

    if (queue->submitted != queue->completed)
        return true;
    if (ring_read(queue, offsetof(struct heddle_ring, submitted), &submitted, sizeof(submitted)) !=
        HEDDLE_STATUS_OK)
        return false;
    /* A count that the ring cannot hold is ignored until the driver writes a sane one. */
    if (submitted - queue->completed > HEDDLE_RING_SLOTS) {
        complain("the ring of queue %lu has submitted = %lu, which is ignored: with completed = "
                 "%lu, it must be %lu to %lu",
                 index_of(queue), submitted, queue->completed, queue->completed,
                 queue->completed + HEDDLE_RING_SLOTS);
        return false;
    }
    queue->submitted = submitted;
    return submitted != queue->completed;
}

static void complete_job(struct queue *queue, enum heddle_status status)
{
    uint32_t word = status;

    ring_write(queue, job_offset(queue) + offsetof(struct heddle_ring_slot, status), &word,
               sizeof(word));
    queue->failures = queue->failures << 1 | (status != HEDDLE_STATUS_OK);
    queue->completed++;
    ring_write(queue, offsetof(struct heddle_ring, completed), &queue->completed,
               sizeof(queue->completed));
    reg_write(HEDDLE_CP_INTERRUPT, HEDDLE_IRQ_JOB);
    queue->state = QUEUE_BETWEEN_JOBS;
}

/* NULL if the slot is well formed. */
static const char *flaw_of_job(const struct heddle_ring_slot *job)
{
    if (job->commands % 8)
        return "commands must be a multiple of 8";
    if (job->size > HEDDLE_MAX_JOB_SIZE)
        return "size must be at most 1 MiB";
    return job->pad ? "pad must be zero" : NULL;
}

static enum heddle_status open_job(struct queue *queue)
{
    struct heddle_ring_slot job;
    enum heddle_status status = ring_read(queue, job_offset(queue), &job, sizeof(job));

    if (status != HEDDLE_STATUS_OK)
        return status;
    const char *flaw = flaw_of_job(&job);
    if (flaw) {
        complain("job %lu of queue %lu failed for its ring slot (commands 0x%lx, size 0x%lx, pad "
                 "0x%lx): %s",
                 queue->completed, index_of(queue), (uint64_t)job.commands, (uint64_t)job.size,
                 (uint64_t)job.pad, flaw);
        return HEDDLE_STATUS_BAD_PACKET;
    }
    if (job.depends & queue->failures)
        return HEDDLE_STATUS_CANCELLED;
    queue->stream.next = job.commands;
    queue->stream.remaining = job.size;
    return HEDDLE_STATUS_OK;
}

/* Moves on after a step of the job ended with this status. */
static void advance(struct queue *queue, enum heddle_status status)
{
    if (status == HEDDLE_STATUS_PENDING) {
        queue->state = QUEUE_RUNNING;
        return;
    }
    if (status == HEDDLE_STATUS_OK && queue->stream.remaining)
        queue->state = QUEUE_BETWEEN_PACKETS;
    else
        complete_job(queue, status);
    make_ready(queue);
}

static void serve(struct queue *queue)
{
    enum heddle_status status = HEDDLE_STATUS_OK;

    if (queue->suspended)
        return;
    if (queue->state == QUEUE_BETWEEN_JOBS && has_job(queue))
        status = open_job(queue);
    else if (queue->state != QUEUE_BETWEEN_PACKETS)
        return;

    if (status == HEDDLE_STATUS_OK && queue->stream.remaining) {
        select_slot(queue);
        status = packet_start(&queue->stream);
    }
    advance(queue, status);
}

bool queues_serve_round(void)
{
    if (!any_ready)
        return false;

    any_ready = false;
    for (unsigned priority = HEDDLE_PRIORITY_COUNT; priority--;) {
        for (unsigned word = 0; word < HEDDLE_CP_SET_WORDS; word++) {
            uint64_t set = ready[priority][word];

            ready[priority][word] = 0;
            for (; set; set &= set - 1)
                serve(first_of(word, set));
        }
    }
    return any_ready;
}

void queues_wake(unsigned word, uint64_t set)
{
    for (; set; set &= set - 1) {
        const struct queue *queue = first_of(word, set);

        /* In any other state the queue reads its ring again when its job ends. */
        if (queue->state == QUEUE_BETWEEN_JOBS)
            make_ready(queue);
        else if (!queue_exists(queue))
            complain("the doorbell of queue %lu was rung, but that queue does not exist",
                     index_of(queue));
    }
}

static void collect(struct queue *queue)
{
    select_slot(queue);
    if (queue->state == QUEUE_DYING) {
        packet_drop();
        queue->state = QUEUE_UNUSED;
    } else if (queue->suspended) {
        queue->state = QUEUE_FINISHED;
    } else {
        enum heddle_status status = packet_finish(&queue->stream);

        advance(queue, queue->state == QUEUE_ABORTING ? HEDDLE_STATUS_ABORTED : status);
    }
}

void queues_collect(unsigned word, uint64_t set)
{
    for (; set; set &= set - 1)
        collect(first_of(word, set));
}

/* Tells the driver, if a fault has parked the command. */
static void report_fault(struct queue *queue)
{
    const size_t at = offsetof(struct heddle_ring, fault);
    struct heddle_ring_fault fault;

    if (queue->state != QUEUE_RUNNING || queue->suspended)
        return;
    select_slot(queue);
    fault.status = reg_read(HEDDLE_CP_SLOT_FAULT_STATUS);
    if (!fault.status)
        return;

    fault.number = ++queue->faults;
    fault.address = reg_read(HEDDLE_CP_SLOT_FAULT_ADDRESS);
    fault.pad = 0;
    ring_write(queue, at + sizeof(fault.number), &fault.address,
               sizeof(fault) - sizeof(fault.number));
    ring_write(queue, at, &fault.number, sizeof(fault.number));
    reg_write(HEDDLE_CP_INTERRUPT, HEDDLE_IRQ_JOB);
    queue->state = QUEUE_FAULTED;
}

void queues_report_faults(unsigned word, uint64_t set)
{
    for (; set; set &= set - 1)
        report_fault(first_of(word, set));
}

struct queue *queue_find(uint64_t index)
{
    return index < HEDDLE_MAX_QUEUES ? &queues[index] : NULL;
}

bool queue_exists(const struct queue *queue)
{
    return queue->state != QUEUE_UNUSED;
}

static enum heddle_mbox_result refuse_creation(uint64_t argument, uint64_t value, const char *flaw)
{
    complain("QUEUE_CREATE was refused: argument %lu is 0x%lx, but %s", argument, value, flaw);
    return HEDDLE_MBOX_BAD_ARGUMENT;
}

enum heddle_mbox_result queue_create(struct queue *queue, uint64_t ring, uint64_t root,
                                     uint64_t priority)
{
    uint64_t probe;

    if (ring % 8 || ring % HEDDLE_PAGE_SIZE + sizeof(struct heddle_ring) > HEDDLE_PAGE_SIZE)
        return refuse_creation(1, ring,
                               "a ring must start at a multiple of 8, and lie within one page");
    if (dma(HEDDLE_CP_DMA_BUS, ring, &probe, sizeof(probe)) != HEDDLE_STATUS_OK)
        return refuse_creation(1, ring, "DMA cannot read a ring at that bus address");
    if (root % HEDDLE_PAGE_SIZE || root >= reg_read(HEDDLE_CP_VRAM_SIZE))
        return refuse_creation(2, root, "the root table must be the offset of a page of VRAM");
    if (priority >= HEDDLE_PRIORITY_COUNT)
        return refuse_creation(3, priority, "priorities are 0 to 2");

    queue->state = QUEUE_BETWEEN_JOBS;
    queue->suspended = false;
    queue->priority = priority;
    queue->ring = ring;
    queue->submitted = 0;
    queue->completed = 0;
    queue->faults = 0;
    queue->failures = 0;

    select_slot(queue);
    reg_write(HEDDLE_CP_SLOT_ROOT, root);
    reg_write(HEDDLE_CP_SLOT_SHARE, share_of_priority[priority]);
    reg_write(HEDDLE_CP_SLOT_RECOVER, false);
    return HEDDLE_MBOX_OK;
}

static bool is_on_engine(const struct queue *queue)
{
    return queue->state == QUEUE_RUNNING || queue->state == QUEUE_FAULTED;
}

static void stop_engine(struct queue *queue, enum queue_state state)
{
    queue->state = state;
    select_slot(queue);
    reg_write(HEDDLE_CP_SLOT_ABORT, 0);
}

void queue_destroy(struct queue *queue)
{
    if (is_on_engine(queue)) {
        stop_engine(queue, QUEUE_DYING);
    } else if (queue->state == QUEUE_FINISHED) {
        queue->state = QUEUE_DYING;
        collect(queue);
    } else {
        queue->state = QUEUE_UNUSED;
    }
}

enum heddle_mbox_result queue_abort(struct queue *queue, uint64_t job)
{
    /* An aborted command has a record to write. */
    if (queue->suspended) {
        complain("JOB_ABORT was refused: queue %lu is suspended; resume it first, or destroy it",
                 index_of(queue));
        return HEDDLE_MBOX_BAD_QUEUE;
    }
    /* The job may well have finished while the driver was making up its mind. */
    if (job < queue->completed)
        return HEDDLE_MBOX_OK;
    if (job > queue->completed || !has_job(queue)) {
        complain("JOB_ABORT was refused: argument 1 is %lu, but queue %lu has completed %lu jobs, "
                 "and %s",
                 job, index_of(queue), queue->completed,
                 job > queue->completed ? "only the next can be aborted" : "has no other");
        return HEDDLE_MBOX_BAD_ARGUMENT;
    }

    if (is_on_engine(queue))
        stop_engine(queue, QUEUE_ABORTING);
    else
        advance(queue, HEDDLE_STATUS_ABORTED);
    return HEDDLE_MBOX_OK;
}

static void set_suspended(struct queue *queue, bool suspended)
{
    queue->suspended = suspended;
    select_slot(queue);
    reg_write(HEDDLE_CP_SLOT_SUSPEND, suspended);
}

void queue_suspend(struct queue *queue)
{
    set_suspended(queue, true);
}

void queue_resume(struct queue *queue)
{
    set_suspended(queue, false);
    if (queue->state == QUEUE_FINISHED)
        collect(queue);
    else if (is_on_engine(queue))
        report_fault(queue);
    else
        make_ready(queue);
}

void queue_enable_faults(struct queue *queue)
{
    select_slot(queue);
    reg_write(HEDDLE_CP_SLOT_RECOVER, true);
}

enum heddle_mbox_result queue_resolve_fault(struct queue *queue, uint64_t number, uint64_t answer)
{
    if (answer > HEDDLE_FAULT_FAIL) {
        complain(
            "FAULT_RESOLVE was refused: argument 2 is %lu, but must be 0 to replay or 1 to fail",
            answer);
        return HEDDLE_MBOX_BAD_ARGUMENT;
    }
    if (!number || number > queue->faults) {
        complain("FAULT_RESOLVE was refused: argument 1 is %lu, but faults count from 1, and queue "
                 "%lu has had %lu",
                 number, index_of(queue), queue->faults);
        return HEDDLE_MBOX_BAD_ARGUMENT;
    }

    /* An abort may have ended the command while the driver was repairing its fault. */
    if (queue->state == QUEUE_FAULTED && number == queue->faults) {
        queue->state = QUEUE_RUNNING;
        select_slot(queue);
        reg_write(HEDDLE_CP_SLOT_RESOLVE, answer);
    }
    return HEDDLE_MBOX_OK;
}

bool queue_is_stopping(const struct queue *queue)
{
    if (queue->suspended && queue->state == QUEUE_RUNNING) {
        select_slot(queue);
        return reg_read(HEDDLE_CP_SLOT_ACTIVE);
    }
    return queue->state == QUEUE_ABORTING || queue->state == QUEUE_DYING;
}
