// SPDX-License-Identifier: MIT
/*
 * Gathers and scatters. A load or a store for each lane is as quick as the hosts' own gathers, and
 * on some hosts far quicker. But it is 32 times the code, so a kernel with many takes the short
 * forms: the host's gather, and a loop over the lanes.
 *
 * Where a lane wants neighbouring words they move as one chunk, and vectors transpose them.
 */
#include "qemu-device/jit/translator/emit.h"

#define MAX_UNROLLED_GATHERS 12
#define MAX_SPARSE_LANES     10

static bool is_terse(const struct emitter *emitter)
{
    return emitter->graph->gather_count > MAX_UNROLLED_GATHERS;
}

LLVMValueRef next_lane(struct lane_loop *loop)
{
    uint32_t known = loop->known;

    if (loop->left) {
        branch(is_nonzero(loop->rest), loop->body, loop->done);
        begin(loop->done);
    }
    loop->known &= known - 1;
    return known ? number32(__builtin_ctz(known)) : NULL;
}

LLVMValueRef first_lane(const struct emitter *emitter, struct lane_loop *loop)
{
    LLVMValueRef mask = emitter->mask;

    if (!is_terse(emitter) && LLVMIsAConstantInt(mask)) {
        *loop = (struct lane_loop){.known = LLVMConstIntGetZExtValue(mask)};
        return next_lane(loop);
    }

    *loop = (struct lane_loop){0, new_variable(integer_type(32)), NULL, new_block(), new_block()};
    put(loop->left, mask);
    rejoin(loop->body);

    LLVMValueRef lanes = get(loop->left);
    put(loop->left, loop->rest = BUILD(And, lanes, BUILD(Sub, lanes, number32(1))));
    return INTRINSIC("cttz", (integer_type(32)), lanes, LLVMConstAllOnes(integer_type(1)));
}

/* Through memory, as loads are quicker than taking a vector apart. LLVM must not undo that. */
LLVMValueRef spilled(LLVMValueRef spill, LLVMTypeRef type, LLVMValueRef index, size_t size)
{
    LLVMValueRef element = load_at(type, index_by(spill, index, size), 0);

    LLVMSetVolatile(element, true);
    return element;
}

/* Leaves what lane_pointer() needs in the frame. Rows need that only for a lane that varies. */
static void prepare(const struct emitter *emitter, struct lane_pointers *pointers, bool loops)
{
    const struct row_layout *rows = pointers->rows;

    if (pointers->spill || (rows && (!loops || rows->lanes == LANES)))
        return;
    pointers->spill = offset_by(emitter->frame, FRAME(indexes));
    for (int64_t row = 0; rows && row < LANES / rows->lanes; row++)
        store_at(rows->pointers[row], pointers->spill, row * (int64_t)sizeof(void *));
    if (!rows)
        store_at(pointers->indexes, pointers->spill, 0);
}

static LLVMValueRef lane_pointer(const struct lane_pointers *pointers, LLVMValueRef lane)
{
    const struct row_layout *rows = pointers->rows;

    if (!rows)
        return index_by(pointers->base,
                        spilled(pointers->spill, integer_type(32), lane, sizeof(int32_t)),
                        pointers->scale);

    LLVMValueRef row = BUILD(UDiv, lane, number32(rows->lanes)), start = rows->pointers[0];
    if (LLVMIsAConstantInt(row))
        start = rows->pointers[LLVMConstIntGetZExtValue(row)];
    else if (rows->lanes < LANES)
        start = spilled(pointers->spill, pointer_type(), row, sizeof(void *));
    return index_by(
        start, BUILD(Mul, BUILD(URem, lane, number32(rows->lanes)), number32(rows->stride)), 1);
}

static LLVMValueRef gather_all(const struct emitter *emitter, struct lane_pointers *pointers,
                               int32_t offset, unsigned bits)
{
    LLVMValueRef values = LLVMGetPoison(vector_type(bits, LANES));

    if (!pointers->rows && is_terse(emitter)) {
        LLVMValueRef each =
            index_by(offset_by(pointers->base, offset), pointers->indexes, pointers->scale);

        return INTRINSIC("masked.gather", (LLVMTypeOf(values), LLVMTypeOf(each)), each,
                         LLVMConstAllOnes(vector_type(1, LANES)), values);
    }
    prepare(emitter, pointers, false);
    for (unsigned lane = 0; lane < LANES; lane++) {
        LLVMValueRef value =
            load_at(integer_type(bits), lane_pointer(pointers, number32(lane)), offset);

        values = BUILD(InsertElement, values, value, number32(lane));
    }
    return values;
}

