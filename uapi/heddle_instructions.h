/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Every instruction, once: RV64IMAFD with Zfh, Zfa, Zba, Zbb and Zicond, and
 * those of heddle_isa.h. Decoders, disassemblers and timing derive from this.
 *
 * A word is an instruction if (word & mask) == match, and if its rounding
 * mode, where it has one, is not reserved. No word matches two rows.
 */
#ifndef HEDDLE_INSTRUCTIONS_H
#define HEDDLE_INSTRUCTIONS_H

/*
 * X(format, operands). The operands are spelled as in assembly, a letter each:
 *
 *   d s t    integer registers rd, rs1 and rs2
 *   D S T R  floating-point registers rd, rs1, rs2 and rs3
 *   V        the floating-point register rd, as a source
 *   i        the signed immediate of the I format
 *   q        the signed immediate of the S format
 *   b j      the offset of a branch, and of a jump
 *   u        an upper immediate
 *   h        a shift count
 *   m        a rounding mode, left out when it is "dyn"
 *   e        the rounding mode of an exact conversion, left out when it is "rne"
 *   c        one of fli's constants, numbered by rs1
 *   f        the two sets of a fence
 *   n        a HEDDLE_ID_* value
 *   x        HEDDLE_TEXTURE_* bits, which also say how many registers follow rd
 *   o        the ordering bits of an atomic, which are a suffix of the mnemonic
 */
#define HEDDLE_FORMATS(X) \
	X(NONE,       "") \
	X(R,          "d,s,t") \
	X(I,          "d,s,i") \
	X(SHIFT,      "d,s,h") \
	X(UNARY,      "d,s") \
	X(UPPER,      "d,u") \
	X(JUMP,       "d,j") \
	X(BRANCH,     "s,t,b") \
	X(LOAD,       "d,i(s)") \
	X(STORE,      "t,q(s)") \
	X(FENCE,      "f") \
	X(RESERVE,    "od,(s)") \
	X(ATOMIC,     "od,t,(s)") \
	X(ID,         "d,n") \
	X(F_LOAD,     "D,i(s)") \
	X(F_STORE,    "T,q(s)") \
	X(F_CONSTANT, "D,c") \
	X(FFFF_RM,    "D,S,T,Rm") \
	X(FFF_RM,     "D,S,Tm") \
	X(FFF,        "D,S,T") \
	X(FF_RM,      "D,Sm") \
	X(FF_EXACT,   "D,Se") \
	X(FF,         "D,S") \
	X(FX_RM,      "D,sm") \
	X(FX_EXACT,   "D,se") \
	X(FX,         "D,s") \
	X(XFF,        "d,S,T") \
	X(XF_RM,      "d,Sm") \
	X(XF,         "d,S") \
	X(READ,       "D,s,t,x") \
	X(WRITE,      "V,s,x")

/* X(class): instructions of one class use the same unit for the same time. */
#define HEDDLE_TIMING_CLASSES(X) \
	X(ALU) X(MUL) X(DIV) X(BRANCH) X(LOAD) X(STORE) X(ATOMIC) X(HALF) X(FLOAT) X(FLOAT_DIV) \
	X(DOUBLE) X(DOUBLE_DIV) X(CONVERT) X(SFU) X(COLLECTIVE) X(SYNC) X(SYSTEM) \
	X(TEXTURE)

/* X(name, mnemonic, match, mask, format, timing class) */
#define HEDDLE_INSTRUCTIONS(X) \
	HEDDLE_INSTRUCTIONS_RV64I(X) \
	HEDDLE_INSTRUCTIONS_M(X) \
	HEDDLE_INSTRUCTIONS_A(X) \
	HEDDLE_INSTRUCTIONS_ZBA(X) \
	HEDDLE_INSTRUCTIONS_ZBB(X) \
	HEDDLE_INSTRUCTIONS_ZICOND(X) \
	HEDDLE_INSTRUCTIONS_F(X) \
	HEDDLE_INSTRUCTIONS_D(X) \
	HEDDLE_INSTRUCTIONS_ZFH(X) \
	HEDDLE_INSTRUCTIONS_ZFA(X) \
	HEDDLE_INSTRUCTIONS_CUSTOM(X)

