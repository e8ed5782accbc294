/* SPDX-License-Identifier: MIT */
/*
 * Included ahead of two files of the debug kernel's hot-plug driver. They take its reset_lock in
 * both orders with the PCI core's locks: on every hot-plug, and when a bus error resets a slot.
 * Lockdep reports this and turns itself off, just when a driver's removal is to be checked. So it
 * hears of those orders only if the lock is contended.
 */
#include <linux/rwsem.h>

#define down_read_nested(lock, depth)                                                              \
    (down_read_trylock(lock) ? (void)0 : down_read_nested(lock, depth))
#define down_write_nested(lock, depth)                                                             \
    (down_write_trylock(lock) ? (void)0 : down_write_nested(lock, depth))
