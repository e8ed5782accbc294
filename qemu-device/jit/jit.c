// SPDX-License-Identifier: MIT
/*
 * A kernel is translated once the interpreter has spent on it, or is set to, about what that costs.
 * Programs are told apart by serial number, so the kernels of code that has changed are never found
 * again, and age out.
 */
#include "qemu-device/jit/jit.h"

#include "qemu-device/jit/translation.h"
#include "qemu-device/simt/cache.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_KERNELS 512
#define MAX_BYTES   (UINT64_C(64) << 20)

/* About what a translation takes. */
#define BASE_COST_NS 10000000
#define OP_COST_NS   200000

#define WAIT_NS 5000000

/* Guards are given up once they have failed this often, and in more than this share of groups. */
#define MIN_FAILURES       4
#define GROUPS_PER_FAILURE 512

struct jit_kernel {
    struct jit *jit;
    uint64_t serial;
    struct jit_shape shape;

    /* The lock guards the rest. The program is there only while a launch or the queue holds it. */
    TAILQ_ENTRY(jit_kernel) node;
    STAILQ_ENTRY(jit_kernel) queue_node;
    unsigned users;
    struct simt_program *program;
    bool queued;
    bool answered;
    struct jit_translation *translation;

    uint64_t spent_ns;
    uint64_t groups;
    uint64_t failures;
    struct jit_doubts doubts;
};

struct jit {
    const struct heddle_model_host *host;
    struct jit_settings settings;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* The most recently launched is first. */
    TAILQ_HEAD(kernel_list, jit_kernel) kernels;
    unsigned count;
    uint64_t bytes;

    STAILQ_HEAD(, jit_kernel) queue;
    struct host_thread thread;
    int socket;
    bool has_complained;
    bool exiting;
};

static void replace_translation(struct jit_kernel *kernel, struct jit_translation *translation)
{
    kernel->jit->bytes += translation ? translation->bytes : 0;
    kernel->jit->bytes -= kernel->translation ? kernel->translation->bytes : 0;
    jit_translation_put(kernel->translation);
    kernel->translation = translation;
}

