// SPDX-License-Identifier: MIT
/*
 * The atomics of C11. Every atomic instruction acts on the whole card, and on the host where the
 * memory is the host's, so the scope changes nothing.
 */
#include "compiler/builtins/order.h"
#include "compiler/builtins/overload.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define LIST(...) __VA_ARGS__

/* Given the form with an order and a scope, defines the two shorter ones. */
#define SHORT_FORMS(Result, name, parameters, arguments)                                           \
    BUILTIN Result atomic_##name##_explicit(LIST parameters, memory_order order)                   \
    {                                                                                              \
        return atomic_##name##_explicit(LIST arguments, order, memory_scope_device);               \
    }                                                                                              \
    BUILTIN Result atomic_##name(LIST parameters)                                                  \
    {                                                                                              \
        return atomic_##name##_explicit(LIST arguments, memory_order_seq_cst);                     \
    }

#define UPDATE(space, T, Operand, operation)                                                       \
    BUILTIN T atomic_##operation##_explicit(volatile space atomic_##T *object, Operand operand,    \
                                            memory_order order, memory_scope scope)                \
    {                                                                                              \
        announce_release(order);                                                                   \
        T found = __c11_atomic_##operation(object, operand, order);                                \
        announce_acquire(order);                                                                   \
        return found;                                                                              \
    }                                                                                              \
    SHORT_FORMS(T, operation, (volatile space atomic_##T * object, Operand operand),               \
                (object, operand))

/* Compares bits, as C11 does, and is always strong and sequentially consistent. */
#define COMPARE_EXCHANGE(expected_space, space, T, Bits, name)                                     \
    BUILTIN bool name##_explicit(volatile space atomic_##T *object, expected_space T *expected,    \
                                 T desired, memory_order success, memory_order failure,            \
                                 memory_scope scope)                                               \
    {                                                                                              \
        Bits wanted = as_##Bits(*expected);                                                        \
        announce_release(success);                                                                 \
        Bits found = __sync_val_compare_and_swap((volatile space Bits *)object, wanted,            \
                                                 as_##Bits(desired));                              \
        announce_acquire(found == wanted ? success : failure);                                     \
        if (found != wanted)                                                                       \
            *expected = as_##T(found);                                                             \
        return found == wanted;                                                                    \
    }                                                                                              \
    BUILTIN bool name##_explicit(volatile space atomic_##T *object, expected_space T *expected,    \
                                 T desired, memory_order success, memory_order failure)            \
    {                                                                                              \
        return name##_explicit(object, expected, desired, success, failure, memory_scope_device);  \
    }                                                                                              \
    BUILTIN bool name(volatile space atomic_##T *object, expected_space T *expected, T desired)    \
    {                                                                                              \
        return name##_explicit(object, expected, desired, memory_order_seq_cst,                    \
                               memory_order_seq_cst);                                              \
    }

#define ANY_ATOMIC(space, T, Bits)                                                                 \
    BUILTIN void atomic_init(volatile space atomic_##T *object, T value)                           \
    {                                                                                              \
        __c11_atomic_init(object, value);                                                          \
    }                                                                                              \
    BUILTIN T atomic_load_explicit(volatile space atomic_##T *object, memory_order order,          \
                                   memory_scope scope)                                             \
    {                                                                                              \
        T found = __c11_atomic_load(object, order);                                                \
        announce_acquire(order);                                                                   \
        return found;                                                                              \
    }                                                                                              \
    SHORT_FORMS(T, load, (volatile space atomic_##T * object), (object))                           \
    BUILTIN void atomic_store_explicit(volatile space atomic_##T *object, T value,                 \
                                       memory_order order, memory_scope scope)                     \
    {                                                                                              \
        announce_release(order);                                                                   \
        __c11_atomic_store(object, value, order);                                                  \
    }                                                                                              \
    SHORT_FORMS(void, store, (volatile space atomic_##T * object, T value), (object, value))       \
    UPDATE(space, T, T, exchange)                                                                  \
    EACH_WRITABLE_SPACE(COMPARE_EXCHANGE, space, T, Bits, atomic_compare_exchange_strong)          \
    EACH_WRITABLE_SPACE(COMPARE_EXCHANGE, space, T, Bits, atomic_compare_exchange_weak)

#define INTEGER_UPDATES(space, T, Operand)                                                         \
    UPDATE(space, T, Operand, fetch_add)                                                           \
    UPDATE(space, T, Operand, fetch_sub)                                                           \
    UPDATE(space, T, Operand, fetch_or)                                                            \
    UPDATE(space, T, Operand, fetch_xor)                                                           \
    UPDATE(space, T, Operand, fetch_and)                                                           \
    UPDATE(space, T, Operand, fetch_min)                                                           \
    UPDATE(space, T, Operand, fetch_max)

#define INTEGER_ATOMIC(space, T) ANY_ATOMIC(space, T, T) INTEGER_UPDATES(space, T, T)

#define ATOMICS_IN(space)                                                                          \
    INTEGER_ATOMIC(space, int)                                                                     \
    INTEGER_ATOMIC(space, uint)                                                                    \
    INTEGER_ATOMIC(space, long)                                                                    \
    INTEGER_ATOMIC(space, ulong)                                                                   \
    ANY_ATOMIC(space, float, uint)                                                                 \
    ANY_ATOMIC(space, double, ulong)                                                               \
    /* Atomic pointers take operands of the other signedness too. */                               \
    INTEGER_UPDATES(space, ulong, long)                                                            \
    INTEGER_UPDATES(space, long, ulong)                                                            \
    BUILTIN bool atomic_flag_test_and_set_explicit(volatile space atomic_flag *flag,               \
                                                   memory_order order, memory_scope scope)         \
    {                                                                                              \
        return atomic_exchange_explicit(flag, 1, order, scope);                                    \
    }                                                                                              \
    SHORT_FORMS(bool, flag_test_and_set, (volatile space atomic_flag * flag), (flag))              \
    BUILTIN void atomic_flag_clear_explicit(volatile space atomic_flag *flag, memory_order order,  \
                                            memory_scope scope)                                    \
    {                                                                                              \
        atomic_store_explicit(flag, 0, order, scope);                                              \
    }                                                                                              \
    SHORT_FORMS(void, flag_clear, (volatile space atomic_flag * flag), (flag))

ATOMICS_IN(global)
ATOMICS_IN(local)
ATOMICS_IN(ANYWHERE)
