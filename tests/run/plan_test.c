// SPDX-License-Identifier: MIT
/* What the host works out before a boot. */
#include "qemu-device/guest/protocol/path.h"
#include "qemu-device/guest/protocol/plan.h"
#include "qemu-device/guest/protocol/protocol.h"
#include "tests/support/check_main.h"
#include "tools/heddle/machine/folders.h"
#include "tools/heddle/machine/machine.h"

#include <stdlib.h>
#include <string.h>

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

static bool is_writable_from(const char *directory, const char *folder)
{
    struct buffer plan = {0};
    const char *path = NULL;

    clearenv();
    folders_choose(&plan, directory, &(struct option_list){0});
    while ((path = plan_next(&plan, PLAN_WRITABLE, path)) && strcmp(path, folder) != 0)
        continue;
    bool found = path;
    buffer_free(&plan);
    return found;
}

START_TEST(the_temporary_folders_are_the_hosts)
{
    ck_assert(is_writable_from("/usr", "/tmp"));
    ck_assert(is_writable_from("/usr", "/var/tmp"));
    ck_assert(!is_writable_from("/usr", "/dev/shm"));
}
END_TEST

START_TEST(the_kernels_folders_are_not_shared)
{
    ck_assert(!is_writable_from("/proc", "/proc"));
    ck_assert(!is_writable_from("/dev", "/dev"));
    ck_assert(is_writable_from("/dev/shm", "/dev/shm"));
    ck_assert(is_writable_from("/run/media", "/run/media"));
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
    tcase_add_test(tests, the_temporary_folders_are_the_hosts);
    tcase_add_test(tests, the_kernels_folders_are_not_shared);
    tcase_add_test(tests, a_plan_tells_keys_from_values);
    tcase_add_test(tests, commas_cannot_add_an_option_for_qemu);
    Suite *suite = suite_create("plan");
    suite_add_tcase(suite, tests);
    return suite;
}
