// SPDX-License-Identifier: MIT
/*
 * The mathematical functions, against the C library's in long double. The bounds and the special
 * cases are those of the specification's "Relative Error as ULPs" and "Edge Case Behavior".
 * Subnormal arguments and results get no allowance.
 */
#include "tests/builtins/function.h"

#include <limits.h>

static number acos_pi(number x)
{
    return acosl(x) / M_PIl;
}

static number asin_pi(number x)
{
    return asinl(x) / M_PIl;
}

static number atan_pi(number x)
{
    return atanl(x) / M_PIl;
}

static number atan2_pi(number y, number x)
{
    return atan2l(y, x) / M_PIl;
}

static bool is_odd(number n)
{
    return floorl(n / 2) != n / 2;
}

static number sin_pi(number x)
{
    number n = rintl(x);

    if (x - n == 0)
        return copysignl(0, x);
    return sinl(M_PIl * (is_odd(n) ? n - x : x - n));
}

static number cos_pi(number x)
{
    return sin_pi(0.5L - fabsl(x - 2 * rintl(x / 2)));
}

static number tan_pi(number x)
{
    return sin_pi(x) / cos_pi(x);
}

static number reciprocal_root(number x)
{
    return 1 / sqrtl(x);
}

static number reciprocal(number x)
{
    return 1 / x;
}

static number quotient(number x, number y)
{
    return x / y;
}

/* glibc's own powl(-inf, -2^63) is infinite. */
static number power(number x, number y)
{
    return powl(isinf(x) && floorl(y) == y && !is_odd(y) ? INFINITY : x, y);
}

static number positive_power(number x, number y)
{
    bool indeterminate = (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));

    return x < 0 || indeterminate || isunordered(x, y) ? NAN : powl(fabsl(x), y);
}

static number nth_root(number x, number n)
{
    if (n == 0 || (x < 0 && !is_odd(n)))
        return NAN;
    return copysignl(powl(fabsl(x), 1 / n), is_odd(n) ? x : 1);
}

/* Beyond this, every type overflows or underflows, but long double does neither. */
static number scaled(number x, number n)
{
    return ldexpl(x, fminl(fmaxl(n, -4000), 4000));
}

static number larger_magnitude(number x, number y)
{
    return fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y);
}

static number smaller_magnitude(number x, number y)
{
    return fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : fminl(x, y);
}

static number exponent_of(number x)
{
    return x == 0 ? INT_MIN : isfinite(x) ? ilogbl(x) : INT_MAX;
}

static number frexp_exponent(number x)
{
    return x == 0 || !isfinite(x) ? 0 : ilogbl(x) + 1;
}

static number frexp_fraction(number x)
{
    return ldexpl(x, -frexp_exponent(x));
}

static number modf_fraction(number x)
{
    number whole;

    return modfl(x, &whole);
}

static number fract_fraction(const struct call *call, struct sample in)
{
    if (in.x == 0 || !isfinite(in.x))
        return modf_fraction(in.x);
    return fminl(in.x - floorl(in.x), 1 - ulp_at(call->type, 0.5));
}

static number gamma_sign(number x)
{
    if (x <= 0 && x == floorl(x))
        return 0;
    return x < 0 && is_odd(floorl(x)) ? -1 : 1;
}

/* The low seven bits of the quotient, and its sign. */
static number remquo_bits(number x, number y)
{
    if (isnan(remainderl(x, y)) || isinf(y))
        return 0;

    number part = fmodl(x, 128 * y);
    return fmodl(rintl((part - remainderl(part, y)) / y), 128);
}

static number next_value(const struct call *call, struct sample in)
{
    if (isunordered(in.x, in.y))
        return NAN;
    if (in.x == in.y)
        return in.y;
    if (isinf(in.x))
        return copysignl(call->type->highest, in.x);
    return round_to(call->type, nextafterl(in.x, in.y), in.x < in.y ? ceill : floorl);
}

REFERENCE(fused, fmal(in.x, in.y, in.z))
REFERENCE(not_a_number, in.x *NAN)

static bool finite_x(const struct call *call, struct sample in)
{
    (void)call;
    return isfinite(in.x);
}

static bool y_has_a_sign(const struct call *call, struct sample in)
{
    (void)call;
    return !isnan(in.y);
}

/* The range for which docs/builtins.md gives the error of the native functions. */
static bool ordinary(const struct call *call, struct sample in)
{
    bool binary = call->function->binary;

    return in.x >= 0x1p-4 && in.x <= 1.5 && (!binary || (in.y >= 0x1p-4 && in.y <= 1.5));
}

