// SPDX-License-Identifier: MIT
/*
 * Floating point in the three formats, which the suffixes H, S and D name. Rounding to nearest is
 * the host's own. A half is worked on as a float, which is wide enough to round twice safely.
 */
#include "qemu-device/isa/integer.h"
#include "qemu-device/simt/lanes/map.h"
#include "qemu-device/simt/rounding.h"

#include <float.h>
#include <math.h>

uint32_t LANES_EXPORT(simt_merge_f)(struct simt_warp *warp, unsigned rd, uint32_t mask)
{
    struct simt_float_row *out = &warp->f[rd];
    uint32_t end = lanes_end(mask);

#pragma clang loop vectorize(assume_safety) vectorize_width(LANES_CHUNK) interleave_count(1)
    for (uint32_t lane = 0; lane < end; lane++) {
        uint32_t active = -(mask >> lane & 1);

        out->low[lane] ^= (out->low[lane] ^ warp->f_result.low[lane]) & active;
        out->high[lane] ^= (out->high[lane] ^ warp->f_result.high[lane]) & active;
    }
    return 0;
}

/* For a format: real_ is the type to compute in, get_ reads a lane, and put_ rounds and boxes. */
#define DEFINE_FORMAT(F, Stored, Real, Bits, exponent_bits, fraction_bits)                         \
    typedef Real real_##F;                                                                         \
    typedef Bits bits_##F;                                                                         \
    static const struct simt_format format_##F = {exponent_bits, fraction_bits};                   \
    static const Bits sign_##F = (Bits)1 << ((exponent_bits) + (fraction_bits));                   \
    LANES_INLINE uint64_t box_##F(Bits bits)                                                       \
    {                                                                                              \
        return LANES_BOX(8 * sizeof(Bits)) | bits;                                                 \
    }                                                                                              \
    LANES_INLINE Real get_##F(const struct simt_float_row *row, size_t lane)                       \
    {                                                                                              \
        return __builtin_bit_cast(Stored, (Bits)float_bits(row, lane));                            \
    }                                                                                              \
    LANES_INLINE uint64_t put_##F(Real value)                                                      \
    {                                                                                              \
        return box_##F(__builtin_bit_cast(Bits, (Stored)value));                                   \
    }

DEFINE_FORMAT(H, _Float16, float, uint16_t, 5, 10)
DEFINE_FORMAT(S, float, float, uint32_t, 8, 23)
DEFINE_FORMAT(D, double, double, uint64_t, 11, 52)

#define A(F)      get_##F(in->f1, lane)
#define B(F)      get_##F(in->f2, lane)
#define C(F)      get_##F(in->f3, lane)
#define A_BITS(F) ((bits_##F)float_bits(in->f1, lane))
#define B_BITS(F) ((bits_##F)float_bits(in->f2, lane))

typedef uint64_t (*rounded_function)(const struct operands *in, size_t lane,
                                     enum isa_rounding mode);

static uint32_t map_rounded(struct simt_warp *warp, const struct simt_op *op, uint32_t mask,
                            rounded_function function)
{
    struct operands in = find_operands(warp, op);

    for (; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask);
        uint64_t bits = function(&in, lane, op->rounding);

        warp->f[op->rd].low[lane] = bits;
        warp->f[op->rd].high[lane] = bits >> 32;
    }
    return 0;
}

