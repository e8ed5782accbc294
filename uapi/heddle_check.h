/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The checker: what the compiler tells it, and what it finds.
 *
 * RISC-V leaves comparisons and shifts into x0 for custom hints. They do
 * nothing, so a program that has them runs anywhere. The checker acts on five:
 *
 *   sltu x0, pointer, object	the pointer is the start of an object
 *   slt  x0, pointer, access	the next access goes through the pointer
 *   slti x0, flags, 0		the next barrier orders only these spaces
 *   sltiu x0, order, 0		the work-item synchronises with others
 *   slli x0, x0, call		an enum heddle_check_call, with operands from a0 on
 *
 * At the first it puts the object's number in the pointer's top bits, where it
 * survives arithmetic and copies. At the second it takes the number out again.
 * A pointer that has no number belongs to the object that it points into.
 */
#ifndef HEDDLE_CHECK_H
#define HEDDLE_CHECK_H

#include "heddle_types.h"

/* As CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE. */
#define HEDDLE_FENCE_LOCAL		0x1
#define HEDDLE_FENCE_GLOBAL		0x2
#define HEDDLE_ALL_FENCES		0x3

/* A barrier of the warp, with the fences above; and the two halves of C11's orders. */
#define HEDDLE_ORDER_WARP		0x04
#define HEDDLE_ORDER_RELEASE		0x08
#define HEDDLE_ORDER_ACQUIRE		0x10
/* Its last atomic may have taken a lock, which a plain store to that word gives back. */
#define HEDDLE_ORDER_LOCK		0x20

/* Where the number starts. No 32-bit index can take a pointer so far as to change it. */
#define HEDDLE_TAG_SHIFT		49

enum heddle_object_kind {
	HEDDLE_OBJECT_ARGUMENT,
	HEDDLE_OBJECT_CONSTANT,
	HEDDLE_OBJECT_LOCAL,
	HEDDLE_OBJECT_PRIVATE,
};

/* An argument's name is its index, and its extent gives its size. Others are in the note. */
#define HEDDLE_OBJECT(kind, name, size)	((kind) | (__u64)(name) << 2 | (__u64)(size) << 32)
#define HEDDLE_OBJECT_KIND(object)	((object) & 3)
#define HEDDLE_OBJECT_NAME(object)	((__u32)(object) >> 2)
#define HEDDLE_OBJECT_SIZE(object)	((object) >> 32 & 0x7fffffff)

/* What is subscripted may be a value that lies in no object. */
#define HEDDLE_OBJECT_NONE		HEDDLE_OBJECT(HEDDLE_OBJECT_PRIVATE, 0x3fffffff, 0)

/* With HEDDLE_OBJECT_CONSTANT, this makes a program-scope variable. */
#define HEDDLE_OBJECT_WRITABLE		(1ULL << 63)

/* An access that does neither only wants the plain address. */
#define HEDDLE_CHECK_READS		0x01
#define HEDDLE_CHECK_WRITES		0x02
#define HEDDLE_CHECK_ATOMIC		0x04
/* Every byte must have been written; or some byte, as the rest may be padding or go unused. */
#define HEDDLE_CHECK_NEEDS_ALL		0x08
#define HEDDLE_CHECK_NEEDS_SOME		0x10
/* It writes the four bytes in the upper half of the access, repeated or cut to its size. */
#define HEDDLE_CHECK_HAS_PATTERN	0x20

#define HEDDLE_CHECK_MAX_SIZE		((1U << 23) - 1)
#define HEDDLE_CHECK_MAX_ORDER		7

/* The address should be a multiple of two to the order. */
#define HEDDLE_CHECK_ACCESS(flags, order, size)	((flags) | (order) << 6 | (__u64)(size) << 9)
#define HEDDLE_CHECK_ALIGNMENT(access)	(1U << ((access) >> 6 & HEDDLE_CHECK_MAX_ORDER))
#define HEDDLE_CHECK_SIZE(access)	((__u32)(access) >> 9)

/**
 * enum heddle_check_call - the hints that need more than two operands
 * @HEDDLE_CALL_WRITE: pointer, access, value, padding. As the hint of an access,
 *	for a write of the bytes at the plain address "value". Unless it is null,
 *	"padding" points to a bit for each byte, set if its value means nothing.
 * @HEDDLE_CALL_SUBSCRIPT: pointer, access, index, length. The pointer leads to an
 *	element of an array or a vector, which may be only a part of its object.
 * @HEDDLE_CALL_COPY: an enum heddle_copy_operand each. An asynchronous copy
 *	begins. If the event is null, the checker makes one.
 * @HEDDLE_CALL_COPIED: none. The work-item has done its share of that copy.
 * @HEDDLE_CALL_WAIT: pointer, count. The work-item waits for the events there.
 *
 * The checker may change the first operand, and no other.
 */
enum heddle_check_call {
	HEDDLE_CALL_WRITE = 1,
	HEDDLE_CALL_SUBSCRIPT,
	HEDDLE_CALL_COPY,
	HEDDLE_CALL_COPIED,
	HEDDLE_CALL_WAIT,
};

/* The stride counts elements, on the side that is in global memory. */
enum heddle_copy_operand {
	HEDDLE_COPY_EVENT,
	HEDDLE_COPY_DESTINATION,
	HEDDLE_COPY_SOURCE,
	HEDDLE_COPY_ELEMENTS,
	HEDDLE_COPY_STRIDE,
	HEDDLE_COPY_ELEMENT_SIZE,
	HEDDLE_COPY_OPERAND_COUNT
};

enum heddle_finding_kind {
	HEDDLE_FINDING_OUT_OF_BOUNDS,
	HEDDLE_FINDING_MISALIGNED,
	HEDDLE_FINDING_READ_ONLY,
	HEDDLE_FINDING_WRITE_ONLY,
	HEDDLE_FINDING_UNWRITTEN,
	HEDDLE_FINDING_RACE,
	HEDDLE_FINDING_BARRIER_MISSED,	/* the other work-item ended */
	HEDDLE_FINDING_BARRIERS_DIFFER,
	HEDDLE_FINDING_STRAY_POINTER,	/* @offset is in no shared memory of the launch */
	HEDDLE_FINDING_SUBSCRIPT,	/* @offset is the index, and @object_size the length */
	HEDDLE_FINDING_COPY_PENDING,	/* the other is a copy that still uses the memory */
	HEDDLE_FINDING_COPY_MISSED,	/* the other work-item does not make this copy */
	HEDDLE_FINDING_COPIES_DIFFER,	/* @offset is an enum heddle_copy_operand */
	HEDDLE_FINDING_COPY_NOT_AWAITED,
	HEDDLE_FINDING_COUNT
};

/**
 * struct heddle_deed - what one work-item did
 * @global_id: the work-item
 * @pc: the instruction's offset in the code
 * @access: the lower half of its access; of a race's other one, only the first three flags
 */
struct heddle_deed {
	__u64 global_id[3];
	__u32 pc;
	__u32 access;
};

/**
 * struct heddle_finding - the checker's row: the first case of a kind at some instructions
 * @kind: an enum heddle_finding_kind
 * @pad: zero
 * @object: as in its hint
 * @object_size: in bytes
 * @offset: of the access, from the object's start
 * @deed: what was wrong
 * @other: for a race, a barrier or a copy, what it clashed with
 */
struct heddle_finding {
	__u32 kind;
	__u32 pad;
	__u64 object;
	__u64 object_size;
	__s64 offset;
	struct heddle_deed deed;
	struct heddle_deed other;
};

#endif
