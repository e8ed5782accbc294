// SPDX-License-Identifier: MIT
/* What the three routes to memory have in common. */
#include "qemu-device/jit/translator/emit.h"
#include "uapi/heddle_mmu.h"

#include <string.h>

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

static unsigned row_count_of(const struct group *group)
{
    return LANES / group->access.row_lanes;
}

static LLVMValueRef describe_access(const struct emitter *emitter, const struct group *group)
{
    struct jit_access access = group->access;
    uint8_t bytes[sizeof(access) + sizeof(struct jit_held_group[JIT_MAX_GROUPS])];

    access.held_count = emitter->held_count;

    uint8_t *end = mempcpy(bytes, &access,
                           offsetof(struct jit_access, members) +
                               access.member_count * sizeof(struct jit_member));
    for (unsigned i = 0; i < emitter->held_count; i++) {
        const struct group *held = emitter->held[i];
        struct jit_held_group described = {row_count_of(held), held->access.low,
                                           held->access.extent, held->access.scratch};

        end = mempcpy(end, &described, sizeof(described));
    }
    return constant_data(bytes, end - bytes);
}

/* See struct jit_held_group. */
static void pass_held_rows(const struct emitter *emitter, bool to_frame)
{
    for (unsigned i = 0; i < emitter->held_count; i++) {
        for (unsigned row = 0; row < row_count_of(emitter->held[i]); row++) {
            int64_t field = FRAME(held_rows) + (i * JIT_MAX_ROWS + row) * (int64_t)sizeof(void *);
            LLVMValueRef variable = emitter->held[i]->rows.of[row];

            if (to_frame)
                store_at(get(variable), emitter->frame, field);
            else
                put(variable, frame_pointer(emitter, field));
        }
    }
}

LLVMValueRef call_for_access(struct emitter *emitter, enum jit_helper_name name,
                             const struct group *group)
{
    LLVMValueRef access = describe_access(emitter, group), result = NULL;

    pass_held_rows(emitter, true);
    if (name == JIT_FILL_WINDOW)
        result = call_helper(emitter, name, access);
    else
        call_helper_rarely(emitter, name, access);
    pass_held_rows(emitter, false);
    return result;
}

