// SPDX-License-Identifier: MIT
/*
 * Accesses with an address for each lane. If all are in the site's span, they gather or scatter,
 * unless they turn out to lie side by side after all. The model does the rest.
 */
#include "qemu-device/jit/translator/emit.h"

#define MAX_SCALE_BITS 6
/* Further from the span than this, an index of 32 bits cannot reach it. */
#define MAX_DISTANCE (INT64_C(1) << 40)

/* A pointer for each lane: the base, plus the index times the scale. */
struct places {
    LLVMValueRef base;
    LLVMValueRef index;
    unsigned scale;
    LLVMValueRef inside;
    /* An index that is inside, if any is. */
    LLVMValueRef safe;
};

/* An address that is a uniform value plus a shifted word, which keeps the vectors narrow. */
struct indexed {
    LLVMValueRef base;
    struct node *index;
    unsigned shift;
};

/* The inputs of a node in another block may be gone. */
static bool opens(const struct emitter *emitter, const struct node *node, enum node_kind kind)
{
    return node->kind == kind && node->block == emitter->block;
}

static struct indexed take_apart(struct emitter *emitter, struct node *address)
{
    struct indexed parts = {number64(0), address, 0};

    while (opens(emitter, parts.index, ADD)) {
        struct node *const *in = parts.index->in;
        unsigned uniform = in[1]->divergence == UNIFORM;

        if (in[uniform]->divergence != UNIFORM)
            break;
        parts.base = BUILD(Add, parts.base, as_scalar(emitter, in[uniform], 0));
        parts.index = in[!uniform];
    }
    if (opens(emitter, parts.index, SHL) && is_constant(parts.index->in[1]) &&
        parts.index->in[1]->range.min <= MAX_SCALE_BITS) {
        parts.shift = parts.index->in[1]->range.min;
        parts.index = parts.index->in[0];
    }
    return parts;
}

static bool is_narrow(struct indexed parts)
{
    return fits_signed(parts.index, 32) || fits_unsigned(parts.index, 32);
}

static LLVMValueRef bound(const char *extreme, LLVMValueRef value, int64_t limit)
{
    return call_intrinsic(extreme, (LLVMTypeRef[]){integer_type(64), NULL},
                          (LLVMValueRef[]){value, number64(limit), NULL});
}

/* Turns the span's bounds into bounds on the index. */
static struct places check_indexes(struct emitter *emitter, struct site site, struct indexed parts)
{
    LLVMValueRef base = BUILD(Freeze, parts.base), shift = number64(parts.shift);
    LLVMValueRef before = BUILD(Sub, site.start, base);
    LLVMValueRef low = BUILD(AShr, BUILD(Add, before, number64((1 << parts.shift) - 1)), shift);
    LLVMValueRef high = BUILD(AShr, BUILD(Add, before, BUILD(Sub, site.room, number64(1))), shift);

    low = bound("llvm.smax", low, fits_signed(parts.index, 32) ? INT32_MIN : 0);
    high = bound("llvm.smin", high, INT32_MAX);

    LLVMValueRef near = BUILD(ICmp, LLVMIntULT, BUILD(Add, before, number64(MAX_DISTANCE)),
                              number64(2 * MAX_DISTANCE));
    LLVMValueRef possible = BUILD(And, near, BUILD(ICmp, LLVMIntSLE, low, high));
    LLVMValueRef index = BUILD(Freeze, as_vector(emitter, parts.index, 32));
    LLVMValueRef inside =
        BUILD(ICmp, LLVMIntULE, BUILD(Sub, index, splat(resize(low, 32, false), LANES)),
              splat(resize(BUILD(Sub, high, low), 32, false), LANES));
    return (struct places){BUILD(IntToPtr, BUILD(Add, base, site.bias), pointer_type()), index,
                           1U << parts.shift, BUILD(Select, possible, to_mask(inside), number32(0)),
                           resize(low, 32, false)};
}

