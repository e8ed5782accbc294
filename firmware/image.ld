/* SPDX-License-Identifier: MIT */
/* The image is a struct heddle_fw_header, then the bytes that load at the start of SRAM. */
ENTRY(start)

PHDRS
{
    header PT_LOAD;
    payload PT_LOAD;
}

SECTIONS
{
    /* AT() gives the place in the file. The header is never loaded, so its address is arbitrary. */
    .header 0x1000000 : AT(0) { KEEP(*(.header)) } :header
    .payload 0 : AT(SIZEOF(.header)) {
        *(.text.start)
        *(.text .text.* .rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
        . = ALIGN(8);
    } :payload
    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.* .sbss .sbss.*)
        . = ALIGN(8);
        bss_end = .;
    } :payload
    /DISCARD/ : { *(.eh_frame) }

    payload_offset = LOADADDR(.payload);
    payload_size = SIZEOF(.payload);
}
