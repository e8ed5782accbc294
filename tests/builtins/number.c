// SPDX-License-Identifier: MIT
#include "tests/builtins/number.h"

#include <float.h>
#include <string.h>

const struct type types[TYPE_COUNT] = {
    [CHAR] = {"char", 1, INT8_MIN, INT8_MAX, 0, 0},
    [UCHAR] = {"uchar", 1, 0, UINT8_MAX, 0, 0},
    [SHORT] = {"short", 2, INT16_MIN, INT16_MAX, 0, 0},
    [USHORT] = {"ushort", 2, 0, UINT16_MAX, 0, 0},
    [INT] = {"int", 4, INT32_MIN, INT32_MAX, 0, 0},
    [UINT] = {"uint", 4, 0, UINT32_MAX, 0, 0},
    [LONG] = {"long", 8, INT64_MIN, INT64_MAX, 0, 0},
    [ULONG] = {"ulong", 8, 0, UINT64_MAX, 0, 0},
    [HALF] = {"half", 2, -65504, 65504, 11, -14},
    [FLOAT] = {"float", 4, -FLT_MAX, FLT_MAX, 24, -126},
    [DOUBLE] = {"double", 8, -DBL_MAX, DBL_MAX, 53, -1022},
};

union representation {
    uint64_t bits;
    _Float16 as_half;
    float as_float;
    double as_double;
};

const struct type *integer_type(size_t size, bool is_signed)
{
    return &types[CHAR + 2 * __builtin_ctzl(size) + !is_signed];
}

number from_bits(const struct type *type, uint64_t bits)
{
    union representation value = {bits};
    int spare = 64 - 8 * type->size;

    switch (type - types) {
    case HALF:
        return (float)value.as_half;
    case FLOAT:
        return value.as_float;
    case DOUBLE:
        return value.as_double;
    default:
        bits <<= spare;
        return type->lowest < 0 ? (number)((int64_t)bits >> spare) : (number)(bits >> spare);
    }
}

uint64_t to_bits(const struct type *type, number value)
{
    union representation result = {0};

    if (type == &types[HALF])
        result.as_half = (float)value;
    else if (type == &types[FLOAT])
        result.as_float = value;
    else if (type == &types[DOUBLE])
        result.as_double = value;
    else
        result.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    return result.bits & (UINT64_MAX >> (64 - 8 * type->size));
}

number load_number(const struct type *type, const void *array, size_t index)
{
    uint64_t bits = 0;

    memcpy(&bits, (const char *)array + index * type->size, type->size);
    return from_bits(type, bits);
}

void store_number(const struct type *type, void *array, size_t index, number value)
{
    uint64_t bits = to_bits(type, value);

    memcpy((char *)array + index * type->size, &bits, type->size);
}

number ulp_at(const struct type *type, number value)
{
    if (!is_real(type))
        return 1;

    int exponent = value == 0 ? type->min_exponent : ilogbl(value);
    if (exponent < type->min_exponent)
        exponent = type->min_exponent;
    return ldexpl(1, exponent + 1 - type->digits);
}

number round_to(const struct type *type, number value, number (*rounding)(number))
{
    if (!is_real(type))
        return isnan(value) ? 0 : fminl(fmaxl(rounding(value), type->lowest), type->highest) + 0;
    if (!isfinite(value))
        return value;

    number ulp = ulp_at(type, value);
    number rounded = rounding(value / ulp) * ulp;
    if (fabsl(rounded) <= type->highest)
        return rounded;

    bool rounds_outwards = rounding(copysignl(0.75, value)) != 0;
    return copysignl(rounds_outwards ? INFINITY : type->highest, value);
}
