// SPDX-License-Identifier: MIT
/* Conversions between every two types, and to and from half in memory, in every rounding mode. */
#include "tests/builtins/function.h"

#include <string.h>

typedef number rounding(number x);

static rounding *rounding_of(const struct call *call)
{
    const char *mode = strstr(call->function->expression, "_rt");

    if (!mode)
        return is_real(call->other) ? rintl : truncl;
    return mode[3] == 'e' ? rintl : mode[3] == 'z' ? truncl : mode[3] == 'p' ? ceill : floorl;
}

REFERENCE(rounded, round_to(call->other, in.x, rounding_of(call)))

static number rounded_or_wrapped(const struct call *call, struct sample in)
{
    if (is_real(call->type) || is_real(call->other))
        return rounded(call, in);
    return from_bits(call->other, (__int128)in.x);
}

static bool representable(const struct call *call, struct sample in)
{
    return !is_real(call->type) || is_real(call->other) ||
           rounded(call, in) == rounding_of(call)(in.x);
}

#define PLAIN(mode)                                                                                \
    {"convert_$@" mode "(x)", "OT", .general = rounded_or_wrapped, .defined = representable}
#define SATURATING(mode) {"convert_$@_sat" mode "(x)", "OT", .general = rounded}
#define STORE(mode)      {"vstore_half@" mode "(x, 0, (half *)&r), r", "OT", .general = rounded}
#define EACH_MODE(m)     m(""), m("_rte"), m("_rtz"), m("_rtp"), m("_rtn")

static const struct function conversions[] = {EACH_MODE(PLAIN), EACH_MODE(SATURATING)};
static const struct function stores[] = {EACH_MODE(STORE)};
static const struct function load = {"vload_half@(0, (half *)&x)", "OT", .general = rounded};

/* Each scalar conversion from one type, and for each destination one of the vector ones. */
START_TEST(converts_to_every_type)
{
    struct call calls[TYPE_COUNT * (COUNT_OF(conversions) + 1)];
    size_t count = 0;

    for (enum type_id to = 0; to < TYPE_COUNT; to++) {
        size_t forms = COUNT_OF(conversions) / (is_real(&types[to]) ? 2 : 1);

        for (size_t i = 0; i < forms; i++)
            calls[count++] = (struct call){&conversions[i], &types[_i], &types[to], 1};
        calls[count++] = (struct call){&conversions[(_i + 2 * to) % forms], &types[_i], &types[to],
                                       vector_width(_i + to)};
    }
    check_calls(calls, count);
}
END_TEST

START_TEST(stores_and_loads_half)
{
    const struct call calls[] = {
        {&stores[_i], &types[FLOAT], &types[HALF], 1},
        {&stores[_i], &types[FLOAT], &types[HALF], vector_width(_i)},
        {&stores[_i], &types[DOUBLE], &types[HALF], 1},
        {&stores[_i], &types[DOUBLE], &types[HALF], vector_width(_i + 1)},
        {&load, &types[HALF], &types[FLOAT], 1},
        {&load, &types[HALF], &types[FLOAT], vector_width(_i)},
    };

    check_calls(calls, COUNT_OF(calls));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("convert");

    add_test(suite, converts_to_every_type, TYPE_COUNT);
    add_test(suite, stores_and_loads_half, COUNT_OF(stores));
    return suite;
}
