/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Device addresses and page tables.
 *
 * An address has 48 significant bits, sign-extended to 64. Four levels of
 * tables translate it; each table is one 4 KiB page of VRAM.
 *
 *    47     39 38     30 29     21 20     12 11          0
 *   | level 3 | level 2 | level 1 | level 0 | page offset |
 *
 * An entry:
 *
 *    63                    12 11   5    4     3      2      1      0
 *   | VRAM or bus address    | zero | host | exec | write | read | valid |
 *
 * A valid entry with no rights points to the next table. One with rights is a
 * page: 4 KiB at level 0, or 2 MiB, aligned, at level 1. All else faults.
 */
#ifndef HEDDLE_MMU_H
#define HEDDLE_MMU_H

#define HEDDLE_PAGE_SHIFT		12
#define HEDDLE_PAGE_SIZE		(1ULL << HEDDLE_PAGE_SHIFT)
#define HEDDLE_LARGE_PAGE_SIZE		(1ULL << 21)
#define HEDDLE_TABLE_LEVELS		4
#define HEDDLE_TABLE_BITS		9
#define HEDDLE_TABLE_ENTRIES		(1U << HEDDLE_TABLE_BITS)
#define HEDDLE_VA_BITS			48

#define HEDDLE_PTE_VALID		0x01ULL
#define HEDDLE_PTE_READ			0x02ULL
#define HEDDLE_PTE_WRITE		0x04ULL
#define HEDDLE_PTE_EXEC			0x08ULL
#define HEDDLE_PTE_HOST			0x10ULL
#define HEDDLE_PTE_RIGHTS		(HEDDLE_PTE_READ | HEDDLE_PTE_WRITE | HEDDLE_PTE_EXEC)
#define HEDDLE_PTE_RESERVED		0xfe0ULL
#define HEDDLE_PTE_ADDRESS		(~(HEDDLE_PAGE_SIZE - 1))

/* The lower half is for memory at the same address as in the process. */
#define HEDDLE_VA_SHARED_START		0x0000000000001000ULL
#define HEDDLE_VA_SHARED_END		0x0000800000000000ULL

/* Buffers and code. */
#define HEDDLE_VA_DEVICE_START		0xffff800000000000ULL
#define HEDDLE_VA_DEVICE_END		0xffffffff00000000ULL

/*
 * Windows that bypass the tables, and that only kernels can reach: the
 * work-group's local memory, and the work-item's stack. Each starts at its
 * base and is as long as the launch says. One lui makes either base.
 */
#define HEDDLE_VA_LOCAL			0xffffffff80000000ULL
#define HEDDLE_VA_PRIVATE		0xffffffffc0000000ULL

#endif
