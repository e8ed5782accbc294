// SPDX-License-Identifier: MIT
/*
 * The launch of each kernel of everyday.cl, and the check of its result. The inputs are a function
 * of their index. So the device makes them, and the host, which may be an emulated guest, computes
 * only what a sample of work-items should have written.
 */
#include "tests/bench/bench.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIBI     1024U
#define MEBI     (1U << 20)
#define ELEMENTS (8 * MEBI)
#define GROUP    256
#define SAMPLES  200

/* A work-item, of a launch with so many. */
struct item {
    uint32_t x, y, n, count;
};

/* What belongs at an index of the output: a float, within rounding, or else exactly a word. */
struct output {
    uint32_t index;
    double value;
    bool is_word;
};

static uint32_t random_word(uint32_t array, uint32_t i)
{
    uint32_t hash = (i + (array + 1) * 0x3c6ef373U) * 0x9e3779b1U;

    hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
    hash = (hash ^ hash >> 12) * 0x297a2d39U;
    return hash ^ hash >> 15;
}

static double a(uint32_t i)
{
    return (random_word(0, i) >> 8) * 0x1p-24;
}

static double b(uint32_t i)
{
    return (random_word(1, i) >> 8) * 0x1p-24;
}

static uint32_t r(uint32_t i)
{
    return random_word(2, i);
}

static struct output real(uint32_t index, double value)
{
    return (struct output){index, value, false};
}

static struct output word(uint32_t index, uint32_t value)
{
    return (struct output){index, value, true};
}

static struct output triad(struct item at)
{
    return real(at.x, a(at.x) + 3 * b(at.x));
}

static struct output stencil_2d(struct item at)
{
    uint32_t i = at.y * at.n + at.x;

    if (at.x == 0 || at.y == 0 || at.x == at.n - 1 || at.y == at.n - 1)
        return real(i, 0);
    return real(i, (a(i) + a(i - 1) + a(i + 1) + a(i - at.n) + a(i + at.n)) / 5);
}

static struct output product(struct item at)
{
    double sum = 0;

    for (uint32_t k = 0; k < at.n; k++)
        sum += a(at.y * at.n + k) * b(k * at.n + at.x);
    return real(at.y * at.n + at.x, sum);
}

static struct output matvec_rows(struct item at)
{
    double sum = 0;

    for (uint32_t k = 0; k < at.n; k++)
        sum += a(at.x * at.n + k) * b(k);
    return real(at.x, sum);
}

static struct output transpose_naive(struct item at)
{
    return real(at.x * at.n + at.y, a(at.y * at.n + at.x));
}

static struct output sum_tree(struct item at)
{
    double sum = 0;

    for (uint32_t i = 0; i < GROUP; i++)
        sum += a(at.x / GROUP * GROUP + i);
    return real(at.x / GROUP, sum);
}

static struct output histogram_global(struct item at)
{
    static uint32_t bins[GROUP], counted;

    for (; counted < at.count; counted++)
        bins[r(counted) % at.n]++;
    return word(at.x % at.n, bins[at.x % at.n]);
}

static struct output bitonic_step(struct item at)
{
    uint32_t low = at.x / at.n * 2 * at.n + at.x % at.n, high = low + at.n;

    return at.x % 2 ? real(low, fmin(a(low), a(high))) : real(high, fmax(a(low), a(high)));
}

static struct output n_body(struct item at)
{
    uint32_t axis = at.x % 3;
    double pull = 0;

    for (uint32_t k = 0; k < at.n; k++) {
        double offset[3], square = 0.01;
        for (uint32_t i = 0; i < 3; i++) {
            offset[i] = b(4 * k + i) - a(4 * at.x + i);
            square += offset[i] * offset[i];
        }
        pull += offset[axis] * b(4 * k + 3) / (square * sqrt(square));
    }
    return real(4 * at.x + axis, pull);
}

/* It is chaotic, so it must round just as the kernel does. */
static struct output mandelbrot(struct item at)
{
#pragma STDC FP_CONTRACT OFF
    float cx = (float)at.x * (3.0F / KIBI) - 2, cy = (float)at.y * (3.0F / KIBI) - 1.5F;
    float x = 0, y = 0;
    uint32_t steps = 0;

    for (; steps < at.n && x * x + y * y < 4; steps++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return real(at.y * KIBI + at.x, steps);
}

static struct output gather(struct item at)
{
    return real(at.x, a(r(at.x) % at.n));
}

static struct output hash_rounds(struct item at)
{
    uint32_t p = r(at.x), q = at.x;

