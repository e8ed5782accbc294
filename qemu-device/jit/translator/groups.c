// SPDX-License-Identifier: MIT
/*
 * Gathers accesses from one base register into groups, each with one range check. A group of loads
 * is checked at its first member and one of stores is done at its last, so no store may come
 * between loads, and nothing that touches memory or leaves the code between stores.
 */
#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/task.h"

#define MAX_ROW_SPAN     2048
#define MAX_LANE_MEMBERS 16

struct open_groups {
    struct group *groups[JIT_MAX_GROUPS];
    unsigned count;
};

static enum route route_of(const struct node *access)
{
    const struct node *address = access->in[0];

    if (address->hints & FROM_STACK)
        return BY_STACK;
    return address->divergence != VARYING && address->stride >= -JIT_MAX_STRIDE &&
                   address->stride <= JIT_MAX_STRIDE
               ? BY_ROWS
               : BY_LANES;
}

static bool admits(const struct group *group, const struct node *node)
{
    const struct jit_access *access = &group->access;
    int64_t low = lesser(access->low, node->number);
    int64_t high = greater(access->low + (int64_t)access->used, node->number + node->bits / 8);

    if (group->address != node->in[0] || access->write != (node->kind == STORE))
        return false;
    if (group->route == BY_ROWS)
        return access->member_count < JIT_MAX_MEMBERS && high - low <= MAX_ROW_SPAN;
    return group->route == BY_LANES && access->member_count < MAX_LANE_MEMBERS &&
           high - low <= JIT_MAX_STRIDE;
}

/* Until the group is measured, its bytes are those of one lane. */
static void add_member(struct group *group, struct node *node)
{
    struct jit_access *access = &group->access;
    int64_t high = greater(access->low + (int64_t)access->used, node->number + node->bits / 8);

    access->low = (int32_t)lesser(access->low, node->number);
    access->used = high - access->low;
    access->members[access->member_count] =
        (struct jit_member){node->op.pc, (int32_t)node->number, node->bits / 8, node->order};
    group->members[access->member_count++] = node;
    node->group = group;
}

static void join_group(struct graph *graph, struct open_groups *open, struct node *node)
{
    for (unsigned i = 0; i < open->count; i++) {
        if (admits(open->groups[i], node)) {
            add_member(open->groups[i], node);
            return;
        }
    }

    struct group *group = task_allocate(1, sizeof(*group));
    group->route = route_of(node);
    group->address = node->in[0];
    group->access.write = node->kind == STORE;
    group->access.low = (int32_t)node->number;
    graph->gather_count += group->route != BY_ROWS && node->in[0]->divergence != UNIFORM;
    group->access.site = group->route == BY_STACK ? JIT_NO_SITE : graph->site_count++;
    add_member(group, node);
    if (node->kind == STORE || open->count == JIT_MAX_GROUPS ||
        (open->count && open->groups[0]->access.write))
        open->count = 0;
    open->groups[open->count++] = group;
}

/* Loads take whole strides, or for single lanes whole chunks, and throw the rest away. */
static void measure(const struct graph *graph, struct group *group)
{
    struct jit_access *access = &group->access;

    if (group->route != BY_ROWS) {
        uint32_t spare = access->used > sizeof(uint64_t) ? CHUNK_SIZE : sizeof(uint32_t);

        access->extent = access->used + (access->write ? 0 : spare - 1);
        return;
    }
    access->stride = (int32_t)group->address->stride;
    access->row_lanes = group->address->divergence == UNIFORM ? HEDDLE_WARP_SIZE : graph->row_lanes;

    int32_t reach = access->stride * (int32_t)(access->row_lanes - 1);
    access->low += (int32_t)lesser(reach, 0);
    access->used += reach < 0 ? -reach : reach;
    access->extent = access->used;
    for (unsigned i = 0; i < access->member_count && access->stride > 0; i++) {
        uint32_t start = access->members[i].offset - access->low;

        if (access->stride != (int32_t)access->members[i].size)
            start -= start % access->stride;
        access->extent = greater(access->extent, start + access->stride * access->row_lanes);
    }
}

static void group_block(struct graph *graph, struct block *block)
{
    struct open_groups open = {0};
    uint32_t scratch = 0;

    FOR_EACH_NODE (node, block) {
        bool storing = open.count && open.groups[0]->access.write;

        if (node->kind == LOAD || node->kind == STORE)
            join_group(graph, &open, node);
        else if (node->kind == INTERPRET || node->kind == TEXTURE || node->kind == CALL ||
                 (storing && has_guard(node)))
            open.count = 0;
    }
    FOR_EACH_NODE (node, block) {
        if (!node->group || node->group->members[0] != node)
            continue;

        struct jit_access *access = &node->group->access;
        measure(graph, node->group);
        access->scratch = scratch;
        if (node->group->route == BY_ROWS)
            scratch += (graph->row_count * access->extent + CACHE_LINE - 1) & -CACHE_LINE;
    }
    graph->scratch_size = greater(graph->scratch_size, scratch);
}

void group_accesses(struct graph *graph)
{
    FOR_EACH_BLOCK (block, graph)
        group_block(graph, block);
}
