// SPDX-License-Identifier: MIT
/*
 * Tiering. A kernel has a variant for each shape that it is launched in, and a variant is
 * translated once the interpreter has spent on it, or is set to, about what that costs:
 *
 *     interpreted ── hot ──► queued ──► answered: translated, or refused for good
 *                              ▲           │
 *                              └───────────┘  its guards keep failing: deoptimise
 *
 * One thread serves the queue, and launches go on meanwhile with what there is. Kernels are told
 * apart by serial number, so the variants of code that has changed are never found, and age out.
 */
#include "qemu-device/jit/jit.h"

#include "qemu-device/jit/translation.h"
#include "qemu-device/simt/cache.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_BYTES (UINT64_C(64) << 20)

/* About what a translation takes. */
#define BASE_COST_NS 10000000
#define OP_COST_NS   200000

#define WAIT_NS 5000000

/* Guards are given up once they have failed this often, and in more than this share of groups. */
#define MIN_FAILURES       4
#define GROUPS_PER_FAILURE 512

struct jit_variant {
    struct jit *jit;
    uint64_t serial;
    struct jit_shape shape;

    /* The lock guards the rest. The kernel is there only while a launch or the queue holds it. */
    TAILQ_ENTRY(jit_variant) node;
    STAILQ_ENTRY(jit_variant) queue_node;
    unsigned users;
    struct simt_kernel *kernel;
    bool queued;
    bool answered;
    struct jit_translation *translation;

    uint64_t spent_ns;
    uint64_t groups;
    uint64_t failures;
    struct jit_deopts deopts;
};

struct jit {
    const struct heddle_model_host *host;
    struct jit_settings settings;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* A tsearch() tree, by serial number and shape. */
    void *index;
    /* The most recently launched is first. */
    TAILQ_HEAD(variant_list, jit_variant) variants;
    unsigned count;
    uint64_t bytes;

    STAILQ_HEAD(, jit_variant) queue;
    struct host_thread thread;
    int socket;
    bool has_complained;
    bool exiting;
};

static int compare_variants(const void *left, const void *right)
{
    const struct jit_variant *a = left, *b = right;

    if (a->serial != b->serial)
        return a->serial < b->serial ? -1 : 1;
    return memcmp(&a->shape, &b->shape, sizeof(a->shape));
}

static void replace_translation(struct jit_variant *variant, struct jit_translation *translation)
{
    variant->jit->bytes += translation ? translation->bytes : 0;
    variant->jit->bytes -= variant->translation ? variant->translation->bytes : 0;
    jit_translation_put(variant->translation);
    variant->translation = translation;
}

static void trim(struct jit *jit, unsigned count, uint64_t bytes)
{
    struct jit_variant *variant = TAILQ_LAST(&jit->variants, variant_list);

    while (variant && (jit->count > count || jit->bytes > bytes)) {
        struct jit_variant *newer = TAILQ_PREV(variant, variant_list, node);

        if (!variant->users) {
            TAILQ_REMOVE(&jit->variants, variant, node);
            tdelete(variant, &jit->index, compare_variants);
            jit->count--;
            replace_translation(variant, NULL);
            free(variant);
        }
        variant = newer;
    }
}

static void connect_translator(struct jit *jit)
{
    pthread_mutex_unlock(&jit->lock);
    int socket = jit_translator_start();
    if (socket < 0 && !jit->has_complained)
        fprintf(stderr, "heddle: cannot start " JIT_PROGRAM ", so kernels will be slow: %s\n",
                strerror(errno));
    jit->has_complained |= socket < 0;
    pthread_mutex_lock(&jit->lock);
    jit->socket = socket;
}

/* Called and returns with the lock held. A kernel that crashes the translator stays interpreted. */
static void translate(struct jit *jit, struct jit_variant *variant)
{
    const struct simt_text *text = variant->kernel->code.text;
    struct jit_request request = {variant->shape, variant->deopts, simt_text_size(text),
                                  jit->settings.narrow_vectors};
    struct jit_translation *translation;

    if (jit->socket < 0)
        connect_translator(jit);
    if (jit->socket < 0 || jit->exiting)
        return;

    pthread_mutex_unlock(&jit->lock);
    bool alive = jit_translate(jit->socket, &request, text, &translation);
    pthread_mutex_lock(&jit->lock);
    if (!alive) {
        jit_translator_stop(jit->socket);
        jit->socket = -1;
    }
    host_trace(jit->host, HEDDLE_TRACE_TRANSLATION, text->entry,
               translation ? translation->reply.code_size : 0, request.deopts.count);
    replace_translation(variant, translation);
    variant->groups = variant->failures = 0;
}

