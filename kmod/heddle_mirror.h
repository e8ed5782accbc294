/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_MIRROR_H
#define HEDDLE_MIRROR_H

#include <linux/list.h>
#include <linux/xarray.h>

struct heddle_device;
struct heddle_vm;

/**
 * struct heddle_mirror - the part of a process's memory that an address space has faulted on
 * @mm: the process, or NULL if no queue has asked for it
 * @ranges: struct heddle_range, by address / 2 MiB
 * @by_age: the same, the one that faulted longest ago first
 * @count: how many there are
 */
struct heddle_mirror {
	struct mm_struct *mm;
	struct xarray ranges;
	struct list_head by_age;
	unsigned int count;
};

void heddle_mirror_init(struct heddle_mirror *mirror);
void heddle_mirror_fini(struct heddle_vm *vm);
/* Ties the address space to the calling process. -EACCES if it has another. */
int heddle_mirror_attach(struct heddle_vm *vm);
bool heddle_mirror_is_foreign(struct heddle_vm *vm);

/* These two need the address space's lock. Nothing may be bound at a fault's address. */
int heddle_mirror_repair(struct heddle_vm *vm, u64 address, bool write);
void heddle_mirror_forget(struct heddle_vm *vm, u64 address, u64 size);

/* At the end of an outage, under mirror_lock and fw_lock, before any job runs. */
int heddle_mirrors_catch_up(struct heddle_device *hdev);
/* Once the card has been shut down and unplugged. */
void heddle_mirrors_unmap(struct heddle_device *hdev);

#endif
