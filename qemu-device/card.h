/* SPDX-License-Identifier: MIT */
/* The units that the command processor drives, and what they share. */
#ifndef HEDDLE_CARD_H
#define HEDDLE_CARD_H

#include "qemu-device/copy/copy.h"
#include "qemu-device/copy/mover.h"
#include "qemu-device/dispatch/dispatcher.h"
#include "qemu-device/scrubber/scrubber.h"

struct card {
    struct heddle_model_host host;
    union heddle_preset_words timing;
    struct faults faults;
    struct link link;
    struct mmu mmu;
    struct scrubber scrubber;
    struct mover mover;
    struct copy_engine copy_in;
    struct copy_engine copy_out;
    struct dispatcher *dispatcher;
};

#endif
