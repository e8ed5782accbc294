// SPDX-License-Identifier: MIT
/* clFFT's forward transform, against the sum that defines it. */
#include "examples/example.h"

#include <clFFT.h>
#include <complex.h>
#include <math.h>

enum {
    MAX_LENGTH = 8192
};

static float complex input[MAX_LENGTH], output[MAX_LENGTH];

static size_t count_wrong(size_t length)
{
    size_t wrong = 0;

    for (size_t k = 0; k < length; k += 1 + length / 100) {
        double complex sum = 0;
        for (size_t n = 0; n < length; n++)
            sum += input[n] * cexp(-2 * M_PI * I * (double)(k * n % length) / (double)length);
        wrong += !(cabs(output[k] - sum) < 1e-5 * sqrt((double)length));
    }
    return wrong;
}

static size_t transform(struct example *example, size_t length)
{
    cl_mem data = example_buffer(example, length * sizeof(input[0]), input);
    clfftPlanHandle plan;

    CHECK(clfftCreateDefaultPlan(&plan, example->context, CLFFT_1D, &length));
    CHECK(clfftBakePlan(plan, 1, &example->queue, NULL, NULL));
    CHECK(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &example->queue, 0, NULL, NULL, &data, NULL,
                                NULL));
    example_read(example, data, length * sizeof(output[0]), output);
    CHECK(clfftDestroyPlan(&plan));
    CHECK(clReleaseMemObject(data));
    return count_wrong(length);
}

int main(void)
{
    /* A power of two, mixed radices, and a length that takes several kernels. */
    static const size_t lengths[] = {1024, 2 * 3 * 5 * 7, MAX_LENGTH};
    struct example example = example_open(0);
    clfftSetupData setup;
    size_t wrong = 0;

    for (size_t n = 0; n < MAX_LENGTH; n++) {
        float real = (float)example_random(2001) / 1000 - 1;
        input[n] = real + ((float)example_random(2001) / 1000 - 1) * I;
    }
    CHECK(clfftInitSetupData(&setup));
    CHECK(clfftSetup(&setup));
    for (size_t i = 0; i < sizeof(lengths) / sizeof(lengths[0]); i++)
        wrong += transform(&example, lengths[i]);
    CHECK(clfftTeardown());
    return example_close(&example, "clFFT", wrong);
}
