// SPDX-License-Identifier: MIT
#include "compiler/common/elf_file.h"

#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#define INSTRUCTION_SIZE 4

struct line_table {
    char *file;
    Elf *elf;
    Dwarf *dwarf;
    uint64_t code_offset;
    /* One for each instruction. */
    struct source_line *lines;
    size_t count;
};

/* An instruction that was moved or merged has the number 0. It counts as the line after it. */
static void read_unit(struct line_table *table, Dwarf_Die *unit)
{
    struct source_line current = {0};
    uint64_t next = 0;
    bool is_open = false;
    Dwarf_Lines *rows;
    size_t count;

    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        const char *file = dwarf_linesrc(row, NULL, NULL);
        Dwarf_Addr address;
        bool is_end;
        int number;

        if (dwarf_lineaddr(row, &address) || dwarf_lineno(row, &number) ||
            dwarf_lineendsequence(row, &is_end))
            return;
        while (file && strncmp(file, "./", 2) == 0)
            file += 2;

        uint64_t index = (address - table->code_offset) / INSTRUCTION_SIZE;
        struct source_line line = {number > 0 ? file : NULL, number};
        if (!is_open)
            next = index;
        is_open = !is_end;
        for (; (current.file || line.file) && next < index && next < table->count; next++)
            table->lines[next] = current.file ? current : line;
        current = is_end ? (struct source_line){0} : line;
    }
}

static void read_units(struct line_table *table)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die top;

    while (dwarf_get_units(table->dwarf, unit, &unit, NULL, NULL, &top, NULL) == 0)
        read_unit(table, &top);
}

/*
 * libdw 0.188 reads a string past its section's end, and opens any file that .gnu_debugaltlink
 * names. So it gets only sections that libelf leaves in our copy, which ends with a zero.
 */
static bool is_plain_dwarf(Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = elf_section_name(elf, section, &header);

        if (!name)
            return false;
        if (!strstr(name, "debug"))
            continue;
        if (strstr(name, ".debug_") != name || header.sh_type != SHT_PROGBITS ||
            header.sh_flags & SHF_COMPRESSED)
            return false;
    }
    return true;
}

struct line_table *line_table_open(const void *data, size_t size)
{
    struct line_table *table = calloc(1, sizeof(*table));
    GElf_Shdr text;

    if (!table)
        return NULL;
    table->file = calloc(size + 1, 1);
    table->elf = table->file ? elf_file_open(memcpy(table->file, data, size), size) : NULL;
    if (!table->elf || !elf_file_section(table->elf, ".text", &text) || text.sh_size > size ||
        !is_plain_dwarf(table->elf))
        return table;
    table->code_offset = text.sh_addr;
    table->dwarf = dwarf_begin_elf(table->elf, DWARF_C_READ, NULL);
    table->lines = calloc(text.sh_size / INSTRUCTION_SIZE + 1, sizeof(*table->lines));
    if (table->dwarf && table->lines) {
        table->count = text.sh_size / INSTRUCTION_SIZE;
        read_units(table);
    }
    return table;
}

void line_table_close(struct line_table *table)
{
    if (!table)
        return;
    free(table->lines);
    dwarf_end(table->dwarf);
    elf_end(table->elf);
    free(table->file);
    free(table);
}

struct source_line line_table_find(const struct line_table *table, uint64_t offset)
{
    uint64_t index = offset / INSTRUCTION_SIZE;

    return table && index < table->count ? table->lines[index] : (struct source_line){0};
}
