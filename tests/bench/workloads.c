// SPDX-License-Identifier: MIT
/* The data for each kernel of kernels.cl, and the check of its result. */
#include "tests/bench/launch.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define MILLION (1U << 20)

/* Where the host would take long, only every so many results are checked. It is odd, and prime. */
#define SAMPLE_STEP 61

static size_t length_of(const struct bench *bench, size_t full)
{
    return full / bench->shrink / bench->shrink;
}

static bool differs(float result, double expected)
{
    return !(fabs(result - expected) <= 1e-4 * fmax(1, fabs(expected)));
}

static double triad(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t count = length_of(bench, 8 * MILLION), wrong = 0;
    const float *a = pass_random_floats(&launch, count), *b = pass_random_floats(&launch, count);
    const float *sum = pass_zeros(&launch, count * sizeof(*sum));

    run_line(&launch, count);
    for (size_t i = 0; i < count; i += SAMPLE_STEP)
        wrong += differs(sum[i], a[i] + 3.0 * b[i]);
    return launch_close(&launch, wrong);
}

static double stencil(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t side = 2048 / bench->shrink, wrong = 0;
    const float *in = pass_random_floats(&launch, side * side);
    const float *out = pass_zeros(&launch, side * side * sizeof(*out));

    pass_number(&launch, side);
    run_square(&launch, side);
    for (size_t i = 0; i < side * side; i += SAMPLE_STEP) {
        size_t x = i % side, y = i / side;
        if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
            wrong += differs(out[i], in[i]);
        else
            wrong +=
                differs(out[i], (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]) / 5);
    }
    return launch_close(&launch, wrong);
}

static double matrix_product(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t side = 512 / bench->shrink, count = side * side, wrong = 0;
    const float *a = pass_random_floats(&launch, count), *b = pass_random_floats(&launch, count);
    const float *c = pass_zeros(&launch, count * sizeof(*c));

    pass_number(&launch, side);
    run_square(&launch, side);
    for (size_t i = 0; i < count; i += SAMPLE_STEP) {
        double sum = 0;
        for (size_t k = 0; k < side; k++)
            sum += a[i - i % side + k] * b[k * side + i % side];
        wrong += differs(c[i], sum);
    }
    return launch_close(&launch, wrong);
}

static double reduction(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t count = length_of(bench, 4 * MILLION), wrong = 0;
    const uint32_t *in = pass_random_words(&launch, count);
    const uint32_t *sums = pass_zeros(&launch, count / GROUP * sizeof(*sums));

    run_line(&launch, count);
    for (size_t group = 0; group < count / GROUP; group++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < GROUP; i++)
            sum += in[group * GROUP + i];
        wrong += sums[group] != sum;
    }
    return launch_close(&launch, wrong);
}

static double scan(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t count = length_of(bench, 2 * MILLION), wrong = 0;
    const uint32_t *in = pass_random_words(&launch, count);
    const uint32_t *out = pass_zeros(&launch, count * sizeof(*out));

    run_line(&launch, count);
    for (size_t i = 0; i < count; i++)
        wrong += out[i] != in[i] + (i % GROUP ? out[i - 1] : 0);
    return launch_close(&launch, wrong);
}

static double histogram(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t count = length_of(bench, 4 * MILLION), wrong = 0;
    const uint32_t *in = pass_random_words(&launch, count);
    uint32_t *totals = pass_zeros(&launch, GROUP * sizeof(*totals));

    pass_number(&launch, count);
    run_line(&launch, count / 64);
    for (size_t i = 0; i < count; i++)
        totals[in[i] % GROUP] -= launch.runs;
    for (size_t bin = 0; bin < GROUP; bin++)
        wrong += totals[bin] != 0;
    return launch_close(&launch, wrong);
}

static int compare_words(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

static double bitonic_sort(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t count = length_of(bench, MILLION / 2), wrong = 0;
    uint32_t *in = pass_random_words(&launch, count);
    const uint32_t *out = pass_zeros(&launch, count * sizeof(*out));

    run_line(&launch, count);
    for (size_t start = 0; start < count; start += SAMPLE_STEP * GROUP) {
        qsort(in + start, GROUP, sizeof(*in), compare_words);
        for (size_t i = start; i < start + GROUP; i++)
            wrong += out[i] != in[i];
    }
    return launch_close(&launch, wrong);
}

static double pull_on(const float *self, const float *bodies, size_t count, int axis)
{
    double pull = 0;

    for (const float *other = bodies; other < bodies + 4 * count; other += 4) {
        double x = other[0] - self[0], y = other[1] - self[1], z = other[2] - self[2];
        double squared = x * x + y * y + z * z + 0.01;
        pull += (other[axis] - self[axis]) * other[3] / (squared * sqrt(squared));
    }
    return pull;
}

static double n_body(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t count = 4096 / bench->shrink, wrong = 0;
    const float *bodies = pass_random_floats(&launch, 4 * count);
    const float *pulls = pass_zeros(&launch, 4 * count * sizeof(*pulls));

    pass_number(&launch, count);
    run_line(&launch, count);
    /* The terms cancel, so the error goes with their number, not with the sum. */
    for (size_t i = 0; i < count; i += SAMPLE_STEP)
        wrong += differs(pulls[4 * i + i % 3] / count,
                         pull_on(bodies + 4 * i, bodies, count, i % 3) / count);
    return launch_close(&launch, wrong);
}

static double transcendental(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t count = length_of(bench, 2 * MILLION), wrong = 0;
    const float *in = pass_random_floats(&launch, count);
    const float *out = pass_zeros(&launch, count * sizeof(*out));

    run_line(&launch, count);
    for (size_t i = 0; i < count; i += SAMPLE_STEP) {
        double x = 1 + 8.0 * in[i];
        wrong += differs(out[i], exp(-x) * sin(x) + log(x) * cos(2 * x) + sqrt(x));
    }
    return launch_close(&launch, wrong);
}

static uint32_t escape_steps(double real, double imaginary)
{
    double x = 0, y = 0;
    uint32_t step = 0;

    for (; step < MAX_STEPS && x * x + y * y < 4; step++) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
    }
    return step;
}

