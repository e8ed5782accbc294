// SPDX-License-Identifier: MIT
/* The object comes straight from LLVM, with one function and its constants: this is all it needs.
 */
#include "qemu-device/jit/translator/backend.h"
#include "qemu-device/jit/translator/task.h"

#include <elf.h>
#include <string.h>

struct object {
    const char *file;
    const Elf64_Shdr *sections;
    /* Where each section goes. */
    uint32_t *offsets;
    struct machine_code code;
};

static void relocate(const struct object *object, const Elf64_Shdr *table)
{
    const Elf64_Rela *relocations = (const Elf64_Rela *)(object->file + table->sh_offset);
    const Elf64_Sym *symbols =
        (const Elf64_Sym *)(object->file + object->sections[table->sh_link].sh_offset);

    for (size_t i = 0; i < table->sh_size / sizeof(*relocations); i++) {
        const Elf64_Rela *relocation = &relocations[i];
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
        uint64_t place = object->offsets[table->sh_info] + relocation->r_offset;

        if (ELF64_R_TYPE(relocation->r_info) != R_X86_64_PC32 || symbol->st_shndx == SHN_UNDEF ||
            symbol->st_shndx >= SHN_LORESERVE)
            task_refuse("its machine code needs a library");

        uint32_t distance =
            object->offsets[symbol->st_shndx] + symbol->st_value + relocation->r_addend - place;
        memcpy(object->code.bytes + place, &distance, sizeof(distance));
    }
}

struct machine_code link_object(const char *file, size_t size)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    struct object object = {file,
                            (const Elf64_Shdr *)(file + header->e_shoff),
                            task_allocate(header->e_shnum, sizeof(uint32_t)),
                            {0}};

    for (unsigned i = 0; i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &object.sections[i];

        if (!(section->sh_flags & SHF_ALLOC))
            continue;
        if (section->sh_flags & SHF_WRITE || section->sh_offset + section->sh_size > size)
            task_refuse("its machine code has variables");
        object.offsets[i] = (object.code.size + section->sh_addralign - 1) & -section->sh_addralign;
        object.code.size = object.offsets[i] + section->sh_size;
        if (section->sh_flags & SHF_EXECINSTR && section->sh_size)
            object.code.entry = object.offsets[i];
    }
    object.code.bytes = task_allocate(object.code.size, 1);
    for (unsigned i = 0; i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &object.sections[i];

        if (section->sh_flags & SHF_ALLOC)
            memcpy(object.code.bytes + object.offsets[i], file + section->sh_offset,
                   section->sh_size);
    }
    for (unsigned i = 0; i < header->e_shnum; i++) {
        if (object.sections[i].sh_type == SHT_RELA)
            relocate(&object, &object.sections[i]);
    }
    return object.code;
}
