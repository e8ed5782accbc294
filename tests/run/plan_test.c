// SPDX-License-Identifier: MIT
/* What the host works out before a boot. */
#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"
#include "tests/support/check_main.h"
#include "tools/heddle/machine/folders.h"
#include "tools/heddle/machine/machine.h"

#include <stdlib.h>

START_TEST(a_path_is_within_whole_names_only)
{
    ck_assert(path_is_within("/a/b", "/a"));
    ck_assert(path_is_within("/a", "/a"));
    ck_assert(path_is_within("/a", "/"));
    ck_assert(path_is_within("/", "/"));
    ck_assert(!path_is_within("/ab", "/a"));
    ck_assert(!path_is_within("/a", "/a/b"));
}
END_TEST

START_TEST(a_folder_set_keeps_the_outermost)
{
    static struct folder_set set;
    folder_set_add(&set, "/a/b");
    folder_set_add(&set, "/ab");
    folder_set_add(&set, "/a/c");
    folder_set_add(&set, "/a");
    folder_set_add(&set, "/a/d");
    ck_assert_uint_eq(set.count, 2);
    ck_assert_str_eq(set.paths[0], "/ab");
    ck_assert_str_eq(set.paths[1], "/a");
}
END_TEST

static const struct folders *choose_from(const char *directory)
{
    static struct folders folders;
    clearenv();
    folders_choose(&folders, directory, &(struct option_list){0});
    return &folders;
}

START_TEST(a_shared_folder_is_not_scratch)
{
    const struct folders *folders = choose_from("/");
    ck_assert_uint_eq(folders->shares.count, 1);
    ck_assert_uint_eq(folders->scratch.count, 1);
    ck_assert_str_eq(folders->scratch.paths[0], "/dev/shm");
}
END_TEST

START_TEST(the_kernels_folders_are_not_shared)
{
    ck_assert_uint_eq(choose_from("/proc")->shares.count, 0);
    ck_assert_uint_eq(choose_from("/dev")->shares.count, 0);
    ck_assert_uint_eq(choose_from("/dev/shm")->shares.count, 1);
}
END_TEST

START_TEST(a_plan_tells_keys_from_values)
{
    struct buffer plan = {0};
    plan_add(&plan, "other", "key");
    plan_add(&plan, "key", "");
    plan_add(&plan, "key", "two\nlines");
    const char *value = plan_next(&plan, "key", NULL);
    ck_assert_pstr_eq(value, "");
    value = plan_next(&plan, "key", value);
    ck_assert_pstr_eq(value, "two\nlines");
    ck_assert_ptr_null(plan_next(&plan, "key", value));
    buffer_free(&plan);
}
END_TEST

START_TEST(commas_cannot_add_an_option_for_qemu)
{
    char *escaped = machine_escape(",a,,readonly=off,");
    ck_assert_str_eq(escaped, ",,a,,,,readonly=off,,");
    free(escaped);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("plan");
    tcase_add_test(tests, a_path_is_within_whole_names_only);
    tcase_add_test(tests, a_folder_set_keeps_the_outermost);
    tcase_add_test(tests, a_shared_folder_is_not_scratch);
    tcase_add_test(tests, the_kernels_folders_are_not_shared);
    tcase_add_test(tests, a_plan_tells_keys_from_values);
    tcase_add_test(tests, commas_cannot_add_an_option_for_qemu);
    Suite *suite = suite_create("plan");
    suite_add_tcase(suite, tests);
    return suite;
}
