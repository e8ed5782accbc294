// SPDX-License-Identifier: MIT
/* The table, the decoder and the disassembler, against LLVM's assembler. */
#include "qemu-device/isa/disassemble.h"
#include "tests/isa/engines.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define SAMPLES 20

static uint32_t random_encoding(enum isa_op op)
{
    const struct isa_info *info = isa_info(op);
    uint32_t word;

    do
        word = info->match | ((uint32_t)random_bits() & ~info->mask);
    while (isa_decode(word).op == ISA_ILLEGAL);
    return word;
}

static void run_tool(char *const *arguments, FILE *input, FILE *output)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status;

    ck_assert_int_eq(fseek(input, 0, SEEK_SET), 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    ck_assert_int_eq(posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ), 0);
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
}

START_TEST(llvm_assembles_the_disassembly_to_the_same_words)
{
    FILE *text = tmpfile(), *object = tmpfile(), *bytes = tmpfile();

    ck_assert(text && object && bytes);
    for (enum isa_op op = ISA_ILLEGAL + 1; op < ISA_HD_ID; op++) {
        for (unsigned i = 0; i < SAMPLES; i++) {
            uint32_t word = random_encoding(op);

            /* At address 0, a target is the offset that LLVM expects. */
            ck_assert_uint_eq(isa_decode(word).op, op);
            fprintf(text, "%s\n", isa_disassemble(word, 0).text);
            program.words[program.count++] = word;
        }
    }
    fflush(text);
    run_tool((char *[]){"llvm-mc-22", "-triple=riscv64", "-filetype=obj",
                        "-mattr=+m,+a,+f,+d,+zfh,+zfa,+zba,+zbb,+zicond", NULL},
             text, object);
    run_tool((char *[]){"llvm-objcopy-22", "-O", "binary", "-j", ".text", "-", "-", NULL}, object,
             bytes);

    ck_assert_int_eq(fseek(bytes, 0, SEEK_SET), 0);
    for (uint32_t i = 0, word; i < program.count; i++) {
        ck_assert_uint_eq(fread(&word, sizeof(word), 1, bytes), 1);
        ck_assert_msg(word == program.words[i], "%#x, shown as '%s', assembles to %#x",
                      program.words[i], isa_disassemble(program.words[i], 0).text, word);
    }
}
END_TEST

START_TEST(no_word_matches_two_rows)
{
    for (enum isa_op a = ISA_ILLEGAL + 1; a < ISA_OP_COUNT; a++) {
        for (enum isa_op b = a + 1; b < ISA_OP_COUNT; b++) {
            const struct isa_info *first = isa_info(a), *second = isa_info(b);

            if (!((first->match ^ second->match) & first->mask & second->mask))
                ck_abort_msg("%s overlaps %s", first->mnemonic, second->mnemonic);
        }
    }
}
END_TEST

static void check_text(uint32_t word, const char *expected)
{
    struct isa_text shown = isa_disassemble(word, 0);

    ck_assert_str_eq(shown.text, expected);
}

START_TEST(custom_instructions_have_names)
{
    check_text(0x0050050b, "hd.id a0, local.y");
    check_text(0x0010100b, "hd.barrier");
    check_text(0x00c5a50b, "hd.shuffle a0, a1, a2");
    check_text(0x0605c50b, "hd.sin fa0, fa1");
    ck_assert_uint_eq(isa_decode(0x0030050b).op, ISA_ILLEGAL);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("encoding");
    TCase *table = tcase_create("table");

    tcase_add_test(table, llvm_assembles_the_disassembly_to_the_same_words);
    tcase_add_test(table, no_word_matches_two_rows);
    tcase_add_test(table, custom_instructions_have_names);
    suite_add_tcase(suite, table);
    return suite;
}
