/* SPDX-License-Identifier: MIT */
/* Intel's IOMMU, in front of the card. */
#ifndef TESTS_QTEST_IOMMU_H
#define TESTS_QTEST_IOMMU_H

#include "tests/qtest/card.h"

/* QEMU wants it before the devices behind it. */
#define IOMMU_DEVICE "-device intel-iommu"
/* It maps whole gigabytes. */
#define IOMMU_PAGE_SIZE (1024 * MIB)

/* Turns translation on. The card then reaches nothing but what is mapped. */
void iommu_enable(void);
void iommu_map(uint64_t bus_address, uint64_t physical_address);
bool iommu_has_faulted(void);

#endif
