// SPDX-License-Identifier: MIT
/*
 * Accesses whose addresses step evenly: one check and one pointer for each row. If the check
 * fails, the model supplies the pointers, to a copy if it has to, so the access is written once.
 */
#include "qemu-device/jit/translator/emit.h"

/* Elements further apart than this many are gathered, not loaded in bulk and picked out. */
#define MAX_PICKED_STEP 4

#define LINE_AHEAD    2048
#define TILES_AHEAD   2
#define NEAREST_CACHE 3

/* NULL if the lanes are too far apart. */
static LLVMValueRef load_row(const struct row_layout *layout, unsigned row,
                             const struct jit_member *member)
{
    LLVMValueRef pointer = layout->pointers[row];
    int32_t stride = layout->stride, size = (int32_t)member->size, offset = member->offset;
    unsigned lanes = layout->lanes, bits = 8 * size;

    if (stride == size)
        return load_at(vector_type(bits, lanes), pointer, offset);
    if (stride == -size)
        return pick(load_at(vector_type(bits, lanes), pointer, offset + stride * ((int)lanes - 1)),
                    lanes - 1, -1, lanes);

    int32_t within = stride > 0 ? (offset - layout->low) % stride : 0;
    if (stride > size && stride % size == 0 && within % size == 0) {
        if (stride <= 8 && !(stride & (stride - 1))) {
            LLVMValueRef whole = load_at(vector_type(8 * stride, lanes), pointer, offset - within);

            return resize(BUILD(LShr, whole, number_like(whole, 8 * (int64_t)within)), bits, false);
        }
        if (stride / size <= MAX_PICKED_STEP)
            return pick(
                load_at(vector_type(bits, lanes * (stride / size)), pointer, offset - within),
                within / size, stride / size, lanes);
    }

    return NULL;
}

/* LLVM merges the loads and shuffles that members of one chunk have in common. */
static LLVMValueRef load_apart(const struct row_layout *layout, const struct jit_member *member)
{
    struct lane_pointers pointers = {.rows = layout};
    int32_t stride = layout->stride, size = (int32_t)member->size;
    int32_t within = stride > 0 ? (member->offset - layout->low) % stride : 0;
    LLVMValueRef words[CHUNK_WORDS];

    if (stride < CHUNK_SIZE || stride % 4 || within % size || within + size > stride ||
        (size == 8 && stride % 8))
        return gather(NULL, &pointers, member->offset, 8 * size);

    int32_t start = (int32_t)lesser(within - within % CHUNK_SIZE, stride - CHUNK_SIZE);
    gather_chunks(NULL, &pointers, member->offset - within + start, words);
    within -= start;
    if (size == 8)
        return join_words(words[within / 4], words[within / 4 + 1]);
    return resize(BUILD(LShr, words[within / 4], number_like(words[0], within % 4 * INT64_C(8))),
                  8 * size, false);
}

LLVMValueRef load_rows(const struct row_layout *layout, const struct jit_member *member)
{
    LLVMValueRef rows[JIT_MAX_ROWS] = {0};

    for (unsigned row = 0; row < LANES / layout->lanes; row++) {
        rows[row] = load_row(layout, row, member);
        if (!rows[row])
            return load_apart(layout, member);
    }
    return concatenate(rows, LANES / layout->lanes);
}

static LLVMValueRef row_mask(const struct emitter *emitter, unsigned lanes, unsigned row)
{
    return resize(BUILD(LShr, emitter->mask, number32((int64_t)row * lanes)), lanes, false);
}

/* Each lane has `each` neighbouring elements. */
static void store_masked(const struct emitter *emitter, LLVMValueRef values, LLVMValueRef pointer,
                         LLVMValueRef mask, unsigned each)
{
    LLVMBasicBlockRef done = NULL;

    if (emitter->whole) {
        store_at(values, pointer, 0);
        return;
    }
    if (!emitter->has_masks) {
        LLVMBasicBlockRef all = new_block(), some = new_block();

        done = new_block();
        branch(is_zero(BUILD(Not, mask)), all, some);
        begin(all);
        store_at(values, pointer, 0);
        go_to(done);
        begin(some);
    }

    LLVMValueRef order = steps(32, length_of(values), length_of(values), 1);
    LLVMValueRef active = from_mask(mask);
    active = BUILD(ShuffleVector, active, active,
                   BUILD(LShr, order, number_like(order, __builtin_ctz(each))));
    INTRINSIC("masked.store", (LLVMTypeOf(values), pointer_type()), values, pointer, active);
    if (done)
        rejoin(done);
}