#define UNARY(name, reference, ...)  {#name "(x)", "TT", __VA_ARGS__, .unary = reference}
#define BINARY(name, reference, ...) {#name "(x, y)", "TTT", __VA_ARGS__, .binary = reference}

#define IN_FLOAT(ulps) {0, ulps, 0}, .only = 1 << FLOAT
#define REDUCED        IN_FLOAT(8192)
#define NATIVE         IN_FLOAT(128), .defined = ordinary, .least_magnitude = 1

static const struct function functions[] = {
    UNARY(acos, acosl, {2, 4, 4}),
    UNARY(acosh, acoshl, {2, 4, 4}),
    UNARY(acospi, acos_pi, {2, 5, 5}),
    UNARY(asin, asinl, {2, 4, 4}),
    UNARY(asinh, asinhl, {2, 4, 4}),
    UNARY(asinpi, asin_pi, {2, 5, 5}),
    UNARY(atan, atanl, {2, 5, 5}),
    UNARY(atanh, atanhl, {2, 5, 5}),
    UNARY(atanpi, atan_pi, {2, 5, 5}),
    UNARY(cbrt, cbrtl, {2, 2, 2}),
    UNARY(ceil, ceill, EXACT),
    UNARY(cos, cosl, {2, 4, 4}),
    UNARY(cosh, coshl, {2, 4, 4}),
    UNARY(cospi, cos_pi, {2, 4, 4}),
    UNARY(erf, erfl, {4, 16, 16}),
    UNARY(erfc, erfcl, {4, 16, 16}),
    UNARY(exp, expl, {2, 3, 3}),
    UNARY(exp10, exp10l, {2, 3, 3}),
    UNARY(exp2, exp2l, {2, 3, 3}),
    UNARY(expm1, expm1l, {2, 3, 3}),
    UNARY(fabs, fabsl, EXACT),
    UNARY(floor, floorl, EXACT),
    /* OpenCL sets no bound here; this one is ours. */
    UNARY(lgamma, lgammal, {2, 64, 64}, .least_magnitude = 1, .either_zero = true),
    UNARY(log, logl, {2, 3, 3}),
    UNARY(log10, log10l, {2, 3, 3}),
    UNARY(log1p, log1pl, {2, 2, 2}),
    UNARY(log2, log2l, {2, 3, 3}),
    UNARY(logb, logbl, EXACT),
    UNARY(rint, rintl, EXACT),
    UNARY(round, roundl, EXACT),
    UNARY(rsqrt, reciprocal_root, {1, 2, 2}),
    UNARY(sin, sinl, {2, 4, 4}),
    UNARY(sinh, sinhl, {2, 4, 4}),
    UNARY(sinpi, sin_pi, {2, 4, 4}),
    UNARY(sqrt, sqrtl, ROUNDED),
    UNARY(tan, tanl, {2, 5, 5}),
    UNARY(tanh, tanhl, {2, 5, 5}),
    UNARY(tanpi, tan_pi, {2, 6, 6}),
    UNARY(tgamma, tgammal, {4, 16, 16}),
    UNARY(trunc, truncl, EXACT),

    BINARY(atan2, atan2l, {2, 6, 6}),
    BINARY(atan2pi, atan2_pi, {2, 6, 6}),
    BINARY(copysign, copysignl, EXACT, .defined = y_has_a_sign),
    BINARY(fdim, fdiml, ROUNDED),
    BINARY(fmax, fmaxl, EXACT, .either_zero = true),
    BINARY(fmin, fminl, EXACT, .either_zero = true),
    BINARY(fmod, fmodl, EXACT),
    BINARY(hypot, hypotl, {2, 4, 4}),
    BINARY(maxmag, larger_magnitude, EXACT, .either_zero = true),
    BINARY(minmag, smaller_magnitude, EXACT, .either_zero = true),
    BINARY(pow, power, {4, 16, 16}),
    BINARY(powr, positive_power, {4, 16, 16}),
    BINARY(remainder, remainderl, EXACT),

    {"x / y", "TTT", ROUNDED, .binary = quotient},
    {"fma(x, y, z)", "TTTT", ROUNDED, .general = fused},
    {"mad(x, y, z)", "TTTT", ROUNDED, .general = fused},
    {"ilogb(x)", "iT", EXACT, .unary = exponent_of},
    {"ldexp(x, y)", "TTi", ROUNDED, .binary = scaled},
    {"nan(x)", "TU", EXACT, .general = not_a_number},
    {"nextafter(x, y)", "TTT", EXACT, .general = next_value},
    {"pown(x, y)", "TTi", {4, 16, 16}, .binary = powl},
    {"rootn(x, y)", "TTi", {4, 16, 16}, .binary = nth_root},

    {"fract(x, &r)", "TT", ROUNDED, .general = fract_fraction},
    {"fract(x, &r), r", "TT", EXACT, .unary = floorl},
    {"frexp(x, &y)", "TTi", EXACT, .unary = frexp_fraction},
    {"frexp(x, &r), r", "iT", EXACT, .unary = frexp_exponent},
    {"lgamma_r(x, &r), r", "iT", EXACT, .unary = gamma_sign, .defined = finite_x},
    {"modf(x, &r)", "TT", EXACT, .unary = modf_fraction},
    {"modf(x, &r), r", "TT", EXACT, .unary = truncl},
    {"remquo(x, y, &z)", "TTTi", EXACT, .binary = remainderl},
    {"remquo(x, y, &r), r % 128", "iTT", EXACT, .binary = remquo_bits},
    {"sincos(x, &r)", "TT", {2, 4, 4}, .unary = sinl},
    {"sincos(x, &r), r", "TT", {2, 4, 4}, .unary = cosl},

    UNARY(half_cos, cosl, REDUCED),
    UNARY(half_exp, expl, REDUCED),
    UNARY(half_exp10, exp10l, REDUCED),
    UNARY(half_exp2, exp2l, REDUCED),
    UNARY(half_log, logl, REDUCED),
    UNARY(half_log10, log10l, REDUCED),
    UNARY(half_log2, log2l, REDUCED),
    UNARY(half_recip, reciprocal, REDUCED),
    UNARY(half_rsqrt, reciprocal_root, REDUCED),
    UNARY(half_sin, sinl, REDUCED),
    UNARY(half_sqrt, sqrtl, REDUCED),
    UNARY(half_tan, tanl, REDUCED),
    BINARY(half_divide, quotient, REDUCED),
    BINARY(half_powr, positive_power, REDUCED),

    UNARY(native_cos, cosl, NATIVE),
    UNARY(native_exp, expl, NATIVE),
    UNARY(native_exp10, exp10l, NATIVE),
    UNARY(native_exp2, exp2l, NATIVE),
    UNARY(native_log, logl, NATIVE),
    UNARY(native_log10, log10l, NATIVE),
    UNARY(native_log2, log2l, NATIVE),
    UNARY(native_recip, reciprocal, NATIVE),
    UNARY(native_rsqrt, reciprocal_root, NATIVE),
    UNARY(native_sin, sinl, NATIVE),
    UNARY(native_sqrt, sqrtl, NATIVE),
    UNARY(native_tan, tanl, NATIVE),
    BINARY(native_divide, quotient, NATIVE),
    BINARY(native_powr, positive_power, NATIVE),
};

