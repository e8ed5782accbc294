/* SPDX-License-Identifier: MIT */
/*
 * A kernel's text: the instructions of a module that an entry can reach, and where they lie.
 *
 *     module   | f .... | kernel a .... | g .... | kernel b .... |
 *     text of b, which calls f:   two ranges, and the words of f and b side by side
 *
 * It is the kernel's identity, so the cost of a launch does not depend on the rest of the module,
 * and a change there keeps the kernel's translations. It has no pointers, and is hashed, compared
 * and sent to the translator as it is.
 */
#ifndef HEDDLE_SIMT_TEXT_H
#define HEDDLE_SIMT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SIMT_NOWHERE UINT32_MAX

/* A pc is an offset in the module, and an index counts the words of the text. */
struct simt_range {
    uint32_t pc;
    uint32_t index;
    uint32_t count;
};

struct simt_text {
    /* A pc. */
    uint32_t entry;
    uint32_t word_count;
    uint32_t range_count;
    /* In order, with gaps between them. The words follow. */
    struct simt_range ranges[];
};

/* The code that a launch names. The guest may be changing it, so no byte is read twice. */
struct simt_module {
    uint32_t size;
    void *opaque;
    bool (*read)(void *opaque, uint32_t offset, void *bytes, uint32_t size);
};

/* The caller frees it. NULL if a read failed or memory ran out. */
struct simt_text *simt_text_read(const struct simt_module *module, uint32_t entry);

/* The index of the instruction at a pc, or SIMT_NOWHERE if the text has none there. */
uint32_t simt_text_index(const struct simt_text *text, uint64_t pc);

static inline const uint32_t *simt_text_words(const struct simt_text *text)
{
    return (const uint32_t *)&text->ranges[text->range_count];
}

static inline size_t simt_text_size(const struct simt_text *text)
{
    return sizeof(*text) + text->range_count * sizeof(*text->ranges) +
           text->word_count * sizeof(uint32_t);
}

#endif
