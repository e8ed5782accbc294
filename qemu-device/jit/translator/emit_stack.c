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
    return index_lanes(emitter, warp_pointer(emitter, FRAME(stacks)), words, SIMT_STACK_WORD);
}

static LLVMValueRef load_word(const struct emitter *emitter, struct stack_place place, int32_t word)
{
    return place.uniform
               ? load_at(vector_type(32, LANES), word_row(emitter, place), word * WORD_ROW)
               : gather(lane_words(emitter, place), word * (int32_t)WORD_ROW, 32);
}

static void store_word(const struct emitter *emitter, struct stack_place place, int32_t word,
                       LLVMValueRef value)
{
    if (!place.uniform) {
        scatter(emitter, lane_words(emitter, place), word * (int32_t)WORD_ROW, value);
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

    LLVMValueRef high = resize(load_word(emitter, place, 1), 64, false);
    return BUILD(Or, resize(low, 64, false), BUILD(Shl, high, number_like(high, 32)));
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

struct parts emit_stack_access(struct emitter *emitter, struct node *node)
{
    struct stack_place place;
    LLVMValueRef bad = locate(emitter, node, &place);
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
