// SPDX-License-Identifier: MIT
/* Accesses to the lanes' stacks, which are interleaved a word at a time: a word is a vector. */
#include "qemu-device/jit/translator/emit.h"
#include "qemu-device/simt/memory.h"

#define WORD_ROW ((int64_t)SIMT_STACK_WORD * LANES)

/* The offset of an access in the stack: one for all lanes, or one for each. */
struct stack_place {
    LLVMValueRef offset;
    bool uniform;
};

static LLVMValueRef first_word(struct stack_place place)
{
    LLVMValueRef row = BUILD(LShr, place.offset, number_like(place.offset, 2));

    return BUILD(Mul, row, number_like(row, LANES));
}

static LLVMValueRef word_row(const struct emitter *emitter, struct stack_place place)
{
    return index_by(warp_pointer(emitter, FRAME(stacks)), first_word(place), SIMT_STACK_WORD);
}

static struct lane_pointers lane_words(const struct emitter *emitter, struct stack_place place)
{
    LLVMValueRef words = BUILD(Add, first_word(place), steps(32, LANES, LANES, 1));

    words = BUILD(Select, from_mask(emitter->mask), words, number_like(words, 0));
    return (struct lane_pointers){warp_pointer(emitter, FRAME(stacks)), words, SIMT_STACK_WORD,
                                  NULL, NULL};
}

static LLVMValueRef load_word(const struct emitter *emitter, struct stack_place place, int32_t word)
{
    if (place.uniform)
        return load_at(vector_type(32, LANES), word_row(emitter, place), word * WORD_ROW);

    struct lane_pointers pointers = lane_words(emitter, place);
    return gather(emitter, &pointers, word * (int32_t)WORD_ROW, 32);
}

static void store_word(const struct emitter *emitter, struct stack_place place, int32_t word,
                       LLVMValueRef value)
{
    if (!place.uniform) {
        struct lane_pointers pointers = lane_words(emitter, place);

        scatter(emitter, &pointers, word * (int32_t)WORD_ROW, value);
        return;
    }
    if (!emitter->whole)
        value = BUILD(Select, from_mask(emitter->mask), value, load_word(emitter, place, word));
    store_at(value, word_row(emitter, place), word * WORD_ROW);
}

static LLVMValueRef shift_in_word(struct stack_place place)
{
    LLVMValueRef byte = BUILD(And, place.offset, number_like(place.offset, SIMT_STACK_WORD - 1));
    LLVMValueRef shift = BUILD(Mul, byte, number_like(byte, 8));

    return place.uniform ? splat(shift, LANES) : shift;
}

static LLVMValueRef load_stack(const struct emitter *emitter, struct stack_place place,
                               unsigned bits)
{
    LLVMValueRef low = load_word(emitter, place, 0);

    if (bits <= 32)
        return bits == 32 ? low : resize(BUILD(LShr, low, shift_in_word(place)), bits, false);
    return join_words(low, load_word(emitter, place, 1));
}

static void store_stack(const struct emitter *emitter, struct stack_place place, LLVMValueRef value)
{
    unsigned bits = bits_of(value);
    LLVMValueRef low = resize(value, 32, false);

    if (bits < 32) {
        LLVMValueRef shift = shift_in_word(place);
        LLVMValueRef others = BUILD(Not, BUILD(Shl, number_like(low, (1 << bits) - 1), shift));

        low = BUILD(Or, BUILD(And, load_word(emitter, place, 0), others), BUILD(Shl, low, shift));
    }
    store_word(emitter, place, 0, low);
    if (bits == 64)
        store_word(emitter, place, 1,
                   resize(BUILD(LShr, value, number_like(value, 32)), 32, false));
}

/* Returns whether some lane is outside its stack, or straddles its words. */
static LLVMValueRef locate(struct emitter *emitter, struct node *node, struct stack_place *place)
{
    struct node *address = node->in[0];
    int64_t size = node->bits / 8;
    int64_t room = greater(emitter->graph->request->shape.private_size - size + 1, 0);

    place->uniform = address->divergence == UNIFORM;

    LLVMValueRef offset = place->uniform
                              ? as_scalar(emitter, address, 0)
                              : as_vector(emitter, address, fits_signed(address, 32) ? 32 : 64);
    offset = BUILD(Add, offset, number_like(offset, node->number - (int64_t)HEDDLE_VA_PRIVATE));
    if (!LLVMIsConstant(offset))
        offset = BUILD(Freeze, offset);
    place->offset = resize(offset, 32, false);

    LLVMValueRef odd = BUILD(And, offset, number_like(offset, lesser(size, SIMT_STACK_WORD) - 1));
    LLVMValueRef bad =
        BUILD(Or, is_nonzero(odd), BUILD(ICmp, LLVMIntUGE, offset, number_like(offset, room)));
    return place->uniform ? bad : is_nonzero(BUILD(And, to_mask(bad), emitter->mask));
}

/* For a value that stack.c has followed. One active lane speaks for its row, or for the warp. */
static struct parts reload(const struct emitter *emitter, const struct node *node,
                           struct stack_place place)
{
    int64_t lanes = LANES / part_count(emitter, node);
    struct parts value = {0};

    for (unsigned row = 0; row < part_count(emitter, node); row++) {
        LLVMValueRef lane = number32(0);

        if (!emitter->whole)
            lane = BUILD(And, number32(lanes - 1),
                         INTRINSIC("cttz", (integer_type(32)),
                                   BUILD(LShr, emitter->mask, number32(row * lanes)),
                                   LLVMConstNull(integer_type(1))));

        LLVMValueRef word = index_by(word_row(emitter, place), lane, SIMT_STACK_WORD);
        LLVMValueRef low = load_at(integer_type(32), word, row * lanes * SIMT_STACK_WORD);
        LLVMValueRef high = node->bits == 32 ? number32(0)
                                             : load_at(integer_type(32), word,
                                                       row * lanes * SIMT_STACK_WORD + WORD_ROW);
        value.of[row] = BUILD(Sub, join_words(low, high),
                              BUILD(Mul, resize(lane, 64, false), number64(node->stride)));
    }
    return value;
}

struct parts emit_stack_access(struct emitter *emitter, struct node *node)
{
    struct stack_place place;
    LLVMValueRef bad = locate(emitter, node, &place);

    if (node->kind == LOAD && node->divergence != VARYING)
        return reload(emitter, node, place);

    LLVMValueRef result = new_variable(vector_type(lane_bits(node), LANES));
    LLVMBasicBlockRef done = NULL;

    /* Most are spills, which need no check. */
    if (!LLVMIsNull(bad)) {
        LLVMBasicBlockRef usual = rarely_if(bad);

        move_lanes(emitter, node->group, &result);
        go_to(done = new_block());
        begin(usual);
    }
    if (node->kind == STORE)
        store_stack(emitter, place, as_vector(emitter, node->in[1], node->bits));
    else
        put(result, resize(load_stack(emitter, place, node->bits), lane_bits(node), false));
    if (done)
        rejoin(done);
    return (struct parts){{get(result)}};
}