static void serve_queue(void *argument)
{
    struct jit *jit = argument;

    pthread_mutex_lock(&jit->lock);
    while (!jit->exiting || !STAILQ_EMPTY(&jit->queue)) {
        struct jit_variant *variant = STAILQ_FIRST(&jit->queue);

        if (!variant) {
            pthread_cond_wait(&jit->changed, &jit->lock);
            continue;
        }
        if (!jit->exiting)
            translate(jit, variant);
        STAILQ_REMOVE_HEAD(&jit->queue, queue_node);
        simt_kernel_put(variant->kernel);
        variant->queued = false;
        variant->answered = true;
        variant->users--;
        trim(jit, JIT_MAX_VARIANTS, MAX_BYTES);
        pthread_cond_broadcast(&jit->changed);
    }
    pthread_mutex_unlock(&jit->lock);
}

static void enqueue(struct jit_variant *variant)
{
    struct jit *jit = variant->jit;

    if (variant->queued)
        return;
    if (!jit->thread.started &&
        !host_thread_start(&jit->thread, jit->host, "heddle-jit", serve_queue, jit)) {
        variant->answered = true;
        return;
    }
    variant->queued = true;
    variant->users++;
    variant->kernel->references++;
    STAILQ_INSERT_TAIL(&jit->queue, variant, queue_node);
    pthread_cond_broadcast(&jit->changed);
}

struct jit *jit_create(const struct heddle_model_host *host, struct jit_settings settings)
{
    struct jit *jit = calloc(1, sizeof(*jit));

    if (!jit)
        return NULL;
    *jit = (struct jit){.host = host, .settings = settings, .socket = -1};
    /* Translated code has no library to call for rounding and fused operations. */
    if (!__builtin_cpu_supports("x86-64-v3"))
        jit->settings.policy = JIT_NEVER;
    pthread_mutex_init(&jit->lock, NULL);
    pthread_cond_init(&jit->changed, NULL);
    TAILQ_INIT(&jit->variants);
    STAILQ_INIT(&jit->queue);
    return jit;
}

void jit_destroy(struct jit *jit)
{
    if (!jit)
        return;

    pthread_mutex_lock(&jit->lock);
    jit->exiting = true;
    if (jit->socket >= 0)
        shutdown(jit->socket, SHUT_RDWR);
    pthread_cond_broadcast(&jit->changed);
    pthread_mutex_unlock(&jit->lock);
    host_thread_join(&jit->thread);

    if (jit->socket >= 0)
        jit_translator_stop(jit->socket);
    trim(jit, 0, 0);
    pthread_cond_destroy(&jit->changed);
    pthread_mutex_destroy(&jit->lock);
    free(jit);
}

/* False if not even one work-group is whole. */
static bool find_shape(struct jit_shape *shape, const struct simt_kernel *kernel,
                       const struct heddle_packet_launch *launch)
{
    bool plain = launch->global_offset[0] % HEDDLE_WARP_SIZE == 0;
    bool one_row = launch->global_size[1] == 1 && launch->global_size[2] == 1;

    *shape = (struct jit_shape){.packing = simt_packing(launch, kernel->code.packable),
                                .local_size = launch->local_size,
                                .private_size = launch->private_size};
    for (unsigned axis = 0; axis < 3; axis++) {
        if (launch->global_size[axis] < launch->group_size[axis])
            return false;
        shape->group_size[axis] = launch->group_size[axis];
        plain &= launch->global_size[axis] <= INT32_MAX &&
                 launch->global_offset[axis] <= INT32_MAX - launch->global_size[axis];
    }
    shape->flags = (plain ? JIT_PLAIN_IDS : 0) | (one_row ? JIT_ONE_ROW : 0) |
                   (one_row && launch->global_size[0] == 1 ? JIT_LONE_ITEM : 0);
    return true;
}

