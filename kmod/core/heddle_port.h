/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * All that this folder takes from its surroundings, so that the same code runs
 * in the kernel and in a process. It never allocates, locks or sleeps itself.
 */
#ifndef HEDDLE_PORT_H
#define HEDDLE_PORT_H

#include "uapi/heddle_types.h"

#ifdef __KERNEL__

#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>

/* Orders accesses to memory that the card shares. */
#define heddle_dma_barrier()	dma_mb()

#else

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define heddle_dma_barrier()	__atomic_thread_fence(__ATOMIC_SEQ_CST)
#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_ACQUIRE)
#define WRITE_ONCE(x, value)	__atomic_store_n(&(x), (value), __ATOMIC_RELEASE)

#endif

#endif
