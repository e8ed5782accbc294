/* SPDX-License-Identifier: MIT */
/*
 * The C11 atomics that OpenCL C 3.0 requires, then those of OpenCL 1. Every atomic instruction acts
 * on the whole device, so the scope changes nothing.
 */
#include "compiler/builtins/overload.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define UPDATE(space, T, Operand, operation)                                                       \
    BUILTIN T atomic_##operation##_explicit(volatile space atomic_##T *object, Operand operand,    \
                                            memory_order order, memory_scope scope)                \
    {                                                                                              \
        return __c11_atomic_##operation(object, operand, order);                                   \
    }

/* Compares bits, as C11 does, and is always strong and sequentially consistent. */
#define COMPARE_EXCHANGE(expected_space, space, T, Bits, strength)                                 \
    BUILTIN bool atomic_compare_exchange_##strength##_explicit(                                    \
        volatile space atomic_##T *object, expected_space T *expected, T desired,                  \
        memory_order success, memory_order failure, memory_scope scope)                            \
    {                                                                                              \
        Bits wanted = as_##Bits(*expected);                                                        \
        Bits found = __sync_val_compare_and_swap((volatile space Bits *)object, wanted,            \
                                                 as_##Bits(desired));                              \
        if (found != wanted)                                                                       \
            *expected = as_##T(found);                                                             \
        return found == wanted;                                                                    \
    }

#define ANY_ATOMIC(space, T, Bits)                                                                 \
    BUILTIN void atomic_init(volatile space atomic_##T *object, T value)                           \
    {                                                                                              \
        __c11_atomic_init(object, value);                                                          \
    }                                                                                              \
    BUILTIN T atomic_load_explicit(volatile space atomic_##T *object, memory_order order,          \
                                   memory_scope scope)                                             \
    {                                                                                              \
        return __c11_atomic_load(object, order);                                                   \
    }                                                                                              \
    BUILTIN void atomic_store_explicit(volatile space atomic_##T *object, T value,                 \
                                       memory_order order, memory_scope scope)                     \
    {                                                                                              \
        __c11_atomic_store(object, value, order);                                                  \
    }                                                                                              \
    UPDATE(space, T, T, exchange)                                                                  \
    EACH_WRITABLE_SPACE(COMPARE_EXCHANGE, space, T, Bits, strong)                                  \
    EACH_WRITABLE_SPACE(COMPARE_EXCHANGE, space, T, Bits, weak)

#define INTEGER_ATOMIC(space, T)                                                                   \
    ANY_ATOMIC(space, T, T)                                                                        \
    UPDATE(space, T, T, fetch_add)                                                                 \
    UPDATE(space, T, T, fetch_sub)                                                                 \
    UPDATE(space, T, T, fetch_or)                                                                  \
    UPDATE(space, T, T, fetch_xor)                                                                 \
    UPDATE(space, T, T, fetch_and)                                                                 \
    UPDATE(space, T, T, fetch_min)                                                                 \
    UPDATE(space, T, T, fetch_max)

#define ATOMICS_IN(space)                                                                          \
    INTEGER_ATOMIC(space, int)                                                                     \
    INTEGER_ATOMIC(space, uint)                                                                    \
    INTEGER_ATOMIC(space, long)                                                                    \
    INTEGER_ATOMIC(space, ulong)                                                                   \
    ANY_ATOMIC(space, float, uint)                                                                 \
    ANY_ATOMIC(space, double, ulong)                                                               \
    /* An atomic_uintptr_t moves by a ptrdiff_t. */                                                \
    UPDATE(space, ulong, long, fetch_add)                                                          \
    UPDATE(space, ulong, long, fetch_sub)                                                          \
    BUILTIN bool atomic_flag_test_and_set_explicit(volatile space atomic_flag *flag,               \
                                                   memory_order order, memory_scope scope)         \
    {                                                                                              \
        return __c11_atomic_exchange(flag, 1, order);                                              \
    }                                                                                              \
    BUILTIN void atomic_flag_clear_explicit(volatile space atomic_flag *flag, memory_order order,  \
                                            memory_scope scope)                                    \
    {                                                                                              \
        __c11_atomic_store(flag, 0, order);                                                        \
    }

ATOMICS_IN(global)
ATOMICS_IN(local)

/*
 * libclc lacks the 64-bit ones, and its others are relaxed. These are sequentially consistent,
 * because programs build locks from them and expect plain accesses to stay inside.
 */
#define OLD_UPDATE(space, T, name, builtin)                                                        \
    BUILTIN T name(volatile space T *p, T value)                                                   \
    {                                                                                              \
        return builtin(p, value, __ATOMIC_SEQ_CST);                                                \
    }

#define OLD_ATOMICS(space, prefix, T)                                                              \
    OLD_UPDATE(space, T, prefix##_add, __atomic_fetch_add)                                         \
    OLD_UPDATE(space, T, prefix##_sub, __atomic_fetch_sub)                                         \
    OLD_UPDATE(space, T, prefix##_and, __atomic_fetch_and)                                         \
    OLD_UPDATE(space, T, prefix##_or, __atomic_fetch_or)                                           \
    OLD_UPDATE(space, T, prefix##_xor, __atomic_fetch_xor)                                         \
    OLD_UPDATE(space, T, prefix##_min, __atomic_fetch_min)                                         \
    OLD_UPDATE(space, T, prefix##_max, __atomic_fetch_max)                                         \
    OLD_UPDATE(space, T, prefix##_xchg, __atomic_exchange_n)                                       \
    BUILTIN T prefix##_inc(volatile space T *p)                                                    \
    {                                                                                              \
        return prefix##_add(p, (T)1);                                                              \
    }                                                                                              \
    BUILTIN T prefix##_dec(volatile space T *p)                                                    \
    {                                                                                              \
        return prefix##_sub(p, (T)1);                                                              \
    }                                                                                              \
    BUILTIN T prefix##_cmpxchg(volatile space T *p, T expected, T desired)                         \
    {                                                                                              \
        return __sync_val_compare_and_swap(p, expected, desired);                                  \
    }

#define OLD_ATOMICS_IN(space)                                                                      \
    OLD_ATOMICS(space, atomic, int)                                                                \
    OLD_ATOMICS(space, atomic, uint)                                                               \
    OLD_ATOMICS(space, atom, int)                                                                  \
    OLD_ATOMICS(space, atom, uint)                                                                 \
    OLD_ATOMICS(space, atom, long)                                                                 \
    OLD_ATOMICS(space, atom, ulong)                                                                \
    BUILTIN float atomic_xchg(volatile space float *p, float value)                                \
    {                                                                                              \
        return as_float(atomic_xchg((volatile space uint *)p, as_uint(value)));                    \
    }

OLD_ATOMICS_IN(global)
OLD_ATOMICS_IN(local)
