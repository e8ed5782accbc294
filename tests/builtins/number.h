/* SPDX-License-Identifier: MIT */
/* OpenCL's scalar types. A long double holds every value of each exactly, so tests reckon in it. */
#ifndef HEDDLE_TESTS_BUILTINS_NUMBER_H
#define HEDDLE_TESTS_BUILTINS_NUMBER_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef long double number;

enum type_id {
    CHAR,
    UCHAR,
    SHORT,
    USHORT,
    INT,
    UINT,
    LONG,
    ULONG,
    HALF,
    FLOAT,
    DOUBLE,
    TYPE_COUNT,
};

struct type {
    const char *name;
    size_t size;
    number lowest;
    number highest;
    /* Of a floating-point type: its significant bits, and the exponent of its least normal. */
    int digits;
    int min_exponent;
};

extern const struct type types[TYPE_COUNT];

static inline bool is_real(const struct type *type)
{
    return type->digits > 0;
}

const struct type *integer_type(size_t size, bool is_signed);

number load_number(const struct type *type, const void *array, size_t index);
/* The type must hold the value. */
void store_number(const struct type *type, void *array, size_t index, number value);

uint64_t to_bits(const struct type *type, number value);
/* Bits beyond the type's size are dropped. */
number from_bits(const struct type *type, uint64_t bits);

/* The distance between the type's values around this one. */
number ulp_at(const struct type *type, number value);

/* The value of the type that rintl, truncl, ceill or floorl leads to. Integers saturate. */
number round_to(const struct type *type, number value, number (*rounding)(number));

#endif
