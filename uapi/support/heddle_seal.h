/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A sealed file is one that no guest has written. For user space.
 *
 * The host runs the code in the cache of translations, and any folder may once
 * have been writable in a guest. So the proof is on each file: it is born
 * read-only and with the sticky bit, which Linux ignores on a regular file. The
 * file server never lets a guest give a file that bit, or change a sealed one.
 * A guest may still remove or rename it, so its name proves nothing.
 */
#ifndef HEDDLE_SEAL_H
#define HEDDLE_SEAL_H

#include <stdbool.h>
#include <sys/stat.h>

#define HEDDLE_SEALED_MODE (S_ISVTX | 0400)

static inline bool heddle_is_sealed(mode_t mode)
{
	return mode == (S_IFREG | HEDDLE_SEALED_MODE);
}

/* What a file gets when a guest asks for @mode, which includes the file's type. */
static inline mode_t heddle_unsealed(mode_t mode)
{
	return S_ISREG(mode) || !(mode & S_IFMT) ? mode & ~S_ISVTX : mode;
}

#endif