/* An instruction with a quick expression for rounding to nearest, and another for any `mode`. */
#define ROUNDED_HANDLER(name, F, nearest, any)                                                     \
    LANES_HANDLER(nearest_##name, f, nearest)                                                      \
    static uint64_t rounded_##name(const struct operands *in, size_t lane, enum isa_rounding mode) \
    {                                                                                              \
        return box_##F(any);                                                                       \
    }                                                                                              \
    static uint32_t run_##name(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)    \
    {                                                                                              \
        return op->rounding == ISA_ROUND_NEAREST_EVEN                                              \
                   ? run_nearest_##name(warp, op, mask)                                            \
                   : map_rounded(warp, op, mask, rounded_##name);                                  \
    }

/* No sum of a product of halves and a half is near enough a tie for a double to round it wrongly.
 */
LANES_INLINE uint64_t fused_H(float a, float b, float c)
{
    return box_H(simt_round_double((double)a * b + c, format_H, ISA_ROUND_NEAREST_EVEN));
}

LANES_INLINE uint64_t fused_S(float a, float b, float c)
{
    return put_S(fmaf(a, b, c));
}

LANES_INLINE uint64_t fused_D(double a, double b, double c)
{
    return put_D(fma(a, b, c));
}

#define ARITHMETIC(name, F, nearest, operation, b)                                                 \
    ROUNDED_HANDLER(name##_##F, F, put_##F(nearest),                                               \
                    simt_round_arithmetic(operation, A(F), b, 0, format_##F, mode))
#define FUSED(name, F, a, c)                                                                       \
    ROUNDED_HANDLER(name##_##F, F, fused_##F(a, B(F), c),                                          \
                    simt_round_arithmetic(SIMT_MULTIPLY_ADD, a, B(F), c, format_##F, mode))

/* Defines run_NAME to pick among five handlers, each of which converts A once it is a whole number.
 */
#define EACH_MODE(name, file, F, convert)                                                          \
    LANES_HANDLER(name##_even, file, convert(__builtin_elementwise_rint(A(F))))                    \
    LANES_HANDLER(name##_zero, file, convert(__builtin_elementwise_trunc(A(F))))                   \
    LANES_HANDLER(name##_down, file, convert(__builtin_elementwise_floor(A(F))))                   \
    LANES_HANDLER(name##_up, file, convert(__builtin_elementwise_ceil(A(F))))                      \
    LANES_HANDLER(name##_away, file, convert(__builtin_elementwise_round(A(F))))                   \
    static uint32_t run_##name(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)    \
    {                                                                                              \
        static const simt_handler modes[] = {run_##name##_even, run_##name##_zero,                 \
                                             run_##name##_down, run_##name##_up,                   \
                                             run_##name##_away};                                   \
        return modes[op->rounding](warp, op, mask);                                                \
    }

/* Conversions of whole numbers saturate, and a NaN counts as too large. */
#define SATURATE(name, F, Integer, least, most, limit, extend)                                     \
    LANES_INLINE uint64_t saturate_##name##_##F(real_##F value)                                    \
    {                                                                                              \
        bool fits = value < (real_##F)(limit);                                                     \
        real_##F safe = fits && value > (real_##F)(least) ? value : (real_##F)(least);             \
        return extend(fits ? (Integer)safe : (most));                                              \
    }                                                                                              \
    EACH_MODE(FCVT_##name##_##F, x, F, saturate_##name##_##F)

LANES_INLINE uint64_t round_signed(int64_t value, struct simt_format format, enum isa_rounding mode)
{
    return simt_round_integer(value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, format,
                              mode);
}

#define FROM_SIGNED(name, F, Integer)                                                              \
    ROUNDED_HANDLER(FCVT_##F##_##name, F, put_##F((real_##F)(Integer)in->x1[lane]),                \
                    round_signed((Integer)in->x1[lane], format_##F, mode))
#define FROM_UNSIGNED(name, F, Integer)                                                            \
    ROUNDED_HANDLER(FCVT_##F##_##name, F, put_##F((real_##F)(Integer)in->x1[lane]),                \
                    simt_round_integer(false, (Integer)in->x1[lane], format_##F, mode))

/* The one bit that fclass sets. Classes mirror each other about the zeros. */
LANES_INLINE uint64_t classify(uint64_t bits, uint64_t sign, struct simt_format format)
{
    uint64_t least_normal = UINT64_C(1) << format.fraction_bits;
    uint64_t infinity = sign - least_normal;
    uint64_t magnitude = bits & ~sign;
    unsigned size = (magnitude > 0) + (magnitude >= least_normal) + (magnitude >= infinity);

    if (magnitude > infinity)
        return magnitude & least_normal / 2 ? 0x200 : 0x100;
    return bits & sign ? 0x8U >> size : 0x10U << size;
}

#define DEFINE_OPERATIONS(F, least_normal)                                                         \
    ARITHMETIC(FADD, F, A(F) + B(F), SIMT_ADD, B(F))                                               \
    ARITHMETIC(FSUB, F, A(F) - B(F), SIMT_ADD, -B(F))                                              \
    ARITHMETIC(FMUL, F, A(F) * B(F), SIMT_MULTIPLY, B(F))                                          \
    ARITHMETIC(FDIV, F, A(F) / B(F), SIMT_DIVIDE, B(F))                                            \
    ARITHMETIC(FSQRT, F, __builtin_elementwise_sqrt(A(F)), SIMT_SQUARE_ROOT, 0)                    \
    FUSED(FMADD, F, A(F), C(F))                                                                    \
    FUSED(FMSUB, F, A(F), -C(F))                                                                   \
    FUSED(FNMSUB, F, -A(F), C(F))                                                                  \
    FUSED(FNMADD, F, -A(F), -C(F))                                                                 \
    LANES_HANDLER(FSGNJ_##F, f, box_##F((A_BITS(F) & ~sign_##F) | (B_BITS(F) & sign_##F)))         \
    LANES_HANDLER(FSGNJN_##F, f, box_##F((A_BITS(F) & ~sign_##F) | (~B_BITS(F) & sign_##F)))       \
    LANES_HANDLER(FSGNJX_##F, f, box_##F(A_BITS(F) ^ (B_BITS(F) & sign_##F)))                      \
    LANES_HANDLER(FMIN_##F, f, put_##F(__builtin_elementwise_minimumnum(A(F), B(F))))              \
    LANES_HANDLER(FMAX_##F, f, put_##F(__builtin_elementwise_maximumnum(A(F), B(F))))              \
    LANES_HANDLER(FMINM_##F, f, put_##F(__builtin_elementwise_minimum(A(F), B(F))))                \
    LANES_HANDLER(FMAXM_##F, f, put_##F(__builtin_elementwise_maximum(A(F), B(F))))                \
    LANES_HANDLER(FEQ_##F, x, A(F) == B(F))                                                        \
    LANES_HANDLER(FLT_##F, x, A(F) < B(F))                                                         \
    LANES_HANDLER(FLE_##F, x, A(F) <= B(F))                                                        \
    LANES_HANDLER(FCLASS_##F, x, classify(A_BITS(F), sign_##F, format_##F))                        \
    static uint32_t run_FLI_##F(struct simt_warp *warp, const struct simt_op *op, uint32_t mask)   \
    {                                                                                              \
        struct operands in = {.imm = put_##F(isa_float_constant(op->imm, least_normal))};          \
        return map_to_f(warp, op, mask, in, lane_immediate);                                       \
    }                                                                                              \
    EACH_MODE(FROUND_##F, f, F, put_##F)                                                           \
    SATURATE(W, F, int32_t, INT32_MIN, INT32_MAX, 0x1p31, isa_word)                                \
    SATURATE(WU, F, uint32_t, 0, UINT32_MAX, 0x1p32, isa_word)                                     \
    SATURATE(L, F, int64_t, INT64_MIN, INT64_MAX, 0x1p63, (uint64_t))                              \
    SATURATE(LU, F, uint64_t, 0, UINT64_MAX, 0x1p64, (uint64_t))                                   \
    FROM_SIGNED(W, F, int32_t)                                                                     \
    FROM_UNSIGNED(WU, F, uint32_t)                                                                 \
    FROM_SIGNED(L, F, int64_t)                                                                     \
    FROM_UNSIGNED(LU, F, uint64_t)

DEFINE_OPERATIONS(H, 0x1p-14)
DEFINE_OPERATIONS(S, FLT_MIN)
DEFINE_OPERATIONS(D, DBL_MIN)

/* The low 32 bits of the whole part, however large that is. */
LANES_INLINE uint64_t wrap_to_word(double value)
{
    return isfinite(value) ? isa_word((int64_t)fmod(value, 0x1p32)) : 0;
}

LANES_HANDLER(FCVTMOD_W_D, x, wrap_to_word(A(D)))
LANES_HANDLER(FMV_X_H, x, (int16_t)A_BITS(H))
LANES_HANDLER(FMV_X_W, x, (int32_t)A_BITS(S))
LANES_HANDLER(FMV_X_D, x, A_BITS(D))
LANES_HANDLER(FMV_H_X, f, box_H(in->x1[lane]))
LANES_HANDLER(FMV_W_X, f, box_S(in->x1[lane]))
LANES_HANDLER(FMV_D_X, f, in->x1[lane])
LANES_HANDLER(FCVT_S_H, f, put_S(A(H)))
LANES_HANDLER(FCVT_D_H, f, put_D(A(H)))
LANES_HANDLER(FCVT_D_S, f, put_D(A(S)))
ROUNDED_HANDLER(FCVT_H_S, H, put_H(A(S)), simt_round_double(A(S), format_H, mode))
ROUNDED_HANDLER(FCVT_S_D, S, put_S((float)A(D)), simt_round_double(A(D), format_S, mode))
ROUNDED_HANDLER(FCVT_H_D, H, box_H(simt_round_double(A(D), format_H, ISA_ROUND_NEAREST_EVEN)),
                simt_round_double(A(D), format_H, mode))

/* clang-format off */
#define FOR_FORMAT(X, F)                                                                           \
    X(FADD_##F) X(FSUB_##F) X(FMUL_##F) X(FDIV_##F) X(FSQRT_##F)                                   \
    X(FMADD_##F) X(FMSUB_##F) X(FNMSUB_##F) X(FNMADD_##F)                                          \
    X(FSGNJ_##F) X(FSGNJN_##F) X(FSGNJX_##F) X(FMIN_##F) X(FMAX_##F) X(FMINM_##F) X(FMAXM_##F)     \
    X(FEQ_##F) X(FLT_##F) X(FLE_##F) X(FCLASS_##F) X(FLI_##F) X(FROUND_##F)                        \
    X(FCVT_W_##F) X(FCVT_WU_##F) X(FCVT_L_##F) X(FCVT_LU_##F)                                      \
    X(FCVT_##F##_W) X(FCVT_##F##_WU) X(FCVT_##F##_L) X(FCVT_##F##_LU)

#define BETWEEN_FORMATS(X)                                                                         \
    X(FCVTMOD_W_D) X(FMV_X_H) X(FMV_X_W) X(FMV_X_D) X(FMV_H_X) X(FMV_W_X) X(FMV_D_X)               \
    X(FCVT_S_H) X(FCVT_D_H) X(FCVT_D_S) X(FCVT_H_S) X(FCVT_S_D) X(FCVT_H_D)
/* clang-format on */

/* These differ from their namesakes only in the exception flags, which the card does not have. */
#define INSTALL_TWINS(F)                                                                           \
    lanes->handlers[ISA_FLTQ_##F] = run_FLT_##F;                                                   \
    lanes->handlers[ISA_FLEQ_##F] = run_FLE_##F;                                                   \
    lanes->handlers[ISA_FROUNDNX_##F] = run_FROUND_##F;

void LANES_EXPORT(simt_float)(struct simt_lanes *lanes)
{
    FOR_FORMAT(LANES_INSTALL, H)
    FOR_FORMAT(LANES_INSTALL, S)
    FOR_FORMAT(LANES_INSTALL, D)
    BETWEEN_FORMATS(LANES_INSTALL)
    INSTALL_TWINS(H)
    INSTALL_TWINS(S)
    INSTALL_TWINS(D)
}
