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

enum heddle_mbox_result queue_create(struct queue *queue, uint64_t ring, uint64_t root,
                                     uint64_t priority);

/* These two have taken effect once the queue is no longer stopping. */
enum heddle_mbox_result queue_destroy(struct queue *queue);
enum heddle_mbox_result queue_abort(struct queue *queue, uint64_t job);
bool queue_is_stopping(const struct queue *queue);

/* Each takes one word of a set of queues: those whose doorbell rang, or whose command finished. */
void queues_wake(unsigned word, uint64_t set);
void queues_collect(unsigned word, uint64_t set);

/* Lets each ready queue start one packet, high priorities first. True if some are still ready. */
bool queues_serve_round(void);

#endif
