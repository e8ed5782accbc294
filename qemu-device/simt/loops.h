/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_SIMT_LOOPS_H
#define HEDDLE_SIMT_LOOPS_H

#include "qemu-device/simt/code.h"

/* Gives each latch its kind and the cost of a turn. False if memory ran out. */
bool simt_classify_loops(struct simt_code *code);

#endif