static double mandelbrot(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t side = 1024 / bench->shrink, wrong = 0;
    const uint32_t *steps = pass_zeros(&launch, side * side * sizeof(*steps));

    pass_number(&launch, side);
    run_square(&launch, side);
    for (size_t i = 0; i < side * side; i += SAMPLE_STEP) {
        size_t x = i % side, y = i / side;
        wrong += steps[i] != escape_steps(3.0 * x / side - 2, 3.0 * y / side - 1.5);
    }
    /* Near the set's edge, rounding decides the count. */
    return launch_close(&launch, wrong > side * side / SAMPLE_STEP / 50);
}

static double sparse_product(struct bench *bench, const char *name)
{
    enum {
        LONGEST_ROW = 24
    };
    struct launch launch = launch_open(bench, name);
    size_t rows = length_of(bench, MILLION / 4), wrong = 0;
    uint32_t *starts = pass_zeros(&launch, (rows + 1) * sizeof(*starts));

    for (size_t row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + LONGEST_ROW - example_random(LONGEST_ROW * 2 / 3);
    uint32_t *columns = pass_zeros(&launch, starts[rows] * sizeof(*columns));
    for (size_t i = 0; i < starts[rows]; i++)
        columns[i] = example_random(rows);
    const float *values = pass_random_floats(&launch, starts[rows]);
    const float *x = pass_random_floats(&launch, rows), *y = pass_zeros(&launch, rows * sizeof(*y));

    run_line(&launch, rows);
    for (size_t row = 0; row < rows; row += SAMPLE_STEP) {
        double sum = 0;
        for (size_t i = starts[row]; i < starts[row + 1]; i++)
            sum += values[i] * x[columns[i]];
        wrong += differs(y[row], sum);
    }
    return launch_close(&launch, wrong);
}

static double hashing(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t count = length_of(bench, MILLION), wrong = 0;
    const uint32_t *in = pass_random_words(&launch, count);
    const uint32_t *out = pass_zeros(&launch, count * sizeof(*out));

    run_line(&launch, count);
    for (size_t i = 0; i < count; i += SAMPLE_STEP) {
        uint32_t hash = in[i];
        for (uint32_t round = 0; round < HASH_ROUNDS; round++)
            hash = __builtin_rotateleft32((hash ^ (hash >> 15)) * 0x9e3779b1U + round, 13);
        wrong += out[i] != hash;
    }
    return launch_close(&launch, wrong);
}

static double sharpen(struct bench *bench, const char *name)
{
    struct launch launch = launch_open(bench, name);
    size_t side = 2048 / bench->shrink, pitch = 4 * side, wrong = 0;
    const uint8_t *in = (const uint8_t *)pass_random_words(&launch, side * side);
    const uint8_t *out = pass_zeros(&launch, side * pitch);

    pass_number(&launch, side);
    run_square(&launch, side);
    for (size_t i = 0; i < side * pitch; i += SAMPLE_STEP) {
        size_t x = i % pitch / 4, y = i / pitch;
        int sum = 5 * in[i] - in[x > 0 ? i - 4 : i] - in[x < side - 1 ? i + 4 : i] -
                  in[y > 0 ? i - pitch : i] - in[y < side - 1 ? i + pitch : i];
        wrong += out[i] != MIN(MAX(sum, 0), UINT8_MAX);
    }
    return launch_close(&launch, wrong);
}

const struct measurement workloads[] = {
    {"triad", triad},
    {"stencil", stencil},
    {"naive_product", matrix_product},
    {"tiled_product", matrix_product},
    {"reduction", reduction},
    {"scan", scan},
    {"histogram", histogram},
    {"bitonic_sort", bitonic_sort},
    {"n_body", n_body},
    {"transcendental", transcendental},
    {"mandelbrot", mandelbrot},
    {"sparse_product", sparse_product},
    {"hashing", hashing},
    {"sharpen", sharpen},
    {0},
};
