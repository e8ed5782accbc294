/* SPDX-License-Identifier: MIT */
/* Decides which kernels are worth translating, and keeps their translations. Thread-safe. */
#ifndef HEDDLE_JIT_H
#define HEDDLE_JIT_H

#include "qemu-device/host/host.h"
#include "qemu-device/simt/simt.h"

#define JIT_MAX_VARIANTS 4096

enum jit_policy {
    JIT_WHEN_HOT,
    JIT_NEVER,
    /* A launch waits for its translation. */
    JIT_ALWAYS,
};

struct jit_settings {
    enum jit_policy policy;
    bool narrow_vectors;
};

struct jit;
/* A kernel, launched in one shape: what a translation is for. */
struct jit_variant;
struct jit_translation;
struct jit_runner;

/* It starts no thread or process until a variant is hot. NULL if memory ran out. */
struct jit *jit_create(const struct heddle_model_host *host, struct jit_settings settings);
/* Every variant must have been put. Takes NULL. */
void jit_destroy(struct jit *jit);

/* NULL if the launch is for the interpreter alone. The kernel must outlive the reference. */
struct jit_variant *jit_variant_get(struct jit *jit, struct simt_kernel *kernel,
                                    const struct heddle_packet_launch *launch);
void jit_variant_put(struct jit_variant *variant);

/* False, after a short wait, while the policy has the launch wait for a translation. */
bool jit_variant_may_run(struct jit_variant *variant);
/* The newest translation, with a reference; or NULL. */
struct jit_translation *jit_variant_translation(struct jit_variant *variant);

/* What a slice took, and how long the rest of the launch would at that rate. */
void jit_variant_note_slice(struct jit_variant *variant, uint64_t groups, uint64_t spent_ns,
                            uint64_t remaining_ns);
void jit_variant_note_failed_guard(struct jit_variant *variant, uint32_t pc);

/* Runs translated code on one compute unit. NULL if memory ran out. */
struct jit_runner *jit_runner_create(void);
/* Takes NULL. */
void jit_runner_destroy(struct jit_runner *runner);
/* Becomes the accelerator of a unit that has just been started. The variant outlives the run. */
void jit_runner_attach(struct jit_runner *runner, struct simt_unit *unit,
                       struct jit_variant *variant);

#endif
