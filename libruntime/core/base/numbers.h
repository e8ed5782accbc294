/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_CORE_NUMBERS_H
#define HEDDLE_CORE_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define KIB           1024ULL
#define MIB           (1024 * KIB)
#define NS_PER_SECOND 1000000000LL

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* The alignment is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

/* The least n for which 2^n is at least the value. */
static inline unsigned order_of(uint64_t value)
{
    return value <= 1 ? 0 : 64 - __builtin_clzll(value - 1);
}

/* Sizes from the application stick at the largest value, which then fails every bounds check. */
static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

#endif
