/* SPDX-License-Identifier: MIT */
/* What every unit takes from the model's host: threads, time, tracing and complaints. */
#ifndef HEDDLE_MODEL_HOST_H
#define HEDDLE_MODEL_HOST_H

#include "qemu-device/model.h"
#include "uapi/heddle_trace.h"

#include <inttypes.h>
#include <pthread.h>

struct host_thread {
    const struct heddle_model_host *host;
    void (*run)(void *argument);
    void *argument;
    pthread_t id;
    bool started;
};

/* False if the system has no thread to give. */
bool host_thread_start(struct host_thread *thread, const struct heddle_model_host *host,
                       const char *name, void (*run)(void *argument), void *argument);
/* Does nothing to a zeroed thread that never started. */
void host_thread_join(struct host_thread *thread);

/* Real time, for sharing threads fairly. The card's own clock may stand still. */
uint64_t host_real_ns(void);

static inline uint64_t host_clock_ns(const struct heddle_model_host *host)
{
    return host->clock_ns(host->opaque);
}

static inline void host_trace(const struct heddle_model_host *host, enum heddle_trace_event event,
                              uint64_t a, uint64_t b, uint64_t c)
{
    if (host->trace)
        host->trace(host->opaque, event, a, b, c);
}

/*
 * Says what the driver did wrong: the offending value, and what was expected. Never for what a
 * driver cannot help, such as its users' faults.
 */
void host_complain(const struct heddle_model_host *host, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

#endif
