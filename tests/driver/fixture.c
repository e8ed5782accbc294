// SPDX-License-Identifier: MIT
#include "tests/driver/fixture.h"

#include "tests/support/check_main.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#define NOBODY       65534
#define MAX_EXPECTED 4

static struct client first_client;
struct client *const client = &first_client;

static int kernel_log;
static int observer;
static uint64_t vram_free_before;

static struct expectation {
    const char *text;
    bool met;
} expected[MAX_EXPECTED];
static unsigned expected_count;
static bool complaints_allowed;

void allow_kernel_complaints(void)
{
    complaints_allowed = true;
}

void expect_kernel_message(const char *text)
{
    ck_assert_uint_lt(expected_count, MAX_EXPECTED);
    expected[expected_count++].text = text;
}

void allow_kernel_message(const char *text)
{
    expect_kernel_message(text);
    expected[expected_count - 1].met = true;
}

static bool meets_expectation(const char *message)
{
    for (unsigned i = 0; i < expected_count; i++) {
        if (strstr(message, expected[i].text))
            return expected[i].met = true;
    }
    return false;
}

/* The kernel remarks on slow timers and workers when the host is busy. */
static bool blames_the_host(const char *message)
{
    return strstr(message, "hrtimer: interrupt took") || strstr(message, "hogged CPU") ||
           strstr(message, "clocksource") || strstr(message, "sched: DL replenish lagged");
}

static void check_kernel_log(void)
{
    char record[2048];
    ssize_t size;

    while ((size = read(kernel_log, record, sizeof(record) - 1)) > 0 ||
           (complaints_allowed && errno == EPIPE)) {
        if (size < 0)
            continue;
        record[size] = '\0';
        record[strcspn(record, "\n")] = '\0';
        bool is_warning = LOG_PRI(strtol(record, NULL, 10)) <= LOG_WARNING;
        if (!meets_expectation(record) && is_warning && !complaints_allowed &&
            !blames_the_host(record))
            ck_abort_msg("the kernel logged: %s", record);
    }
    ck_assert_int_eq(errno, EAGAIN);
    for (unsigned i = 0; i < expected_count; i++)
        ck_assert_msg(expected[i].met, "the kernel did not log: %s", expected[i].text);
}

static void set_up(void)
{
    kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
    ck_assert_msg(kernel_log >= 0, "/dev/kmsg: %s", strerror(errno));
    lseek(kernel_log, 0, SEEK_END);

    observer = open("/dev/accel/accel0", O_RDWR);
    vram_free_before = card_info(observer).vram_free;
    first_client = client_open(0);
}

void close_everything(void)
{
    unmap_all_buffers();
    closefrom(observer + 1);
}

static void tear_down(void)
{
    close_everything();
    check_kernel_log();
    ck_assert_uint_eq(card_info(observer).vram_free, vram_free_before);
}

void become_nobody(void)
{
    ck_assert_int_eq(setuid(NOBODY), 0);
}

TCase *add_group(Suite *suite, const char *name)
{
    TCase *group = tcase_create(name);
    tcase_add_checked_fixture(group, set_up, tear_down);
    suite_add_tcase(suite, group);
    return group;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("driver");

    add_rejection_tests(suite);
    add_buffer_tests(suite);
    add_userptr_tests(suite);
    add_bind_tests(suite);
    add_queue_tests(suite);
    add_fence_tests(suite);
    add_long_running_tests(suite);
    add_eviction_tests(suite);
    add_svm_tests(suite);
    add_prime_tests(suite);
    add_fault_tests(suite);
    add_isolation_tests(suite);
    add_report_tests(suite);
    add_recovery_tests(suite);
    add_injected_tests(suite);
    add_allocation_tests(suite);
    return suite;
}
