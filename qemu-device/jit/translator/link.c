// SPDX-License-Identifier: MIT
/* Lays out and relocates LLVM's object file, which has only functions and constants. The first
 * function is the entry. */
#include "qemu-device/jit/translator/backend.h"
#include "qemu-device/jit/translator/task.h"

#include <gelf.h>
#include <string.h>

struct object {
    Elf *elf;
    size_t section_count;
    /* Where each section goes. */
    uint32_t *offsets;
    struct machine_code code;
};

static _Noreturn void refuse(const struct object *object, const char *reason)
{
    elf_end(object->elf);
    task_refuse(HEDDLE_REASON_LLVM, reason);
}

static Elf_Data *section_at(const struct object *object, size_t index, GElf_Shdr *header)
{
    Elf_Scn *section = elf_getscn(object->elf, index);
    Elf_Data *data = gelf_getshdr(section, header) ? elf_getdata(section, NULL) : NULL;

    if (!data)
        refuse(object, "its object file cannot be read");
    return data;
}

static void lay_out(struct object *object)
{
    for (size_t i = 1; i < object->section_count; i++) {
        GElf_Shdr section;

        section_at(object, i, &section);
        if (!(section.sh_flags & SHF_ALLOC))
            continue;
        if (section.sh_flags & SHF_WRITE)
            refuse(object, "its machine code has variables");
        object->offsets[i] = (object->code.size + section.sh_addralign - 1) & -section.sh_addralign;
        object->code.size = object->offsets[i] + section.sh_size;
        if (section.sh_flags & SHF_EXECINSTR && section.sh_size)
            object->code.entry = object->offsets[i];
    }
}

static void relocate(const struct object *object, const GElf_Shdr *table, Elf_Data *relocations)
{
    Elf_Data *symbols = section_at(object, table->sh_link, &(GElf_Shdr){0});
    GElf_Rela relocation;
    GElf_Sym symbol;

    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        if (GELF_R_TYPE(relocation.r_info) != R_X86_64_PC32 ||
            !gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol) ||
            symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= object->section_count)
            refuse(object, "its machine code needs a library");

        uint64_t place = object->offsets[table->sh_info] + relocation.r_offset;
        uint32_t distance =
            object->offsets[symbol.st_shndx] + symbol.st_value + relocation.r_addend - place;
        memcpy(object->code.bytes + place, &distance, sizeof(distance));
    }
}

struct machine_code link_object(char *file, size_t size)
{
    elf_version(EV_CURRENT);
    struct object object = {.elf = elf_memory(file, size)};
    GElf_Shdr section;

    if (elf_getshdrnum(object.elf, &object.section_count) != 0 || !object.elf)
        refuse(&object, "its object file cannot be read");
    object.offsets = task_allocate(object.section_count, sizeof(*object.offsets));
    lay_out(&object);
    object.code.bytes = task_allocate(object.code.size, 1);
    for (size_t i = 1; i < object.section_count; i++) {
        Elf_Data *data = section_at(&object, i, &section);

        if (section.sh_flags & SHF_ALLOC && data->d_buf)
            memcpy(object.code.bytes + object.offsets[i], data->d_buf, data->d_size);
    }
    for (size_t i = 1; i < object.section_count; i++) {
        Elf_Data *data = section_at(&object, i, &section);

        if (section.sh_type == SHT_RELA)
            relocate(&object, &section, data);
    }
    elf_end(object.elf);
    return object.code;
}