/* Of lanes that store to one address, the last wins. */
static void store_last(struct emitter *emitter, const struct row_layout *layout, unsigned row,
                       struct node *store)
{
    LLVMValueRef mask = resize(row_mask(emitter, layout->lanes, row), 32, false);
    LLVMValueRef pointer = offset_by(layout->pointers[row], store->number);
    struct node *source = store->in[1];
    LLVMValueRef value;

    if (source->divergence == UNIFORM) {
        value = resize(as_scalar(emitter, source, 0), store->bits, false);
    } else {
        LLVMValueRef above = INTRINSIC("ctlz", (integer_type(32)), BUILD(Or, mask, number32(1)),
                                       LLVMConstAllOnes(integer_type(1)));

        value = BUILD(ExtractElement, as_vector(emitter, source, store->bits),
                      BUILD(Sub, number32(row * layout->lanes + 31), above));
    }
    if (layout->lanes < LANES)
        pointer = BUILD(Select, is_zero(mask), offset_by(emitter->frame, FRAME(data)), pointer);
    store_at(value, pointer, 0);
}

static void store_member(struct emitter *emitter, const struct row_layout *layout,
                         struct node *store)
{
    unsigned lanes = layout->lanes;

    if (layout->stride && layout->stride != (int32_t)store->bits / 8) {
        scatter(emitter, &(struct lane_pointers){.rows = layout}, (int32_t)store->number,
                as_vector(emitter, store->in[1], store->bits));
        return;
    }
    for (unsigned row = 0; row < LANES / lanes; row++) {
        if (!layout->stride)
            store_last(emitter, layout, row, store);
        else
            store_masked(
                emitter, pick(as_vector(emitter, store->in[1], store->bits), row * lanes, 1, lanes),
                offset_by(layout->pointers[row], store->number), row_mask(emitter, lanes, row), 1);
    }
}

/* A row of a group's values, as they will lie in memory. */
static LLVMValueRef interleave(struct emitter *emitter, const struct group *group,
                               const unsigned *order, unsigned first, unsigned lanes)
{
    unsigned count = group->access.member_count;
    LLVMValueRef rows[JIT_MAX_MEMBERS] = {0};

    for (unsigned i = 0; i < count; i++) {
        struct node *store = group->members[order[i]];

        rows[i] = pick(as_vector(emitter, store->in[1], store->bits), first, 1, lanes);
    }

    LLVMValueRef all = concatenate(rows, count);
    LLVMValueRef places = steps(32, count * lanes, count * lanes, 1);
    LLVMValueRef lane = BUILD(LShr, places, number_like(places, __builtin_ctz(count)));
    return BUILD(ShuffleVector, all, all, BUILD(Add, steps(32, count * lanes, count, lanes), lane));
}

void store_rows(struct emitter *emitter, const struct row_layout *layout, const struct group *group)
{
    unsigned count = group->access.member_count, lanes = layout->lanes;
    bool packs = layout->stride <= (int32_t)sizeof(uint64_t);
    unsigned order[JIT_MAX_MEMBERS];

    if (count == 1 || layout->stride < (int32_t)(count * group->access.members[0].size)) {
        for (unsigned i = 0; i < count; i++)
            store_member(emitter, layout, group->members[i]);
        return;
    }
    if ((!packs && count > MAX_PICKED_STEP) || layout->stride & (layout->stride - 1) ||
        !members_tile(&group->access, layout->stride, order)) {
        scatter_members(emitter, group, &(struct lane_pointers){.rows = layout});
        return;
    }

    LLVMBasicBlockRef done =
        divert_overlaps(emitter, group, &(struct lane_pointers){.rows = layout}, layout->stride);
    for (unsigned row = 0; row < LANES / lanes; row++) {
        LLVMValueRef values = packs
                                  ? pick(pack_members(emitter, group, order), row * lanes, 1, lanes)
                                  : interleave(emitter, group, order, row * lanes, lanes);

        store_masked(emitter, values,
                     offset_by(layout->pointers[row], group->members[order[0]]->number),
                     row_mask(emitter, lanes, row), packs ? 1 : count);
    }
    rejoin(done);
}

