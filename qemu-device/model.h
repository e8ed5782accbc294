/* SPDX-License-Identifier: MIT */
/*
 * The card, as a library. QEMU's glue and the hosted driver both embed it, and give it their
 * memory, interrupts and clock. It runs on threads of its own, and is idle without work.
 */
#ifndef HEDDLE_MODEL_H
#define HEDDLE_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Changes with anything in this file: QEMU and the library are built separately. */
#define HEDDLE_MODEL_ABI 3

#define HEDDLE_DEFAULT_COMPUTE_UNITS 4
#define HEDDLE_DEFAULT_VRAM_SIZE     (UINT64_C(1) << 30)
#define HEDDLE_MAX_THREADS           256
#define HEDDLE_MAX_COMPLAINT         256

struct heddle_model;

struct heddle_model_config {
    uint32_t compute_units;
    /* Host threads that run the compute units; 0 for one a host CPU, at most one a unit. */
    uint32_t threads;
    uint64_t vram_size;
    /* Zeroed, page-aligned memory that outlives the model. */
    void *vram;
    /* More settings as "name=value,...", or NULL; so that a new one needs no new QEMU. */
    const char *options;
};

/*
 * What the model needs from its host. Any of its threads may call these, several at once.
 *
 * clock_ns, trace and complain may also be called inside read, write and reset, and must not call
 * the model. The others never are, nor under a lock that those three take, so they may wait for
 * their caller.
 */
struct heddle_model_host {
    void *opaque;
    /*
     * Returns the host memory at a bus address, and may shorten *size. NULL if that is not RAM or
     * DMA is forbidden. The model unmaps it before it reports the work as complete.
     */
    void *(*dma_map)(void *opaque, uint64_t bus_address, uint64_t *size, bool write);
    void (*dma_unmap)(void *opaque, void *memory, uint64_t size, bool write);
    void (*interrupt)(void *opaque, unsigned vector);
    uint64_t (*clock_ns)(void *opaque);
    /* Zeroes whole pages of VRAM, and gives their memory back to the system if it can. */
    void (*discard_vram)(void *opaque, uint64_t offset, uint64_t size);
    /* Optional: called on each of the model's threads, first and last. */
    void (*thread_start)(void *opaque);
    void (*thread_exit)(void *opaque);
    /* Optional: an event of uapi/heddle_trace.h, with its arguments. */
    void (*trace)(void *opaque, unsigned event, uint64_t a, uint64_t b, uint64_t c);
    /*
     * Optional: what the driver did wrong, as printable text shorter than HEDDLE_MAX_COMPLAINT. It
     * comes as often as the driver likes. Why DMA or an interrupt failed is the host's to say.
     */
    void (*complain)(void *opaque, const char *sentence);
};

/* None of these but destroy waits for the model's threads. Any thread may call them. */
struct heddle_model_api {
    unsigned abi;
    /* Returns NULL, with the reason in error, if the configuration is refused. */
    struct heddle_model *(*create)(const struct heddle_model_config *config,
                                   const struct heddle_model_host *host, char *error,
                                   size_t error_size);
    void (*destroy)(struct heddle_model *model);
    /* Work has ended once HEDDLE_REG_FW_STATE reads HEDDLE_FW_STOPPED. */
    void (*reset)(struct heddle_model *model);
    uint64_t (*read)(struct heddle_model *model, uint64_t offset);
    void (*write)(struct heddle_model *model, uint64_t offset, uint64_t value);
    /* A fault of uapi/heddle_faults.h. Those of the bus are the host's to cause, and are ignored.
     */
    void (*inject)(struct heddle_model *model, unsigned fault);
};

/* The library's only symbol. */
extern const struct heddle_model_api heddle_model_api;

#endif
