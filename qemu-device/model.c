// SPDX-License-Identifier: MIT
/* Puts the card together from its units, and takes it apart. */
#include "qemu-device/model.h"

#include "qemu-device/preset/preset.h"
#include "qemu-device/registers/registers.h"
#include "qemu-device/settings.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static bool check_config(const struct heddle_model_config *config, char *error, size_t size)
{
    if (config->compute_units < 1 || config->compute_units > HEDDLE_MAX_COMPUTE_UNITS)
        snprintf(error, size, "compute-units must be 1 to %d, not %" PRIu32,
                 HEDDLE_MAX_COMPUTE_UNITS, config->compute_units);
    else if (config->threads > HEDDLE_MAX_THREADS)
        snprintf(error, size, "threads must be at most %d, not %" PRIu32, HEDDLE_MAX_THREADS,
                 config->threads);
    else if (config->vram_size < HEDDLE_MIN_VRAM_SIZE || config->vram_size > HEDDLE_MAX_VRAM_SIZE ||
             config->vram_size % HEDDLE_VRAM_GRANULE)
        snprintf(error, size,
                 "vram must be a multiple of %llu MiB from %llu MiB to %llu GiB, not %" PRIu64
                 " bytes",
                 HEDDLE_VRAM_GRANULE >> 20, HEDDLE_MIN_VRAM_SIZE >> 20, HEDDLE_MAX_VRAM_SIZE >> 30,
                 config->vram_size);
    else if (!config->vram || (uintptr_t)config->vram % HEDDLE_PAGE_SIZE)
        snprintf(error, size, "the memory for vram must be aligned to a page");
    else
        return true;
    return false;
}

static unsigned count_threads(const struct heddle_model_config *config, unsigned compute_units)
{
    unsigned threads = config->threads;
    cpu_set_t cpus;

    /* The set is too small only on a host with more CPUs than the card can have units. */
    if (!threads)
        threads = sched_getaffinity(0, sizeof(cpus), &cpus) ? HEDDLE_MAX_THREADS : CPU_COUNT(&cpus);
    return min_u64(threads, compute_units);
}

static void destroy(struct heddle_model *model)
{
    cp_finish(&model->cp);
    dispatcher_destroy(model->card.dispatcher);
    copy_engine_finish(&model->card.copy_out);
    copy_engine_finish(&model->card.copy_in);
    mover_finish(&model->card.mover);
    scrubber_finish(&model->card.scrubber);
    free(model);
}

static bool start_units(struct heddle_model *model, const struct heddle_model_config *config,
                        const struct settings *settings)
{
    const struct heddle_preset *preset = &model->card.timing.preset;
    struct engine_listener listener = {
        .finished = cp_slot_finished, .parked = cp_slot_parked, .opaque = &model->cp};

    model->card.link =
        (struct link){.host = &model->card.host, .faults = &model->card.faults, .preset = preset};
    mmu_init(&model->card.mmu, (struct vram){config->vram, config->vram_size}, &model->card.link);
    if (!scrubber_init(&model->card.scrubber, &model->card.host, config->vram_size) ||
        !mover_init(&model->card.mover, &model->card.link, model->card.mmu.vram) ||
        !copy_engine_init(&model->card.copy_in, HEDDLE_ENGINE_COPY_IN, &model->card.mmu,
                          listener) ||
        !copy_engine_init(&model->card.copy_out, HEDDLE_ENGINE_COPY_OUT, &model->card.mmu,
                          listener))
        return false;
    model->card.dispatcher = dispatcher_create(count_threads(config, preset->compute_units),
                                               settings, &model->card.mmu, listener);
    return model->card.dispatcher && cp_init(&model->cp, &model->card);
}

static struct heddle_model *create(const struct heddle_model_config *config,
                                   const struct heddle_model_host *host, char *error,
                                   size_t error_size)
{
    struct settings settings = {.jit.persists = true, .preset = preset_defaults()};

    settings.preset.compute_units = config->compute_units;
    if (!check_config(config, error, error_size) ||
        !settings_read(&settings, config->options, error, error_size))
        return NULL;

    struct heddle_model *model = calloc(1, sizeof(*model));
    if (model) {
        model->card.host = *host;
        model->card.timing.preset = settings.preset;
        if (start_units(model, config, &settings))
            return model;
        destroy(model);
    }
    snprintf(error, error_size, "the host has too little memory or too few threads for the card");
    return NULL;
}

static void reset(struct heddle_model *model)
{
    model->card.faults.armed = 0;
    cp_reset(&model->cp);
}

static void inject(struct heddle_model *model, unsigned fault)
{
    if (fault == HEDDLE_INJECT_LOST_INTERRUPT || fault == HEDDLE_INJECT_DMA_ERROR ||
        fault == HEDDLE_INJECT_ENGINE_HANG)
        faults_arm(&model->card.faults, fault);
    else
        cp_inject(&model->cp, fault);
}

__attribute__((visibility("default"))) const struct heddle_model_api heddle_model_api = {
    .abi = HEDDLE_MODEL_ABI,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .read = registers_read,
    .write = registers_write,
    .inject = inject,
};
