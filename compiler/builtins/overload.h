/* SPDX-License-Identifier: MIT */
/*
 * Macros that spell out OpenCL's overloads. A lane has only scalar registers, so a vector builtin
 * is its scalar form once for each element, and the inliner decides what becomes of the calls.
 */
#ifndef HEDDLE_BUILTINS_OVERLOAD_H
#define HEDDLE_BUILTINS_OVERLOAD_H

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER  static __attribute__((overloadable))

/*
 * The front end's target makes no difference between a generic pointer and a private one, even in
 * mangled names. The library is built without the generic space, and so defines both at once.
 */
#define ANYWHERE private

/* Each of these expands m(item, ...) for every item of a list. */
#define EACH_VECTOR_WIDTH(m, ...)                                                                  \
    m(2, __VA_ARGS__) m(3, __VA_ARGS__) m(4, __VA_ARGS__) m(8, __VA_ARGS__) m(16, __VA_ARGS__)
#define EACH_WIDTH(m, ...)          m(, __VA_ARGS__) EACH_VECTOR_WIDTH(m, __VA_ARGS__)
#define EACH_SHARED_SPACE(m, ...)   m(global, __VA_ARGS__) m(local, __VA_ARGS__)
#define EACH_WRITABLE_SPACE(m, ...) EACH_SHARED_SPACE(m, __VA_ARGS__) m(private, __VA_ARGS__)
#define EACH_SPACE(m, ...)          EACH_WRITABLE_SPACE(m, __VA_ARGS__) m(constant, __VA_ARGS__)
#define EACH_REAL(m, ...) m(half, __VA_ARGS__) m(float, __VA_ARGS__) m(double, __VA_ARGS__)

/* ELEMENTS_n lists m(0, ...) to m(n - 1, ...), with commas. */
#define ELEMENTS_2(m, ...) m(0, __VA_ARGS__), m(1, __VA_ARGS__)
#define ELEMENTS_3(m, ...) ELEMENTS_2(m, __VA_ARGS__), m(2, __VA_ARGS__)
#define ELEMENTS_4(m, ...) ELEMENTS_3(m, __VA_ARGS__), m(3, __VA_ARGS__)
#define ELEMENTS_8(m, ...)                                                                         \
    ELEMENTS_4(m, __VA_ARGS__), m(4, __VA_ARGS__), m(5, __VA_ARGS__), m(6, __VA_ARGS__),           \
        m(7, __VA_ARGS__)
#define ELEMENTS_16(m, ...)                                                                        \
    ELEMENTS_8(m, __VA_ARGS__), m(8, __VA_ARGS__), m(9, __VA_ARGS__), m(10, __VA_ARGS__),          \
        m(11, __VA_ARGS__), m(12, __VA_ARGS__), m(13, __VA_ARGS__), m(14, __VA_ARGS__),            \
        m(15, __VA_ARGS__)

#define ELEMENT(i, x)         x[i]
#define CALL_1(i, f, x)       f(x[i])
#define CALL_2(i, f, x, y)    f(x[i], y[i])
#define CALL_3(i, f, x, y, z) f(x[i], y[i], z[i])

#define VECTOR_1(n, R, f, X)                                                                       \
    BUILTIN R##n f(X##n x)                                                                         \
    {                                                                                              \
        return (R##n)(ELEMENTS_##n(CALL_1, f, x));                                                 \
    }
#define VECTOR_2(n, R, f, X, Y)                                                                    \
    BUILTIN R##n f(X##n x, Y##n y)                                                                 \
    {                                                                                              \
        return (R##n)(ELEMENTS_##n(CALL_2, f, x, y));                                              \
    }
#define VECTOR_3(n, R, f, X, Y, Z)                                                                 \
    BUILTIN R##n f(X##n x, Y##n y, Z##n z)                                                         \
    {                                                                                              \
        return (R##n)(ELEMENTS_##n(CALL_3, f, x, y, z));                                           \
    }

/* Given the scalar `R f(X, ...)`, these define its five vector forms. */
#define VECTORIZE_1(R, f, X)       EACH_VECTOR_WIDTH(VECTOR_1, R, f, X)
#define VECTORIZE_2(R, f, X, Y)    EACH_VECTOR_WIDTH(VECTOR_2, R, f, X, Y)
#define VECTORIZE_3(R, f, X, Y, Z) EACH_VECTOR_WIDTH(VECTOR_3, R, f, X, Y, Z)

/* These define a builtin at every width, from an expression in the scalars x, y and z. */
#define DEFINE_1(R, f, X, expression)                                                              \
    BUILTIN R f(X x)                                                                               \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    VECTORIZE_1(R, f, X)
#define DEFINE_2(R, f, X, Y, expression)                                                           \
    BUILTIN R f(X x, Y y)                                                                          \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    VECTORIZE_2(R, f, X, Y)
#define DEFINE_3(R, f, X, Y, Z, expression)                                                        \
    BUILTIN R f(X x, Y y, Z z)                                                                     \
    {                                                                                              \
        return expression;                                                                         \
    }                                                                                              \
    VECTORIZE_3(R, f, X, Y, Z)

/*
 * Some functions store a second result through a pointer. Given the scalar form for a private
 * pointer, these define the forms for the other address spaces and for vectors.
 */
#define CALL_OUT_1(i, f, x, out)    f(x[i], &out[i])
#define CALL_OUT_2(i, f, x, y, out) f(x[i], y[i], &out[i])

#define SHARED_OUT_1(space, f, T, Out)                                                             \
    BUILTIN T f(T x, space Out *out)                                                               \
    {                                                                                              \
        Out second;                                                                                \
        T first = f(x, &second);                                                                   \
        *out = second;                                                                             \
        return first;                                                                              \
    }
#define SHARED_OUT_2(space, f, T, Out)                                                             \
    BUILTIN T f(T x, T y, space Out *out)                                                          \
    {                                                                                              \
        Out second;                                                                                \
        T first = f(x, y, &second);                                                                \
        *out = second;                                                                             \
        return first;                                                                              \
    }

#define VECTOR_OUT_1(n, f, T, Out)                                                                 \
    BUILTIN T##n f(T##n x, private Out##n *out)                                                    \
    {                                                                                              \
        Out second[n];                                                                             \
        T##n first = (T##n)(ELEMENTS_##n(CALL_OUT_1, f, x, second));                               \
        *out = (Out##n)(ELEMENTS_##n(ELEMENT, second));                                            \
        return first;                                                                              \
    }                                                                                              \
    EACH_SHARED_SPACE(SHARED_OUT_1, f, T##n, Out##n)
#define VECTOR_OUT_2(n, f, T, Out)                                                                 \
    BUILTIN T##n f(T##n x, T##n y, private Out##n *out)                                            \
    {                                                                                              \
        Out second[n];                                                                             \
        T##n first = (T##n)(ELEMENTS_##n(CALL_OUT_2, f, x, y, second));                            \
        *out = (Out##n)(ELEMENTS_##n(ELEMENT, second));                                            \
        return first;                                                                              \
    }                                                                                              \
    EACH_SHARED_SPACE(SHARED_OUT_2, f, T##n, Out##n)

#define VECTORIZE_OUT_1(f, T, Out)                                                                 \
    EACH_SHARED_SPACE(SHARED_OUT_1, f, T, Out) EACH_VECTOR_WIDTH(VECTOR_OUT_1, f, T, Out)
#define VECTORIZE_OUT_2(f, T, Out)                                                                 \
    EACH_SHARED_SPACE(SHARED_OUT_2, f, T, Out) EACH_VECTOR_WIDTH(VECTOR_OUT_2, f, T, Out)

#endif
