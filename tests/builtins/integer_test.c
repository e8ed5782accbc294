// SPDX-License-Identifier: MIT
/* The integer functions, against arithmetic in 128 bits. */
#include "tests/builtins/function.h"

typedef __int128 wide;

static int bits_in(const struct call *call)
{
    return 8 * call->type->size;
}

static number wrap(const struct call *call, wide value)
{
    return from_bits(call->type, value);
}

static number saturate(const struct call *call, number value)
{
    return round_to(call->type, value, truncl);
}

/* Only the unsigned product of two ulongs needs all 128 bits. */
static wide high_product(const struct call *call, struct sample in)
{
    if (call->type->lowest < 0)
        return (wide)in.x * (wide)in.y >> bits_in(call);
    return (unsigned __int128)in.x * (unsigned __int128)in.y >> bits_in(call);
}

static int count_bits(const struct call *call, number x, int from, int step, bool stop_at_one)
{
    int zeros = 0;

    for (int i = from; i >= 0 && i < bits_in(call); i += step) {
        if (!(to_bits(call->type, x) >> i & 1))
            zeros++;
        else if (stop_at_one)
            break;
    }
    return zeros;
}

static number rotate(const struct call *call, struct sample in)
{
    unsigned __int128 shifted = to_bits(call->type, in.x);

    shifted <<= to_bits(call->type, in.y) % bits_in(call);
    return wrap(call, shifted | shifted >> bits_in(call));
}

static bool top_bit(const struct call *call, number x)
{
    return to_bits(call->type, x) >> (bits_in(call) - 1);
}

/* Whatever a long double rounds here is far out of range. */
REFERENCE(mad_sat, saturate(call, fmal(in.x, in.y, in.z)))
REFERENCE(add_sat, saturate(call, in.x + in.y))
REFERENCE(sub_sat, saturate(call, in.x - in.y))
REFERENCE(abs_diff, fabsl(in.x - in.y))
REFERENCE(hadd, wrap(call, ((wide)in.x + (wide)in.y) >> 1))
REFERENCE(rhadd, wrap(call, ((wide)in.x + (wide)in.y + 1) >> 1))
REFERENCE(clamp, fminl(fmaxl(in.x, in.y), in.z))
REFERENCE(clamp_to_digit, fminl(fmaxl(in.x, 1), 9))
REFERENCE(clz, count_bits(call, in.x, bits_in(call) - 1, -1, true))
REFERENCE(ctz, count_bits(call, in.x, 0, 1, true))
REFERENCE(popcount, bits_in(call) - count_bits(call, in.x, 0, 1, false))
REFERENCE(mul_hi, high_product(call, in))
REFERENCE(mad_hi, wrap(call, high_product(call, in) + (wide)in.z))
REFERENCE(mad24, wrap(call, (wide)in.x *(wide)in.y + (wide)in.z))
REFERENCE(upsample, ldexpl(in.x, bits_in(call)) + in.y)
REFERENCE(bitselect, wrap(call, ((wide)in.x & ~(wide)in.z) | ((wide)in.y & (wide)in.z)))
REFERENCE(selected, (call->width > 1 ? top_bit(call, in.z) : in.z != 0) ? in.y : in.x)
REFERENCE(any, in.x < 0 || in.y < 0 || in.z < 0)
REFERENCE(all, in.x < 0 && in.y < 0 && in.z < 0)

static bool bounds_in_order(const struct call *call, struct sample in)
{
    (void)call;
    return in.y <= in.z;
}

static bool within_24_bits(const struct call *call, struct sample in)
{
    return fmaxl(fabsl(in.x), fabsl(in.y)) < call->type->highest / 256;
}

#define IN_24_BITS .defined = within_24_bits, .only = 1 << INT | 1 << UINT
#define NOT_LONG   .only = ((1 << LONG) - 1)
#define IF_SIGNED  .only = 1 << CHAR | 1 << SHORT | 1 << INT | 1 << LONG, .scalar_only = true

static const struct function functions[] = {
    {"abs(x)", "UT", .unary = fabsl},
    {"abs_diff(x, y)", "UTT", .general = abs_diff},
    {"add_sat(x, y)", "TTT", .general = add_sat},
    {"sub_sat(x, y)", "TTT", .general = sub_sat},
    {"hadd(x, y)", "TTT", .general = hadd},
    {"rhadd(x, y)", "TTT", .general = rhadd},
    {"clamp(x, y, z)", "TTTT", .general = clamp, .defined = bounds_in_order},
    {"clamp(x, ($)1, ($)9)", "TT", .general = clamp_to_digit},
    {"max(x, y)", "TTT", .binary = fmaxl},
    {"min(x, y)", "TTT", .binary = fminl},
    {"clz(x)", "TT", .general = clz},
    {"ctz(x)", "TT", .general = ctz},
    {"popcount(x)", "TT", .general = popcount},
    {"rotate(x, y)", "TTT", .general = rotate},
    {"mul_hi(x, y)", "TTT", .general = mul_hi},
    {"mad_hi(x, y, z)", "TTTT", .general = mad_hi},
    {"mad_sat(x, y, z)", "TTTT", .general = mad_sat},
    {"mul24(x, y)", "TTT", .general = mad24, IN_24_BITS},
    {"mad24(x, y, z)", "TTTT", .general = mad24, IN_24_BITS},
    {"upsample(x, y)", "WTU", .general = upsample, NOT_LONG},
    {"bitselect(x, y, z)", "TTTT", .general = bitselect},
    {"select(x, y, z)", "TTTU", .general = selected},
    {"any(($3)(x, y, z))", "TTTT", .general = any, IF_SIGNED},
    {"all(($3)(x, y, z))", "TTTT", .general = all, IF_SIGNED},
};

START_TEST(is_exact)
{
    check_function(&functions[_i], CHAR, ULONG, _i);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("integer");

    add_function_tests(suite, is_exact, functions, COUNT_OF(functions));
    return suite;
}
