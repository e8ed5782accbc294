// SPDX-License-Identifier: MIT
/* The line table of a stored executable, whole and with damaged debugging sections. */
#include "compiler/compiler.h"
#include "tests/support/check_main.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static union {
    Elf64_Ehdr header;
    char bytes[8192];
} file;
static size_t file_size;

static void read_executable(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/tests/stable/samples/binaries/version-2.executable",
             getenv("HEDDLE_SOURCE"));
    FILE *stream = fopen(path, "rb");

    ck_assert_ptr_nonnull(stream);
    file_size = fread(file.bytes, 1, sizeof(file), stream);
    fclose(stream);
}

static Elf64_Shdr *section_at(size_t index)
{
    return (Elf64_Shdr *)(file.bytes + file.header.e_shoff) + index;
}

static char *name_of(const Elf64_Shdr *section)
{
    return file.bytes + section_at(file.header.e_shstrndx)->sh_offset + section->sh_name;
}

static Elf64_Shdr *section_named(const char *name)
{
    size_t index = 0;

    while (strcmp(name_of(section_at(index)), name) != 0)
        ck_assert_uint_lt(++index, file.header.e_shnum);
    return section_at(index);
}

static void expect_first_line(const char *name, unsigned number)
{
    struct line_table *table = line_table_open(file.bytes, file_size);
    struct source_line line = line_table_find(table, 0);

    ck_assert_pstr_eq(line.file, name);
    ck_assert_uint_eq(line.number, number);
    line_table_close(table);
}

START_TEST(a_whole_file_has_lines)
{
    expect_first_line("version-2.cl", 6);
}
END_TEST

START_TEST(a_string_ends_with_the_file)
{
    static const char strings_text[] = ".\0source.cl!!";
    Elf64_Shdr *strings = section_named(".debug_line_str");

    strings->sh_offset = file_size;
    strings->sh_size = sizeof(strings_text) - 1; /* without the last zero */
    memcpy(file.bytes + file_size, strings_text, strings->sh_size);
    file_size += strings->sh_size;

    struct line_table *table = line_table_open(file.bytes, file_size);
    const char *name = line_table_find(table, 0).file;

    /* libdw 0.188 takes the unfinished string, and 0.192 refuses it. */
    ck_assert_msg(!name || strcmp(name, "source.cl!!") == 0, "the name ran on: %s", name);
    line_table_close(table);
}
END_TEST

START_TEST(strings_of_another_type_give_no_lines)
{
    section_named(".debug_line_str")->sh_type = SHT_HASH;
    expect_first_line(NULL, 0);
}
END_TEST

START_TEST(a_compressed_section_gives_no_lines)
{
    section_named(".debug_frame")->sh_flags |= SHF_COMPRESSED;
    expect_first_line(NULL, 0);
}
END_TEST

static const char *const foreign_names[] = {".gnu_debugaltlink", ".zdebug_frame"};

START_TEST(a_foreign_debugging_section_gives_no_lines)
{
    Elf64_Shdr *spare = section_named(".riscv.attributes");

    memcpy(name_of(spare), foreign_names[_i], strlen(foreign_names[_i]) + 1);
    spare->sh_type = SHT_PROGBITS;
    expect_first_line(NULL, 0);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("lines");
    tcase_add_checked_fixture(tests, read_executable, NULL);
    tcase_add_test(tests, a_whole_file_has_lines);
    tcase_add_test(tests, a_string_ends_with_the_file);
    tcase_add_test(tests, strings_of_another_type_give_no_lines);
    tcase_add_test(tests, a_compressed_section_gives_no_lines);
    tcase_add_loop_test(tests, a_foreign_debugging_section_gives_no_lines, 0, 2);
    Suite *suite = suite_create("lines");
    suite_add_tcase(suite, tests);
    return suite;
}
