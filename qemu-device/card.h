/* SPDX-License-Identifier: MIT */
/* The card's units, for the two that join them: the host's registers and the command processor. */
#ifndef HEDDLE_CARD_H
#define HEDDLE_CARD_H

#include "qemu-device/copy/copy.h"
#include "qemu-device/cp/cp.h"
#include "qemu-device/dispatch/dispatcher.h"
#include "qemu-device/scrubber/scrubber.h"

struct heddle_model {
    struct heddle_model_host host;
    union heddle_preset_words timing;
    struct faults faults;
    struct link link;
    struct mmu mmu;
    struct scrubber scrubber;
    struct copy_engine copy_in;
    struct copy_engine copy_out;
    struct dispatcher *dispatcher;
    struct cp cp;
};

#endif
