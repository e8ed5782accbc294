// SPDX-License-Identifier: MIT
/* A data-flow analysis. Where it cannot follow the code, anything may lie ahead. */
#include "qemu-device/simt/lookahead.h"

#include <stdlib.h>

/* Each pass gets through one more level of loops and calls. */
#define MAX_PASSES 32

#define POINT_BITS 32

static void inherit(struct simt_lookahead *here, const struct simt_lookahead *next)
{
    here->points_ahead |= next->points_ahead;
    here->may_store |= next->may_store;
}

/* Says whether that added anything. */
static bool update(struct simt_code *code, uint32_t at)
{
    const struct simt_op *op = &code->ops[at];
    struct simt_lookahead *here = &code->lookahead[at], before = *here;
    enum isa_class class = simt_op_class(op);

    here->points_ahead |= here->point;
    here->may_store |= class == ISA_CLASS_STORE || class == ISA_CLASS_ATOMIC ||
                       op->code == ISA_HD_WRITE || op->code == ISA_JALR;
    if (op->target != SIMT_NOWHERE)
        inherit(here, &code->lookahead[op->target]);
    if (simt_op_continues(op) && op->code != ISA_HD_BARRIER && op->code != ISA_HD_WBARRIER)
        inherit(here, here + 1);
    return here->points_ahead != before.points_ahead || here->may_store != before.may_store;
}

static bool pass_on(struct simt_lookahead *to, uint32_t points)
{
    bool grows = points & ~to->points_in_callers;

    to->points_in_callers |= points;
    return grows;
}

/* These flow the other way: from each call into its function. */
static bool update_callers(struct simt_code *code, uint32_t at)
{
    const struct simt_op *op = &code->ops[at];
    struct simt_lookahead *here = &code->lookahead[at];
    uint32_t points = here->points_in_callers;
    bool grew = simt_op_continues(op) && pass_on(here + 1, points);

    if (simt_op_is_call(op))
        points |= here[1].points_ahead;
    if (op->target != SIMT_NOWHERE)
        grew |= pass_on(&code->lookahead[op->target], points);
    return grew;
}

static void solve(struct simt_code *code, bool has_points)
{
    for (unsigned pass = 0; pass < MAX_PASSES; pass++) {
        bool grew = false;

        for (uint32_t at = code->op_count; at--;)
            grew |= update(code, at);
        for (uint32_t at = 0; has_points && at < code->op_count; at++)
            grew |= update_callers(code, at);
        if (!grew)
            return;
    }
    for (uint32_t at = 0; at < code->op_count; at++)
        inherit(&code->lookahead[at],
                &(struct simt_lookahead){.points_ahead = UINT32_MAX, .may_store = true});
}

/* What each function leads to is known by now. */
static void mark_calls_and_latches(struct simt_code *code, uint32_t count)
{
    int64_t last_point = -1;

    for (uint32_t at = 0; at < code->op_count; at++) {
        const struct simt_op *op = &code->ops[at];

        if ((op->code == SIMT_LATCH && last_point >= op->target) ||
            (simt_op_is_call(op) &&
             (op->target == SIMT_NOWHERE || code->lookahead[op->target].points_ahead)))
            code->lookahead[at].point = 1U << count++ % POINT_BITS;
        if (code->lookahead[at].point)
            last_point = at;
    }
}

bool simt_look_ahead(struct simt_code *code)
{
    uint32_t count = 0;
    bool has_indirect_jumps = false;

    code->lookahead = calloc(code->op_count + 1, sizeof(*code->lookahead));
    if (!code->lookahead)
        return false;
    for (uint32_t at = 0; at < code->op_count; at++) {
        const struct simt_op *op = &code->ops[at];

        if (simt_op_class(op) == ISA_CLASS_COLLECTIVE)
            code->lookahead[at].point = 1U << count++ % POINT_BITS;
        has_indirect_jumps |=
            op->code == ISA_JALR && op->target == SIMT_NOWHERE && !simt_op_is_return(op);
    }
    solve(code, false);
    for (uint32_t at = 0; has_indirect_jumps && at < code->op_count; at++)
        code->lookahead[at].points_in_callers = UINT32_MAX;
    if (count) {
        mark_calls_and_latches(code, count);
        solve(code, true);
    }
    return true;
}
