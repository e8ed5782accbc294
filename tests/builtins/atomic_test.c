// SPDX-License-Identifier: MIT
/*
 * Many work-items update one cell, and each keeps the value that it found. If the updates were
 * atomic they form a chain: every value that one left, another found, but for the cell's last.
 */
#include "tests/builtins/samples.h"
#include "tests/support/device.h"

#include <stdio.h>
#include <stdlib.h>

#define ITEMS      256
#define GROUP_SIZE 64

enum update {
    ADD,
    SUB,
    AND,
    OR,
    XOR,
    MIN,
    MAX,
    EXCHANGE,
    INC,
    DEC
};

/* In terms of the pointer p, the same as an atomic type, a, and the operand x. */
static const struct operation {
    const char *expression;
    enum update update;
} operations[] = {
    {"OLD(add)(p, x)", ADD},
    {"OLD(sub)(p, x)", SUB},
    {"OLD(and)(p, x)", AND},
    {"OLD(or)(p, x)", OR},
    {"OLD(xor)(p, x)", XOR},
    {"OLD(min)(p, x)", MIN},
    {"OLD(max)(p, x)", MAX},
    {"OLD(xchg)(p, x)", EXCHANGE},
    {"OLD(inc)(p)", INC},
    {"OLD(dec)(p)", DEC},
    {"({ T old = 0, seen; while ((seen = OLD(cmpxchg)(p, old, old ^ x)) != old) old = seen; old; "
     "})",
     XOR},
    {"atomic_fetch_add_explicit(a, x, HOW)", ADD},
    {"atomic_fetch_sub_explicit(a, x, HOW)", SUB},
    {"atomic_fetch_and_explicit(a, x, HOW)", AND},
    {"atomic_fetch_or_explicit(a, x, HOW)", OR},
    {"atomic_fetch_xor_explicit(a, x, HOW)", XOR},
    {"atomic_fetch_min_explicit(a, x, HOW)", MIN},
    {"atomic_fetch_max_explicit(a, x, HOW)", MAX},
    {"atomic_exchange_explicit(a, x, HOW)", EXCHANGE},
    {"({ T old = atomic_load_explicit(a, HOW);"
     "   while (!atomic_compare_exchange_weak_explicit(a, &old, old ^ x, RELAXED, HOW)); old; })",
     XOR},
};

static number updated(const struct type *type, enum update update, number old, number x)
{
    uint64_t a = to_bits(type, old), b = to_bits(type, x);
    const uint64_t results[] = {
        [ADD] = a + b, [SUB] = a - b,           [AND] = a & b,           [OR] = a | b,
        [XOR] = a ^ b, [MIN] = old < x ? a : b, [MAX] = old > x ? a : b, [EXCHANGE] = b,
        [INC] = a + 1, [DEC] = a - 1,
    };

    return from_bits(type, results[update]);
}

static int compare(const void *a, const void *b)
{
    number x = *(const number *)a, y = *(const number *)b;

    return (x > y) - (x < y);
}

static cl_program build_operations(const struct type *type, const char *prefix, const char *space)
{
    char *source;
    size_t size;
    FILE *out = open_memstream(&source, &size);

    fprintf(out,
            "#define OLD(name) %s_##name\n"
            "#define RELAXED memory_order_relaxed\n"
            "#define HOW RELAXED, memory_scope_work_group\n"
            "#define global_CELL cell\n"
            "#define local_CELL &copy\n"
            "typedef %s T; typedef atomic_%s A;\n",
            prefix, type->name, type->name);
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        fprintf(out,
                "kernel void run%1$zu(global T *cell, global T *operands, global T *found) {"
                "    local T copy;"
                "    %2$s T *p = %2$s_CELL;"
                "    %2$s A *a = (%2$s A *)p;"
                "    T x = operands[get_global_id(0)];"
                "    bool copies = get_local_id(0) == 0 && (ulong)p != (ulong)cell;"
                "    if (copies) copy = *cell;"
                "    barrier(CLK_LOCAL_MEM_FENCE);"
                "    found[get_global_id(0)] = %3$s;"
                "    barrier(CLK_LOCAL_MEM_FENCE);"
                "    if (copies) *cell = copy;"
                "}\n",
                i, space, operations[i].expression);
    fclose(out);

    cl_program program = build_program(source);
    free(source);
    return program;
}

static void check_chain(cl_program program, size_t index, const struct type *type, size_t group)
{
    uint64_t cell = random_bits(), operands[ITEMS], found[ITEMS] = {0};
    number left[ITEMS + 1], seen[ITEMS + 1];
    char name[16];

    for (size_t i = 0; i < ITEMS; i++)
        operands[i] = random_bits();
    left[ITEMS] = load_number(type, &cell, 0);
    snprintf(name, sizeof(name), "run%zu", index);
    run_kernel(program, name, ITEMS, group,
               (struct argument[]){BUFFER(cell), BUFFER(operands), BUFFER(found), {0}});

    seen[ITEMS] = load_number(type, &cell, 0);
    for (size_t i = 0; i < ITEMS; i++) {
        seen[i] = load_number(type, found, i);
        left[i] = updated(type, operations[index].update, seen[i], load_number(type, operands, i));
    }
    qsort(left, ITEMS + 1, sizeof(number), compare);
    qsort(seen, ITEMS + 1, sizeof(number), compare);
    for (size_t i = 0; i <= ITEMS; i++)
        ck_assert_msg(left[i] == seen[i], "%s on %s", operations[index].expression, type->name);
}

static const struct {
    enum type_id type;
    const char *prefix;
} families[] = {{INT, "atomic"}, {UINT, "atomic"}, {INT, "atom"},
                {UINT, "atom"},  {LONG, "atom"},   {ULONG, "atom"}};

static void check_family(int family, const char *space, size_t group)
{
    const struct type *type = &types[families[family].type];
    cl_program program = build_operations(type, families[family].prefix, space);

    for (size_t i = 0; i < COUNT_OF(operations); i++)
        check_chain(program, i, type, group);
    clReleaseProgram(program);
}

START_TEST(global_updates_form_a_chain)
{
    check_family(_i, "global", GROUP_SIZE);
}
END_TEST

START_TEST(local_updates_form_a_chain)
{
    check_family(_i, "local", ITEMS);
}
END_TEST

START_TEST(floats_are_exchanged)
{
    cl_program program = build_program("kernel void run(global float *cells) {"
                                       "    cells[1] = atomic_xchg(cells, -2.5f);"
                                       "}");
    cl_float cells[2] = {0.75f, 0};

    run_kernel(program, "run", 1, 1, (struct argument[]){BUFFER(cells), {0}});
    ck_assert_float_eq(cells[0], -2.5f);
    ck_assert_float_eq(cells[1], 0.75f);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("atomic");

    add_test(suite, global_updates_form_a_chain, COUNT_OF(families));
    add_test(suite, local_updates_form_a_chain, COUNT_OF(families));
    add_test(suite, floats_are_exchanged, 1);
    return suite;
}