START_TEST(is_within_its_bound)
{
    check_function(&functions[_i], HALF, DOUBLE, _i);
}
END_TEST

/* The optimiser sees these arguments, and would exploit any undefined step on the way. */
START_TEST(literal_arguments_may_be_out_of_range)
{
    cl_program program = build_program("kernel void run(global double *out) {"
                                       "    out[0] = exp(-(double)INFINITY);"
                                       "    out[1] = exp2(1e300);"
                                       "    out[2] = cosh((double)NAN);"
                                       "    out[3] = expm1(-1e30f);"
                                       "    out[4] = pow(0.5, 1e100);"
                                       "    out[5] = tanh(1e300);"
                                       "}");
    double out[6] = {7, 7, 7, 7, 7, 7};

    run_kernel(program, "run", 1, 0, (struct argument[]){BUFFER(out), {0}});
    ck_assert_double_eq(out[0], 0);
    ck_assert_double_eq(out[1], INFINITY);
    ck_assert_double_nan(out[2]);
    ck_assert_double_eq(out[3], -1);
    ck_assert_double_eq(out[4], 0);
    ck_assert_double_eq(out[5], 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("math");

    add_function_tests(suite, is_within_its_bound, functions, COUNT_OF(functions));
    add_test(suite, literal_arguments_may_be_out_of_range, 1);
    return suite;
}
