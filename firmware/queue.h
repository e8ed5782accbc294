/* SPDX-License-Identifier: MIT */
/* Queues: their rings, their jobs, and whose turn it is. Queue n uses the engines' slot n. */
#ifndef HEDDLE_FW_QUEUE_H
#define HEDDLE_FW_QUEUE_H

#include "uapi/heddle_firmware.h"

#include <stdbool.h>
#include <stdint.h>

struct queue;

/* NULL if the index is out of range. */
struct queue *queue_find(uint64_t index);
bool queue_exists(const struct queue *queue);

/* Only this one takes a queue that does not exist. */
enum heddle_mbox_result queue_create(struct queue *queue, uint64_t ring, uint64_t root,
                                     uint64_t priority);

/* These three have taken effect once the queue is no longer stopping. */
void queue_destroy(struct queue *queue);
void queue_suspend(struct queue *queue);
enum heddle_mbox_result queue_abort(struct queue *queue, uint64_t job);
bool queue_is_stopping(const struct queue *queue);

void queue_resume(struct queue *queue);
void queue_enable_faults(struct queue *queue);
enum heddle_mbox_result queue_resolve_fault(struct queue *queue, uint64_t number, uint64_t answer);

/* Each takes a word of a set of queues: whose doorbell rang, command finished, or was parked. */
void queues_wake(unsigned word, uint64_t set);
void queues_collect(unsigned word, uint64_t set);
void queues_report_faults(unsigned word, uint64_t set);

/* Lets each ready queue start one packet, high priorities first. True if some are still ready. */
bool queues_serve_round(void);

#endif
