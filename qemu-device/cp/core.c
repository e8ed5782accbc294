// SPDX-License-Identifier: MIT
#include "qemu-device/cp/core.h"

#include "qemu-device/isa/integer.h"
#include "uapi/heddle_cp.h"

#include <string.h>

#define IMPLEMENTED(name, ...) [ISA_##name] = true,

static const bool implemented[ISA_OP_COUNT] = {HEDDLE_INSTRUCTIONS_RV64I(IMPLEMENTED)
                                                   HEDDLE_INSTRUCTIONS_M(IMPLEMENTED)};

void core_restart(struct core *core, uint64_t entry)
{
    core->pc = entry;
    memset(core->x, 0, sizeof(core->x));
}

uint8_t *core_sram(struct core *core, uint64_t address, uint64_t size, uint64_t alignment)
{
    if ((address & (alignment - 1)) || address > HEDDLE_SRAM_SIZE ||
        size > HEDDLE_SRAM_SIZE - address)
        return NULL;
    return core->sram + address;
}

static void store_atomically(void *to, unsigned size, uint64_t value)
{
    if (size == 8)
        __atomic_store_n((uint64_t *)to, value, __ATOMIC_RELEASE);
    else if (size == 4)
        __atomic_store_n((uint32_t *)to, value, __ATOMIC_RELEASE);
    else if (size == 2)
        __atomic_store_n((uint16_t *)to, value, __ATOMIC_RELEASE);
    else
        __atomic_store_n((uint8_t *)to, value, __ATOMIC_RELEASE);
}

void copy_words(void *to, const void *from, uint64_t size)
{
    for (uint64_t done = 0; done < size;) {
        const void *source = (const uint8_t *)from + done;
        void *target = (uint8_t *)to + done;
        bool wide = size - done >= 8 && ((uintptr_t)source | (uintptr_t)target) % 8 == 0;

        if (wide)
            store_atomically(target, 8, __atomic_load_n((uint64_t *)source, __ATOMIC_ACQUIRE));
        else
            store_atomically(target, 4, __atomic_load_n((uint32_t *)source, __ATOMIC_ACQUIRE));
        done += wide ? 8 : 4;
    }
}

static bool is_register(uint64_t address, unsigned size)
{
    return address >= HEDDLE_CP_BASE && size == 8 && address % 8 == 0;
}

static enum core_state crash(struct core *core, struct core_crash why)
{
    core->crash = why;
    return CORE_CRASHED;
}

static enum core_state load_register(struct core *core, uint64_t address, unsigned size,
                                     uint64_t *value)
{
    enum core_state state = is_register(address, size)
                                ? core->bus.read(core->bus.opaque, address - HEDDLE_CP_BASE, value)
                                : CORE_CRASHED;

    return state == CORE_CRASHED ? crash(core, (struct core_crash){CRASH_LOAD, size, address, 0})
                                 : state;
}

static enum core_state store_register(struct core *core, uint64_t address, unsigned size,
                                      uint64_t value)
{
    if (!is_register(address, size))
        return crash(core, (struct core_crash){CRASH_STORE, size, address, value});

    enum core_state state = core->bus.write(core->bus.opaque, address - HEDDLE_CP_BASE, value);
    return state == CORE_CRASHED
               ? crash(core, (struct core_crash){CRASH_REGISTER, size, address, value})
               : state;
}

static inline enum core_state load(struct core *core, const struct isa_instruction *instruction,
                                   unsigned size, bool is_signed)
{
    uint64_t address = core->x[instruction->rs1] + instruction->imm;
    const uint8_t *memory = core_sram(core, address, size, size);
    uint64_t *rd = &core->x[instruction->rd];
    unsigned unused_bits = 64 - 8 * size;
    uint64_t value = 0;

    if (!memory)
        return load_register(core, address, size, rd);

    memcpy(&value, memory, size);
    *rd = is_signed ? (uint64_t)((int64_t)(value << unused_bits) >> unused_bits) : value;
    return CORE_RUNNING;
}