static void trim(struct jit *jit, unsigned count, uint64_t bytes)
{
    struct jit_kernel *kernel = TAILQ_LAST(&jit->kernels, kernel_list);

    while (kernel && (jit->count > count || jit->bytes > bytes)) {
        struct jit_kernel *newer = TAILQ_PREV(kernel, kernel_list, node);

        if (!kernel->users) {
            TAILQ_REMOVE(&jit->kernels, kernel, node);
            jit->count--;
            replace_translation(kernel, NULL);
            free(kernel);
        }
        kernel = newer;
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
static void translate(struct jit *jit, struct jit_kernel *kernel)
{
    const struct simt_program *program = kernel->program;
    struct jit_request request = {kernel->shape, kernel->doubts, program->code.size, program->entry,
                                  jit->settings.narrow_vectors};
    struct jit_translation *translation;

    if (jit->socket < 0)
        connect_translator(jit);
    if (jit->socket < 0 || jit->exiting)
        return;

    pthread_mutex_unlock(&jit->lock);
    bool alive = jit_translate(jit->socket, &request, program->words, &translation);
    pthread_mutex_lock(&jit->lock);
    if (!alive) {
        jit_translator_stop(jit->socket);
        jit->socket = -1;
    }
    host_trace(jit->host, HEDDLE_TRACE_TRANSLATION, program->entry,
               translation ? translation->reply.code_size : 0, request.doubts.count);
    replace_translation(kernel, translation);
    kernel->groups = kernel->failures = 0;
}

static void serve_queue(void *argument)
{
    struct jit *jit = argument;

    pthread_mutex_lock(&jit->lock);
    while (!jit->exiting || !STAILQ_EMPTY(&jit->queue)) {
        struct jit_kernel *kernel = STAILQ_FIRST(&jit->queue);

        if (!kernel) {
            pthread_cond_wait(&jit->changed, &jit->lock);
            continue;
        }
        if (!jit->exiting)
            translate(jit, kernel);
        STAILQ_REMOVE_HEAD(&jit->queue, queue_node);
        simt_program_put(kernel->program);
        kernel->queued = false;
        kernel->answered = true;
        kernel->users--;
        trim(jit, MAX_KERNELS, MAX_BYTES);
        pthread_cond_broadcast(&jit->changed);
    }
    pthread_mutex_unlock(&jit->lock);
}

static void enqueue(struct jit_kernel *kernel)
{
    struct jit *jit = kernel->jit;

    if (kernel->queued)
        return;
    if (!jit->thread.started &&
        !host_thread_start(&jit->thread, jit->host, "heddle-jit", serve_queue, jit)) {
        kernel->answered = true;
        return;
    }
    kernel->queued = true;
    kernel->users++;
    kernel->program->references++;
    STAILQ_INSERT_TAIL(&jit->queue, kernel, queue_node);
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
    TAILQ_INIT(&jit->kernels);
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
static bool find_shape(struct jit_shape *shape, const struct simt_program *program,
                       const struct heddle_packet_launch *launch)
{
    bool plain = launch->global_offset[0] % HEDDLE_WARP_SIZE == 0;
    bool one_row = launch->global_size[1] == 1 && launch->global_size[2] == 1;

    *shape = (struct jit_shape){.packing = simt_packing(launch, program->code.packable),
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

static struct jit_kernel *take_or_make(struct jit *jit, uint64_t serial,
                                       const struct jit_shape *shape)
{
    struct jit_kernel *kernel = TAILQ_FIRST(&jit->kernels);

    while (kernel &&
           (kernel->serial != serial || memcmp(&kernel->shape, shape, sizeof(*shape)) != 0))
        kernel = TAILQ_NEXT(kernel, node);
    if (kernel) {
        TAILQ_REMOVE(&jit->kernels, kernel, node);
    } else {
        kernel = malloc(sizeof(*kernel));
        if (kernel) {
            *kernel = (struct jit_kernel){.jit = jit, .serial = serial, .shape = *shape};
            jit->count++;
        }
    }
    return kernel;
}

struct jit_kernel *jit_kernel_get(struct jit *jit, struct simt_program *program,
                                  const struct heddle_packet_launch *launch)
{
    struct jit_shape shape;

    if (jit->settings.policy == JIT_NEVER || program->code.size > JIT_MAX_CODE_SIZE ||
        !find_shape(&shape, program, launch))
        return NULL;

    pthread_mutex_lock(&jit->lock);
    struct jit_kernel *kernel = take_or_make(jit, program->serial, &shape);
    if (kernel) {
        TAILQ_INSERT_HEAD(&jit->kernels, kernel, node);
        kernel->users++;
        kernel->program = program;
        if (jit->settings.policy == JIT_ALWAYS && !kernel->answered)
            enqueue(kernel);
        trim(jit, MAX_KERNELS, MAX_BYTES);
    }
    pthread_mutex_unlock(&jit->lock);
    return kernel;
}

void jit_kernel_put(struct jit_kernel *kernel)
{
    struct jit *jit = kernel->jit;

    pthread_mutex_lock(&jit->lock);
    kernel->users--;
    pthread_mutex_unlock(&jit->lock);
}

bool jit_kernel_may_run(struct jit_kernel *kernel)
{
    struct jit *jit = kernel->jit;

    if (jit->settings.policy != JIT_ALWAYS)
        return true;

    uint64_t end = host_real_ns() + WAIT_NS;
    struct timespec deadline = {(time_t)(end / 1000000000), (long)(end % 1000000000)};
    pthread_mutex_lock(&jit->lock);
    if (!kernel->answered)
        pthread_cond_clockwait(&jit->changed, &jit->lock, CLOCK_MONOTONIC, &deadline);
    bool answered = kernel->answered;
    pthread_mutex_unlock(&jit->lock);
    return answered;
}

struct jit_translation *jit_kernel_translation(struct jit_kernel *kernel)
{
    pthread_mutex_lock(&kernel->jit->lock);
    struct jit_translation *translation = kernel->translation;
    if (translation)
        translation->references++;
    pthread_mutex_unlock(&kernel->jit->lock);
    return translation;
}

void jit_kernel_note_slice(struct jit_kernel *kernel, uint64_t groups, uint64_t spent_ns,
                           uint64_t remaining_ns)
{
    pthread_mutex_lock(&kernel->jit->lock);
    uint64_t cost = BASE_COST_NS + (uint64_t)kernel->program->code.reachable_ops * OP_COST_NS;

    kernel->groups += groups;
    kernel->spent_ns += spent_ns;
    if (!kernel->answered && kernel->spent_ns + min_u64(remaining_ns, cost) >= cost)
        enqueue(kernel);
    pthread_mutex_unlock(&kernel->jit->lock);
}

static void add_doubt(struct jit_doubts *doubts, uint32_t pc)
{
    for (unsigned i = 0; i < min_u64(doubts->count, JIT_MAX_DOUBTS); i++) {
        if (doubts->pcs[i] == pc)
            return;
    }
    if (doubts->count < JIT_MAX_DOUBTS)
        doubts->pcs[doubts->count] = pc;
    doubts->count += doubts->count <= JIT_MAX_DOUBTS;
}

void jit_kernel_note_failed_guard(struct jit_kernel *kernel, uint32_t pc)
{
    pthread_mutex_lock(&kernel->jit->lock);
    add_doubt(&kernel->doubts, pc);
    kernel->failures++;
    if (kernel->failures >= MIN_FAILURES && kernel->failures * GROUPS_PER_FAILURE > kernel->groups)
        enqueue(kernel);
    pthread_mutex_unlock(&kernel->jit->lock);
}
