// SPDX-License-Identifier: MIT
/* The common, geometric and relational functions of floating-point types. */
#include "tests/builtins/function.h"

static number clamped(number x, number low, number high)
{
    return fminl(fmaxl(x, low), high);
}

static number hermite(number t)
{
    return t * t * (3 - 2 * t);
}

static number norm(struct sample in)
{
    return sqrtl(in.x * in.x + in.y * in.y + in.z * in.z);
}

static number unit_if_infinite(number x)
{
    return copysignl(isinf(x) ? 1 : 0, x);
}

static number first_of_normalized(struct sample in)
{
    if (isinf(norm(in)))
        in =
            (struct sample){unit_if_infinite(in.x), unit_if_infinite(in.y), unit_if_infinite(in.z)};
    return norm(in) == 0 ? in.x : in.x / norm(in);
}

REFERENCE(clamp, clamped(in.x, in.y, in.z))
REFERENCE(clamp_to_unit, clamped(in.x, 0, 1))
REFERENCE(degrees, in.x * 180 / M_PIl)
REFERENCE(radians, in.x / 180 * M_PIl)
REFERENCE(mix, in.x + (in.y - in.x) * in.z)
REFERENCE(midpoint, (in.x + in.y) / 2)
REFERENCE(sign, isnan(in.x) ? 0 : copysignl(in.x != 0, in.x))
REFERENCE(step, !(in.y < in.x))
REFERENCE(step_at_one, !(in.x < 1))
REFERENCE(smoothstep, hermite(clamped((in.z - in.x) / (in.y - in.x), 0, 1)))
REFERENCE(smoothstep_in_unit, hermite(clamped(in.x, 0, 1)))

REFERENCE(dot, (in.x * in.z) + (in.y * in.y))
REFERENCE(cross, (in.y * in.x) - (in.z * in.z))
REFERENCE(length, norm(in))
REFERENCE(distance, norm((struct sample){in.x - in.z, in.y, 0}))
REFERENCE(normalize, first_of_normalized(in))

REFERENCE(is_finite, !!isfinite(in.x))
REFERENCE(is_infinite, !!isinf(in.x))
REFERENCE(is_nan, !!isnan(in.x))
REFERENCE(is_normal, isfinite(in.x) && fabsl(in.x) >= ldexpl(1, call->type->min_exponent))
REFERENCE(sign_bit, !!signbit(in.x))
REFERENCE(equal, in.x == in.y)
REFERENCE(unequal, in.x != in.y)
REFERENCE(greater, in.x > in.y)
REFERENCE(at_least, in.x >= in.y)
REFERENCE(less, in.x < in.y)
REFERENCE(at_most, in.x <= in.y)
REFERENCE(apart, islessgreater(in.x, in.y))
REFERENCE(ordered, !isunordered(in.x, in.y))
REFERENCE(unordered, isunordered(in.x, in.y))
REFERENCE(selected, (call->width > 1 ? in.z < 0 : in.z != 0) ? in.y : in.x)

static bool no_nan(const struct call *call, struct sample in)
{
    (void)call;
    return !isnan(norm(in));
}

static bool all_finite(const struct call *call, struct sample in)
{
    (void)call;
    return isfinite(norm(in));
}

static bool bounds_in_order(const struct call *call, struct sample in)
{
    (void)call;
    return in.y <= in.z;
}

/* These functions have an absolute error, which is worth checking only near one. */
static bool modest(const struct call *call, struct sample in)
{
    (void)call;
    return norm(in) < 2 && norm(in) > 0x1p-8;
}

static bool modest_blend(const struct call *call, struct sample in)
{
    return modest(call, in) && in.z >= 0 && in.z <= 1;
}

static bool modest_edges(const struct call *call, struct sample in)
{
    return modest(call, in) && in.x < in.y;
}

#define ANY_ZERO      EXACT, .either_zero = true
#define ABSOLUTE(...) {4, 4, 4}, .least_magnitude = 1, .either_zero = true, __VA_ARGS__
#define GEOMETRIC     {4, 4, 4}, .scalar_only = true
#define FAST          {0, 8192, 0}, .scalar_only = true, .only = 1 << FLOAT, .defined = modest

