/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * How printf output travels from a kernel to the runtime, which formats it.
 *
 * A call reserves room by adding its size to heddle_printf_buffer.used. If the
 * entry fits, it writes a struct heddle_printf_entry and then its arguments;
 * otherwise it returns -1, after writing a zero size if the header fits. An
 * argument is a struct heddle_printf_value and its bytes, padded to 8.
 */
#ifndef HEDDLE_PRINTF_H
#define HEDDLE_PRINTF_H

#include "heddle_types.h"

/**
 * struct heddle_printf_buffer - header of the buffer; entries follow it
 * @capacity: bytes of room after this header, a multiple of 8
 * @used: bytes reserved, which is more than @capacity after an overflow
 */
struct heddle_printf_buffer {
	__u64 capacity;
	__u64 used;
};

/**
 * struct heddle_printf_entry - one call
 * @size: bytes in the entry, this header and all arguments included
 * @argument_count: how many arguments follow
 * @format: device address of the format, if it lies in the program's image.
 *	Otherwise zero, and the first argument is the format.
 */
struct heddle_printf_entry {
	__u32 size;
	__u32 argument_count;
	__u64 format;
};

#define HEDDLE_PRINTF_INTEGER		0
#define HEDDLE_PRINTF_FLOAT		1
#define HEDDLE_PRINTF_POINTER		2	/* for %s, into the program's image */
#define HEDDLE_PRINTF_STRING		3	/* a copy, with its zero byte */

/**
 * struct heddle_printf_value - the type of an argument, as it was passed
 * @kind: a HEDDLE_PRINTF_* kind
 * @element_size: 1, 2, 4, 8 or 16 bytes
 * @element_count: 1 for a scalar; a 3-vector has three; a string, its bytes
 */
struct heddle_printf_value {
	__u16 kind;
	__u16 element_size;
	__u32 element_count;
};

#endif
