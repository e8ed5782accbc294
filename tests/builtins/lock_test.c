// SPDX-License-Identifier: MIT
/* Work-items that wait for one another get on, within a warp too, however the wait is written. */
#include "tests/support/device.h"

#define ITEMS      128
#define GROUP_SIZE 64
#define WORDS      (4 * ITEMS + 8)

/* Each body adds one to COUNT for each work-item. The words of v, and of near, start as zeros. */
static const char prelude[] =
    "#define COUNT v[0]\n"
    "#define AT(i) ((volatile global atomic_int *)&v[i])\n"
    "#define OWN(array, item) v[8 + (array) * get_global_size(0) + (item)]\n"
    "#define APART __attribute__((noinline))\n"
    "APART bool try_take(volatile global int *lock) { return !atomic_xchg(lock, 1); }\n"
    "APART void take(volatile global int *lock) { while (atomic_cmpxchg(lock, 0, 1)); }\n"
    "APART void give(volatile global int *lock) { atomic_xchg(lock, 0); }\n"
    "APART int peek(volatile global int *word) { return *word; }\n"
    "APART uint dawdle(uint x, int n) { while (n--) x = x * x + 1; return x; }\n"
    "APART int active(void) { return popcount(sub_group_ballot(1).x); }\n"
    "kernel void run(volatile global int *v) {\n"
    "    volatile local int near[4];\n"
    "    int id = get_global_id(0), lane = get_sub_group_local_id(), me = get_local_id(0);\n"
    "    if (me < 4) near[me] = 0;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n";

static const char *const bodies[] = {
    /* Locks. */
    "while (atomic_cmpxchg(&v[1], 0, 1)); COUNT++; give(&v[1]);",
    "while (atomic_xchg(&v[1], 1)) while (v[1]); COUNT++; atomic_xchg(&v[1], 0);",
    "int ticket = atomic_inc(&v[1]); while (v[2] != ticket); COUNT++; v[2] = ticket + 1;",
    "uint x = id; for (int n = 1; !try_take(&v[1]); n = min(2 * n, 5000)) x = dawdle(x, n);"
    "COUNT++; give(&v[1]); v[3] = x;",
    "while (atomic_or(&v[1], 1)) { atomic_inc(&v[2]); OWN(0, id)++; } COUNT++; atomic_and(&v[1], "
    "0);",
    "while (atomic_inc(&v[1])) { atomic_dec(&v[1]); while (peek(&v[1])); } COUNT++; "
    "atomic_dec(&v[1]);",
    "take(&v[1]); take(&v[2]); COUNT++; give(&v[2]); give(&v[1]);",
    "for (int i = 0; i < 3; i++) { take(&v[1]); COUNT += i == id % 3; give(&v[1]); }",
    "take(&v[1]); int old = COUNT; v[3] = dawdle(id, 3000); COUNT = old + 1; give(&v[1]);",
    "while (atomic_xchg(&near[0], 1)) for (volatile int i = 0; i < 9; i++); near[1]++;"
    "atomic_xchg(&near[0], 0); barrier(CLK_LOCAL_MEM_FENCE); if (!me) atomic_add(&COUNT, near[1]);",
    "for (int no = 0; !atomic_compare_exchange_weak(AT(1), &no, 1);) no = 0;"
    "COUNT++; atomic_store_explicit(AT(1), 0, memory_order_release);",
    "while (atomic_flag_test_and_set((volatile global atomic_flag *)AT(1)))"
    "    while (atomic_load_explicit(AT(1), memory_order_relaxed));"
    "COUNT++; atomic_flag_clear((volatile global atomic_flag *)AT(1));",
    /* Mellor-Crummey and Scott's queue. */
    "OWN(0, id) = 1; int before = atomic_xchg(&v[1], id + 1);"
    "if (before) { OWN(1, before - 1) = id + 1; while (OWN(0, id)); }"
    "COUNT++;"
    "if (atomic_cmpxchg(&v[1], id + 1, 0) != id + 1) { while (!OWN(1, id)); OWN(0, OWN(1, id) - 1) "
    "= 0; }",
    /* Peterson's, for each pair of lanes. */
    "OWN(0, id) = 1; OWN(1, id & ~1) = id; while (OWN(0, id ^ 1) && OWN(1, id & ~1) == id);"
    "if (OWN(2, id & ~1)++) atomic_add(&COUNT, 2); OWN(0, id) = 0;",

    /* Flags: down the work-group, up it, and back and forth between two branches. */
    "while (near[0] != me); atomic_inc(&COUNT); near[0] = me + 1;",
    "while (me != 63 && !atomic_load(AT(8 + id + 1))); atomic_inc(&COUNT); atomic_store(AT(8 + "
    "id), 1);",
    "if (id & 1) for (int i = 1; i < 9; i++) { while (OWN(0, id - 1) != i); OWN(0, id) = i; }"
    "else for (int i = 1; i < 9; i++) { OWN(0, id) = i; while (peek(&OWN(0, id + 1)) != i); }"
    "atomic_add(&COUNT, OWN(0, id) == 8);",
    "if (lane < 9) { int n = 0; while (!OWN(0, id - lane)) n++; OWN(1, id) = n; }"
    "else if (sub_group_elect()) OWN(0, id - lane) = 1;"
    "atomic_inc(&COUNT);",

    /* Collectives find the whole warp after a lock, or after a loop that is merely long. */
    "take(&v[1]); v[2]++; give(&v[1]); atomic_add(&COUNT, sub_group_ballot(1).x == ~0u);",
    "take(&v[1]); v[2]++; give(&v[1]); atomic_add(&COUNT, active() == 32);",
    "take(&v[1]); v[2]++; give(&v[1]); atomic_add(&COUNT, sub_group_reduce_add(1) == 32);",
    "int x = 0; while (lane == 5 && x < 30000 + v[1]) x++;"
    "OWN(0, id) = x; atomic_add(&COUNT, sub_group_shuffle(x, 5) == 30000);",
    "for (int i = 0; i < 4; i++) { take(&v[1]); v[2]++; give(&v[1]);"
    "    if (i == 2 + v[3]) atomic_add(&COUNT, sub_group_ballot(1).x == ~0u); }",
    "if (me == 3) while (!near[0]); if (me == 40) near[0] = dawdle(1, 100000) | 1;"
    "OWN(0, id) = 1; atomic_add(&COUNT, sub_group_ballot(1).x == ~0u);",
};

static void check_body(const char *body, const char *options)
{
    const char *parts[] = {prelude, body, "}"};
    cl_program program = clCreateProgramWithSource(device_context(), 3, parts, NULL, NULL);
    cl_int words[WORDS] = {0};

    SUCCEEDS(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    run_kernel(program, "run", ITEMS, GROUP_SIZE, (struct argument[]){BUFFER(words), {0}});
    ck_assert_msg(words[0] == ITEMS, "the count is %d after: %s", words[0], body);
    clReleaseProgram(program);
}

START_TEST(every_work_item_gets_its_turn)
{
    check_body(bodies[_i], "-cl-std=CL3.0 -w");
}
END_TEST

START_TEST(also_without_optimising)
{
    check_body(bodies[_i], "-cl-std=CL3.0 -w -cl-opt-disable");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("lock");

    add_test(suite, every_work_item_gets_its_turn, COUNT_OF(bodies));
    add_test(suite, also_without_optimising, COUNT_OF(bodies));
    return suite;
}
