/* SPDX-License-Identifier: MIT */
/*
 * What surrounds every test. It runs as root, in a guest with two cards of 64 MiB, and fails if
 * the kernel logs an unexpected warning or if the first card's VRAM has leaked.
 */
#ifndef HEDDLE_TESTS_DRIVER_FIXTURE_H
#define HEDDLE_TESTS_DRIVER_FIXTURE_H

#include "tests/driver/jobs.h"

#define VRAM_SIZE (64 * MIB)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A fresh client of the first card. */
extern struct client *const client;

TCase *add_group(Suite *suite, const char *name);

/* The test must make the kernel log this text, and may do so at any level. */
void expect_kernel_message(const char *text);
void allow_kernel_message(const char *text);
/* Any message may come. A WARN() or a sanitizer's report still fails `heddle run`. */
void allow_kernel_complaints(void);
/* Closes every file and mapping that the test has opened, the client's too. */
void close_everything(void);
void become_nobody(void);

void add_allocation_tests(Suite *suite);
void add_bind_tests(Suite *suite);
void add_buffer_tests(Suite *suite);
void add_eviction_tests(Suite *suite);
void add_fault_tests(Suite *suite);
void add_fence_tests(Suite *suite);
void add_injected_tests(Suite *suite);
void add_isolation_tests(Suite *suite);
void add_long_running_tests(Suite *suite);
void add_prime_tests(Suite *suite);
void add_queue_tests(Suite *suite);
void add_recovery_tests(Suite *suite);
void add_rejection_tests(Suite *suite);
void add_report_tests(Suite *suite);
void add_svm_tests(Suite *suite);
void add_userptr_tests(Suite *suite);

#endif