#define HEDDLE_INSTRUCTIONS_RV64I(X) \
	X(LUI,         "lui",         0x00000037, 0x0000007f, UPPER,      ALU) \
	X(AUIPC,       "auipc",       0x00000017, 0x0000007f, UPPER,      ALU) \
	X(JAL,         "jal",         0x0000006f, 0x0000007f, JUMP,       BRANCH) \
	X(JALR,        "jalr",        0x00000067, 0x0000707f, LOAD,       BRANCH) \
	X(BEQ,         "beq",         0x00000063, 0x0000707f, BRANCH,     BRANCH) \
	X(BNE,         "bne",         0x00001063, 0x0000707f, BRANCH,     BRANCH) \
	X(BLT,         "blt",         0x00004063, 0x0000707f, BRANCH,     BRANCH) \
	X(BGE,         "bge",         0x00005063, 0x0000707f, BRANCH,     BRANCH) \
	X(BLTU,        "bltu",        0x00006063, 0x0000707f, BRANCH,     BRANCH) \
	X(BGEU,        "bgeu",        0x00007063, 0x0000707f, BRANCH,     BRANCH) \
	X(LB,          "lb",          0x00000003, 0x0000707f, LOAD,       LOAD) \
	X(LH,          "lh",          0x00001003, 0x0000707f, LOAD,       LOAD) \
	X(LW,          "lw",          0x00002003, 0x0000707f, LOAD,       LOAD) \
	X(LD,          "ld",          0x00003003, 0x0000707f, LOAD,       LOAD) \
	X(LBU,         "lbu",         0x00004003, 0x0000707f, LOAD,       LOAD) \
	X(LHU,         "lhu",         0x00005003, 0x0000707f, LOAD,       LOAD) \
	X(LWU,         "lwu",         0x00006003, 0x0000707f, LOAD,       LOAD) \
	X(SB,          "sb",          0x00000023, 0x0000707f, STORE,      STORE) \
	X(SH,          "sh",          0x00001023, 0x0000707f, STORE,      STORE) \
	X(SW,          "sw",          0x00002023, 0x0000707f, STORE,      STORE) \
	X(SD,          "sd",          0x00003023, 0x0000707f, STORE,      STORE) \
	X(ADDI,        "addi",        0x00000013, 0x0000707f, I,          ALU) \
	X(SLTI,        "slti",        0x00002013, 0x0000707f, I,          ALU) \
	X(SLTIU,       "sltiu",       0x00003013, 0x0000707f, I,          ALU) \
	X(XORI,        "xori",        0x00004013, 0x0000707f, I,          ALU) \
	X(ORI,         "ori",         0x00006013, 0x0000707f, I,          ALU) \
	X(ANDI,        "andi",        0x00007013, 0x0000707f, I,          ALU) \
	X(SLLI,        "slli",        0x00001013, 0xfc00707f, SHIFT,      ALU) \
	X(SRLI,        "srli",        0x00005013, 0xfc00707f, SHIFT,      ALU) \
	X(SRAI,        "srai",        0x40005013, 0xfc00707f, SHIFT,      ALU) \
	X(ADD,         "add",         0x00000033, 0xfe00707f, R,          ALU) \
	X(SUB,         "sub",         0x40000033, 0xfe00707f, R,          ALU) \
	X(SLL,         "sll",         0x00001033, 0xfe00707f, R,          ALU) \
	X(SLT,         "slt",         0x00002033, 0xfe00707f, R,          ALU) \
	X(SLTU,        "sltu",        0x00003033, 0xfe00707f, R,          ALU) \
	X(XOR,         "xor",         0x00004033, 0xfe00707f, R,          ALU) \
	X(SRL,         "srl",         0x00005033, 0xfe00707f, R,          ALU) \
	X(SRA,         "sra",         0x40005033, 0xfe00707f, R,          ALU) \
	X(OR,          "or",          0x00006033, 0xfe00707f, R,          ALU) \
	X(AND,         "and",         0x00007033, 0xfe00707f, R,          ALU) \
	X(ADDIW,       "addiw",       0x0000001b, 0x0000707f, I,          ALU) \
	X(SLLIW,       "slliw",       0x0000101b, 0xfe00707f, SHIFT,      ALU) \
	X(SRLIW,       "srliw",       0x0000501b, 0xfe00707f, SHIFT,      ALU) \
	X(SRAIW,       "sraiw",       0x4000501b, 0xfe00707f, SHIFT,      ALU) \
	X(ADDW,        "addw",        0x0000003b, 0xfe00707f, R,          ALU) \
	X(SUBW,        "subw",        0x4000003b, 0xfe00707f, R,          ALU) \
	X(SLLW,        "sllw",        0x0000103b, 0xfe00707f, R,          ALU) \
	X(SRLW,        "srlw",        0x0000503b, 0xfe00707f, R,          ALU) \
	X(SRAW,        "sraw",        0x4000503b, 0xfe00707f, R,          ALU) \
	X(FENCE,       "fence",       0x0000000f, 0xf00fffff, FENCE,      SYNC) \
	X(FENCE_TSO,   "fence.tso",   0x8330000f, 0xffffffff, NONE,       SYNC) \
	X(ECALL,       "ecall",       0x00000073, 0xffffffff, NONE,       SYSTEM) \
	X(EBREAK,      "ebreak",      0x00100073, 0xffffffff, NONE,       SYSTEM) \
	X(WFI,         "wfi",         0x10500073, 0xffffffff, NONE,       SYSTEM) \
	X(UNIMP,       "unimp",       0xc0001073, 0xffffffff, NONE,       SYSTEM)