/* Later warps and work-groups will go on along the row, in steps that the host does not follow. */
static void prefetch(const struct emitter *emitter, const struct group *group)
{
    const struct jit_access *access = &group->access;
    const uint32_t *size = emitter->graph->request->shape.group_size;
    int64_t bytes = (int64_t)access->stride * access->row_lanes;
    int64_t ahead = size[1] * size[2] == 1 ? greater(LINE_AHEAD, 2 * bytes)
                                           : TILES_AHEAD * (int64_t)size[0] * access->stride;

    if (emitter->block->loop || group->address->hints & FROM_LOCAL)
        return;
    for (unsigned row = 0; row < LANES / access->row_lanes; row++) {
        for (int64_t line = 0; line < bytes; line += CACHE_LINE)
            INTRINSIC("prefetch", (pointer_type()),
                      offset_by(get(group->rows.of[row]), ahead + line), number32(false),
                      number32(NEAREST_CACHE), number32(true));
    }
}

/* Finds the group's rows, and returns whether the model was asked. */
static LLVMValueRef reach(struct emitter *emitter, struct group *group)
{
    unsigned count = LANES / group->access.row_lanes;
    struct site site = read_site(emitter, group);
    struct parts addresses = fetch(emitter, group->address), pointers = {0};
    LLVMValueRef missed = LLVMConstNull(integer_type(1));

    for (unsigned row = 0; row < count; row++) {
        LLVMValueRef address = addresses.of[row] = BUILD(Freeze, addresses.of[row]);

        missed =
            BUILD(Or, missed, BUILD(ICmp, LLVMIntUGE, BUILD(Sub, address, site.start), site.room));
        pointers.of[row] = new_variable(pointer_type());
        put(pointers.of[row], BUILD(IntToPtr, BUILD(Add, address, site.bias), pointer_type()));
    }

    LLVMBasicBlockRef usual = rarely_if(missed);
    for (unsigned row = 0; row < count; row++)
        store_at(addresses.of[row], emitter->frame, FRAME(rows) + row * INT64_C(8));
    call_for_access(emitter, JIT_REACH_ROWS, group);
    for (unsigned row = 0; row < count; row++)
        put(pointers.of[row], frame_pointer(emitter, FRAME(rows) + row * INT64_C(8)));
    rejoin(usual);

    group->rows = pointers;
    prefetch(emitter, group);
    return missed;
}

static struct row_layout layout_of(const struct group *group)
{
    const struct jit_access *access = &group->access;
    struct row_layout layout = {{0}, access->row_lanes, access->stride, access->low};

    for (unsigned row = 0; row < LANES / access->row_lanes; row++)
        layout.pointers[row] = get(group->rows.of[row]);
    return layout;
}

static void store_group(struct emitter *emitter, struct group *group)
{
    LLVMValueRef missed = reach(emitter, group);
    struct row_layout layout = layout_of(group);

    store_rows(emitter, &layout, group);

    LLVMBasicBlockRef usual = rarely_if(missed);
    call_for_access(emitter, JIT_FLUSH_ROWS, group);
    rejoin(usual);
}

void drop_spent_rows(struct emitter *emitter, const struct node *access)
{
    for (unsigned i = emitter->held_count; i--;) {
        const struct group *group = emitter->held[i];

        if (group->members[group->access.member_count - 1]->order <= access->order)
            emitter->held[i] = emitter->held[--emitter->held_count];
    }
}

struct parts emit_row_access(struct emitter *emitter, struct node *node)
{
    struct group *group = node->group;
    struct parts value = {0};

    if (node->kind == STORE) {
        if (node == group->members[group->access.member_count - 1])
            store_group(emitter, group);
        return value;
    }
    if (node == group->members[0]) {
        reach(emitter, group);
        emitter->held[emitter->held_count++] = group;
    }
    if (node->divergence == VARYING) {
        struct row_layout layout = layout_of(group);
        struct jit_member member = {.offset = (int32_t)node->number, .size = node->bits / 8};

        return (struct parts){{resize(load_rows(&layout, &member), lane_bits(node), false)}};
    }
    for (unsigned row = 0; row < part_count(emitter, node); row++)
        value.of[row] = resize(
            load_at(integer_type(node->bits), get(group->rows.of[row]), node->number), 64, false);
    return value;
}