    for (uint32_t i = 0; i < at.n; i++) {
        p += q;
        q = __builtin_rotateleft32(q, 13) ^ p;
        p = p * 0x9e3779b1U + i;
    }
    return word(at.x, p ^ q);
}

static struct output softmax_rows(struct item at)
{
    uint32_t row = at.x / GROUP * at.n, i = row + r(at.x) % at.n;
    double sum = 0;

    for (uint32_t k = 0; k < at.n; k++)
        sum += exp(a(row + k));
    return real(i, exp(a(i)) / sum);
}

static struct output chase(struct item at)
{
    uint32_t place = at.x;

    for (uint32_t i = 0; i < at.n; i++)
        place = (r(place) + i) % ELEMENTS;
    return word(at.x, place);
}

static struct output nearest_centre(struct item at)
{
    double best = INFINITY;
    uint32_t which = 0;

    for (uint32_t k = 0; k < at.n; k++) {
        double distance = 0;
        for (uint32_t f = 0; f < 16; f++)
            distance += pow(a(f * (ELEMENTS / 16) + at.x) - b(k * 16 + f), 2);
        which = distance < best ? k : which;
        best = fmin(best, distance);
    }
    return real(at.x, which);
}

static struct output euclid(struct item at)
{
    uint32_t p = r(at.x), q = r(at.x + ELEMENTS / 2);

    while (q) {
        uint32_t rest = p % q;
        p = q;
        q = rest;
    }
    return word(at.x, p);
}

static struct output polynomial_double(struct item at)
{
    double sum = 0;

    for (uint32_t i = 0; i < at.n; i++)
        sum = sum * a(at.x) + b(i);
    return real(at.x, sum);
}

static struct output scatter(struct item at)
{
    return real(at.x * at.n % ELEMENTS, a(at.x));
}

static struct output ragged_rows(struct item at)
{
    double sum = 0;

    for (uint32_t i = 0; i < r(at.x) % at.n; i++)
        sum += a(at.x * at.n + i);
    return real(at.x, sum);
}

static struct output binary_search(struct item at)
{
    float wanted = (float)(b(at.x) * at.n);
    uint32_t low = wanted < 1 ? 0 : (uint32_t)wanted - 1;

    while (low < at.n && (float)(low + a(low)) < wanted)
        low++;
    return word(at.x, low);
}

static struct output private_median(struct item at)
{
    double median = 1;

    for (uint32_t i = 0; i < at.n; i++) {
        uint32_t no_greater = 0;
        for (uint32_t k = 0; k < at.n; k++)
            no_greater += a(at.x + k) <= a(at.x + i);
        if (no_greater > at.n / 2)
            median = fmin(median, a(at.x + i));
    }
    return real(at.x, median);
}

/* The name, its check, the global and local sizes, n, and the error allowed beyond 1e-4 of it. */
#define EACH_LAUNCH(X)                                                                             \
    X(triad, triad, {8 * MEBI, 1}, {GROUP, 1}, 0)                                                  \
    X(stencil_2d, stencil_2d, {2 * KIBI, 2 * KIBI}, {32, 8}, 2 * KIBI)                             \
    X(product_naive, product, {512, 512}, {16, 16}, 512)                                           \
    X(product_tiled, product, {512, 512}, {16, 16}, 512)                                           \
    X(matvec_rows, matvec_rows, {2 * KIBI, 1}, {128, 1}, 4 * KIBI)                                 \
    X(transpose_naive, transpose_naive, {2 * KIBI, 2 * KIBI}, {32, 8}, 2 * KIBI)                   \
    X(sum_tree, sum_tree, {4 * MEBI, 1}, {GROUP, 1}, 0)                                            \
    X(histogram_global, histogram_global, {2 * MEBI, 1}, {GROUP, 1}, GROUP)                        \
    X(bitonic_step, bitonic_step, {4 * MEBI, 1}, {GROUP, 1}, 4 * KIBI)                             \
    X(n_body, n_body, {8 * KIBI, 1}, {GROUP, 1}, 2 * KIBI, 0.01)                                   \
    X(mandelbrot, mandelbrot, {KIBI, KIBI}, {16, 16}, 256)                                         \
    X(gather, gather, {4 * MEBI, 1}, {GROUP, 1}, ELEMENTS)                                         \
    X(hash_rounds, hash_rounds, {MEBI, 1}, {GROUP, 1}, 128)                                        \
    X(softmax_rows, softmax_rows, {256 * KIBI, 1}, {GROUP, 1}, 4 * KIBI)                           \
    X(chase, chase, {4 * KIBI, 1}, {32, 1}, 256)                                                   \
    X(nearest_centre, nearest_centre, {256 * KIBI, 1}, {GROUP, 1}, 32)                             \
    X(euclid, euclid, {MEBI, 1}, {GROUP, 1}, 0)                                                    \
    X(polynomial_double, polynomial_double, {512 * KIBI, 1}, {GROUP, 1}, 256)                      \
    X(scatter, scatter, {4 * MEBI, 1}, {GROUP, 1}, 1000003)                                        \
    X(ragged_rows, ragged_rows, {128 * KIBI, 1}, {GROUP, 1}, 64)                                   \
    X(binary_search, binary_search, {512 * KIBI, 1}, {GROUP, 1}, 64 * KIBI)                        \
    X(private_median, private_median, {128 * KIBI, 1}, {GROUP, 1}, 25)

struct plan {
    const char *name;
    struct output (*expect)(struct item at);
    uint32_t global[2], local[2], n;
    double slack;
};

/* Most launches allow no slack, and do not say so. */
#pragma clang diagnostic ignored "-Wmissing-field-initializers"
#define PLAN(name, ...) {#name, __VA_ARGS__},
static const struct plan plans[] = {EACH_LAUNCH(PLAN)};

struct launch {
    cl_command_queue queue;
    cl_kernel kernel;
    size_t global[2], local[2];
};

static void run_once(void *subject)
{
    const struct launch *launch = subject;

    CHECK(clEnqueueNDRangeKernel(launch->queue, launch->kernel, 2, NULL, launch->global,
                                 launch->local, 0, NULL, NULL));
    CHECK(clFinish(launch->queue));
}

/* All the kernels share these: a, b, r and the output. */
static cl_mem arrays[4];
static cl_program program;

static cl_kernel bind(const char *name, cl_uint array_count)
{
    CHECK(clRetainProgram(program));
    cl_kernel kernel = example_kernel(program, name);

    for (cl_uint i = 0; i < array_count; i++)
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &arrays[i]));
    return kernel;
}

