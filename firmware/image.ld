/* SPDX-License-Identifier: MIT */
/* The image is a struct heddle_fw_header, then the bytes that load at the start of SRAM. */
ENTRY(start)

SECTIONS
{
    .payload 0 : AT(payload_offset) {
        *(.text.start)
        *(.text .text.* .rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
        . = ALIGN(8);
    }
    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.* .sbss .sbss.*)
        . = ALIGN(8);
        bss_end = .;
    }
    .header 0x1000000 : AT(0) { KEEP(*(.header)) }
    /DISCARD/ : { *(.eh_frame) }

    payload_offset = SIZEOF(.header);
    payload_size = SIZEOF(.payload);
}
