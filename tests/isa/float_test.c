// SPDX-License-Identifier: MIT
/* Floating point: against the host's own hardware in four rounding modes, and special cases. */
#include "tests/isa/single.h"

#include <fenv.h>
#include <math.h>

#define SAMPLES 2048

#define H(bits) (UINT64_MAX << 16 | (bits))
#define S(bits) (UINT64_MAX << 32 | (bits))

#define ROW(name, a, b, result)        {ISA_##name, a, b, result, ISA_ROUND_NEAREST_EVEN}
#define IN_MODE(name, a, mode, result) {ISA_##name, a, 0, result, ISA_ROUND_##mode}

static const struct known rows[] = {
    /* 1 and a half-way step, which only rounding away goes up from. */
    {ISA_FADD_S, S(0x3f800000), S(0x33800000), S(0x3f800001), ISA_ROUND_NEAREST_AWAY},
    {ISA_FADD_H, H(0x3c00), H(0x1000), H(0x3c01), ISA_ROUND_NEAREST_AWAY},
    ROW(FADD_H, H(0x3c00), H(0x1000), H(0x3c00)),
    ROW(FSUB_H, H(0x3c00), H(0x4000), H(0xbc00)),
    ROW(FMUL_H, H(0x7bff), H(0x4000), H(0x7c00)),
    {ISA_FMUL_H, H(0x7bff), H(0x4000), H(0x7bff), ISA_ROUND_TO_ZERO},
    ROW(FDIV_H, H(0x3c00), H(0x4200), H(0x3555)),
    ROW(FSQRT_H, H(0x4000), 0, H(0x3da8)),
    ROW(FMADD_H, H(0x0001), H(0x4200), H(0x0003)),
    ROW(FMIN_S, S(0x7fc00000), S(0x40000000), S(0x40000000)),
    ROW(FMIN_S, S(0), S(0x80000000), S(0x80000000)),
    ROW(FMAX_D, 0x8000000000000000, 0, 0),
    ROW(FMAX_H, H(0x7d00), H(0xc000), H(0xc000)),
    ROW(FMINM_S, S(0x3f800000), S(0x40000000), S(0x3f800000)),
    ROW(FSGNJ_S, S(0x3f800000), S(0x80000001), S(0xbf800000)),
    ROW(FSGNJN_D, 0xbff0000000000000, 0x8000000000000000, 0x3ff0000000000000),
    ROW(FSGNJX_H, H(0xbc00), H(0x8001), H(0x3c00)),
    ROW(FEQ_S, S(0), S(0x80000000), 1),
    ROW(FEQ_D, 0x7ff8000000000000, 0x7ff8000000000000, 0),
    ROW(FLT_H, H(0xbc00), H(0x3c00), 1),
    ROW(FLE_S, S(0x7fc00000), S(0x7f800000), 0),
    ROW(FLEQ_D, 0x3ff0000000000000, 0x3ff0000000000000, 1),
    ROW(FCLASS_S, S(0xff800000), 0, 0x001),
    ROW(FCLASS_S, S(0xbf800000), 0, 0x002),
    ROW(FCLASS_H, H(0x8001), 0, 0x004),
    ROW(FCLASS_D, 0x8000000000000000, 0, 0x008),
    ROW(FCLASS_S, S(0), 0, 0x010),
    ROW(FCLASS_D, 1, 0, 0x020),
    ROW(FCLASS_H, H(0x0400), 0, 0x040),
    ROW(FCLASS_S, S(0x7f800000), 0, 0x080),
    ROW(FCLASS_S, S(0x7f800001), 0, 0x100),
    ROW(FCLASS_D, 0xfff8000000000000, 0, 0x200),
    /* 2.5 and -2.5. */
    IN_MODE(FCVT_W_S, S(0x40200000), NEAREST_EVEN, 2),
    IN_MODE(FCVT_W_S, S(0x40200000), NEAREST_AWAY, 3),
    IN_MODE(FCVT_L_S, S(0xc0200000), TO_ZERO, -2),
    IN_MODE(FCVT_L_D, 0xc004000000000000, DOWN, -3),
    IN_MODE(FCVT_WU_H, H(0x4100), UP, 3),
    IN_MODE(FROUND_S, S(0xc0200000), NEAREST_AWAY, S(0xc0400000)),
    IN_MODE(FROUND_D, 0xbfd0000000000000, UP, 0x8000000000000000),
    /* Conversions saturate, and a NaN is too large. */
    ROW(FCVT_W_S, S(0xffc00000), 0, 0x7fffffff),
    ROW(FCVT_W_D, 0xfff0000000000000, 0, 0xffffffff80000000),
    ROW(FCVT_WU_S, S(0x4f800000), 0, -1),
    ROW(FCVT_WU_D, 0x41e0000000000000, 0, 0xffffffff80000000),
    ROW(FCVT_LU_S, S(0xbf800000), 0, 0),
    ROW(FCVT_L_D, 0x43e0000000000000, 0, 0x7fffffffffffffff),
    IN_MODE(FCVTMOD_W_D, 0x41f0000000500000, TO_ZERO, 5),
    ROW(FCVT_S_W, 0x1fffffffe, 0, S(0xc0000000)),
    ROW(FCVT_S_WU, -1, 0, S(0x4f800000)),
    IN_MODE(FCVT_S_LU, -1, TO_ZERO, S(0x5f7fffff)),
    ROW(FCVT_D_L, 0x20000000000001, 0, 0x4340000000000000),
    IN_MODE(FCVT_H_W, 2049, UP, H(0x6801)),
    ROW(FCVT_S_H, H(0x0001), 0, S(0x33800000)),
    ROW(FCVT_D_S, S(0x3fc00000), 0, 0x3ff8000000000000),
    IN_MODE(FCVT_S_D, 0x3ff0000000000001, UP, S(0x3f800001)),
    /* Rounding it through a float would lose the last bit, and go down. */
    ROW(FCVT_H_D, 0x3ff0020000000001, 0, H(0x3c01)),
    ROW(FCVT_H_S, S(0x477ff000), 0, H(0x7c00)),
    ROW(FMV_X_W, S(0x80000001), 0, 0xffffffff80000001),
    ROW(FMV_X_H, H(0x7001), 0, 0x7001),
    ROW(FMV_W_X, 0x123456789, 0, S(0x23456789)),
    ROW(FLI_S, 0, 1, S(0x00800000)),
    ROW(FLI_D, 0, 16, 0x3ff0000000000000),
    ROW(FLI_H, 0, 30, H(0x7c00)),
    ROW(HD_RSQRT, S(0x40800000), 0, S(0x3f000000)),
    ROW(HD_EXP2, S(0x40400000), 0, S(0x41000000)),
    ROW(HD_LOG2, S(0x41000000), 0, S(0x40400000)),
    ROW(HD_SIN, S(0), 0, S(0)),
    ROW(HD_COS, S(0), 0, S(0x3f800000)),
};

