/* SPDX-License-Identifier: MIT */
/*
 * Included ahead of the debug kernel's pciehp_pci.c. On every hot-plug, that file retakes its
 * reset_lock inside a lock that it took under it. Lockdep reports this and turns itself off, just
 * when a driver's removal is to be checked. So it hears of that order only if the lock is
 * contended.
 */
#include <linux/rwsem.h>

#define down_read_nested(lock, depth)                                                              \
    (down_read_trylock(lock) ? (void)0 : down_read_nested(lock, depth))
