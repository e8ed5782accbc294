/* SPDX-License-Identifier: MIT */
/*
 * Our QEMU with no guest, driven through the qtest line protocol and QMP. Each Check test is a
 * process of its own, and has at most one QEMU, which ends with it. Any surprise fails the test.
 */
#ifndef TESTS_QTEST_QEMU_H
#define TESTS_QTEST_QEMU_H

#include "tests/device/machine.h"

/*
 * Starts a q35 machine with a root port "bridge" at 00:01.0. The arguments, split at spaces, come
 * after that. Returns false if QEMU refused them.
 */
bool qemu_start(const char *arguments);
/* Has QEMU quit, and checks that it did so cleanly. */
void qemu_stop(void);
/* What QEMU has written to its standard error, trace events included. Valid until the next call. */
const char *qemu_log(void);

/* Sends a qtest command, and returns the number in its reply, if there is one. */
uint64_t qtest(const char *format, ...) __attribute__((format(printf, 1, 2)));
uint32_t bus_read32(uint64_t address);
uint64_t bus_read64(uint64_t address);
void bus_write32(uint64_t address, uint32_t value);
void bus_write64(uint64_t address, uint64_t value);

/* Sends a QMP command, and returns its reply or error. Valid until the next command. */
const char *qmp(const char *command, const char *arguments);

#endif
