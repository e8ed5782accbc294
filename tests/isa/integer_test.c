// SPDX-License-Identifier: MIT
/* The integer instructions. Expected values follow the RISC-V manual, in unbounded arithmetic. */
#include "tests/isa/single.h"

#define A 0x8badf00dfeedc0de
#define B 0x12345678f9abcd65

#define ROW(name, a, b, result) {ISA_##name, a, b, result, ISA_ROUND_NEAREST_EVEN}

static const struct known rows[] = {
    ROW(ADD, A, B, 0x9de24686f8998e43),
    ROW(SUB, A, B, 0x797999950541f379),
    ROW(SLL, A, B, 0xddb81bc000000000),
    ROW(SRL, A, B, 0x45d6f80),
    ROW(SRA, A, B, 0xfffffffffc5d6f80),
    ROW(SLT, A, B, 1),
    ROW(SLTU, A, B, 0),
    ROW(XOR, A, B, 0x9999a67507460dbb),
    ROW(OR, A, B, 0x9bbdf67dffefcdff),
    ROW(AND, A, B, 0x2245008f8a9c044),
    ROW(ADDW, A, B, 0xfffffffff8998e43),
    ROW(SUBW, A, B, 0x541f379),
    ROW(SLLW, A, B, 0xffffffffddb81bc0),
    ROW(SRLW, A, B, 0x7f76e06),
    ROW(SRAW, A, B, 0xfffffffffff76e06),
    ROW(MUL, A, B, 0x827e7021b988dd96),
    ROW(MULH, A, B, 0xf7ba72eb357fd867),
    ROW(MULHSU, A, B, 0xf7ba72eb357fd867),
    ROW(MULHU, A, B, 0x9eec9642f2ba5cc),
    ROW(MULW, A, B, 0xffffffffb988dd96),
    ROW(DIV, A, B, -6),
    ROW(DIVU, A, B, 7),
    ROW(REM, A, B, 0xf8e7f6e3d8f4913c),
    ROW(REMU, A, B, 0xc3f92bf2b3b231b),
    ROW(DIVW, A, B, 0),
    ROW(DIVUW, A, B, 1),
    ROW(REMW, A, B, 0xfffffffffeedc0de),
    ROW(REMUW, A, B, 0x541f379),
    ROW(ADD_UW, A, B, 0x12345679f8998e43),
    ROW(ANDN, A, B, 0x8989a0050644009a),
    ROW(ORN, A, B, 0xefeff98ffefdf2de),
    ROW(XNOR, A, B, 0x6666598af8b9f244),
    ROW(MIN, A, B, A),
    ROW(MAX, A, B, B),
    ROW(MINU, A, B, B),
    ROW(MAXU, A, B, A),
    ROW(ROR, A, B, 0x6ff76e06f45d6f80),
    ROW(ROL, A, B, 0xddb81bd175be01bf),
    ROW(RORW, A, B, 0xfffffffff7f76e06),
    ROW(ROLW, A, B, 0xffffffffddb81bdf),
    ROW(CZERO_EQZ, A, B, A),
    ROW(CZERO_NEZ, A, B, 0),
    ROW(SH1ADD, A, B, 0x29903694f7874f21),
    ROW(SH1ADD_UW, A, B, 0x1234567af7874f21),
    ROW(SH2ADD, A, B, 0x40ec16b0f562d0dd),
    ROW(SH2ADD_UW, A, B, 0x1234567cf562d0dd),
    ROW(SH3ADD, A, B, 0x6fa3d6e8f119d455),
    ROW(SH3ADD_UW, A, B, 0x12345680f119d455),
    ROW(DIV, A, 0, -1),
    ROW(DIVU, A, 0, -1),
    ROW(REM, A, 0, A),
    ROW(REMU, A, 0, A),
    ROW(DIVW, A, 0, -1),
    ROW(DIVUW, A, 0, -1),
    ROW(REMW, A, 0, 0xfffffffffeedc0de),
    ROW(REMUW, A, 0, 0xfffffffffeedc0de),
    ROW(CZERO_EQZ, A, 0, 0),
    ROW(CZERO_NEZ, A, 0, A),
    ROW(DIV, 0x8000000000000000, -1, 0x8000000000000000),
    ROW(DIV, -7, 2, -3),
    ROW(REM, 0x8000000000000000, -1, 0),
    ROW(REM, -7, 2, -1),
    ROW(DIVW, 0x80000000, -1, 0xffffffff80000000),
    ROW(REMW, 0x80000000, -1, 0),
    ROW(MULH, -3, -5, 0),
    ROW(MULHSU, -3, -5, -3),
    ROW(MULHU, -3, -5, -8),
    ROW(ADDI, A, -2048, 0x8badf00dfeedb8de),
    ROW(SLTI, A, -1, 1),
    ROW(SLTIU, A, -1, 1),
    ROW(XORI, A, -1, 0x74520ff201123f21),
    ROW(ORI, A, 0x721, 0x8badf00dfeedc7ff),
    ROW(ANDI, A, -256, 0x8badf00dfeedc000),
    ROW(SLLI, A, 37, 0xddb81bc000000000),
    ROW(SRLI, A, 37, 0x45d6f80),
    ROW(SRAI, A, 37, 0xfffffffffc5d6f80),
    ROW(ADDIW, A, 0x7ff, 0xfffffffffeedc8dd),
    ROW(SLLIW, A, 9, 0xffffffffdb81bc00),
    ROW(SRLIW, A, 0, 0xfffffffffeedc0de),
    ROW(SRAIW, A, 9, 0xffffffffffff76e0),
    ROW(RORI, A, 37, 0x6ff76e06f45d6f80),
    ROW(RORIW, A, 9, 0x6f7f76e0),
    ROW(SLLI_UW, A, 7, 0x7f76e06f00),
    ROW(LUI, 0, -4096, -4096),
    ROW(CLZ, 0x300100000a08080, 0, 6),
    ROW(CLZW, 0x300100000a08080, 0, 8),
    ROW(CTZ, 0x300100000a08080, 0, 7),
    ROW(CTZW, 0x300100000a08080, 0, 7),
    ROW(CPOP, 0x300100000a08080, 0, 7),
    ROW(CPOPW, 0x300100000a08080, 0, 4),
    ROW(SEXT_B, 0x300100000a08080, 0, -128),
    ROW(SEXT_H, 0x300100000a08080, 0, 0xffffffffffff8080),
    ROW(ZEXT_H, 0x300100000a08080, 0, 0x8080),
    ROW(ORC_B, 0x300100000a08080, 0, 0xff00ff0000ffffff),
    ROW(REV8, 0x300100000a08080, 0, 0x8080a00000100003),
    ROW(CLZ, 0, 0, 64),
    ROW(CTZ, 0, 0, 64),
    ROW(CLZW, 0, 0, 32),
    ROW(CTZW, 0, 0, 32),
};

