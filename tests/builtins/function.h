/* SPDX-License-Identifier: MIT */
/* Comparing an OpenCL C expression, element by element, with a reference on the host. */
#ifndef HEDDLE_TESTS_BUILTINS_FUNCTION_H
#define HEDDLE_TESTS_BUILTINS_FUNCTION_H

#include "tests/builtins/samples.h"
#include "tests/support/device.h"

#define EXACT   {0, 0, 0}
#define ROUNDED {0.5, 0.5, 0.5}

struct call;

struct function {
    /*
     * In the arguments x, y and z. `r` is a variable of the result's type, `@` stands for the
     * vector width, and `$` for the name of the result's element type.
     */
    const char *expression;
    /*
     * A letter for the result, then one for each argument. T is the type under test, and O the
     * call's other type. S and U are the integers of T's size, W is T twice as wide, and i is int.
     * B is a truth value: an int that is 1, or in a vector an S that is -1.
     */
    const char *signature;
    /* The error allowed in half, float and double. With 0.5, the result is correctly rounded. */
    float ulps[3];
    /* The reference is one of these. */
    number (*unary)(number x);
    number (*binary)(number x, number y);
    number (*general)(const struct call *call, struct sample in);
    /* If set, leaves out the arguments for which OpenCL promises nothing. */
    bool (*defined)(const struct call *call, struct sample in);
    /* An error in a smaller result is measured in ulps of this. */
    number least_magnitude;
    bool either_zero;
    bool scalar_only;
    /* If not zero, the types that have this function, as 1 << type_id. */
    unsigned only;
};

struct call {
    const struct function *function;
    const struct type *type;
    const struct type *other;
    int width;
};

/* Defines a reference in terms of the call, and the arguments in.x, in.y and in.z. */
#define REFERENCE(name, expression)                                                                \
    static number name(const struct call *call __attribute__((unused)), struct sample in)          \
    {                                                                                              \
        return expression;                                                                         \
    }

/* Builds them as one program. The test fails if any call gives a wrong result. */
void check_calls(const struct call *calls, size_t count);

/* Checks each type from first to last as a scalar, and at one vector width that `turn` picks. */
void check_function(const struct function *function, enum type_id first, enum type_id last,
                    int turn);

int vector_width(int turn);

/* Adds a case for each function, named after it, that runs `test` with its index. */
void add_function_tests(Suite *suite, const TTest *test, const struct function *functions,
                        size_t count);

#endif