#define HEDDLE_INSTRUCTIONS_M(X) \
	X(MUL,         "mul",         0x02000033, 0xfe00707f, R,          MUL) \
	X(MULH,        "mulh",        0x02001033, 0xfe00707f, R,          MUL) \
	X(MULHSU,      "mulhsu",      0x02002033, 0xfe00707f, R,          MUL) \
	X(MULHU,       "mulhu",       0x02003033, 0xfe00707f, R,          MUL) \
	X(DIV,         "div",         0x02004033, 0xfe00707f, R,          DIV) \
	X(DIVU,        "divu",        0x02005033, 0xfe00707f, R,          DIV) \
	X(REM,         "rem",         0x02006033, 0xfe00707f, R,          DIV) \
	X(REMU,        "remu",        0x02007033, 0xfe00707f, R,          DIV) \
	X(MULW,        "mulw",        0x0200003b, 0xfe00707f, R,          MUL) \
	X(DIVW,        "divw",        0x0200403b, 0xfe00707f, R,          DIV) \
	X(DIVUW,       "divuw",       0x0200503b, 0xfe00707f, R,          DIV) \
	X(REMW,        "remw",        0x0200603b, 0xfe00707f, R,          DIV) \
	X(REMUW,       "remuw",       0x0200703b, 0xfe00707f, R,          DIV)

