/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * An emulated processor compiles slowly, so `heddle run` lends its guest the
 * host's compiler. Each connection to a socket in the guest leads to a helper
 * of its own on the host. What passes is the compiler's business alone.
 *
 * A connection that closes before the helper has spoken means that the host has
 * none to lend.
 */
#ifndef HEDDLE_HOST_COMPILER_H
#define HEDDLE_HOST_COMPILER_H

#define HEDDLE_HOST_COMPILER_SOCKET	"/dev/heddle-compiler"
/* The helper's only argument, with which it does not trust its client. */
#define HEDDLE_HOST_COMPILER_OPTION	"--serve-guest"

#endif
