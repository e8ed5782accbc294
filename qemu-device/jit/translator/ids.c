// SPDX-License-Identifier: MIT
/* What the shape of a launch says about its ids. A row is lanes that differ only in x. */
#include "qemu-device/jit/translator/graph.h"
#include "uapi/heddle_mmu.h"

void choose_rows(struct graph *graph)
{
    const struct jit_shape *shape = &graph->request->shape;
    const uint32_t *size = shape->group_size;
    unsigned lanes = size[1] * size[2] == 1 ? HEDDLE_WARP_SIZE : size[0] & -size[0];

    graph->tabled_ids = shape->packing > 1 || lanes < HEDDLE_WARP_SIZE / JIT_MAX_ROWS ||
                        (shape->flags & JIT_EDGES && size[1] * size[2] > 1);
    graph->row_lanes = graph->tabled_ids ? HEDDLE_WARP_SIZE : lesser(lanes, HEDDLE_WARP_SIZE);
    graph->row_count = HEDDLE_WARP_SIZE / graph->row_lanes;
}

struct range id_range(const struct graph *graph, int64_t id)
{
    const struct jit_shape *shape = &graph->request->shape;
    unsigned axis = id < HEDDLE_ID_DIMENSIONS ? id % 4 : 0;
    int64_t size = shape->group_size[axis];

    switch (id - axis) {
    case HEDDLE_ID_LOCAL:
        return (struct range){0, size - 1};
    case HEDDLE_ID_LOCAL_SIZE:
        return (struct range){shape->flags & JIT_EDGES ? 1 : size, size};
    case HEDDLE_ID_ENQUEUED_SIZE:
        return (struct range){shape->flags & JIT_ANY_WIDTH ? 1 : size, size};
    case ID_STACK_TOP:
        size = (int64_t)HEDDLE_VA_PRIVATE + shape->private_size;
        return (struct range){size, size};
    case HEDDLE_ID_DIMENSIONS:
        return (struct range){1, 3};
    case HEDDLE_ID_LANE:
    case HEDDLE_ID_WARP:
        return (struct range){0, HEDDLE_WARP_SIZE - 1};
    default:
        if (id < HEDDLE_ID_DIMENSIONS && shape->flags & JIT_PLAIN_IDS)
            return (struct range){0, INT32_MAX};
        return (struct range){INT64_MIN, INT64_MAX};
    }
}

static void set(struct node *id, enum divergence divergence, int64_t stride, unsigned zeros)
{
    id->divergence = divergence;
    id->stride = stride;
    id->zeros = zeros;
}

static void x_divergence(const struct graph *graph, struct node *id)
{
    const struct jit_shape *shape = &graph->request->shape;
    bool aligned = id->number == HEDDLE_ID_LOCAL ||
                   (shape->flags & JIT_PLAIN_IDS && !(shape->flags & JIT_ANY_WIDTH) &&
                    shape->group_size[0] % graph->row_lanes == 0);

    if (!graph->tabled_ids)
        set(id, AFFINE, 1, aligned ? __builtin_ctz(graph->row_lanes) : 0);
    else if (id->number == HEDDLE_ID_GLOBAL && shape->flags & JIT_ONE_ROW)
        set(id, AFFINE, 1, 0);
    else
        set(id, VARYING, 0, 0);
}

void id_divergence(const struct graph *graph, struct node *id)
{
    const struct jit_shape *shape = &graph->request->shape;
    bool packed = shape->packing > 1;
    unsigned axis = id->number % 4;

    set(id, UNIFORM, 0, 0);
    if (id->number == HEDDLE_ID_LANE)
        set(id, AFFINE, 1, __builtin_ctz(graph->row_lanes));
    if (id->number >= HEDDLE_ID_GLOBAL_SIZE || shape->flags & JIT_LONE_ITEM ||
        (axis && shape->flags & JIT_ONE_ROW))
        return;
    if (id->number >= HEDDLE_ID_GROUP)
        set(id, packed ? VARYING : UNIFORM, 0, 0);
    else if (axis == 0)
        x_divergence(graph, id);
    else if (packed || shape->group_size[axis] > 1)
        set(id, graph->tabled_ids ? VARYING : AFFINE, 0, 0);
}