bool members_tile(const struct jit_access *access, uint32_t size, unsigned order[JIT_MAX_MEMBERS])
{
    uint32_t each = access->members[0].size;
    int32_t low = access->members[0].offset;
    uint64_t filled = 0;

    if (each * access->member_count != size)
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

/* The word that starts with a member of a group that tiles. */
static LLVMValueRef word_at(struct emitter *emitter, const struct group *group,
                            const unsigned *order, unsigned byte)
{
    unsigned bits = group->members[0]->bits;
    LLVMValueRef word = LLVMConstNull(vector_type(32, LANES));

    if (bits == 64) {
        LLVMValueRef value = as_vector(emitter, group->members[order[byte / 8]]->in[1], 64);

        return resize(BUILD(LShr, value, number_like(value, byte % 8 * INT64_C(8))), 32, false);
    }
    for (unsigned shift = 0; shift < 32; shift += bits) {
        struct node *store = group->members[order[(8 * byte + shift) / bits]];
        LLVMValueRef value = resize(as_vector(emitter, store->in[1], bits), 32, false);

        word = BUILD(Or, word, BUILD(Shl, value, number_like(value, shift)));
    }
    return word;
}

/* Lanes that are whole multiples of their size apart overlap entirely, or not at all. */
static LLVMValueRef are_out_of_step(const struct emitter *emitter,
                                    const struct lane_pointers *pointers, uint32_t size)
{
    const struct row_layout *rows = pointers->rows;

    if (rows) {
        LLVMValueRef rests = number64(0);

        for (unsigned row = 1; row < LANES / rows->lanes; row++) {
            LLVMValueRef distance =
                BUILD(Sub, BUILD(PtrToInt, rows->pointers[row], integer_type(64)),
                      BUILD(PtrToInt, rows->pointers[0], integer_type(64)));

            rests = BUILD(Or, rests,
                          size & (size - 1) ? BUILD(SRem, distance, number64(size))
                                            : BUILD(And, distance, number64(size - 1)));
        }
        return is_nonzero(rests);
    }

    uint32_t period = size / lesser(size & -size, pointers->scale);
    if (period == 1)
        return LLVMConstNull(integer_type(1));

    LLVMValueRef lane =
        INTRINSIC("cttz", (integer_type(32)), BUILD(Or, emitter->mask, number32(INT32_MIN)),
                  LLVMConstAllOnes(integer_type(1)));
    LLVMValueRef distances =
        BUILD(Sub, pointers->indexes, splat(BUILD(ExtractElement, pointers->indexes, lane), LANES));
    LLVMValueRef rests = period & (period - 1)
                             ? BUILD(SRem, distances, number_like(distances, period))
                             : BUILD(And, distances, number_like(distances, period - 1));
    return is_nonzero(
        BUILD(And, to_mask(BUILD(ICmp, LLVMIntNE, rests, number_like(rests, 0))), emitter->mask));
}

static void scatter_each(struct emitter *emitter, const struct group *group,
                         struct lane_pointers pointers)
{
    for (unsigned i = 0; i < group->access.member_count; i++)
        scatter(emitter, &pointers, group->access.members[i].offset,
                as_vector(emitter, group->members[i]->in[1], group->members[i]->bits));
}

LLVMBasicBlockRef divert_overlaps(struct emitter *emitter, const struct group *group,
                                  const struct lane_pointers *pointers, uint32_t size)
{
    LLVMValueRef diverts = are_out_of_step(emitter, pointers, size), mask = emitter->mask;
    LLVMBasicBlockRef done = new_block();

    if (!LLVMIsNull(diverts)) {
        LLVMBasicBlockRef usual = rarely_if(diverts);

        /* With a mask that is no constant, the lanes' stores are a short loop. */
        emitter->mask = BUILD(Freeze, mask);
        scatter_each(emitter, group, *pointers);
        emitter->mask = mask;
        go_to(done);
        begin(usual);
    }
    return done;
}

void scatter_members(struct emitter *emitter, const struct group *group,
                     struct lane_pointers *pointers)
{
    const struct jit_access *access = &group->access;
    uint32_t size = access->member_count * access->members[0].size;
    bool packs = size <= sizeof(uint64_t) && !(size & (size - 1));
    unsigned order[JIT_MAX_MEMBERS] = {0};

    if (access->member_count == 1 || size > JIT_MAX_STRIDE || !members_tile(access, size, order) ||
        (!packs && size % sizeof(uint32_t))) {
        scatter_each(emitter, group, *pointers);
        return;
    }

    LLVMBasicBlockRef done = divert_overlaps(
        emitter, group, pointers, pointers->rows ? (uint32_t)pointers->rows->stride : size);
    if (packs) {
        scatter(emitter, pointers, access->members[order[0]].offset,
                pack_members(emitter, group, order));
    } else {
        LLVMValueRef words[JIT_MAX_STRIDE / sizeof(uint32_t)];

        for (unsigned i = 0; i < size / sizeof(uint32_t); i++)
            words[i] = word_at(emitter, group, order, i * sizeof(uint32_t));
        scatter_chunks(emitter, pointers, access->members[order[0]].offset, words,
                       size / sizeof(uint32_t));
    }
    rejoin(done);
}

void move_lanes(struct emitter *emitter, const struct group *group, const LLVMValueRef *results)
{
    const struct jit_access *access = &group->access;
    const int64_t row_size = sizeof(uint64_t[LANES]);

    store_at(as_vector(emitter, group->address, 64), emitter->frame, FRAME(addresses));
    for (unsigned i = 0; i < access->member_count && access->write; i++)
        store_at(as_vector(emitter, group->members[i]->in[1], group->members[i]->bits),
                 emitter->frame, FRAME(data) + i * row_size);
    call_for_access(emitter, JIT_MOVE_LANES, group);
    for (unsigned i = 0; i < access->member_count && !access->write; i++) {
        LLVMValueRef loaded = load_at(vector_type(group->members[i]->bits, LANES), emitter->frame,
                                      FRAME(data) + i * row_size);

        put(results[i], resize(loaded, lane_bits(group->members[i]), false));
    }
}
