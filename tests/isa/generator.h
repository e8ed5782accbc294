/* SPDX-License-Identifier: MIT */
/* Random programs that end, and whose results do not depend on the order in which warps run. */
#ifndef TESTS_ISA_GENERATOR_H
#define TESTS_ISA_GENERATOR_H

#include "tests/isa/engines.h"

enum flavour {
    /* A work-item's results depend only on its global id. */
    SOLITARY,
    /* With barriers, local memory, atomics and collectives. */
    SOCIABLE,
    /* Some lanes reach outside memory. */
    FAULTY,
    /* As SOCIABLE, in one warp, whose lanes also take a lock and count their tries. */
    CONTENDING,
};

/* Writes a program, and returns its launch. A long one needs several of the translator's regions.
 */
struct heddle_packet_launch generate(enum flavour wanted, bool is_long);
/* Puts the descriptors of the images that the last program uses into its memory. */
void describe_images(union memory *initial);

#endif