START_TEST(results_are_as_the_manual_says)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_known(_i, &rows[i]);
}
END_TEST

START_TEST(every_integer_operation_has_a_row)
{
    for (enum isa_op op = ISA_ILLEGAL + 1; op < ISA_FLW; op++) {
        bool has_row = op == ISA_AUIPC || isa_info(op)->timing > ISA_CLASS_DIV;

        for (size_t i = 0; i < COUNT_OF(rows); i++)
            has_row |= rows[i].op == op;
        ck_assert_msg(has_row, "%s has none", isa_info(op)->mnemonic);
    }
}
END_TEST

START_TEST(loads_extend_as_their_names_say)
{
    static const struct known loads[] = {
        ROW(LB, A, 0, 0xffffffffffffffde),
        ROW(LBU, A, 0, 0xde),
        ROW(LH, A, 0, 0xffffffffffffc0de),
        ROW(LHU, A, 0, 0xc0de),
        ROW(LW, A, 0, 0xfffffffffeedc0de),
        ROW(LWU, A, 0, 0xfeedc0de),
        ROW(LD, A, 0, A),
        ROW(LWU, A, 3, 0xadf00dfe),
    };

    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        program.count = 0;
        emit_i(loads[i].op, 5, ISA_A0, (int32_t)loads[i].b);
        emit_store(ISA_SD, 5, ISA_A0, 8);
        emit_bare(ISA_HD_EXIT);
        memory.longs[0] = loads[i].a;
        run_on(_i, line_launch(1, 1));
        ck_assert_uint_eq(memory.longs[1], loads[i].result);
    }
}
END_TEST

/* Memory starts as A, and the operand is B. The result is what memory then has. */
START_TEST(atomics_return_the_old_value_and_leave_the_new)
{
    static const struct known atomics[] = {
        ROW(AMOSWAP_W, A, B, 0x8badf00df9abcd65),
        ROW(AMOADD_W, A, B, 0x8badf00df8998e43),
        ROW(AMOXOR_W, A, B, 0x8badf00d07460dbb),
        ROW(AMOAND_W, A, B, 0x8badf00df8a9c044),
        ROW(AMOOR_W, A, B, 0x8badf00dffefcdff),
        ROW(AMOMIN_W, A, B, 0x8badf00df9abcd65),
        ROW(AMOMAX_W, A, B, A),
        ROW(AMOMINU_W, A, B, 0x8badf00df9abcd65),
        ROW(AMOMAXU_W, A, B, A),
        ROW(AMOSWAP_D, A, B, B),
        ROW(AMOADD_D, A, B, 0x9de24686f8998e43),
        ROW(AMOXOR_D, A, B, 0x9999a67507460dbb),
        ROW(AMOAND_D, A, B, 0x2245008f8a9c044),
        ROW(AMOOR_D, A, B, 0x9bbdf67dffefcdff),
        ROW(AMOMIN_D, A, B, A),
        ROW(AMOMAX_D, A, B, B),
        ROW(AMOMINU_D, A, B, B),
        ROW(AMOMAXU_D, A, B, A),
    };

    for (size_t i = 0; i < COUNT_OF(atomics); i++) {
        program.count = 0;
        emit_constant(6, B);
        emit_r(atomics[i].op, 5, ISA_A0, 6);
        emit_store(ISA_SD, 5, ISA_A0, 8);
        emit_bare(ISA_HD_EXIT);
        memory.longs[0] = A;
        run_on(_i, line_launch(1, 1));
        ck_assert_uint_eq(memory.longs[0], atomics[i].result);
        ck_assert_uint_eq(memory.longs[1], atomics[i].op < ISA_LR_D ? 0xfffffffffeedc0de : A);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("integer");
    TCase *known = tcase_create("known");

    tcase_add_test(known, every_integer_operation_has_a_row);
    tcase_add_loop_test(known, results_are_as_the_manual_says, 0, TAKEN_OVER);
    tcase_add_loop_test(known, loads_extend_as_their_names_say, 0, TAKEN_OVER);
    tcase_add_loop_test(known, atomics_return_the_old_value_and_leave_the_new, 0, TAKEN_OVER);
    suite_add_tcase(suite, known);
    return suite;
}
