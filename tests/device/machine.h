/* SPDX-License-Identifier: MIT */
/* A machine with one card. There are two: embedded.c holds the model, and tests/qtest runs QEMU. */
#ifndef TESTS_DEVICE_MACHINE_H
#define TESTS_DEVICE_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MIB            (UINT64_C(1) << 20)
#define GUEST_RAM_SIZE (64 * MIB)

/* An offset into the guest's RAM is a bus address. */
extern uint8_t *guest_ram;

uint64_t reg_read(uint32_t reg);
void reg_write(uint32_t reg, uint64_t value);

uint64_t vram_read(uint64_t offset);
void vram_write(uint64_t offset, uint64_t value);

/* Whether this interrupt has come since the last call. */
bool take_interrupt(unsigned vector);

/* Waits for a complaint with this text in it. It must come after the last one that was expected. */
void expect_complaint(const char *text);
/* Checks that there has been none since then. */
void expect_no_complaint(void);

#endif
