/* SPDX-License-Identifier: MIT */
/* The command processor's RV64IM core and its SRAM. It knows nothing of the rest of the card. */
#ifndef HEDDLE_CP_CORE_H
#define HEDDLE_CP_CORE_H

#include "qemu-device/isa/decode.h"
#include "uapi/heddle_regs.h"

#include <stdatomic.h>

enum core_state {
    CORE_RUNNING,
    CORE_ASLEEP,
    /* The pc stays at the instruction that did it. */
    CORE_CRASHED,
};

/* What lies above SRAM. Offsets count from HEDDLE_CP_BASE. */
struct core_bus {
    enum core_state (*read)(void *opaque, uint64_t offset, uint64_t *value);
    enum core_state (*write)(void *opaque, uint64_t offset, uint64_t value);
    void *opaque;
};

/* Why the core crashed. */
struct core_crash {
    enum {
        CRASH_FETCH,
        CRASH_INSTRUCTION,
        CRASH_LOAD,
        CRASH_STORE,
        CRASH_REGISTER
    } cause;
    unsigned size;
    uint64_t address;
    /* What was to be stored, or the instruction. */
    uint64_t value;
};

struct core {
    uint64_t pc;
    struct core_crash crash;
    uint64_t x[ISA_REGISTERS];
    struct core_bus bus;
    /* The host may read this at any time, so while the core runs it is written atomically. */
    _Alignas(8) uint8_t sram[HEDDLE_SRAM_SIZE];
    /* Each is checked against SRAM when it is fetched, so no store has to invalidate it. */
    struct decoded_word {
        uint32_t word;
        struct isa_instruction instruction;
    } decoded[HEDDLE_SRAM_SIZE / ISA_INSTRUCTION_SIZE];
};

void core_restart(struct core *core, uint64_t entry);

/* Runs until the core sleeps or crashes, *budget instructions are used up, or *halt is set. */
enum core_state core_run(struct core *core, uint64_t *budget, const atomic_bool *halt);

/* NULL unless all of it is SRAM, and the address is aligned. */
uint8_t *core_sram(struct core *core, uint64_t address, uint64_t size, uint64_t alignment);

/*
 * Copies in order, and tears no word that is aligned on both sides. For memory that another
 * thread may be using; the pointers and the size are multiples of 4.
 */
void copy_words(void *to, const void *from, uint64_t size);

#endif
