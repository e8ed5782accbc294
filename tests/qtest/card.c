// SPDX-License-Identifier: MIT
#include "tests/qtest/card.h"

#define MESSAGE_DATA 0xabc0

static char select_config(unsigned function, unsigned offset, unsigned size)
{
    qtest("outl 0xcf8 %#x", 0x80000000 | function << 8 | (offset & ~3u));
    return "bwl"[size / 2];
}

uint32_t config_read(unsigned function, unsigned offset, unsigned size)
{
    return qtest("in%c %#x", select_config(function, offset, size), 0xcfc + offset % 4);
}

void config_write(unsigned function, unsigned offset, unsigned size, uint32_t value)
{
    qtest("out%c %#x %#x", select_config(function, offset, size), 0xcfc + offset % 4, value);
}

unsigned find_capability(unsigned function, unsigned id)
{
    unsigned offset = config_read(function, PCI_CAPABILITY_LIST, 1);
    while (offset && config_read(function, offset + PCI_CAP_LIST_ID, 1) != id)
        offset = config_read(function, offset + PCI_CAP_LIST_NEXT, 1);
    ck_assert_msg(offset, "function %#x lacks capability %#x", function, id);
    return offset;
}

uint64_t reg_read(uint32_t reg)
{
    return bus_read64(REGS_BASE + reg);
}

void reg_write(uint32_t reg, uint64_t value)
{
    bus_write64(REGS_BASE + reg, value);
}

uint64_t vram_read(uint64_t offset)
{
    return bus_read64(VRAM_BASE + offset);
}

void vram_write(uint64_t offset, uint64_t value)
{
    bus_write64(VRAM_BASE + offset, value);
}

void configure_port(unsigned port, unsigned function, uint64_t vram_base)
{
    config_write(port, PCI_SECONDARY_BUS, 1, function >> 8);
    config_write(port, PCI_SUBORDINATE_BUS, 1, function >> 8);
    config_write(port, PCI_PREF_MEMORY_BASE, 2, 0);
    config_write(port, PCI_PREF_MEMORY_LIMIT, 2, 0xfff0);
    config_write(port, PCI_PREF_BASE_UPPER32, 4, vram_base >> 32);
    config_write(port, PCI_PREF_LIMIT_UPPER32, 4, (vram_base + HEDDLE_MAX_VRAM_SIZE - 1) >> 32);
    config_write(port, PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
}

void place_vram(unsigned function, uint64_t base)
{
    config_write(function, PCI_BASE_ADDRESS_0 + 4 * HEDDLE_BAR_VRAM, 4, (uint32_t)base);
    config_write(function, PCI_BASE_ADDRESS_1 + 4 * HEDDLE_BAR_VRAM, 4, base >> 32);
}

static uint64_t vector_entry(unsigned vector)
{
    return MSIX_BASE + vector * PCI_MSIX_ENTRY_SIZE;
}

void card_mask_vector(unsigned vector, bool masked)
{
    bus_write32(vector_entry(vector) + PCI_MSIX_ENTRY_VECTOR_CTRL, masked);
}

static void enable_msix(void)
{
    for (unsigned vector = 0; vector < HEDDLE_IRQ_COUNT; vector++) {
        bus_write32(vector_entry(vector) + PCI_MSIX_ENTRY_LOWER_ADDR, MESSAGE_BASE + 4 * vector);
        bus_write32(vector_entry(vector) + PCI_MSIX_ENTRY_DATA, MESSAGE_DATA + vector);
        card_mask_vector(vector, false);
    }
    config_write(CARD, find_capability(CARD, PCI_CAP_ID_MSIX) + PCI_MSIX_FLAGS, 2,
                 PCI_MSIX_FLAGS_ENABLE);
}

bool take_interrupt(unsigned vector)
{
    uint32_t *message = (uint32_t *)(guest_ram + MESSAGE_BASE) + vector;
    return __atomic_exchange_n(message, 0, __ATOMIC_SEQ_CST) == MESSAGE_DATA + vector;
}

void card_set_bus_master(bool enabled)
{
    config_write(CARD, PCI_COMMAND, 2, PCI_COMMAND_MEMORY | (enabled ? PCI_COMMAND_MASTER : 0));
}

void card_configure(void)
{
    config_write(ROOT_PORT, PCI_MEMORY_BASE, 2, REGS_BASE >> 16);
    config_write(ROOT_PORT, PCI_MEMORY_LIMIT, 2, MSIX_BASE >> 16);
    configure_port(ROOT_PORT, CARD, VRAM_BASE);
    config_write(CARD, PCI_BASE_ADDRESS_0 + 4 * HEDDLE_BAR_REGS, 4, REGS_BASE);
    config_write(CARD, PCI_BASE_ADDRESS_0 + 4 * HEDDLE_BAR_MSIX, 4, MSIX_BASE);
    place_vram(CARD, VRAM_BASE);
    card_set_bus_master(true);
    enable_msix();
}

void card_start(const char *arguments)
{
    ck_assert_msg(qemu_start(arguments), "QEMU did not start: %s", qemu_log());
    card_configure();
}

void function_reset(unsigned function)
{
    config_write(function, find_capability(function, PCI_CAP_ID_EXP) + PCI_EXP_DEVCTL, 2,
                 PCI_EXP_DEVCTL_BCR_FLR);
}

void card_function_reset(void)
{
    function_reset(CARD);
}

/* A card's block has no name, unlike the machine's own. */
unsigned count_vram_blocks(void)
{
    const char *text = qmp("x-query-ramblock", "");
    unsigned count = 0;

    while ((text = strstr(text + 1, "                          4 KiB")))
        count++;
    return count;
}

/* How much of QEMU's log the expected complaints have taken. */
static size_t log_position;

void expect_complaint(const char *text)
{
    const char *log, *line, *end;

    while (log = qemu_log(),
           !(line = strstr(log + log_position, "heddle card ")) || !(end = strchr(line, '\n')))
        wait_for(text);
    log_position = end - log;
    ck_assert_msg(strstr(line, "heddle card 0000:01:00.0: ") == line &&
                      (line == log || line[-1] == '\n') &&
                      memmem(line, end - line, text, strlen(text)),
                  "QEMU said: %.500s", line);
}

void expect_no_complaint(void)
{
    const char *line = strstr(qemu_log() + log_position, "heddle card ");

    ck_assert_msg(!line, "QEMU said: %.500s", line);
}

void card_unplug(void)
{
    config_write(ROOT_PORT, find_capability(ROOT_PORT, PCI_CAP_ID_EXP) + PCI_EXP_SLTCTL, 2,
                 PCI_EXP_SLTCTL_PWR_OFF | PCI_EXP_SLTCTL_PWR_IND_OFF);
}