START_TEST(special_cases_are_as_the_manual_says)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_known(_i, &rows[i]);
}
END_TEST

/* The operations are numbered as they follow fmadd in the table. */
#define DEFINE_REFERENCE(name, Real, Bits, box, fused, root)                                       \
    static uint64_t name(unsigned operation, const uint64_t *cells)                                \
    {                                                                                              \
        volatile Real a = __builtin_bit_cast(Real, (Bits)cells[0]);                                \
        volatile Real b = __builtin_bit_cast(Real, (Bits)cells[1]);                                \
        volatile Real c = __builtin_bit_cast(Real, (Bits)cells[2]);                                \
        Real results[] = {                                                                         \
            fused(a, b, c), fused(a, b, -c), fused(-a, b, c), fused(-a, b, -c), a + b,             \
            a - b,          a * b,           a / b,           root(a)};                            \
                                                                                                   \
        if (isnan(results[operation]) && isnan(__builtin_bit_cast(Real, (Bits)cells[3])))          \
            return cells[3];                                                                       \
        return (box) | __builtin_bit_cast(Bits, results[operation]);                               \
    }

DEFINE_REFERENCE(expect_single, float, uint32_t, S(0), fmaf, sqrtf)
DEFINE_REFERENCE(expect_double, double, uint64_t, 0, fma, sqrt)

/* Anything, or tiny, or near the operand before, where sums cancel. */
static uint64_t random_operand(bool is_double, uint64_t before)
{
    unsigned kind = random_below(4), bits = is_double ? 64 : 32;
    uint64_t value = random_bits() >> (64 - bits);

    if (kind == 0)
        value >>= 7 + random_below(bits - 7);
    else if (kind == 1)
        value = (before + random_below(9)) ^ (uint64_t)random_below(2) << (bits - 1);
    return is_double ? value : S(value);
}

static void check_arithmetic(enum engine engine, bool is_double, unsigned operation,
                             enum isa_rounding mode)
{
    static const int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    enum isa_op op = (is_double ? ISA_FMADD_D : ISA_FMADD_S) + operation;

    for (size_t i = 0; i < (size_t)4 * SAMPLES; i++)
        memory.longs[i] = random_operand(is_double, memory.longs[i - (i > 0)]);
    run_single(engine, (struct isa_instruction){.op = op, .rounding = mode}, SAMPLES, false);

    fesetround(host_modes[mode]);
    for (size_t lane = 0; lane < SAMPLES; lane++) {
        const uint64_t *cells = lane_cells(lane);
        uint64_t expected = (is_double ? expect_double : expect_single)(operation, cells);

        if (cells[3] != expected)
            ck_abort_msg("%s in mode %u of %#lx, %#lx and %#lx gave %#lx, not %#lx",
                         isa_info(op)->mnemonic, mode, cells[0], cells[1], cells[2], cells[3],
                         expected);
    }
    fesetround(FE_TONEAREST);
}

START_TEST(arithmetic_rounds_as_the_host_does)
{
    for (unsigned operation = 0; operation <= ISA_FSQRT_S - ISA_FMADD_S; operation++) {
        for (enum isa_rounding mode = 0; mode <= ISA_ROUND_UP; mode++) {
            check_arithmetic(_i, false, operation, mode);
            check_arithmetic(_i, true, operation, mode);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("float");
    TCase *known = tcase_create("known");

    tcase_add_loop_test(known, special_cases_are_as_the_manual_says, 0, TAKEN_OVER);
    tcase_add_loop_test(known, arithmetic_rounds_as_the_host_does, 0, TAKEN_OVER);
    suite_add_tcase(suite, known);
    return suite;
}
