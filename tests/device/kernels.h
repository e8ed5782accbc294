/* SPDX-License-Identifier: MIT */
/* The entry offsets of kernels.S. Each kernel takes two 64-bit arguments. */
#ifndef TESTS_DEVICE_KERNELS_H
#define TESTS_DEVICE_KERNELS_H

#define KERNEL_EMPTY 0x000
/* (out, rounds): adds the squared global id to out[id], so many times. */
#define KERNEL_SQUARES 0x080
/* (out): adds the global id, as x | y << 16 | z << 32, to the work-item's own word. */
#define KERNEL_IDS 0x100
/* (out): gives each work-item its mirror image's global id, through its stack and local memory. */
#define KERNEL_MIRROR 0x180
/* (counter, goal): adds one to the counter, and waits until that has reached the goal. */
#define KERNEL_MEET 0x200

/* (address, id): that work-item alone does one thing, in the instruction at the entry + 0x40. */
#define KERNEL_LOAD    0x280
#define KERNEL_STORE   0x300
#define KERNEL_ATOMIC  0x380
#define KERNEL_TRAP    0x400
#define KERNEL_ILLEGAL 0x480
#define ACT_OFFSET     0x40

#endif
