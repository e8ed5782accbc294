// SPDX-License-Identifier: MIT
/* What the three routes to memory have in common. */
#include "qemu-device/jit/translator/emit.h"
#include "uapi/heddle_mmu.h"

struct site read_site(const struct emitter *emitter, const struct group *group)
{
    const struct jit_access *access = &group->access;
    int64_t site = FRAME(sites) + access->site * (int64_t)sizeof(struct jit_site);
    LLVMTypeRef type = integer_type(64);

    if ((group->address->hints & (FROM_LOCAL | FROM_STACK)) == FROM_LOCAL)
        return (struct site){
            number64((int64_t)HEDDLE_VA_LOCAL - access->low),
            number64(
                greater((int64_t)emitter->graph->request->shape.local_size - access->used + 1, 0)),
            BUILD(Sub, load_at(type, emitter->frame, FRAME(local)),
                  number64((int64_t)HEDDLE_VA_LOCAL)),
        };
    return (struct site){
        load_at(type, emitter->frame, site + (int64_t)offsetof(struct jit_site, start)),
        load_at(type, emitter->frame, site + (int64_t)offsetof(struct jit_site, room)),
        load_at(type, emitter->frame, site + (int64_t)offsetof(struct jit_site, bias)),
    };
}

LLVMValueRef describe_access(const struct group *group)
{
    return constant_data(&group->access,
                         offsetof(struct jit_access, members) +
                             group->access.member_count * sizeof(struct jit_member));
}

/* Through memory, as loads are quicker than taking a vector apart. LLVM must not undo that. */
LLVMValueRef spilled(LLVMValueRef spill, unsigned bits, LLVMValueRef lane)
{
    LLVMValueRef element = load_at(integer_type(bits), index_by(spill, lane, bits / 8), 0);

    LLVMSetVolatile(element, true);
    return element;
}

LLVMValueRef first_lane(struct lane_loop *loop, LLVMValueRef mask)
{
    if (LLVMIsAConstantInt(mask)) {
        *loop = (struct lane_loop){.known = LLVMConstIntGetZExtValue(mask)};
        return next_lane(loop);
    }

    LLVMBasicBlockRef body = new_block();
    *loop = (struct lane_loop){0, new_variable(integer_type(32)), new_block(), new_block()};
    put(loop->left, mask);
    rejoin(loop->test);

    LLVMValueRef lanes = get(loop->left);
    branch(is_nonzero(lanes), body, loop->done);
    begin(body);
    put(loop->left, BUILD(And, lanes, BUILD(Sub, lanes, number32(1))));
    return INTRINSIC("cttz", (integer_type(32)), lanes, LLVMConstAllOnes(integer_type(1)));
}

LLVMValueRef next_lane(struct lane_loop *loop)
{
    uint32_t known = loop->known;

    if (loop->left) {
        go_to(loop->test);
        begin(loop->done);
    }
    loop->known &= known - 1;
    return known ? number32(__builtin_ctz(known)) : NULL;
}

struct lane_pointers index_lanes(const struct emitter *emitter, LLVMValueRef base,
                                 LLVMValueRef indexes, unsigned scale)
{
    struct lane_pointers pointers = {base, offset_by(emitter->frame, FRAME(indexes)), scale};

    store_at(indexes, pointers.indexes, 0);
    return pointers;
}

static LLVMValueRef lane_pointer(struct lane_pointers pointers, LLVMValueRef lane)
{
    return index_by(pointers.base, spilled(pointers.indexes, 32, lane), pointers.scale);
}

LLVMValueRef gather(struct lane_pointers pointers, int32_t offset, unsigned bits)
{
    LLVMValueRef values = LLVMGetPoison(vector_type(bits, LANES));

    for (unsigned lane = 0; lane < LANES; lane++) {
        LLVMValueRef value =
            load_at(integer_type(bits), lane_pointer(pointers, number32(lane)), offset);

        values = BUILD(InsertElement, values, value, number32(lane));
    }
    return values;
}

void scatter(const struct emitter *emitter, struct lane_pointers pointers, int32_t offset,
             LLVMValueRef values)
{
    LLVMValueRef spill = offset_by(emitter->frame, FRAME(data));
    struct lane_loop loop;

    store_at(values, spill, 0);
    for (LLVMValueRef lane = first_lane(&loop, emitter->mask); lane; lane = next_lane(&loop))
        store_at(spilled(spill, bits_of(values), lane), lane_pointer(pointers, lane), offset);
}

bool members_tile(const struct jit_access *access, uint32_t size, unsigned order[JIT_MAX_MEMBERS])
{
    uint32_t each = access->members[0].size;
    int32_t low = access->members[0].offset;
    uint64_t filled = 0;

    if (each * access->member_count != size || size & (size - 1))
        return false;
    for (unsigned i = 1; i < access->member_count; i++)
        low = (int32_t)lesser(low, access->members[i].offset);
    for (unsigned i = 0; i < access->member_count; i++) {
        uint32_t offset = access->members[i].offset - low;

        if (access->members[i].size != each || offset % each || offset >= size ||
            filled >> offset / each & 1)
            return false;
        filled |= UINT64_C(1) << offset / each;
        order[offset / each] = i;
    }
    return true;
}

LLVMValueRef pack_members(struct emitter *emitter, const struct group *group, const unsigned *order)
{
    unsigned count = group->access.member_count, each = group->members[0]->bits;
    LLVMValueRef packed = LLVMConstNull(vector_type(count * each, LANES));

    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef value =
            resize(as_vector(emitter, group->members[order[i]]->in[1], each), count * each, false);

        packed = BUILD(Or, packed, BUILD(Shl, value, number_like(value, (int64_t)i * each)));
    }
    return packed;
}

void move_lanes(struct emitter *emitter, const struct group *group, const LLVMValueRef *results)
{
    const struct jit_access *access = &group->access;
    const int64_t row_size = sizeof(uint64_t[LANES]);

    store_at(as_vector(emitter, group->address, 64), emitter->frame, FRAME(addresses));
    for (unsigned i = 0; i < access->member_count && access->write; i++)
        store_at(as_vector(emitter, group->members[i]->in[1], group->members[i]->bits),
                 emitter->frame, FRAME(data) + i * row_size);
    call_helper(emitter, JIT_MOVE_LANES, describe_access(group));
    for (unsigned i = 0; i < access->member_count && !access->write; i++) {
        LLVMValueRef loaded = load_at(vector_type(group->members[i]->bits, LANES), emitter->frame,
                                      FRAME(data) + i * row_size);

        put(results[i], resize(loaded, lane_bits(group->members[i]), false));
    }
}
