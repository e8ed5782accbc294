// SPDX-License-Identifier: MIT
/* What comes before C can run: the image's header, a stack and zeroed variables. */
#include "firmware/main.h"
#include "uapi/heddle_firmware.h"
#include "uapi/heddle_regs.h"

#include <stdint.h>

#define QUOTE(text) #text
#define TEXT(macro) QUOTE(macro)

/* A struct heddle_fw_header. It is in assembly because only the linker knows the sizes. */
// clang-format off
__asm__(".pushsection .header, \"a\"\n"
        ".4byte " TEXT(HEDDLE_FW_MAGIC) "\n"
        ".2byte " TEXT(HEDDLE_FW_MAJOR) ", " TEXT(HEDDLE_FW_MINOR) "\n"
        ".4byte payload_offset, payload_size, start, 0\n"
        ".popsection\n");

__asm__(".pushsection .text.start, \"ax\"\n"
        ".globl start\n"
        "start: li sp, " TEXT(HEDDLE_SRAM_SIZE) "\n"
        "       j boot\n"
        ".popsection\n");
// clang-format on

extern uint64_t bss_start[], bss_end[];

_Noreturn void boot(void)
{
    for (uint64_t *word = bss_start; word != bss_end; word++)
        *word = 0;
    firmware_main();
}
