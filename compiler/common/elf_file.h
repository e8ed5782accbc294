/* SPDX-License-Identifier: MIT */
/* Finding things in an ELF file in memory, and the checksum that every binary carries. */
#ifndef HEDDLE_COMPILER_ELF_FILE_H
#define HEDDLE_COMPILER_ELF_FILE_H

#include "compiler/compiler.h"

#include <gelf.h>

/* NULL unless the bytes are a little-endian RV64 file. They must outlive it; call elf_end(). */
Elf *elf_file_open(void *data, size_t size);

/* A section's name, and its header. NULL if either is damaged. */
const char *elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

/* The contents of a section, and its header if wanted. NULL if it is absent or damaged. */
Elf_Data *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header);

/* Where in the file the descriptor of Heddle's note lies. */
bool elf_file_note(Elf *elf, size_t *offset, size_t *size);

struct elf_symbol {
    const char *name;
    uint64_t address;
};

/* The functions, in order of address. The caller frees the array. */
struct elf_symbol *elf_file_functions(Elf *elf, size_t *count);
const char *elf_function_at(const struct elf_symbol *functions, size_t count, uint64_t address);

/* The checksum of a file that keeps it in the 8 bytes at an offset. */
uint64_t file_checksum(const void *data, size_t size, size_t checksum_offset);
void file_seal(void *data, size_t size, size_t checksum_offset);

#endif
