// SPDX-License-Identifier: MIT
#include "tests/builtins/samples.h"

#include <check.h>
#include <stdlib.h>

#define DEFAULT_RANDOM_COUNT 3000
#define COMMON_MULTIPLE      (3 * 16 * 32)
#define MAX_EDGES            64

struct edges {
    size_t count;
    number values[MAX_EDGES];
};

uint64_t random_bits(void)
{
    uint64_t high = mrand48();

    return high << 32 | (uint32_t)mrand48();
}

static void add_both_signs(struct edges *edges, const struct type *type, number value)
{
    edges->values[edges->count++] = round_to(type, value, rintl);
    edges->values[edges->count++] = round_to(type, -value, rintl);
}

static struct edges edges_of(const struct type *type)
{
    if (!type)
        return (struct edges){.count = 1};

    number top = type->highest;
    number tiny = ulp_at(type, 0);
    number normal = ldexpl(1, type->min_exponent);
    number epsilon = ulp_at(type, 1);
    const number reals[] = {
        0,
        tiny,
        3 * tiny,
        normal - tiny,
        normal,
        epsilon / 4,
        0.25,
        0.5,
        1,
        1 - epsilon / 2,
        1 + epsilon,
        1.5,
        2,
        2.5,
        3,
        M_PIl,
        1 / epsilon - 1,
        1 / epsilon - 0.5,
        0x1p31L,
        0x1p63L,
        sqrtl(top),
        2 / epsilon - 1,
        top,
        INFINITY,
        NAN,
        logl(top),
        logl(tiny),
    };
    const number integers[] = {
        0, 1, 2, 3, 7, 8 * type->size, 127, 150, 1075, 65520, top / 2, top - 1, top, top + 1,
    };
    const number *values = is_real(type) ? reals : integers;
    size_t count = (is_real(type) ? sizeof(reals) : sizeof(integers)) / sizeof(number);
    struct edges edges = {0};

    for (size_t i = 0; i < count; i++)
        add_both_signs(&edges, type, values[i]);
    return edges;
}

/* Few bits are significant, so that many samples are integers, or ties for a narrower type. */
static number short_fraction(void)
{
    int digits = 1 + lrand48() % 26;

    return ldexpl(random_bits() >> (64 - digits) | 1, -digits);
}

static number random_magnitude(const struct type *type, const struct edges *edges)
{
    number fraction = ldexpl(random_bits(), -64);

    switch (lrand48() % 8) {
    case 0:
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every type has edges. */
        return edges->values[lrand48() % edges->count];
    case 1:
        return ldexpl(short_fraction(), lrand48() % 96 - 30);
    case 2:
        return (lrand48() % 256) / 4.0L;
    case 3:
        return ldexpl(fraction, type->min_exponent - lrand48() % 24);
    case 4:
        return ldexpl(fraction, lrand48() % 130 - 64);
    default:
        return ldexpl(fraction, lrand48() % 14 - 2);
    }
}

static number random_value(const struct type *type, const struct edges *edges)
{
    if (!type)
        return 0;
    if (lrand48() % 4 == 0)
        return from_bits(type, random_bits());

    number magnitude = random_magnitude(type, edges);
    number value = round_to(type, lrand48() % 2 ? magnitude : -magnitude, rintl);
    int64_t nudge = lrand48() % 3 ? 0 : lrand48() % 7 - 3;
    return from_bits(type, to_bits(type, value) + nudge);
}

struct sample *make_samples(const struct type *const arguments[MAX_ARITY], size_t *count)
{
    const char *setting = getenv("HEDDLE_TEST_SAMPLES");
    size_t random_count = setting ? strtoul(setting, NULL, 0) : DEFAULT_RANDOM_COUNT;
    struct edges x = edges_of(arguments[0]);
    struct edges y = edges_of(arguments[1]);
    struct edges z = edges_of(arguments[2]);
    size_t pairs = x.count * y.count;

    *count = ((pairs + random_count) / COMMON_MULTIPLE + 1) * COMMON_MULTIPLE;
    struct sample *samples = calloc(*count, sizeof(*samples));
    ck_assert_ptr_nonnull(samples);

    srand48(1);
    for (size_t i = 0; i < pairs; i++)
        samples[i] = (struct sample){x.values[i % x.count], y.values[i / x.count],
                                     z.values[lrand48() % z.count]};
    for (size_t i = pairs; i < *count; i++) {
        samples[i].x = random_value(arguments[0], &x);
        samples[i].y = random_value(arguments[1], &y);
        samples[i].z = random_value(arguments[2], &z);
    }
    return samples;
}