static inline enum core_state store(struct core *core, const struct isa_instruction *instruction,
                                    unsigned size)
{
    uint64_t address = core->x[instruction->rs1] + instruction->imm;
    uint8_t *memory = core_sram(core, address, size, size);
    uint64_t value = core->x[instruction->rs2];

    if (!memory)
        return store_register(core, address, size, value);

    store_atomically(memory, size, value);
    return CORE_RUNNING;
}

static enum core_state execute(struct core *core, const struct isa_instruction *instruction,
                               uint64_t *next_pc)
{
    uint64_t a = core->x[instruction->rs1], b = core->x[instruction->rs2];
    uint64_t relative = core->pc + instruction->imm;
    uint64_t *rd = &core->x[instruction->rd];

    switch (instruction->op) {
    case ISA_LB:
    case ISA_LBU:
        return load(core, instruction, 1, instruction->op == ISA_LB);
    case ISA_LH:
    case ISA_LHU:
        return load(core, instruction, 2, instruction->op == ISA_LH);
    case ISA_LW:
    case ISA_LWU:
        return load(core, instruction, 4, instruction->op == ISA_LW);
    case ISA_LD:
        return load(core, instruction, 8, false);
    case ISA_SB:
        return store(core, instruction, 1);
    case ISA_SH:
        return store(core, instruction, 2);
    case ISA_SW:
        return store(core, instruction, 4);
    case ISA_SD:
        return store(core, instruction, 8);
    case ISA_AUIPC:
        *rd = relative;
        return CORE_RUNNING;
    case ISA_JAL:
    case ISA_JALR:
        *rd = *next_pc;
        *next_pc = instruction->op == ISA_JAL ? relative : (a + instruction->imm) & ~UINT64_C(1);
        return CORE_RUNNING;
    case ISA_BEQ:
    case ISA_BNE:
    case ISA_BLT:
    case ISA_BGE:
    case ISA_BLTU:
    case ISA_BGEU:
        if (isa_branch_taken(instruction->op, a, b))
            *next_pc = relative;
        return CORE_RUNNING;
    case ISA_FENCE:
    case ISA_FENCE_TSO:
        return CORE_RUNNING;
    default:
        if (isa_compute(instruction, a, b, rd))
            return CORE_RUNNING;
        return crash(core, (struct core_crash){
                               .cause = CRASH_INSTRUCTION,
                               .value = core->decoded[core->pc / ISA_INSTRUCTION_SIZE].word});
    }
}

static const struct isa_instruction *fetch(struct core *core)
{
    const uint8_t *memory = core_sram(core, core->pc, ISA_INSTRUCTION_SIZE, ISA_INSTRUCTION_SIZE);
    uint32_t word;

    if (!memory)
        return NULL;

    struct decoded_word *decoded = &core->decoded[core->pc / ISA_INSTRUCTION_SIZE];
    memcpy(&word, memory, sizeof(word));
    if (decoded->word != word) {
        decoded->word = word;
        decoded->instruction = isa_decode(word);
        if (!implemented[decoded->instruction.op])
            decoded->instruction.op = ISA_ILLEGAL;
    }
    return &decoded->instruction;
}

enum core_state core_run(struct core *core, uint64_t *budget, const atomic_bool *halt)
{
    enum core_state state = CORE_RUNNING;

    while (state == CORE_RUNNING && *budget && !atomic_load_explicit(halt, memory_order_relaxed)) {
        const struct isa_instruction *instruction = fetch(core);
        uint64_t next_pc = core->pc + ISA_INSTRUCTION_SIZE;

        state = instruction ? execute(core, instruction, &next_pc)
                            : crash(core, (struct core_crash){.cause = CRASH_FETCH});
        core->x[ISA_ZERO] = 0;
        if (state != CORE_CRASHED)
            core->pc = next_pc;
        --*budget;
    }
    return state;
}