static void make_inputs(const struct example *cl)
{
    char options[40];

    snprintf(options, sizeof(options), "-DELEMENTS=%u", ELEMENTS);
    program = example_build(cl, "everyday.cl", options);
    for (size_t i = 0; i < 4; i++)
        arrays[i] = example_buffer(cl, ELEMENTS * sizeof(float), NULL);

    struct launch launch = {cl->queue, bind("make_inputs", 3), {ELEMENTS, 1}, {GROUP, 1}};
    run_once(&launch);
    CHECK(clReleaseKernel(launch.kernel));
}

static bool is_right(const struct example *cl, struct output expected, double slack)
{
    union {
        float real;
        uint32_t word;
    } found;

    CHECK(clEnqueueReadBuffer(cl->queue, arrays[3], CL_TRUE, expected.index * sizeof(found),
                              sizeof(found), &found, 0, NULL, NULL));
    if (expected.is_word)
        return found.word == expected.value;
    return fabs(found.real - expected.value) <= 1e-4 * fabs(expected.value) + slack;
}

/* One more run, into a cleared output, shows what the code that was timed last computes. */
static void check(const struct example *cl, const struct plan *plan, struct launch *launch)
{
    CHECK(clEnqueueFillBuffer(cl->queue, arrays[3], &(float){0}, sizeof(float), 0,
                              ELEMENTS * sizeof(float), 0, NULL, NULL));
    run_once(launch);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        struct item at = {random_word(3, i) % launch->global[0],
                          random_word(4, i) % launch->global[1], plan->n,
                          launch->global[0] * launch->global[1]};
        require(is_right(cl, plan->expect(at), plan->slack), plan->name);
    }
}

static double take(struct bench *bench, const char *name)
{
    const struct plan *plan = plans;

    while (strcmp(plan->name, name) != 0)
        plan++;
    if (!program)
        make_inputs(&bench->cl);

    struct launch launch = {bench->cl.queue,
                            bind(name, 4),
                            {plan->global[0], plan->global[1]},
                            {plan->local[0], plan->local[1]}};
    /* A smaller problem is only the first of the work-groups. */
    launch.global[launch.global[1] > 1] /= bench->shrink;
    CHECK(clSetKernelArg(launch.kernel, 4, sizeof(plan->n), &plan->n));
    /* A platform may compile at the first launch, which must not use up the sampling time. */
    run_once(&launch);
    double seconds = best_time(run_once, &launch);
    check(&bench->cl, plan, &launch);
    CHECK(clReleaseKernel(launch.kernel));
    return seconds;
}

#define MEASUREMENT(name, ...) {#name, take},
const struct measurement everyday[] = {EACH_LAUNCH(MEASUREMENT){0}};