/* A site's room is below 2^31. */
static struct places check_addresses(struct emitter *emitter, struct site site,
                                     struct node *address)
{
    LLVMValueRef offsets =
        BUILD(Sub, BUILD(Freeze, as_vector(emitter, address, 64)), splat(site.start, LANES));

    return (struct places){BUILD(IntToPtr, BUILD(Add, site.start, site.bias), pointer_type()),
                           resize(offsets, 32, false), 1,
                           to_mask(BUILD(ICmp, LLVMIntULT, offsets, splat(site.room, LANES))),
                           number32(0)};
}

static struct lane_pointers pointers_to(struct places places)
{
    return (struct lane_pointers){places.base, places.index, places.scale, NULL, NULL};
}

/* Fills in the words that a group's loads touch, if those line up with words. */
static void gather_words(const struct emitter *emitter, const struct jit_access *access,
                         struct lane_pointers *pointers, LLVMValueRef *words)
{
    uint32_t wanted = 0;

    for (unsigned i = 0; i < access->member_count; i++) {
        uint32_t start = access->members[i].offset - access->low, size = access->members[i].size;

        if (start % lesser(size, 4) == 0 && (size < 8 || access->member_count > 1))
            wanted |= (size == 8 ? 3U : 1U) << start / 4;
    }
    while (wanted) {
        unsigned first = __builtin_ctz(wanted), near = wanted >> first & ((1U << CHUNK_WORDS) - 1);
        int32_t offset = access->low + 4 * (int32_t)first;

        if (near > 3) {
            gather_chunks(emitter, pointers, offset, words + first);
        } else if (near == 3) {
            LLVMValueRef both = gather(emitter, pointers, offset, 64);

            words[first] = resize(both, 32, false);
            words[first + 1] = resize(BUILD(LShr, both, number_like(both, 32)), 32, false);
        } else {
            words[first] = gather(emitter, pointers, offset, 32);
        }
        wanted &= ~(near << first);
    }
}

static void gather_members(struct emitter *emitter, const struct group *group, struct places places,
                           const LLVMValueRef *results)
{
    const struct jit_access *access = &group->access;
    LLVMValueRef words[JIT_MAX_STRIDE / 4 + CHUNK_WORDS] = {0};

    places.index = BUILD(Select, from_mask(emitter->mask), places.index, splat(places.safe, LANES));

    struct lane_pointers pointers = pointers_to(places);
    gather_words(emitter, access, &pointers, words);
    for (unsigned i = 0; i < access->member_count; i++) {
        const struct jit_member *member = &access->members[i];
        uint32_t start = member->offset - access->low;
        LLVMValueRef value = words[start / 4];

        if (!value || start % lesser(member->size, 4))
            value = gather(emitter, &pointers, member->offset, member->size == 8 ? 64 : 32);
        else if (member->size == 8)
            value = join_words(value, words[start / 4 + 1]);
        else
            value = BUILD(LShr, value, number_like(value, start % 4 * INT64_C(8)));
        value = resize(value, 8 * member->size, false);
        put(results[i], resize(value, lane_bits(group->members[i]), false));
    }
}

/* How far apart lanes are likely to be: the members are neighbours in an array, or parts of one. */
static uint32_t likely_stride(const struct jit_access *access, unsigned shift)
{
    for (unsigned i = 0; i < access->member_count; i++) {
        if (access->members[i].size != 1U << shift || !shift)
            return access->used;
    }
    return 1U << shift;
}

