/* SPDX-License-Identifier: MIT */
/* The state that jit.c and queue.c share. One lock guards all that changes. */
#ifndef HEDDLE_JIT_VARIANT_H
#define HEDDLE_JIT_VARIANT_H

#include "qemu-device/jit/jit.h"
#include "qemu-device/jit/translation.h"
#include "qemu-device/simt/cache.h"

#define JIT_MAX_WORKERS 8

enum jit_stage {
    JIT_IDLE,
    JIT_QUEUED,
    JIT_TRANSLATING,
};

struct jit_variant {
    struct jit *jit;
    uint64_t serial;
    /* Of this, only the deopts change. */
    struct jit_request request;

    TAILQ_ENTRY(jit_variant) node;
    TAILQ_ENTRY(jit_variant) queue_node;
    unsigned users;
    /* It is there only while a launch or the queue holds the variant. */
    struct simt_kernel *kernel;
    enum jit_stage stage;
    bool is_answered;
    struct jit_translation *translation;
    /* Why an answer brought no translation. */
    enum heddle_reason refusal;

    /* Of one for any width: how many widths have lacked a translation. */
    unsigned widths;
    /* Of one for a single width: whether it is among those. */
    bool is_counted;
    uint64_t interpreted_ns;
    uint64_t groups;
    uint64_t failures;
    /* The translator's time that has not been reported, up to the moment after it. */
    uint64_t translating_ns;
    uint64_t counted_until_ns;
};

/* A thread, and the translator that it talks to. */
struct jit_worker {
    struct jit *jit;
    struct host_thread thread;
    int socket;
    /* When it took its variant; zero while it has none. */
    uint64_t busy_since_ns;
    /* Of the kernel that it is busy with. */
    uint64_t serial;
};

struct jit {
    const struct heddle_model_host *host;
    struct jit_settings settings;
    /* NULL if nothing is kept on disk. */
    struct jit_store *store;

    pthread_mutex_t lock;
    pthread_cond_t answered;
    /* A tsearch() tree, by serial number and shape. */
    void *index;
    /* The most recently launched is first. */
    TAILQ_HEAD(variant_list, jit_variant) variants;
    unsigned count;
    uint64_t bytes;

    struct variant_list queue;
    unsigned queue_length;
    pthread_cond_t queued;
    struct jit_worker workers[JIT_MAX_WORKERS];
    unsigned worker_count;
    bool has_complained;
    bool exiting;
};

/* About what translating it would take. */
static inline uint64_t jit_cost_ns(const struct jit_variant *variant)
{
    const uint64_t base_ns = 10000000, word_ns = 100000;

    return base_ns + variant->kernel->code.text->word_count * word_ns;
}

/* These are called with the lock held. */

/* jit.c. The first takes over a translation or a refusal; with NULL, the reason says why. */
void jit_variant_answer(struct jit_variant *variant, struct jit_translation *translation,
                        enum heddle_reason reason);
void jit_trim(struct jit *jit);

/* queue.c. The first may be called again and again while the variant waits. */
void jit_queue_add(struct jit_variant *variant);
void jit_count_translating(struct jit_variant *variant);

/* Without the lock: abandons what is queued or under way, and ends the threads. */
void jit_queue_finish(struct jit *jit);

#endif