static const struct function functions[] = {
    {"clamp(x, y, z)", "TTTT", ANY_ZERO, .general = clamp, .defined = bounds_in_order},
    {"clamp(x, ($)0, ($)1)", "TT", ANY_ZERO, .general = clamp_to_unit},
    {"degrees(x)", "TT", {2, 2, 2}, .general = degrees},
    {"radians(x)", "TT", {2, 2, 2}, .general = radians},
    {"max(x, y)", "TTT", ANY_ZERO, .binary = fmaxl, .defined = all_finite},
    {"min(x, y)", "TTT", ANY_ZERO, .binary = fminl, .defined = all_finite},
    {"min(max(x, ($)0), ($)1)", "TT", ANY_ZERO, .general = clamp_to_unit, .defined = all_finite},
    {"fmin(fmax(x, ($)0), ($)1)", "TT", ANY_ZERO, .general = clamp_to_unit},
    {"mix(x, y, z)", "TTTT", ABSOLUTE(.general = mix, .defined = modest_blend)},
    {"mix(x, y, ($)0.5)", "TTT", ABSOLUTE(.general = midpoint, .defined = modest)},
    {"sign(x)", "TT", EXACT, .general = sign},
    {"step(x, y)", "TTT", EXACT, .general = step},
    {"step(($)1, x)", "TT", EXACT, .general = step_at_one},
    {"smoothstep(x, y, z)", "TTTT", ABSOLUTE(.general = smoothstep, .defined = modest_edges)},
    {"smoothstep(($)0, ($)1, x)", "TT", ABSOLUTE(.general = smoothstep_in_unit, .defined = no_nan)},

    {"dot(($2)(x, y), ($2)(z, y))", "TTTT", ABSOLUTE(.general = dot, .defined = modest),
     .scalar_only = true},
    {"cross(($3)(x, y, z), ($3)(y, z, x)).x", "TTTT", ABSOLUTE(.general = cross, .defined = modest),
     .scalar_only = true},
    {"length(x)", "TT", GEOMETRIC, .general = length},
    {"length(($2)(x, y))", "TTT", GEOMETRIC, .general = length},
    {"length(($3)(x, y, z))", "TTTT", GEOMETRIC, .general = length},
    {"length(($4)(0, x, y, z))", "TTTT", GEOMETRIC, .general = length},
    {"distance(($2)(x, y), ($2)(z, 0))", "TTTT", GEOMETRIC, .general = distance},
    {"normalize(x)", "TT", GEOMETRIC, .general = normalize},
    {"normalize(($2)(x, y)).x", "TTT", GEOMETRIC, .general = normalize},
    {"normalize(($3)(x, y, z)).x", "TTTT", GEOMETRIC, .general = normalize},
    {"normalize(($4)(0, z, y, x)).w", "TTTT", GEOMETRIC, .general = normalize},
    {"fast_length(($3)(x, y, z))", "TTTT", FAST, .general = length},
    {"fast_normalize(($3)(x, y, z)).x", "TTTT", FAST, .general = normalize},

    {"isfinite(x)", "BT", EXACT, .general = is_finite},
    {"isinf(x)", "BT", EXACT, .general = is_infinite},
    {"isnan(x)", "BT", EXACT, .general = is_nan},
    {"isnormal(x)", "BT", EXACT, .general = is_normal},
    {"signbit(x)", "BT", EXACT, .general = sign_bit},
    {"isequal(x, y)", "BTT", EXACT, .general = equal},
    {"isnotequal(x, y)", "BTT", EXACT, .general = unequal},
    {"isgreater(x, y)", "BTT", EXACT, .general = greater},
    {"isgreaterequal(x, y)", "BTT", EXACT, .general = at_least},
    {"isless(x, y)", "BTT", EXACT, .general = less},
    {"islessequal(x, y)", "BTT", EXACT, .general = at_most},
    {"islessgreater(x, y)", "BTT", EXACT, .general = apart},
    {"isordered(x, y)", "BTT", EXACT, .general = ordered},
    {"isunordered(x, y)", "BTT", EXACT, .general = unordered},
    {"select(x, y, z)", "TTTS", EXACT, .general = selected},
    {"bitselect(x, y, ($@)-0.0)", "TTT", EXACT, .binary = copysignl},
};

START_TEST(is_within_its_bound)
{
    check_function(&functions[_i], HALF, DOUBLE, _i);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("common");

    add_function_tests(suite, is_within_its_bound, functions, COUNT_OF(functions));
    return suite;
}