/* Clamped indexes, and those that have been divided, are mostly in a row anyway. */
static void try_rows(struct emitter *emitter, const struct group *group, struct indexed parts,
                     const LLVMValueRef *results, LLVMBasicBlockRef done)
{
    const struct jit_access *access = &group->access;
    unsigned lanes = emitter->graph->row_lanes, bits = is_narrow(parts) ? 32 : 64;
    uint32_t stride = likely_stride(access, parts.shift);
    struct row_layout layout = {{0}, lanes, (int32_t)stride, access->low};

    if (group->address->hints & IRREGULAR || group->address->divergence != VARYING ||
        stride % (1U << parts.shift) || stride > CHUNK_SIZE)
        return;

    struct site site = read_site(emitter, group);
    LLVMValueRef index = BUILD(Freeze, as_vector(emitter, parts.index, bits));
    LLVMValueRef rise = steps(bits, LANES, lanes, stride >> parts.shift);
    LLVMValueRef starts = BUILD(Sub, steps(32, LANES, LANES, 1), steps(32, LANES, lanes, 1));
    LLVMValueRef firsts = BUILD(ShuffleVector, index, index, starts);
    LLVMValueRef fits = is_zero(to_mask(BUILD(ICmp, LLVMIntNE, index, BUILD(Add, firsts, rise))));
    int64_t reach = (int64_t)stride * (lanes - 1);
    LLVMValueRef room = INTRINSIC("usub.sat", (integer_type(64)), site.room, number64(reach));

    for (unsigned row = 0; row < LANES / lanes; row++) {
        LLVMValueRef first = BUILD(ExtractElement, index, number32((int64_t)row * lanes));
        int64_t most = fits_signed(parts.index, 32) ? INT32_MAX : UINT32_MAX;

        first = resize(first, 64, fits_signed(parts.index, 32));
        /* A word must not wrap within the row. */
        if (bits == 32)
            fits = BUILD(And, fits, BUILD(ICmp, LLVMIntSLE, first, number64(most - reach)));

        LLVMValueRef address =
            BUILD(Freeze, BUILD(Add, parts.base, BUILD(Shl, first, number64(parts.shift))));
        fits = BUILD(And, fits, BUILD(ICmp, LLVMIntULT, BUILD(Sub, address, site.start), room));
        layout.pointers[row] = BUILD(IntToPtr, BUILD(Add, address, site.bias), pointer_type());
    }

    LLVMBasicBlockRef in_rows = new_block(), otherwise = new_block();
    branch(fits, in_rows, otherwise);
    begin(in_rows);
    if (access->write)
        store_rows(emitter, &layout, group);
    for (unsigned i = 0; i < access->member_count && !access->write; i++)
        put(results[i],
            resize(load_rows(&layout, &access->members[i]), lane_bits(group->members[i]), false));
    go_to(done);
    begin(otherwise);
}

static void access_group(struct emitter *emitter, const struct group *group)
{
    const struct jit_access *access = &group->access;
    struct indexed parts = take_apart(emitter, group->address);
    LLVMValueRef results[JIT_MAX_MEMBERS] = {0};
    LLVMBasicBlockRef done = new_block();

    for (unsigned i = 0; i < access->member_count && !access->write; i++)
        results[i] = new_variable(part_type(group->members[i]));
    try_rows(emitter, group, parts, results, done);

    struct site site = read_site(emitter, group);
    struct places places = is_narrow(parts) ? check_indexes(emitter, site, parts)
                                            : check_addresses(emitter, site, group->address);
    LLVMBasicBlockRef usual =
        rarely_if(is_nonzero(BUILD(And, BUILD(Not, places.inside), emitter->mask)));
    move_lanes(emitter, group, results);
    go_to(done);

    begin(usual);

    struct lane_pointers pointers = pointers_to(places);
    if (access->write)
        scatter_members(emitter, group, &pointers);
    else
        gather_members(emitter, group, places, results);
    rejoin(done);
    for (unsigned i = 0; i < access->member_count && !access->write; i++)
        group->members[i]->value.of[0] = get(results[i]);
}

struct parts emit_lane_access(struct emitter *emitter, struct node *node)
{
    const struct group *group = node->group;

    if (node == group->members[node->kind == STORE ? group->access.member_count - 1 : 0])
        access_group(emitter, group);
    return node->value;
}
