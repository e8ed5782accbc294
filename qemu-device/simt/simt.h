/* SPDX-License-Identifier: MIT */
/*
 * What the dispatcher sees of a compute unit: it runs work-groups, a slice at a time. Nothing
 * here knows of page tables or queues, and nothing trusts the code that it runs.
 */
#ifndef HEDDLE_SIMT_H
#define HEDDLE_SIMT_H

#include "uapi/heddle_packets.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The dispatcher refuses launches beyond these, and the registers report them. */
#define SIMT_MAX_GROUP_SIZE         1024
#define SIMT_MAX_LOCAL_SIZE         (64U << 10)
#define SIMT_MAX_PRIVATE_SIZE       (1U << 20)
#define SIMT_MAX_GROUP_PRIVATE_SIZE (64U << 20)

/* Device addresses that are contiguous in host memory too. */
struct simt_span {
    uint64_t start;
    uint64_t size;
    uint8_t *host;
};

/* Global memory for one slice. Its spans stay valid until simt_unit_run() returns. */
struct simt_memory {
    void *opaque;
    /* Finds a span around an address, as long as is cheap to find. A writable one is readable. */
    enum heddle_status (*translate)(void *opaque, uint64_t address, bool write,
                                    struct simt_span *span);
};

/* Decoded programs, found by their bytes, and bounded in size. Thread-safe. */
struct simt_cache;
struct simt_program;

struct simt_cache *simt_cache_create(void);
void simt_cache_destroy(struct simt_cache *cache);

/* Keeps no pointer to code, which the guest may be changing. NULL if memory ran out. */
struct simt_program *simt_program_get(struct simt_cache *cache, const void *code, uint32_t size,
                                      uint32_t entry);
void simt_program_put(struct simt_program *program);

/* The state of the work-groups that one compute unit is running. One thread uses it at a time. */
struct simt_unit;
struct jit_kernel;

struct simt_unit *simt_unit_create(void);
void simt_unit_destroy(struct simt_unit *unit);

/*
 * Drops what the unit held, and gives it a run of work-groups, numbered with x fastest. The launch
 * has been validated; it, the program and the kernel, which may be NULL, outlive the run. No data
 * of an earlier launch can show. False if memory ran out.
 */
bool simt_unit_start(struct simt_unit *unit, struct simt_program *program,
                     struct jit_kernel *kernel, const struct heddle_packet_launch *launch,
                     uint64_t first_group, uint64_t group_count);

struct simt_op;
struct simt_warp;

/*
 * Sees each operation just before some lanes of a warp run it. If it returns false, the slice ends
 * there, and the next one starts with that operation.
 */
struct simt_observer {
    void *opaque;
    bool (*before)(void *opaque, struct simt_warp *warp, const struct simt_op *op, uint32_t mask);
};

/*
 * For a run that has just been started with no kernel. Its warps then take turns in the same order
 * however the slices fall.
 */
void simt_unit_observe(struct simt_unit *unit, struct simt_observer observer);

struct simt_slice {
    /* HEDDLE_STATUS_PENDING if the unit yielded, OK if its run is finished, or else a failure. */
    enum heddle_status status;
    uint64_t groups_finished;
    struct heddle_fault fault;
};

/*
 * Runs until the work-groups are finished, one faults, about a millisecond's work is done, or
 * *yield is set. Another thread may go on with the next slice.
 */
struct simt_slice simt_unit_run(struct simt_unit *unit, const struct simt_memory *memory,
                                const atomic_bool *yield);

#endif
