/* SPDX-License-Identifier: MIT */
/* Floating point in any rounding mode, a value at a time. Results are the bits of the format. */
#ifndef HEDDLE_SIMT_ROUNDING_H
#define HEDDLE_SIMT_ROUNDING_H

#include "qemu-device/isa/decode.h"

struct simt_format {
    unsigned exponent_bits;
    unsigned fraction_bits;
};

enum simt_arithmetic {
    SIMT_ADD,
    SIMT_MULTIPLY,
    SIMT_DIVIDE,
    SIMT_SQUARE_ROOT,
    SIMT_MULTIPLY_ADD,
};

uint64_t simt_round_integer(bool negative, uint64_t magnitude, struct simt_format format,
                            enum isa_rounding mode);
uint64_t simt_round_double(double value, struct simt_format format, enum isa_rounding mode);
uint64_t simt_round_arithmetic(enum simt_arithmetic operation, double a, double b, double c,
                               struct simt_format format, enum isa_rounding mode);

#endif
