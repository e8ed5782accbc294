// SPDX-License-Identifier: MIT
/* The one part of embedded.h that needs Check's runner, which the fuzzers do without. */
#include "tests/device/embedded.h"

static void start_running_card(void)
{
    card_create(2);
    driver_start();
}

TCase *add_running_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);

    tcase_add_checked_fixture(tests, start_running_card, card_destroy);
    suite_add_tcase(suite, tests);
    return tests;
}
