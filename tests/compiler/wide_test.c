// SPDX-License-Identifier: MIT
/* Integers of 128 bits give what they give on the host, optimised or not. */
#include "tests/support/device.h"

#include <stdlib.h>
#include <string.h>

#define ITEMS 4096

/* Both the host and the device compile this. */
#define SHARED(...) __VA_ARGS__ static const char shared[] = #__VA_ARGS__;
/* clang-format off */
SHARED(
    typedef unsigned __int128 uwide;
    struct item {
        uwide a, b, integers[10];
        double reals[4];
    };
    static struct item compute(struct item item)
    {
        uwide a = item.a, b = item.b;
        __int128 s = a, t = b;
        return (struct item){a, b,
            {a / b, a % b, s / t, s % t, a % 2147483647, s >> (b & 127), a << (b & 127),
             (uwide)(double)(a >> 1), (__int128)(float)(s >> 1), (__int128)((double)s / 3)},
            {(double)a, (double)s, (float)a, (float)s}};
    }
)
/* clang-format on */

/* Runs of ones and zeros, of any length, find the carries and the ties in rounding. */
static uwide random_wide(unsigned *seed)
{
    uwide value = 0;

    for (int runs = 1 + rand_r(seed) % 12; runs; runs--)
        value ^= ~(uwide)0 >> rand_r(seed) % 128;
    return rand_r(seed) % 2 ? value >> rand_r(seed) % 128 : value;
}

START_TEST(wide_arithmetic_is_exact)
{
    static struct item items[ITEMS];
    const char *source[] = {shared, "kernel void run(global struct item *items) {"
                                    "    items += get_global_id(0); *items = compute(*items); }"};
    cl_program program = clCreateProgramWithSource(device_context(), 2, source, NULL, NULL);
    unsigned seed = 1;

    for (size_t i = 0; i < ITEMS; i++) {
        items[i].a = random_wide(&seed);
        do
            items[i].b = random_wide(&seed);
        while (!items[i].b || !~items[i].b);
    }
    SUCCEEDS(clBuildProgram(program, 0, NULL, _i ? "-cl-opt-disable" : "", NULL, NULL));
    run_kernel(program, "run", ITEMS, 0, (struct argument[]){BUFFER(items), {0}});
    for (size_t i = 0; i < ITEMS; i++) {
        struct item expected = compute(items[i]);
        ck_assert_mem_eq(&items[i], &expected, sizeof(expected));
    }
}
END_TEST

START_TEST(builtins_of_c_have_their_values)
{
    float values[] = {8, 3, 0, 0, 0, 0};
    const float expected[] = {2, 512, 0.5F, 4, 64, 12};

    run_kernel(build_program("kernel void run(global float *v) { float x = v[0], y = v[1]; int e;"
                             "    v[0] = __builtin_fmodf(x, y), v[1] = __builtin_powf(x, y);"
                             "    v[2] = __builtin_frexpf(x, &e), v[3] = e;"
                             "    v[4] = __builtin_ldexp(x, y), v[5] = x * 1.5L; }"),
               "run", 1, 1, (struct argument[]){BUFFER(values), {0}});
    for (size_t i = 0; i < COUNT_OF(values); i++)
        ck_assert_float_eq_tol(values[i], expected[i], 1e-3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("wide");

    add_test(suite, wide_arithmetic_is_exact, 2);
    add_test(suite, builtins_of_c_have_their_values, 1);
    return suite;
}
