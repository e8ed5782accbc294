// SPDX-License-Identifier: MIT
/* What the System V ABI lets a helper overwrite is saved around its call. Only the flags are lost.
 */
#include "qemu-device/jit/runner.h"

#define SCALARS  "rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11"
#define REVERSED "r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax"
#define LOW_16   "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
#define ALL_32   LOW_16 ", 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31"
#define MASKS    "0, 1, 2, 3, 4, 5, 6, 7"

#define FOR_EACH(list, line) ".irp r, " list "\n" line "\n.endr\n"

/* clang-format off */
#define TRAMPOLINE(save, restore)                                                                  \
    __asm__(FOR_EACH(SCALARS ", rbp", "push %\\r")                                                 \
            "mov %rsp, %rbp\n"                                                                     \
            "sub $33 * 64, %rsp\n"                                                                 \
            "and $-64, %rsp\n"                                                                     \
            save                                                                                   \
            "vzeroupper\n"                                                                         \
            "call *%rax\n"                                                                         \
            restore                                                                                \
            "mov %rbp, %rsp\n"                                                                     \
            FOR_EACH("rbp, " REVERSED, "pop %\\r")                                                 \
            "ret\n")

__attribute__((naked)) void jit_trampoline_avx2(void)
{
    TRAMPOLINE(FOR_EACH(LOW_16, "vmovdqa %ymm\\r, 32 * \\r(%rsp)"),
               FOR_EACH(LOW_16, "vmovdqa 32 * \\r(%rsp), %ymm\\r"));
}

__attribute__((naked, target("avx512bw"))) void jit_trampoline_avx512(void)
{
    TRAMPOLINE(FOR_EACH(ALL_32, "vmovdqa64 %zmm\\r, 64 * \\r(%rsp)")
               FOR_EACH(MASKS, "kmovq %k\\r, 2048 + 8 * \\r(%rsp)"),
               FOR_EACH(ALL_32, "vmovdqa64 64 * \\r(%rsp), %zmm\\r")
               FOR_EACH(MASKS, "kmovq 2048 + 8 * \\r(%rsp), %k\\r"));
}
/* clang-format on */
