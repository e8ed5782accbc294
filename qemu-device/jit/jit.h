/* SPDX-License-Identifier: MIT */
/* Decides which kernels are worth translating, and keeps their translations. Thread-safe. */
#ifndef HEDDLE_JIT_H
#define HEDDLE_JIT_H

#include "qemu-device/host/host.h"
#include "qemu-device/simt/simt.h"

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
/* A program, launched in one shape. */
struct jit_kernel;
struct jit_translation;

/* It starts no thread or process until a kernel is hot. NULL if memory ran out. */
struct jit *jit_create(const struct heddle_model_host *host, struct jit_settings settings);
/* Every kernel must have been put. Takes NULL. */
void jit_destroy(struct jit *jit);

/* NULL if the launch is for the interpreter alone. The program must outlive the reference. */
struct jit_kernel *jit_kernel_get(struct jit *jit, struct simt_program *program,
                                  const struct heddle_packet_launch *launch);
void jit_kernel_put(struct jit_kernel *kernel);

/* False, after a short wait, while the policy has the launch wait for a translation. */
bool jit_kernel_may_run(struct jit_kernel *kernel);
/* The newest translation, with a reference; or NULL. */
struct jit_translation *jit_kernel_translation(struct jit_kernel *kernel);

/* What a slice took, and how long the rest of the launch would at that rate. */
void jit_kernel_note_slice(struct jit_kernel *kernel, uint64_t groups, uint64_t spent_ns,
                           uint64_t remaining_ns);
void jit_kernel_note_failed_guard(struct jit_kernel *kernel, uint32_t pc);

#endif