/* In a loop with ragged trip counts, most turns may be for a few lanes. */
LLVMValueRef gather(const struct emitter *emitter, struct lane_pointers *pointers, int32_t offset,
                    unsigned bits)
{
    if (pointers->rows || is_terse(emitter) || !emitter->block->loop || !emitter->block->waiting)
        return gather_all(emitter, pointers, offset, bits);

    LLVMValueRef values = new_variable(vector_type(bits, LANES));
    LLVMValueRef spill = offset_by(emitter->frame, FRAME(data));
    LLVMBasicBlockRef few = new_block(), many = new_block(), done = new_block();
    struct lane_loop loop;

    prepare(emitter, pointers, true);
    branch(BUILD(ICmp, LLVMIntULE, INTRINSIC("ctpop", (integer_type(32)), emitter->mask),
                 number32(MAX_SPARSE_LANES)),
           few, many);
    begin(few);
    for (LLVMValueRef lane = first_lane(emitter, &loop); lane; lane = next_lane(&loop))
        store_at(load_at(integer_type(bits), lane_pointer(pointers, lane), offset),
                 index_by(spill, lane, bits / 8), 0);
    put(values, load_at(vector_type(bits, LANES), spill, 0));
    go_to(done);

    begin(many);
    put(values, gather_all(emitter, pointers, offset, bits));
    rejoin(done);
    return get(values);
}

void scatter(const struct emitter *emitter, struct lane_pointers *pointers, int32_t offset,
             LLVMValueRef values)
{
    LLVMValueRef spill = offset_by(emitter->frame, FRAME(data));
    unsigned bits = bits_of(values);
    struct lane_loop loop;

    prepare(emitter, pointers, true);
    store_at(values, spill, 0);
    for (LLVMValueRef lane = first_lane(emitter, &loop); lane; lane = next_lane(&loop))
        store_at(spilled(spill, integer_type(bits), lane, bits / 8), lane_pointer(pointers, lane),
                 offset);
}

/* Within each chunk, takes runs of words from two vectors in turn: from their low or high halves.
 */
static LLVMValueRef zip(LLVMValueRef a, LLVMValueRef b, unsigned run, bool high)
{
    LLVMValueRef order[LANES];

    for (unsigned i = 0; i < LANES; i++) {
        unsigned place = i % CHUNK_WORDS, turn = place / run;

        order[i] = number32(turn % 2 * LANES + (i - place) + high * (CHUNK_WORDS / 2) + turn / 2 +
                            place % run);
    }
    return BUILD(ShuffleVector, a, b, LLVMConstVector(order, LANES));
}

/* Word j of a chunk in vector i changes places with word i of that chunk in vector j. */
static void transpose(LLVMValueRef vectors[CHUNK_WORDS])
{
    LLVMValueRef pairs[2][2];

    for (size_t half = 0; half < 2; half++) {
        for (size_t i = 0; i < 2; i++)
            pairs[half][i] = zip(vectors[2 * i], vectors[2 * i + 1], 1, half);
    }
    for (unsigned i = 0; i < CHUNK_WORDS; i++)
        vectors[i] = zip(pairs[i / 2][0], pairs[i / 2][1], 2, i % 2);
}

void gather_chunks(const struct emitter *emitter, struct lane_pointers *pointers, int32_t offset,
                   LLVMValueRef words[CHUNK_WORDS])
{
    prepare(emitter, pointers, false);
    for (unsigned i = 0; i < CHUNK_WORDS; i++) {
        LLVMValueRef chunks[LANES / CHUNK_WORDS];

        for (int64_t chunk = 0; chunk < LANES / CHUNK_WORDS; chunk++)
            chunks[chunk] =
                load_at(vector_type(32, CHUNK_WORDS),
                        lane_pointer(pointers, number32(chunk * CHUNK_WORDS + i)), offset);
        words[i] = concatenate(chunks, LANES / CHUNK_WORDS);
    }
    transpose(words);
}

void scatter_chunks(const struct emitter *emitter, struct lane_pointers *pointers, int32_t offset,
                    const LLVMValueRef *words, unsigned count)
{
    const int64_t vector_size = sizeof(uint32_t[LANES]);
    LLVMValueRef spill = offset_by(emitter->frame, FRAME(data));
    struct lane_loop loop;

    prepare(emitter, pointers, true);
    for (unsigned first = 0; first < count; first += CHUNK_WORDS) {
        LLVMValueRef vectors[CHUNK_WORDS];

        for (unsigned i = 0; i < CHUNK_WORDS; i++)
            vectors[i] = words[lesser(first + i, count - 1)];
        transpose(vectors);
        for (unsigned i = 0; i < CHUNK_WORDS; i++)
            store_at(vectors[i], spill, (first + i) * vector_size);
    }
    for (LLVMValueRef lane = first_lane(emitter, &loop); lane; lane = next_lane(&loop)) {
        LLVMValueRef to = lane_pointer(pointers, lane);
        LLVMValueRef vector = BUILD(URem, lane, number32(CHUNK_WORDS));
        LLVMValueRef from = index_by(spill, vector, vector_size);

        for (unsigned first = 0; first < count; first += CHUNK_WORDS)
            store_at(spilled(offset_by(from, first * vector_size),
                             vector_type(32, lesser(count - first, CHUNK_WORDS)),
                             BUILD(UDiv, lane, number32(CHUNK_WORDS)), CHUNK_SIZE),
                     to, offset + first * (int64_t)sizeof(uint32_t));
    }
}

LLVMValueRef join_words(LLVMValueRef low, LLVMValueRef high)
{
    high = resize(high, 64, false);
    return BUILD(Or, resize(low, 64, false), BUILD(Shl, high, number_like(high, 32)));
}
