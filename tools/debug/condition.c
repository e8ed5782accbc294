// SPDX-License-Identifier: MIT
/* The stack machine of "The GDB Agent Expression Mechanism" in GDB's manual, without tracing. */
#include "tools/debug/condition.h"

#include "tools/debug/registers.h"

#define STACK_SIZE 128
#define MAX_STEPS  65536

enum operation {
    ADD = 0x02,
    SUBTRACT,
    MULTIPLY,
    DIVIDE_SIGNED,
    DIVIDE_UNSIGNED,
    REMAINDER_SIGNED,
    REMAINDER_UNSIGNED,
    SHIFT_LEFT,
    SHIFT_RIGHT_SIGNED,
    SHIFT_RIGHT_UNSIGNED,
    LOGICAL_NOT = 0x0e,
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    BIT_NOT,
    EQUAL,
    LESS_SIGNED,
    LESS_UNSIGNED,
    SIGN_EXTEND,
    READ_8,
    READ_64 = READ_8 + 3,
    IF_GOTO = 0x20,
    GOTO,
    CONSTANT_8,
    CONSTANT_64 = CONSTANT_8 + 3,
    REGISTER,
    END,
    DUPLICATE,
    POP,
    ZERO_EXTEND,
    SWAP,
};

struct machine {
    struct card *card;
    uint32_t item;
    const uint8_t *code;
    size_t size, next;
    uint64_t stack[STACK_SIZE];
    unsigned depth;
    bool has_failed;
};

/* Operands have their high byte first. */
static uint64_t fetch(struct machine *machine, unsigned bytes)
{
    uint64_t value = 0;

    while (bytes--) {
        machine->has_failed |= machine->next >= machine->size;
        value = value << 8 | (machine->has_failed ? 0 : machine->code[machine->next++]);
    }
    return value;
}

static uint64_t pop(struct machine *machine)
{
    machine->has_failed |= !machine->depth;
    return machine->depth ? machine->stack[--machine->depth] : 0;
}

static void push(struct machine *machine, uint64_t value)
{
    machine->has_failed |= machine->depth == STACK_SIZE;
    if (machine->depth < STACK_SIZE)
        machine->stack[machine->depth++] = value;
}

static uint64_t divide(struct machine *machine, unsigned operation, uint64_t a, uint64_t b)
{
    bool is_signed = operation == DIVIDE_SIGNED || operation == REMAINDER_SIGNED;
    __int128 dividend = is_signed ? (__int128)(int64_t)a : a;
    __int128 divisor = is_signed ? (__int128)(int64_t)b : b;

    machine->has_failed |= !divisor;
    if (!divisor)
        return 0;
    return operation < REMAINDER_SIGNED ? dividend / divisor : dividend % divisor;
}

static uint64_t combine(struct machine *machine, unsigned operation)
{
    uint64_t b = pop(machine), a = pop(machine);

    switch (operation) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE_SIGNED ... REMAINDER_UNSIGNED:
        return divide(machine, operation, a, b);
    case SHIFT_LEFT:
        return a << b % 64;
    case SHIFT_RIGHT_SIGNED:
        return (int64_t)a >> b % 64;
    case SHIFT_RIGHT_UNSIGNED:
        return a >> b % 64;
    case BIT_AND:
        return a & b;
    case BIT_OR:
        return a | b;
    case BIT_XOR:
        return a ^ b;
    case EQUAL:
        return a == b;
    case LESS_SIGNED:
        return (int64_t)a < (int64_t)b;
    case LESS_UNSIGNED:
        return a < b;
    default:
        machine->has_failed = true;
        return 0;
    }
}

static uint64_t extend(struct machine *machine, bool is_signed)
{
    unsigned unused = (64 - fetch(machine, 1)) % 64;
    uint64_t high = pop(machine) << unused;

    return is_signed ? (uint64_t)((int64_t)high >> unused) : high >> unused;
}

/* Of an operation that leaves one value. */
static uint64_t result_of(struct machine *machine, unsigned operation)
{
    uint64_t value = 0;

    switch (operation) {
    case LOGICAL_NOT:
        return !pop(machine);
    case BIT_NOT:
        return ~pop(machine);
    case SIGN_EXTEND:
    case ZERO_EXTEND:
        return extend(machine, operation == SIGN_EXTEND);
    case CONSTANT_8 ... CONSTANT_64:
        return fetch(machine, 1U << (operation - CONSTANT_8));
    case READ_8 ... READ_64: {
        size_t size = 1U << (operation - READ_8);

        if (card_access(machine->card, HEDDLE_DEBUG_READ_MEMORY, machine->item, pop(machine),
                        &value, size) < size)
            machine->has_failed = true;
        return value;
    }
    case REGISTER:
        if (!register_read(machine->card, machine->item, fetch(machine, 2), &value))
            machine->has_failed = true;
        return value;
    default:
        return combine(machine, operation);
    }
}

static void perform(struct machine *machine, unsigned operation)
{
    if (operation == GOTO || operation == IF_GOTO) {
        size_t target = fetch(machine, 2);

        if (operation == GOTO || pop(machine))
            machine->next = target;
    } else if (operation == DUPLICATE || operation == SWAP) {
        uint64_t top = pop(machine), second = operation == SWAP ? pop(machine) : top;

        push(machine, top);
        push(machine, second);
    } else if (operation == POP) {
        pop(machine);
    } else {
        push(machine, result_of(machine, operation));
    }
}

bool condition_holds(struct card *card, uint32_t item, const uint8_t *code, size_t size)
{
    struct machine machine = {card, item, code, .size = size};

    for (unsigned step = 0; step < MAX_STEPS && !machine.has_failed; step++) {
        unsigned operation = fetch(&machine, 1);

        if (operation == END)
            return pop(&machine) || machine.has_failed;
        perform(&machine, operation);
    }
    return true;
}
