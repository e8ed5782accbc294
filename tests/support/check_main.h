/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_TESTS_CHECK_MAIN_H
#define HEDDLE_TESTS_CHECK_MAIN_H

#include <check.h>

/* Each test program defines this; the shared main() runs it and prints TAP. */
Suite *test_suite(void);

#endif
