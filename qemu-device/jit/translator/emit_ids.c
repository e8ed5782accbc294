// SPDX-License-Identifier: MIT
/* The ids, from the interpreter's batch and the warp's number. */
#include "qemu-device/jit/translator/emit.h"

#define BATCH(field) ((int64_t)offsetof(struct simt_batch, field))

static LLVMValueRef read_batch(const struct emitter *emitter, int64_t field, unsigned axis)
{
    return load_at(integer_type(64), frame_pointer(emitter, FRAME(batch)),
                   field + axis * (int64_t)sizeof(uint64_t));
}

static LLVMValueRef read_batch_word(const struct emitter *emitter, int64_t field, unsigned axis)
{
    return resize(load_at(integer_type(32), frame_pointer(emitter, FRAME(batch)),
                          field + axis * (int64_t)sizeof(uint32_t)),
                  64, false);
}

/* For a row, or with no row for every lane. */
static LLVMValueRef local_id(const struct emitter *emitter, unsigned axis, const unsigned *row)
{
    const struct graph *graph = emitter->graph;
    const uint32_t *size = graph->request->shape.group_size;
    LLVMValueRef item = BUILD(Mul, emitter->warp, number32(LANES));

    if (!row) {
        LLVMValueRef table = index_by(frame_pointer(emitter, FRAME(batch)), item, sizeof(uint16_t));

        return resize(
            load_at(vector_type(16, LANES), table,
                    BATCH(local_ids) + axis * (int64_t)sizeof(uint16_t[1]) * SIMT_MAX_GROUP_SIZE),
            64, false);
    }
    item = BUILD(Add, item, number32((int64_t)*row * graph->row_lanes));
    for (unsigned i = 0; i < axis; i++)
        item = BUILD(UDiv, item, number32(size[i]));
    return resize(BUILD(URem, item, number32(size[axis])), 64, false);
}

static LLVMValueRef group_id(const struct emitter *emitter, unsigned axis, const unsigned *row)
{
    LLVMValueRef first = read_batch(emitter, BATCH(group), axis);

    if (row)
        return first;
    if (emitter->graph->request->shape.packing == 1)
        return splat(first, LANES);
    return BUILD(Add, splat(first, LANES),
                 load_at(vector_type(64, LANES), frame_pointer(emitter, FRAME(batch)),
                         BATCH(group_steps) + axis * (int64_t)sizeof(uint64_t[LANES])));
}

static LLVMValueRef enqueued_size(const struct emitter *emitter, unsigned axis)
{
    const struct jit_shape *shape = &emitter->graph->request->shape;

    if (axis || !(shape->flags & JIT_ANY_WIDTH))
        return number64(shape->group_size[axis]);
    return read_batch_word(emitter, BATCH(launch.group_size), axis);
}

static LLVMValueRef global_id(const struct emitter *emitter, unsigned axis, const unsigned *row)
{
    LLVMValueRef group = group_id(emitter, axis, row);
    LLVMValueRef offset = read_batch(emitter, BATCH(launch.global_offset), axis);
    LLVMValueRef size = enqueued_size(emitter, axis);

    return BUILD(Add,
                 BUILD(Add, BUILD(Mul, group, row ? size : splat(size, LANES)),
                       row ? offset : splat(offset, LANES)),
                 local_id(emitter, axis, row));
}

static LLVMValueRef read_id(const struct emitter *emitter, int64_t id, const unsigned *row)
{
    unsigned axis = id < HEDDLE_ID_DIMENSIONS ? id % 4 : 0;

    switch (id - axis) {
    case HEDDLE_ID_GLOBAL:
        return global_id(emitter, axis, row);
    case HEDDLE_ID_LOCAL:
        return local_id(emitter, axis, row);
    case HEDDLE_ID_GROUP:
        return group_id(emitter, axis, row);
    case HEDDLE_ID_GLOBAL_SIZE:
        return read_batch(emitter, BATCH(launch.global_size), axis);
    case HEDDLE_ID_LOCAL_SIZE:
        return read_batch_word(emitter, BATCH(size), axis);
    case HEDDLE_ID_ENQUEUED_SIZE:
        return enqueued_size(emitter, axis);
    case HEDDLE_ID_GROUP_COUNT:
        return read_batch(emitter, BATCH(group_counts), axis);
    case HEDDLE_ID_GLOBAL_OFFSET:
        return read_batch(emitter, BATCH(launch.global_offset), axis);
    case HEDDLE_ID_DIMENSIONS:
        return read_batch_word(emitter, BATCH(launch.dimensions), 0);
    case HEDDLE_ID_LANE:
        return number64(row ? (int64_t)*row * emitter->graph->row_lanes : 0);
    case HEDDLE_ID_WARP:
        return resize(emitter->warp, 64, false);
    case ID_ARGUMENTS:
        return read_batch(emitter, BATCH(launch.arguments), 0);
    case ID_CODE:
        return read_batch(emitter, BATCH(launch.code), 0);
    default:
        return read_batch(emitter, BATCH(launch.printf_buffer), 0);
    }
}

struct parts emit_id(struct emitter *emitter, const struct node *node)
{
    struct parts value = {0};

    if (node->divergence == VARYING)
        return (struct parts){
            {resize(read_id(emitter, node->number, NULL), lane_bits(node), false)}};
    for (unsigned row = 0; row < part_count(emitter, node); row++)
        value.of[row] = read_id(emitter, node->number, &row);
    return value;
}