static struct jit_variant *take_or_make(struct jit *jit, uint64_t serial,
                                        const struct jit_shape *shape)
{
    struct jit_variant wanted = {.jit = jit, .serial = serial, .shape = *shape}, *variant;
    void *node = tfind(&wanted, &jit->index, compare_variants);

    if (node) {
        variant = *(struct jit_variant **)node;
        TAILQ_REMOVE(&jit->variants, variant, node);
        return variant;
    }
    variant = malloc(sizeof(*variant));
    if (!variant)
        return NULL;
    *variant = wanted;
    if (!tsearch(variant, &jit->index, compare_variants)) {
        free(variant);
        return NULL;
    }
    jit->count++;
    return variant;
}

struct jit_variant *jit_variant_get(struct jit *jit, struct simt_kernel *kernel,
                                    const struct heddle_packet_launch *launch)
{
    struct jit_shape shape;

    if (jit->settings.policy == JIT_NEVER ||
        simt_text_size(kernel->code.text) > JIT_MAX_TEXT_SIZE ||
        !find_shape(&shape, kernel, launch))
        return NULL;

    pthread_mutex_lock(&jit->lock);
    trim(jit, JIT_MAX_VARIANTS, MAX_BYTES);
    struct jit_variant *variant = take_or_make(jit, kernel->id.serial, &shape);
    if (variant) {
        TAILQ_INSERT_HEAD(&jit->variants, variant, node);
        variant->users++;
        variant->kernel = kernel;
        if (jit->settings.policy == JIT_ALWAYS && !variant->answered)
            enqueue(variant);
    }
    pthread_mutex_unlock(&jit->lock);
    return variant;
}

void jit_variant_put(struct jit_variant *variant)
{
    struct jit *jit = variant->jit;

    pthread_mutex_lock(&jit->lock);
    variant->users--;
    pthread_mutex_unlock(&jit->lock);
}

bool jit_variant_may_run(struct jit_variant *variant)
{
    struct jit *jit = variant->jit;

    if (jit->settings.policy != JIT_ALWAYS)
        return true;

    uint64_t end = host_real_ns() + WAIT_NS;
    struct timespec deadline = {(time_t)(end / 1000000000), (long)(end % 1000000000)};
    pthread_mutex_lock(&jit->lock);
    if (!variant->answered)
        pthread_cond_clockwait(&jit->changed, &jit->lock, CLOCK_MONOTONIC, &deadline);
    bool answered = variant->answered;
    pthread_mutex_unlock(&jit->lock);
    return answered;
}

struct jit_translation *jit_variant_translation(struct jit_variant *variant)
{
    pthread_mutex_lock(&variant->jit->lock);
    struct jit_translation *translation = variant->translation;
    if (translation)
        translation->references++;
    pthread_mutex_unlock(&variant->jit->lock);
    return translation;
}

void jit_variant_note_slice(struct jit_variant *variant, uint64_t groups, uint64_t spent_ns,
                            uint64_t remaining_ns)
{
    pthread_mutex_lock(&variant->jit->lock);
    uint64_t cost = BASE_COST_NS + (uint64_t)variant->kernel->code.text->word_count * OP_COST_NS;

    variant->groups += groups;
    variant->spent_ns += spent_ns;
    if (!variant->answered && variant->spent_ns + min_u64(remaining_ns, cost) >= cost)
        enqueue(variant);
    pthread_mutex_unlock(&variant->jit->lock);
}

static void add_deopt(struct jit_deopts *deopts, uint32_t pc)
{
    for (unsigned i = 0; i < min_u64(deopts->count, JIT_MAX_DEOPTS); i++) {
        if (deopts->pcs[i] == pc)
            return;
    }
    if (deopts->count < JIT_MAX_DEOPTS)
        deopts->pcs[deopts->count] = pc;
    deopts->count += deopts->count <= JIT_MAX_DEOPTS;
}

void jit_variant_note_failed_guard(struct jit_variant *variant, uint32_t pc)
{
    pthread_mutex_lock(&variant->jit->lock);
    add_deopt(&variant->deopts, pc);
    variant->failures++;
    if (variant->failures >= MIN_FAILURES &&
        variant->failures * GROUPS_PER_FAILURE > variant->groups)
        enqueue(variant);
    pthread_mutex_unlock(&variant->jit->lock);
}
