// SPDX-License-Identifier: MIT
#include "tests/device/kernels.h"
#include "uapi/heddle_isa.h"

.option norelax

.macro kernel entry
    .org    \entry
    ld      a1, 8(a0)
    ld      a0, 0(a0)
.endm

.macro id rd, which
    .insn   i HEDDLE_OPCODE_CUSTOM, HEDDLE_FUNCT3_ID, \rd, zero, \which
.endm

.macro control which
    .insn   i HEDDLE_OPCODE_CUSTOM, HEDDLE_FUNCT3_CONTROL, zero, zero, \which
.endm

// Appends a dimension to the packed id in t0 and to the linear index in t1.
.macro dimension d
    id      t2, HEDDLE_ID_GLOBAL+\d
    id      t3, HEDDLE_ID_GLOBAL_OFFSET+\d
    id      t4, HEDDLE_ID_GLOBAL_SIZE+\d
    slli    t0, t0, 16
    or      t0, t0, t2
    sub     t2, t2, t3
    mul     t1, t1, t4
    add     t1, t1, t2
.endm

.macro lone_act entry, instruction:vararg
    kernel  \entry
    id      t0, HEDDLE_ID_GLOBAL
    beq     t0, a1, 1f
    control HEDDLE_CONTROL_EXIT
    .org    \entry + ACT_OFFSET
1:  \instruction
    control HEDDLE_CONTROL_EXIT
.endm

    .org    KERNEL_EMPTY
    control HEDDLE_CONTROL_EXIT

    kernel  KERNEL_SQUARES
    id      t0, HEDDLE_ID_GLOBAL
    sh3add  a0, t0, a0
    mul     t0, t0, t0
1:  amoadd.d zero, t0, (a0)
    addi    a1, a1, -1
    bnez    a1, 1b
    control HEDDLE_CONTROL_EXIT

    kernel  KERNEL_IDS
    dimension 2
    dimension 1
    dimension 0
    sh3add  a0, t1, a0
    amoadd.d zero, t0, (a0)
    control HEDDLE_CONTROL_EXIT

    kernel  KERNEL_MIRROR
    id      t0, HEDDLE_ID_GLOBAL
    id      t1, HEDDLE_ID_LOCAL
    id      t2, HEDDLE_ID_LOCAL_SIZE
    lui     t3, 0x80000 // HEDDLE_VA_LOCAL
    sd      t0, -8(sp)
    ld      t4, -8(sp)
    sh3add  t5, t1, t3
    sd      t4, 0(t5)
    control HEDDLE_CONTROL_BARRIER
    sub     t1, t2, t1
    sh3add  t5, t1, t3
    ld      t4, -8(t5)
    sh3add  a0, t0, a0
    sd      t4, 0(a0)
    control HEDDLE_CONTROL_EXIT

    kernel  KERNEL_MEET
    li      t0, 1
    amoadd.d zero, t0, (a0)
1:  amoadd.d t0, zero, (a0)
    bltu    t0, a1, 1b
    control HEDDLE_CONTROL_EXIT

    lone_act KERNEL_LOAD, ld t0, 0(a0)
    lone_act KERNEL_STORE, sd a1, 0(a0)
    lone_act KERNEL_ATOMIC, amoadd.d t0, a1, (a0)
    lone_act KERNEL_TRAP, ebreak
    lone_act KERNEL_ILLEGAL, .4byte 0xffffffff
