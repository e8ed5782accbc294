// SPDX-License-Identifier: MIT
/*
 * Loads through a window: see streams.c. A stream's position is how far its lanes have moved since
 * the window was filled, and its limit how many bytes that has for each; zero empties it.
 */
#include "qemu-device/jit/translator/emit.h"

#define WINDOW(field) ((int64_t)offsetof(struct jit_window, field))

#define FOR_EACH_STREAM(stream, latch)                                                             \
    for (struct group * (stream) = (latch)->streams; stream; (stream) = (stream)->next_stream)

static void declare(struct group *stream)
{
    if (stream->limit)
        return;
    stream->position = new_warp_variable(number32(0));
    stream->limit = new_warp_variable(number32(0));
}

static LLVMValueRef window_of(const struct emitter *emitter, const struct group *stream)
{
    return offset_by(frame_pointer(emitter, FRAME(scratch)), stream->access.scratch);
}

void open_windows(struct emitter *emitter, const struct block *to)
{
    for (const struct block *latch = to->loop; latch && !loop_contains(latch, emitter->block);
         latch = latch->outer) {
        if (latch->region != emitter->region)
            continue;
        FOR_EACH_STREAM (stream, latch) {
            declare(stream);
            put(stream->position, number32(0));
            put(stream->limit, number32(0));
        }
    }
}

void advance_windows(const struct block *latch)
{
    FOR_EACH_STREAM (stream, latch) {
        declare(stream);
        put(stream->position, BUILD(Add, get(stream->position), number32(stream->step)));
    }
}

void empty_touched_windows(struct emitter *emitter, const struct group *stores)
{
    const struct jit_access *access = &stores->access;
    int64_t low = INT64_MAX, high = INT64_MIN;

    for (unsigned i = 0; i < access->member_count; i++) {
        low = lesser(low, access->members[i].offset);
        high = greater(high, access->members[i].offset + (int64_t)access->members[i].size - 1);
    }
    for (const struct block *latch = emitter->block->loop; latch; latch = latch->outer) {
        FOR_EACH_STREAM (stream, latch) {
            LLVMValueRef window = window_of(emitter, stream);
            LLVMValueRef first = load_at(integer_type(64), window, WINDOW(first));
            LLVMValueRef last = load_at(integer_type(64), window, WINDOW(last));
            LLVMValueRef reach = INTRINSIC("uadd.sat", (integer_type(64)), BUILD(Sub, last, first),
                                           number64(high - low));
            LLVMValueRef distances = BUILD(Sub, as_vector(emitter, stores->address, 64),
                                           splat(BUILD(Sub, first, number64(high)), LANES));
            LLVMValueRef touching =
                to_mask(BUILD(ICmp, LLVMIntULE, distances, splat(reach, LANES)));

            declare(stream);
            put(stream->limit,
                BUILD(Select, is_zero(BUILD(And, BUILD(Freeze, touching), emitter->mask)),
                      get(stream->limit), number32(0)));
        }
    }
}

static void fill_if_needed(struct emitter *emitter, struct group *stream)
{
    LLVMValueRef addresses = as_vector(emitter, stream->address, 64);
    LLVMValueRef position = get(stream->position);
    LLVMValueRef origins =
        load_at(vector_type(64, LANES), window_of(emitter, stream), WINDOW(addresses));
    LLVMValueRef strayed =
        to_mask(BUILD(ICmp, LLVMIntNE, addresses,
                      BUILD(Add, origins, splat(resize(position, 64, false), LANES))));
    LLVMValueRef is_spent = BUILD(ICmp, LLVMIntSGT, position,
                                  BUILD(Sub, get(stream->limit), number32(stream->access.used)));
    LLVMBasicBlockRef usual = rarely_if(
        BUILD(Or, is_spent, is_nonzero(BUILD(And, BUILD(Freeze, strayed), emitter->mask))));

    store_at(addresses, window_of(emitter, stream), WINDOW(addresses));
    put(stream->limit, call_for_access(emitter, JIT_FILL_WINDOW, stream));
    put(stream->position, number32(0));
    rejoin(usual);
}

static LLVMValueRef read_member(const struct emitter *emitter, const struct group *stream,
                                const struct node *load)
{
    LLVMValueRef byte =
        BUILD(Add, get(stream->position), number32(load->number - stream->access.low));
    LLVMValueRef row =
        index_by(window_of(emitter, stream), BUILD(LShr, byte, number32(2)), sizeof(simt_words));
    LLVMValueRef value = load_at(vector_type(32, LANES), row, WINDOW(words));

    if (load->bits == 64)
        return join_words(value, load_at(vector_type(32, LANES), row,
                                         WINDOW(words) + (int64_t)sizeof(simt_words)));
    if (load->bits == 32)
        return value;

    LLVMValueRef shift = BUILD(Shl, BUILD(And, byte, number32(3)), number32(3));
    return resize(BUILD(LShr, value, splat(shift, LANES)), load->bits, false);
}

struct parts emit_window_load(struct emitter *emitter, struct node *node)
{
    struct group *stream = node->group;

    if (node == stream->members[0]) {
        declare(stream);
        fill_if_needed(emitter, stream);
    }
    return (struct parts){{resize(read_member(emitter, stream, node), lane_bits(node), false)}};
}
