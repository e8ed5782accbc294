/* SPDX-License-Identifier: MIT */
/* The modelled cost of copies, and what every command costs on the link. In nanoseconds. */
#ifndef HEDDLE_TIMING_COMMAND_H
#define HEDDLE_TIMING_COMMAND_H

#include "uapi/heddle_preset.h"

#include <stdint.h>

enum copy_side {
    SIDE_PATTERN,
    SIDE_VRAM,
    SIDE_HOST,
};

/* Each row is a logical descriptor's worth, wherever its pages happen to lie. */
double timing_copy_ns(const struct heddle_preset *preset, enum copy_side from, enum copy_side to,
                      uint64_t row_bytes, uint64_t rows);

/* What a record says of a command whose engine worked for so long. */
uint64_t timing_command_ns(const struct heddle_preset *preset, uint32_t packet_size,
                           double work_ns);

#endif
