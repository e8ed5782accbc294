// SPDX-License-Identifier: MIT
/*
 * Follows every branch and call from the entry, and reads only the chunks of the module that this
 * leads to. A jump through a register could go anywhere, and makes the whole module the text.
 */
#include "qemu-device/simt/text.h"

#include "qemu-device/simt/flow.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK_WORDS 256

struct chunk {
    uint32_t words[CHUNK_WORDS];
    bool is_reached[CHUNK_WORDS];
};

struct search {
    const struct simt_module *module;
    uint32_t word_count;
    uint32_t chunk_count;
    /* NULL where nothing has been read. */
    struct chunk **chunks;
    /* The numbers of the words that have yet to be followed. */
    uint32_t *targets;
    size_t target_count;
    size_t target_capacity;
    bool goes_anywhere;
};

static uint32_t words_in_chunk(const struct search *search, uint32_t number)
{
    uint32_t left = search->word_count - number * CHUNK_WORDS;

    return left < CHUNK_WORDS ? left : CHUNK_WORDS;
}

static struct chunk *read_chunk(struct search *search, uint32_t number)
{
    const struct simt_module *module = search->module;

    if (search->chunks[number])
        return search->chunks[number];

    struct chunk *chunk = search->chunks[number] = calloc(1, sizeof(*chunk));
    bool is_read =
        chunk && module->read(module->opaque, number * sizeof(chunk->words), chunk->words,
                              words_in_chunk(search, number) * ISA_INSTRUCTION_SIZE);
    return is_read ? chunk : NULL;
}

/* One outside the module is left for the lanes that take it to fault on. */
static bool add_target(struct search *search, int64_t pc)
{
    if ((uint64_t)pc >= search->module->size || pc % ISA_INSTRUCTION_SIZE)
        return true;
    if (search->target_count == search->target_capacity) {
        search->target_capacity = 2 * search->target_capacity + CHUNK_WORDS;

        uint32_t *larger = reallocarray(search->targets, search->target_capacity, sizeof(*larger));
        if (!larger)
            return false;
        search->targets = larger;
    }
    search->targets[search->target_count++] = pc / ISA_INSTRUCTION_SIZE;
    return true;
}

/* Calls set the return address, and epilogues load it. */
static bool computes_return_address(const struct isa_instruction *insn)
{
    return insn->op != ISA_LD && isa_info(insn->op)->timing != ISA_CLASS_BRANCH;
}

/* Takes the straight run of code that starts at a word. */
static bool follow(struct search *search, uint32_t word)
{
    struct isa_instruction previous = {0};
    bool is_ra_computed = false;

    for (; word < search->word_count; word++) {
        struct chunk *chunk = read_chunk(search, word / CHUNK_WORDS);

        if (!chunk)
            return false;

        struct isa_instruction insn = isa_decode(chunk->words[word % CHUNK_WORDS]);
        int64_t target = flow_target(&previous, &insn, word * ISA_INSTRUCTION_SIZE);
        if (insn.op == ISA_JALR && target == FLOW_UNKNOWN)
            search->goes_anywhere |= !flow_is_return(&insn) || insn.imm || is_ra_computed;
        if (chunk->is_reached[word % CHUNK_WORDS])
            break;
        chunk->is_reached[word % CHUNK_WORDS] = true;
        if (!add_target(search, target))
            return false;
        if (!flow_continues(&insn))
            break;
        if (insn.rd == ISA_RA && strchr(isa_info(insn.op)->operands, 'd'))
            is_ra_computed = computes_return_address(&insn);
        previous = insn;
    }
    return true;
}

static bool reach_from(struct search *search, uint32_t entry)
{
    bool is_well = add_target(search, entry);

    while (is_well && search->target_count && !search->goes_anywhere)
        is_well = follow(search, search->targets[--search->target_count]);
    for (uint32_t i = 0; is_well && search->goes_anywhere && i < search->chunk_count; i++) {
        struct chunk *chunk = read_chunk(search, i);

        if (!chunk)
            return false;
        memset(chunk->is_reached, true, words_in_chunk(search, i));
    }
    return is_well;
}

/* Counts the ranges and words; and if there is a place for the words, writes both. */
static void collect(const struct search *search, struct simt_text *text, uint32_t *words)
{
    uint32_t next_pc = SIMT_NOWHERE;

    text->word_count = text->range_count = 0;
    for (uint32_t number = 0; number < search->chunk_count; number++) {
        const struct chunk *chunk = search->chunks[number];

        for (uint32_t i = 0; chunk && i < CHUNK_WORDS; i++) {
            uint32_t pc = (number * CHUNK_WORDS + i) * ISA_INSTRUCTION_SIZE;

            if (!chunk->is_reached[i])
                continue;
            if (pc != next_pc && words)
                text->ranges[text->range_count] = (struct simt_range){pc, text->word_count, 0};
            text->range_count += pc != next_pc;
            if (words) {
                text->ranges[text->range_count - 1].count++;
                words[text->word_count] = chunk->words[i];
            }
            text->word_count++;
            next_pc = pc + ISA_INSTRUCTION_SIZE;
        }
    }
}

static struct simt_text *make_text(const struct search *search, uint32_t entry)
{
    struct simt_text head = {.entry = entry};

    collect(search, &head, NULL);

    struct simt_text *text = calloc(1, simt_text_size(&head));
    if (text) {
        *text = head;
        collect(search, text, (uint32_t *)simt_text_words(text));
    }
    return text;
}

struct simt_text *simt_text_read(const struct simt_module *module, uint32_t entry)
{
    struct search search = {.module = module, .word_count = module->size / ISA_INSTRUCTION_SIZE};

    search.chunk_count = (search.word_count + CHUNK_WORDS - 1) / CHUNK_WORDS;
    search.chunks = (struct chunk **)calloc(search.chunk_count, sizeof(struct chunk *));
    if (!search.chunks)
        return NULL;

    struct simt_text *text = reach_from(&search, entry) ? make_text(&search, entry) : NULL;
    for (uint32_t i = 0; i < search.chunk_count; i++)
        free(search.chunks[i]);
    free((void *)search.chunks);
    free(search.targets);
    return text;
}

/* Every return from a function comes here, so this is bsearch() without the calls. */
uint32_t simt_text_index(const struct simt_text *text, uint64_t pc)
{
    const struct simt_range *range = text->ranges;

    for (uint32_t count = text->range_count; count > 1; count -= count / 2)
        range += range[count / 2].pc <= pc ? count / 2 : 0;

    uint64_t word = (pc - range->pc) / ISA_INSTRUCTION_SIZE;
    return word < range->count && pc % ISA_INSTRUCTION_SIZE == 0 ? range->index + word
                                                                 : SIMT_NOWHERE;
}