#define HEDDLE_INSTRUCTIONS_A(X) \
	X(LR_W,        "lr.w",        0x1000202f, 0xf9f0707f, RESERVE,    ATOMIC) \
	X(SC_W,        "sc.w",        0x1800202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOSWAP_W,   "amoswap.w",   0x0800202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOADD_W,    "amoadd.w",    0x0000202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOXOR_W,    "amoxor.w",    0x2000202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOAND_W,    "amoand.w",    0x6000202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOOR_W,     "amoor.w",     0x4000202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOMIN_W,    "amomin.w",    0x8000202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOMAX_W,    "amomax.w",    0xa000202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOMINU_W,   "amominu.w",   0xc000202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOMAXU_W,   "amomaxu.w",   0xe000202f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(LR_D,        "lr.d",        0x1000302f, 0xf9f0707f, RESERVE,    ATOMIC) \
	X(SC_D,        "sc.d",        0x1800302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOSWAP_D,   "amoswap.d",   0x0800302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOADD_D,    "amoadd.d",    0x0000302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOXOR_D,    "amoxor.d",    0x2000302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOAND_D,    "amoand.d",    0x6000302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOOR_D,     "amoor.d",     0x4000302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOMIN_D,    "amomin.d",    0x8000302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOMAX_D,    "amomax.d",    0xa000302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOMINU_D,   "amominu.d",   0xc000302f, 0xf800707f, ATOMIC,     ATOMIC) \
	X(AMOMAXU_D,   "amomaxu.d",   0xe000302f, 0xf800707f, ATOMIC,     ATOMIC)

#define HEDDLE_INSTRUCTIONS_ZBA(X) \
	X(ADD_UW,      "add.uw",      0x0800003b, 0xfe00707f, R,          ALU) \
	X(SH1ADD,      "sh1add",      0x20002033, 0xfe00707f, R,          ALU) \
	X(SH2ADD,      "sh2add",      0x20004033, 0xfe00707f, R,          ALU) \
	X(SH3ADD,      "sh3add",      0x20006033, 0xfe00707f, R,          ALU) \
	X(SH1ADD_UW,   "sh1add.uw",   0x2000203b, 0xfe00707f, R,          ALU) \
	X(SH2ADD_UW,   "sh2add.uw",   0x2000403b, 0xfe00707f, R,          ALU) \
	X(SH3ADD_UW,   "sh3add.uw",   0x2000603b, 0xfe00707f, R,          ALU) \
	X(SLLI_UW,     "slli.uw",     0x0800101b, 0xfc00707f, SHIFT,      ALU)

#define HEDDLE_INSTRUCTIONS_ZBB(X) \
	X(ANDN,        "andn",        0x40007033, 0xfe00707f, R,          ALU) \
	X(ORN,         "orn",         0x40006033, 0xfe00707f, R,          ALU) \
	X(XNOR,        "xnor",        0x40004033, 0xfe00707f, R,          ALU) \
	X(MIN,         "min",         0x0a004033, 0xfe00707f, R,          ALU) \
	X(MINU,        "minu",        0x0a005033, 0xfe00707f, R,          ALU) \
	X(MAX,         "max",         0x0a006033, 0xfe00707f, R,          ALU) \
	X(MAXU,        "maxu",        0x0a007033, 0xfe00707f, R,          ALU) \
	X(ROL,         "rol",         0x60001033, 0xfe00707f, R,          ALU) \
	X(ROR,         "ror",         0x60005033, 0xfe00707f, R,          ALU) \
	X(ROLW,        "rolw",        0x6000103b, 0xfe00707f, R,          ALU) \
	X(RORW,        "rorw",        0x6000503b, 0xfe00707f, R,          ALU) \
	X(RORI,        "rori",        0x60005013, 0xfc00707f, SHIFT,      ALU) \
	X(RORIW,       "roriw",       0x6000501b, 0xfe00707f, SHIFT,      ALU) \
	X(CLZ,         "clz",         0x60001013, 0xfff0707f, UNARY,      ALU) \
	X(CLZW,        "clzw",        0x6000101b, 0xfff0707f, UNARY,      ALU) \
	X(CTZ,         "ctz",         0x60101013, 0xfff0707f, UNARY,      ALU) \
	X(CTZW,        "ctzw",        0x6010101b, 0xfff0707f, UNARY,      ALU) \
	X(CPOP,        "cpop",        0x60201013, 0xfff0707f, UNARY,      ALU) \
	X(CPOPW,       "cpopw",       0x6020101b, 0xfff0707f, UNARY,      ALU) \
	X(SEXT_B,      "sext.b",      0x60401013, 0xfff0707f, UNARY,      ALU) \
	X(SEXT_H,      "sext.h",      0x60501013, 0xfff0707f, UNARY,      ALU) \
	X(ZEXT_H,      "zext.h",      0x0800403b, 0xfff0707f, UNARY,      ALU) \
	X(ORC_B,       "orc.b",       0x28705013, 0xfff0707f, UNARY,      ALU) \
	X(REV8,        "rev8",        0x6b805013, 0xfff0707f, UNARY,      ALU)

#define HEDDLE_INSTRUCTIONS_ZICOND(X) \
	X(CZERO_EQZ,   "czero.eqz",   0x0e005033, 0xfe00707f, R,          ALU) \
	X(CZERO_NEZ,   "czero.nez",   0x0e007033, 0xfe00707f, R,          ALU)

#define HEDDLE_INSTRUCTIONS_F(X) \
	X(FLW,         "flw",         0x00002007, 0x0000707f, F_LOAD,     LOAD) \
	X(FSW,         "fsw",         0x00002027, 0x0000707f, F_STORE,    STORE) \
	X(FMADD_S,     "fmadd.s",     0x00000043, 0x0600007f, FFFF_RM,    FLOAT) \
	X(FMSUB_S,     "fmsub.s",     0x00000047, 0x0600007f, FFFF_RM,    FLOAT) \
	X(FNMSUB_S,    "fnmsub.s",    0x0000004b, 0x0600007f, FFFF_RM,    FLOAT) \
	X(FNMADD_S,    "fnmadd.s",    0x0000004f, 0x0600007f, FFFF_RM,    FLOAT) \
	X(FADD_S,      "fadd.s",      0x00000053, 0xfe00007f, FFF_RM,     FLOAT) \
	X(FSUB_S,      "fsub.s",      0x08000053, 0xfe00007f, FFF_RM,     FLOAT) \
	X(FMUL_S,      "fmul.s",      0x10000053, 0xfe00007f, FFF_RM,     FLOAT) \
	X(FDIV_S,      "fdiv.s",      0x18000053, 0xfe00007f, FFF_RM,     FLOAT_DIV) \
	X(FSQRT_S,     "fsqrt.s",     0x58000053, 0xfff0007f, FF_RM,      FLOAT_DIV) \
	X(FSGNJ_S,     "fsgnj.s",     0x20000053, 0xfe00707f, FFF,        FLOAT) \
	X(FSGNJN_S,    "fsgnjn.s",    0x20001053, 0xfe00707f, FFF,        FLOAT) \
	X(FSGNJX_S,    "fsgnjx.s",    0x20002053, 0xfe00707f, FFF,        FLOAT) \
	X(FMIN_S,      "fmin.s",      0x28000053, 0xfe00707f, FFF,        FLOAT) \
	X(FMAX_S,      "fmax.s",      0x28001053, 0xfe00707f, FFF,        FLOAT) \
	X(FLE_S,       "fle.s",       0xa0000053, 0xfe00707f, XFF,        FLOAT) \
	X(FLT_S,       "flt.s",       0xa0001053, 0xfe00707f, XFF,        FLOAT) \
	X(FEQ_S,       "feq.s",       0xa0002053, 0xfe00707f, XFF,        FLOAT) \
	X(FCLASS_S,    "fclass.s",    0xe0001053, 0xfff0707f, XF,         FLOAT) \
	X(FMV_X_W,     "fmv.x.w",     0xe0000053, 0xfff0707f, XF,         ALU) \
	X(FMV_W_X,     "fmv.w.x",     0xf0000053, 0xfff0707f, FX,         ALU) \
	X(FCVT_W_S,    "fcvt.w.s",    0xc0000053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_WU_S,   "fcvt.wu.s",   0xc0100053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_L_S,    "fcvt.l.s",    0xc0200053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_LU_S,   "fcvt.lu.s",   0xc0300053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_S_W,    "fcvt.s.w",    0xd0000053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_S_WU,   "fcvt.s.wu",   0xd0100053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_S_L,    "fcvt.s.l",    0xd0200053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_S_LU,   "fcvt.s.lu",   0xd0300053, 0xfff0007f, FX_RM,      CONVERT)

#define HEDDLE_INSTRUCTIONS_D(X) \
	X(FLD,         "fld",         0x00003007, 0x0000707f, F_LOAD,     LOAD) \
	X(FSD,         "fsd",         0x00003027, 0x0000707f, F_STORE,    STORE) \
	X(FMADD_D,     "fmadd.d",     0x02000043, 0x0600007f, FFFF_RM,    DOUBLE) \
	X(FMSUB_D,     "fmsub.d",     0x02000047, 0x0600007f, FFFF_RM,    DOUBLE) \
	X(FNMSUB_D,    "fnmsub.d",    0x0200004b, 0x0600007f, FFFF_RM,    DOUBLE) \
	X(FNMADD_D,    "fnmadd.d",    0x0200004f, 0x0600007f, FFFF_RM,    DOUBLE) \
	X(FADD_D,      "fadd.d",      0x02000053, 0xfe00007f, FFF_RM,     DOUBLE) \
	X(FSUB_D,      "fsub.d",      0x0a000053, 0xfe00007f, FFF_RM,     DOUBLE) \
	X(FMUL_D,      "fmul.d",      0x12000053, 0xfe00007f, FFF_RM,     DOUBLE) \
	X(FDIV_D,      "fdiv.d",      0x1a000053, 0xfe00007f, FFF_RM,     DOUBLE_DIV) \
	X(FSQRT_D,     "fsqrt.d",     0x5a000053, 0xfff0007f, FF_RM,      DOUBLE_DIV) \
	X(FSGNJ_D,     "fsgnj.d",     0x22000053, 0xfe00707f, FFF,        DOUBLE) \
	X(FSGNJN_D,    "fsgnjn.d",    0x22001053, 0xfe00707f, FFF,        DOUBLE) \
	X(FSGNJX_D,    "fsgnjx.d",    0x22002053, 0xfe00707f, FFF,        DOUBLE) \
	X(FMIN_D,      "fmin.d",      0x2a000053, 0xfe00707f, FFF,        DOUBLE) \
	X(FMAX_D,      "fmax.d",      0x2a001053, 0xfe00707f, FFF,        DOUBLE) \
	X(FLE_D,       "fle.d",       0xa2000053, 0xfe00707f, XFF,        DOUBLE) \
	X(FLT_D,       "flt.d",       0xa2001053, 0xfe00707f, XFF,        DOUBLE) \
	X(FEQ_D,       "feq.d",       0xa2002053, 0xfe00707f, XFF,        DOUBLE) \
	X(FCLASS_D,    "fclass.d",    0xe2001053, 0xfff0707f, XF,         DOUBLE) \
	X(FMV_X_D,     "fmv.x.d",     0xe2000053, 0xfff0707f, XF,         ALU) \
	X(FMV_D_X,     "fmv.d.x",     0xf2000053, 0xfff0707f, FX,         ALU) \
	X(FCVT_W_D,    "fcvt.w.d",    0xc2000053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_WU_D,   "fcvt.wu.d",   0xc2100053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_L_D,    "fcvt.l.d",    0xc2200053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_LU_D,   "fcvt.lu.d",   0xc2300053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_D_W,    "fcvt.d.w",    0xd2000053, 0xfff0007f, FX_EXACT,   CONVERT) \
	X(FCVT_D_WU,   "fcvt.d.wu",   0xd2100053, 0xfff0007f, FX_EXACT,   CONVERT) \
	X(FCVT_D_L,    "fcvt.d.l",    0xd2200053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_D_LU,   "fcvt.d.lu",   0xd2300053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_S_D,    "fcvt.s.d",    0x40100053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FCVT_D_S,    "fcvt.d.s",    0x42000053, 0xfff0007f, FF_EXACT,   CONVERT)

#define HEDDLE_INSTRUCTIONS_ZFH(X) \
	X(FLH,         "flh",         0x00001007, 0x0000707f, F_LOAD,     LOAD) \
	X(FSH,         "fsh",         0x00001027, 0x0000707f, F_STORE,    STORE) \
	X(FMADD_H,     "fmadd.h",     0x04000043, 0x0600007f, FFFF_RM,    HALF) \
	X(FMSUB_H,     "fmsub.h",     0x04000047, 0x0600007f, FFFF_RM,    HALF) \
	X(FNMSUB_H,    "fnmsub.h",    0x0400004b, 0x0600007f, FFFF_RM,    HALF) \
	X(FNMADD_H,    "fnmadd.h",    0x0400004f, 0x0600007f, FFFF_RM,    HALF) \
	X(FADD_H,      "fadd.h",      0x04000053, 0xfe00007f, FFF_RM,     HALF) \
	X(FSUB_H,      "fsub.h",      0x0c000053, 0xfe00007f, FFF_RM,     HALF) \
	X(FMUL_H,      "fmul.h",      0x14000053, 0xfe00007f, FFF_RM,     HALF) \
	X(FDIV_H,      "fdiv.h",      0x1c000053, 0xfe00007f, FFF_RM,     FLOAT_DIV) \
	X(FSQRT_H,     "fsqrt.h",     0x5c000053, 0xfff0007f, FF_RM,      FLOAT_DIV) \
	X(FSGNJ_H,     "fsgnj.h",     0x24000053, 0xfe00707f, FFF,        HALF) \
	X(FSGNJN_H,    "fsgnjn.h",    0x24001053, 0xfe00707f, FFF,        HALF) \
	X(FSGNJX_H,    "fsgnjx.h",    0x24002053, 0xfe00707f, FFF,        HALF) \
	X(FMIN_H,      "fmin.h",      0x2c000053, 0xfe00707f, FFF,        HALF) \
	X(FMAX_H,      "fmax.h",      0x2c001053, 0xfe00707f, FFF,        HALF) \
	X(FLE_H,       "fle.h",       0xa4000053, 0xfe00707f, XFF,        HALF) \
	X(FLT_H,       "flt.h",       0xa4001053, 0xfe00707f, XFF,        HALF) \
	X(FEQ_H,       "feq.h",       0xa4002053, 0xfe00707f, XFF,        HALF) \
	X(FCLASS_H,    "fclass.h",    0xe4001053, 0xfff0707f, XF,         HALF) \
	X(FMV_X_H,     "fmv.x.h",     0xe4000053, 0xfff0707f, XF,         ALU) \
	X(FMV_H_X,     "fmv.h.x",     0xf4000053, 0xfff0707f, FX,         ALU) \
	X(FCVT_W_H,    "fcvt.w.h",    0xc4000053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_WU_H,   "fcvt.wu.h",   0xc4100053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_L_H,    "fcvt.l.h",    0xc4200053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_LU_H,   "fcvt.lu.h",   0xc4300053, 0xfff0007f, XF_RM,      CONVERT) \
	X(FCVT_H_W,    "fcvt.h.w",    0xd4000053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_H_WU,   "fcvt.h.wu",   0xd4100053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_H_L,    "fcvt.h.l",    0xd4200053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_H_LU,   "fcvt.h.lu",   0xd4300053, 0xfff0007f, FX_RM,      CONVERT) \
	X(FCVT_H_S,    "fcvt.h.s",    0x44000053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FCVT_S_H,    "fcvt.s.h",    0x40200053, 0xfff0007f, FF_EXACT,   CONVERT) \
	X(FCVT_H_D,    "fcvt.h.d",    0x44100053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FCVT_D_H,    "fcvt.d.h",    0x42200053, 0xfff0007f, FF_EXACT,   CONVERT)

#define HEDDLE_INSTRUCTIONS_ZFA(X) \
	X(FLI_S,       "fli.s",       0xf0100053, 0xfff0707f, F_CONSTANT, ALU) \
	X(FMINM_S,     "fminm.s",     0x28002053, 0xfe00707f, FFF,        FLOAT) \
	X(FMAXM_S,     "fmaxm.s",     0x28003053, 0xfe00707f, FFF,        FLOAT) \
	X(FROUND_S,    "fround.s",    0x40400053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FROUNDNX_S,  "froundnx.s",  0x40500053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FLEQ_S,      "fleq.s",      0xa0004053, 0xfe00707f, XFF,        FLOAT) \
	X(FLTQ_S,      "fltq.s",      0xa0005053, 0xfe00707f, XFF,        FLOAT) \
	X(FLI_D,       "fli.d",       0xf2100053, 0xfff0707f, F_CONSTANT, ALU) \
	X(FMINM_D,     "fminm.d",     0x2a002053, 0xfe00707f, FFF,        DOUBLE) \
	X(FMAXM_D,     "fmaxm.d",     0x2a003053, 0xfe00707f, FFF,        DOUBLE) \
	X(FROUND_D,    "fround.d",    0x42400053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FROUNDNX_D,  "froundnx.d",  0x42500053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FLEQ_D,      "fleq.d",      0xa2004053, 0xfe00707f, XFF,        DOUBLE) \
	X(FLTQ_D,      "fltq.d",      0xa2005053, 0xfe00707f, XFF,        DOUBLE) \
	X(FLI_H,       "fli.h",       0xf4100053, 0xfff0707f, F_CONSTANT, ALU) \
	X(FMINM_H,     "fminm.h",     0x2c002053, 0xfe00707f, FFF,        HALF) \
	X(FMAXM_H,     "fmaxm.h",     0x2c003053, 0xfe00707f, FFF,        HALF) \
	X(FROUND_H,    "fround.h",    0x44400053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FROUNDNX_H,  "froundnx.h",  0x44500053, 0xfff0007f, FF_RM,      CONVERT) \
	X(FLEQ_H,      "fleq.h",      0xa4004053, 0xfe00707f, XFF,        HALF) \
	X(FLTQ_H,      "fltq.h",      0xa4005053, 0xfe00707f, XFF,        HALF) \
	X(FCVTMOD_W_D, "fcvtmod.w.d", 0xc2801053, 0xfff0707f, XF_RM,      CONVERT)

#define HEDDLE_INSTRUCTIONS_CUSTOM(X) \
	X(HD_ID,       "hd.id",       0x0000000b, 0x000ff07f, ID,         ALU) \
	X(HD_EXIT,     "hd.exit",     0x0000100b, 0xffffffff, NONE,       SYSTEM) \
	X(HD_BARRIER,  "hd.barrier",  0x0010100b, 0xffffffff, NONE,       SYNC) \
	X(HD_WBARRIER, "hd.wbarrier", 0x0020100b, 0xffffffff, NONE,       SYNC) \
	X(HD_SHUFFLE,  "hd.shuffle",  0x0000200b, 0xfe00707f, R,          COLLECTIVE) \
	X(HD_VOTE,     "hd.vote",     0x0000300b, 0xfff0707f, UNARY,      COLLECTIVE) \
	X(HD_RSQRT,    "hd.rsqrt",    0x0000400b, 0xfff0707f, FF,         SFU) \
	X(HD_EXP2,     "hd.exp2",     0x0200400b, 0xfff0707f, FF,         SFU) \
	X(HD_LOG2,     "hd.log2",     0x0400400b, 0xfff0707f, FF,         SFU) \
	X(HD_SIN,      "hd.sin",      0x0600400b, 0xfff0707f, FF,         SFU) \
	X(HD_COS,      "hd.cos",      0x0800400b, 0xfff0707f, FF,         SFU) \
	X(HD_READ,     "hd.read",     0x0000500b, 0xc000707f, READ,       TEXTURE) \
	X(HD_WRITE,    "hd.write",    0x0000600b, 0xf1f0707f, WRITE,      TEXTURE)

#endif
