/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_VM_H
#define HEDDLE_VM_H

#include <linux/types.h>

struct drm_file;
struct drm_heddle_bind_op;
struct heddle_device;
struct heddle_vm;
struct seq_file;

struct heddle_vm *heddle_vm_create(struct heddle_device *hdev);
void heddle_vm_destroy(struct heddle_vm *vm);
u64 heddle_vm_root_table(const struct heddle_vm *vm);
int heddle_vm_show(struct heddle_vm *vm, struct seq_file *m);
int heddle_vm_bind(struct heddle_vm *vm, struct drm_file *file,
		   const struct drm_heddle_bind_op *ops, u32 count, u32 *done);

#endif
