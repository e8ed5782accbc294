/* SPDX-License-Identifier: MIT */
/* Injected faults that wait for their occasion, and then happen once. */
#ifndef HEDDLE_MODEL_FAULTS_H
#define HEDDLE_MODEL_FAULTS_H

#include "uapi/heddle_faults.h"

#include <stdatomic.h>
#include <stdbool.h>

struct faults {
    atomic_uint armed;
};

static inline void faults_arm(struct faults *faults, enum heddle_injection fault)
{
    faults->armed |= 1U << fault;
}

/* Looks before it writes, since it is asked on every occasion. */
static inline bool faults_take(struct faults *faults, enum heddle_injection fault)
{
    unsigned bit = 1U << fault;

    return (faults->armed & bit) && (atomic_fetch_and(&faults->armed, ~bit) & bit);
}

#endif
