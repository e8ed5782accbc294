/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The events that the card reports to its host; in QEMU, trace events named heddle_<name>. */
#ifndef HEDDLE_TRACE_H
#define HEDDLE_TRACE_H

/* X(NAME, name, first argument, second, third) */
#define HEDDLE_TRACE_LIST(X)								\
	X(FIRMWARE_STATE,	firmware_state,		state, pc, version)		\
	X(MAILBOX,		mailbox,		command, queue, result)		\
	X(COPY,			copy,			queue, dst, bytes)		\
	X(LAUNCH,		launch,			queue, entry, groups)		\
	X(COMMAND_DONE,		command_done,		queue, status, ns)		\
	X(MMU_FLUSH,		mmu_flush,		tag, threads, ns)		\
	X(MOVE,			move,			entries, bytes, ns)		\
	X(PAGE_FAULT,		page_fault,		queue, status, address)		\
	X(BAD_REGISTER,		bad_register,		offset, value, is_write)	\
	X(BAD_SCRUB,		bad_scrub,		offset, size, vram_size)	\
	X(BAD_DMA,		bad_dma,		bus_address, size, is_write)	\
	X(FAULT,		fault,			queue, status, address)		\
	X(TRANSLATION,		translation,		entry, code_bytes, deopts)

#define HEDDLE_TRACE_ENUMERATOR(id, name, a, b, c) HEDDLE_TRACE_##id,

enum heddle_trace_event {
	HEDDLE_TRACE_LIST(HEDDLE_TRACE_ENUMERATOR)
};

#endif
