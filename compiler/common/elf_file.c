// SPDX-License-Identifier: MIT
#include "compiler/common/elf_file.h"

#include "uapi/heddle_binary.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

Elf *elf_file_open(void *data, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);

    Elf *elf = elf_memory(data, size);
    GElf_Ehdr header;
    if (elf && gelf_getehdr(elf, &header) && header.e_machine == EM_RISCV &&
        header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB)
        return elf;
    elf_end(elf);
    return NULL;
}

const char *elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0 || !gelf_getshdr(section, header))
        return NULL;
    return elf_strptr(elf, names, header->sh_name);
}

Elf_Data *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr found;
        const char *found_name = elf_section_name(elf, section, &found);
        if (!found_name || strcmp(found_name, name) != 0)
            continue;
        if (header)
            *header = found;
        Elf_Data *data = elf_getdata(section, NULL);
        return data && data->d_buf ? data : NULL;
    }
    return NULL;
}

bool elf_file_note(Elf *elf, size_t *offset, size_t *size)
{
    GElf_Shdr section;
    Elf_Data *data = elf_file_section(elf, HEDDLE_NOTE_SECTION, &section);
    GElf_Nhdr note;
    size_t owner;
    size_t descriptor;
    if (!data || !gelf_getnote(data, 0, &note, &owner, &descriptor))
        return false;
    *offset = section.sh_offset + descriptor;
    *size = note.n_descsz;
    return note.n_type == HEDDLE_NOTE_TYPE && note.n_namesz == sizeof(HEDDLE_NOTE_OWNER) &&
           memcmp((char *)data->d_buf + owner, HEDDLE_NOTE_OWNER, note.n_namesz) == 0;
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = ((const struct elf_symbol *)left)->address;
    uint64_t b = ((const struct elf_symbol *)right)->address;
    return (a > b) - (a < b);
}

struct elf_symbol *elf_file_functions(Elf *elf, size_t *count)
{
    *count = 0;
    GElf_Shdr section;
    Elf_Data *data = elf_file_section(elf, ".symtab", &section);
    if (!data)
        return NULL;
    struct elf_symbol *symbols = calloc(data->d_size / sizeof(Elf64_Sym) + 1, sizeof(*symbols));
    if (!symbols)
        return NULL;

    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        const char *name = elf_strptr(elf, section.sh_link, symbol.st_name);
        if (name)
            symbols[(*count)++] = (struct elf_symbol){name, symbol.st_value};
    }
    qsort(symbols, *count, sizeof(*symbols), compare_addresses);
    return symbols;
}

const char *elf_function_at(const struct elf_symbol *functions, size_t count, uint64_t address)
{
    struct elf_symbol key = {.address = address};
    const struct elf_symbol *found =
        count ? bsearch(&key, functions, count, sizeof(key), compare_addresses) : NULL;
    return found ? found->name : NULL;
}

uint64_t file_checksum(const void *data, size_t size, size_t checksum_offset)
{
    size_t after = checksum_offset + sizeof(uint64_t);
    return XXH3_64bits_withSeed((const char *)data + after, size - after,
                                XXH3_64bits(data, checksum_offset));
}

void file_seal(void *data, size_t size, size_t checksum_offset)
{
    uint64_t checksum = file_checksum(data, size, checksum_offset);
    memcpy((char *)data + checksum_offset, &checksum, sizeof(checksum));
}
