/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Fixed-width types for the contracts in this folder, which the kernel, the
 * firmware, the builtin library and user space all include. Every structure
 * is little-endian and naturally aligned, and has no implicit padding.
 */
#ifndef HEDDLE_TYPES_H
#define HEDDLE_TYPES_H

#if defined(__KERNEL__) || defined(__linux__)
#include <linux/types.h>
#else
typedef unsigned char __u8;
typedef unsigned short __u16;
typedef unsigned int __u32;
typedef unsigned long __u64;
typedef long __s64;
#endif

#ifdef __cplusplus
#define HEDDLE_ASSERT_SIZE(tag, bytes) static_assert(sizeof(struct tag) == (bytes), #tag)
#else
#define HEDDLE_ASSERT_SIZE(tag, bytes) _Static_assert(sizeof(struct tag) == (bytes), #tag)
#endif

#endif
