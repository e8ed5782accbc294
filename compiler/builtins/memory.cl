/* SPDX-License-Identifier: MIT */
/* Loads, stores and copies of half. Those of the other types come from libclc. */
#include "compiler/builtins/overload.h"

#define STORE_ELEMENT(i, to, x) (to)[i] = x[i]

#define LOAD(space, n)                                                                             \
    BUILTIN half##n vload##n(size_t offset, const space half *p)                                   \
    {                                                                                              \
        p += offset * n;                                                                           \
        return (half##n)(ELEMENTS_##n(ELEMENT, p));                                                \
    }
#define STORE(space, n)                                                                            \
    BUILTIN void vstore##n(half##n x, size_t offset, space half *p)                                \
    {                                                                                              \
        ELEMENTS_##n(STORE_ELEMENT, p + offset * n, x);                                            \
    }
#define LOAD_AND_STORE(n, ...) EACH_SPACE(LOAD, n) EACH_WRITABLE_SPACE(STORE, n)

EACH_VECTOR_WIDTH(LOAD_AND_STORE)

/* libclc's narrowing stores round in software, where the device has instructions. */
#define NARROWING_VECTOR_STORE(n, space, T, mode)                                                  \
    BUILTIN void vstore_half##n##mode(T##n x, size_t offset, space half *p)                        \
    {                                                                                              \
        vstore##n(convert_half##n##mode(x), offset, p);                                            \
    }                                                                                              \
    BUILTIN void vstorea_half##n##mode(T##n x, size_t offset, space half *p)                       \
    {                                                                                              \
        vstore##n(convert_half##n##mode(x), 0, p + offset * vec_step(x));                          \
    }

#define NARROWING_STORE(space, T, mode)                                                            \
    BUILTIN void vstore_half##mode(T x, size_t offset, space half *p)                              \
    {                                                                                              \
        p[offset] = convert_half##mode(x);                                                         \
    }                                                                                              \
    EACH_VECTOR_WIDTH(NARROWING_VECTOR_STORE, space, T, mode)

#define NARROWING_STORES(space, T)                                                                 \
    NARROWING_STORE(space, T, )                                                                    \
    NARROWING_STORE(space, T, _rte)                                                                \
    NARROWING_STORE(space, T, _rtz) NARROWING_STORE(space, T, _rtp) NARROWING_STORE(space, T, _rtn)

EACH_WRITABLE_SPACE(NARROWING_STORES, float)
EACH_WRITABLE_SPACE(NARROWING_STORES, double)

/* The work-items share out a copy at once; wait_group_events is a barrier. */
#define ASYNC_COPY(n, to_space, from_space)                                                        \
    BUILTIN event_t async_work_group_copy(to_space half##n *to, const from_space half##n *from,    \
                                          size_t count, event_t event)                             \
    {                                                                                              \
        return async_work_group_strided_copy(to, from, count, 1, event);                           \
    }                                                                                              \
    BUILTIN event_t async_work_group_strided_copy(to_space half##n *to,                            \
                                                  const from_space half##n *from, size_t count,    \
                                                  size_t stride, event_t event)                    \
    {                                                                                              \
        return async_work_group_strided_copy(                                                      \
            (to_space ushort##n *)to, (const from_space ushort##n *)from, count, stride, event);   \
    }

#define PREFETCH(n, ...)                                                                           \
    BUILTIN void prefetch(const global half##n *p, size_t count)                                   \
    {                                                                                              \
        prefetch((const global ushort##n *)p, count);                                              \
    }

EACH_WIDTH(ASYNC_COPY, local, global)
EACH_WIDTH(ASYNC_COPY, global, local)
EACH_WIDTH(PREFETCH)
