// SPDX-License-Identifier: MIT
#include "tests/qtest/iommu.h"

#define VTD_BASE           UINT64_C(0xfed90000)
#define VTD_COMMAND        (VTD_BASE + 0x18)
#define VTD_SET_ROOT_TABLE (1u << 30)
#define VTD_TRANSLATE      (1u << 31)
#define VTD_ROOT_TABLE     (VTD_BASE + 0x20)
#define VTD_FAULT_STATUS   (VTD_BASE + 0x34)
#define VTD_FAULT_PENDING  2u

#define PRESENT        0x1
#define THREE_LEVELS   0x1
#define WRITABLE_LARGE 0x83

/* In guest RAM: a table of buses, one of the card's bus, and the top level of its page tables. */
#define ROOT_TABLE    0x10000
#define CONTEXT_TABLE 0x11000
#define PAGE_TABLE    0x12000

void iommu_enable(void)
{
    bus_write64(ROOT_TABLE + 16 * (CARD >> 8), CONTEXT_TABLE | PRESENT);
    bus_write64(CONTEXT_TABLE, PAGE_TABLE | PRESENT);
    bus_write64(CONTEXT_TABLE + 8, THREE_LEVELS);
    bus_write64(VTD_ROOT_TABLE, ROOT_TABLE);
    bus_write32(VTD_COMMAND, VTD_SET_ROOT_TABLE);
    bus_write32(VTD_COMMAND, VTD_TRANSLATE);
}

void iommu_map(uint64_t bus_address, uint64_t physical_address)
{
    bus_write64(PAGE_TABLE + 8 * (bus_address / IOMMU_PAGE_SIZE),
                physical_address | WRITABLE_LARGE);
}

bool iommu_has_faulted(void)
{
    return bus_read32(VTD_FAULT_STATUS) & VTD_FAULT_PENDING;
}
