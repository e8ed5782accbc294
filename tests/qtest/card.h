/* SPDX-License-Identifier: MIT */
/* A card in QEMU, set up as a BIOS would. With qemu.c, this is a tests/device/machine.h. */
#ifndef TESTS_QTEST_CARD_H
#define TESTS_QTEST_CARD_H

#include "tests/device/driver.h"
#include "tests/qtest/qemu.h"

#include <linux/pci_regs.h>

/* Functions, as bus << 8 | devfn. */
#define ROOT_PORT 0x008
#define CARD      0x100

#define CARD_DEVICE "-device heddle,id=card,bus=bridge"

/* Where the BARs are put. */
#define REGS_BASE UINT64_C(0xe0000000)
#define MSIX_BASE UINT64_C(0xe0100000)
#define VRAM_BASE (UINT64_C(1) << 36)

/* MSI-X messages land in RAM, here, as one 32-bit word a vector. */
#define MESSAGE_BASE 0x1000

uint32_t config_read(unsigned function, unsigned offset, unsigned size);
void config_write(unsigned function, unsigned offset, unsigned size, uint32_t value);
unsigned find_capability(unsigned function, unsigned id);

/* Opens a root port to the function behind it, with a window for VRAM. */
void configure_port(unsigned port, unsigned function, uint64_t vram_base);
void place_vram(unsigned function, uint64_t base);
void function_reset(unsigned function);
/* How many cards QEMU holds VRAM for. */
unsigned count_vram_blocks(void);

/* Starts QEMU, whose arguments include a CARD_DEVICE, and configures the card. */
void card_start(const char *arguments);
/* Assigns the bridge's windows and the BARs, and enables DMA and MSI-X. Resets undo this. */
void card_configure(void);
void card_set_bus_master(bool enabled);
void card_mask_vector(unsigned vector, bool masked);
void card_function_reset(void);
/* Powers the slot off, which removes the card. */
void card_unplug(void);

#endif
