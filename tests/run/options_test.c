// SPDX-License-Identifier: MIT
#include "tests/support/check_main.h"
#include "tools/heddle/options/options.h"
#include "uapi/support/heddle_size.h"

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static char *parse(struct run_options *options, char **words)
{
    int count = 0;
    while (words[count])
        count++;
    return options_parse(options, count, words);
}

static const struct {
    const char *text;
    uint64_t size;
} sizes[] = {
    {"0", 0},
    {"4096", 4096},
    {"1k", 1024},
    {"512M", 536870912},
    {"2G", 2147483648},
    {"2GiB", 2147483648},
    {"1T", 1099511627776},
    {"3mb", 3145728},
    {"48m", 50331648},
    {"1.5G", 1610612736},
    {".5k", 512},
    {"1.3K", 1331},
    {"48 MiB", 50331648},
    {"4Gi", 4294967296},
    {"100B", 100},
    {"0.0009765625M", 1024},
};

START_TEST(sizes_are_in_powers_of_1024)
{
    uint64_t size;
    ck_assert(heddle_parse_size(sizes[_i].text, &size));
    ck_assert_uint_eq(size, sizes[_i].size);
}
END_TEST

static const char *const bad_sizes[] = {
    "",     "G",   "-1",   " 1G",       "1.5",
    "1,5G", ".G",  "1e3",  "1iB",       "1.5.2G",
    "1X",   "1GG", "0x10", "16777216T", "18446744073709551616",
};

START_TEST(malformed_sizes_are_refused)
{
    uint64_t size;
    ck_assert(!heddle_parse_size(bad_sizes[_i], &size));
}
END_TEST

START_TEST(every_option_reaches_its_field)
{
    char *words[] = {"run",
                     "--compute-units",
                     "256",
                     "--vram=48M",
                     "--threads=3",
                     "--devices",
                     "2",
                     "--memory",
                     "1G",
                     "--cpus=4",
                     "--kernel",
                     "debug",
                     "--share=a=",
                     "--share",
                     "b c",
                     "--trace=x*",
                     "--cpu-model=max",
                     "--verbose",
                     "--",
                     "ls",
                     NULL};
    struct run_options options;
    ck_assert_pstr_eq(parse(&options, words), NULL);
    ck_assert_uint_eq(options.compute_units, 256);
    ck_assert_uint_eq(options.vram, 48 << 20);
    ck_assert_uint_eq(options.threads, 3);
    ck_assert_uint_eq(options.devices, 2);
    ck_assert_uint_eq(options.memory, 1 << 30);
    ck_assert_uint_eq(options.cpus, 4);
    ck_assert_str_eq(options.kernel, "debug");
    ck_assert_str_eq(options.cpu_model, "max");
    ck_assert_uint_eq(options.shares.count, 2);
    ck_assert_str_eq(options.shares.values[0], "a=");
    ck_assert_str_eq(options.shares.values[1], "b c");
    ck_assert_str_eq(options.traces.values[0], "x*");
    ck_assert(options.verbose && !options.hosted);
    ck_assert_str_eq(options.command[0], "ls");
}
END_TEST

START_TEST(options_end_where_the_command_starts)
{
    char *words[] = {"run", "ls", "--verbose", NULL};
    struct run_options options;
    ck_assert_pstr_eq(parse(&options, words), NULL);
    ck_assert(!options.verbose);
    ck_assert_ptr_eq(options.command, &words[1]);
}
END_TEST

static struct {
    char *words[5];
    const char *complaint;
} mistakes[] = {
    {{"run", "--vra=1G"}, "unknown option '--vra=1G'"},
    {{"run", "--vram"}, "--vram needs a value"},
    {{"run", "--share", "--", "ls"}, "--share needs a value"},
    {{"run", "--vram=17M"}, "a multiple of 2M from 16M to 64G, not '17M'"},
    {{"run", "--memory=2048"}, "from 256M"},
    {{"run", "--compute-units=0"}, "from 1 to 256, not '0'"},
    {{"run", "--compute-units=257"}, "from 1 to 256, not '257'"},
    {{"run", "--cpus=2x"}, "not '2x'"},
    {{"run", "--verbose=1"}, "--verbose takes no value"},
    {{"run", "--kernel=x"}, "'newest-debug' or a path"},
    {{"run", "--hosted", "--memory=1G"}, "--memory needs a guest"},
    {{"run", "--share=.", "--hosted"}, "--share needs a guest"},
    {{"run", "--hosted", "--devices=0"}, "--devices 0 needs a guest"},
};

START_TEST(a_mistake_is_named)
{
    struct run_options options;
    char *complaint = parse(&options, mistakes[_i].words);
    ck_assert_msg(complaint && strstr(complaint, mistakes[_i].complaint), "got: %s", complaint);
    free(complaint);
}
END_TEST

START_TEST(repeats_are_bounded)
{
    char *words[MAX_REPEATS + 3] = {"run"};
    for (int i = 1; i <= MAX_REPEATS + 1; i++)
        words[i] = "--share=x";
    struct run_options options;
    ck_assert_pstr_eq(options_parse(&options, MAX_REPEATS + 1, words), NULL);
    ck_assert_pstr_eq(parse(&options, words), "--share may be given 16 times at most");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("options");
    tcase_add_loop_test(tests, sizes_are_in_powers_of_1024, 0, COUNT_OF(sizes));
    tcase_add_loop_test(tests, malformed_sizes_are_refused, 0, COUNT_OF(bad_sizes));
    tcase_add_test(tests, every_option_reaches_its_field);
    tcase_add_test(tests, options_end_where_the_command_starts);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, repeats_are_bounded);
    Suite *suite = suite_create("options");
    suite_add_tcase(suite, tests);
    return suite;
}
