/* SPDX-License-Identifier: MIT */
/*
 * Writes the IR of a graph. A varying value is a vector of 32 lanes, of which the idle ones hold
 * anything at all, so nothing here may make poison of them or trust a range to skip a check.
 */
#ifndef HEDDLE_TRANSLATOR_EMIT_H
#define HEDDLE_TRANSLATOR_EMIT_H

#include "qemu-device/jit/translator/graph.h"
#include "qemu-device/jit/translator/ir.h"

#define LANES        HEDDLE_WARP_SIZE
#define FRAME(field) ((int64_t)offsetof(struct jit_frame, field))
#define WARP(field)  ((int64_t)offsetof(struct simt_warp, field))

struct tables {
    struct jit_reply reply;
    struct jit_safepoint *points;
    struct jit_path *paths;
    struct jit_register *registers;
};

/* A region's function, and the switch by which it resumes a warp. */
struct region {
    uint32_t first_block;
    LLVMValueRef function, resume;
    /* In the first region's function, where it is called. */
    LLVMBasicBlockRef call;
};

/* Where the state has each value at the point in hand. Spilled values have the same slots at all.
 */
struct layout {
    uint32_t number;
    uint32_t spilled_size, size;
};

struct emitter {
    struct graph *graph;
    /* The host has AVX-512: its masks cost nothing. */
    bool has_masks;
    struct tables tables;
    struct layout layout;
    struct region *regions;

    /* The rest is for the function in hand. */
    uint32_t region;
    LLVMValueRef frame;
    LLVMValueRef fuel;
    /* Variables for the running warp's quantum; NULL if no lanes can ever be starved. */
    LLVMValueRef quantum_left, quantum_ran;
    /* The running warp's number and state. */
    LLVMValueRef warp;
    LLVMValueRef state;
    /* Where it goes when it has ended, is at a barrier, is for another region, or has stopped. */
    LLVMBasicBlockRef ended, arrived, transferred, stopped;

    struct block *block;
    /* The block's active lanes, and whether those are sure to be all 32. */
    LLVMValueRef mask;
    bool whole;
    /* The groups of loads by rows that have members both behind and ahead. */
    struct group *held[JIT_MAX_GROUPS];
    unsigned held_count;
};

/* emit_rounds.c: fills in the tables, and leaves the functions in ir. */
void emit_functions(struct emitter *emitter);
LLVMValueRef frame_pointer(const struct emitter *emitter, int64_t field);
/* The running warp's element of an array of pointers in the frame. */
LLVMValueRef warp_pointer(const struct emitter *emitter, int64_t array);
LLVMValueRef call_helper(struct emitter *emitter, enum jit_helper_name name, LLVMValueRef what);
/* A slower call, with no result, that costs the code around it nothing. */
void call_helper_rarely(struct emitter *emitter, enum jit_helper_name name, LLVMValueRef what);

/* emit_flow.c: those of the region in hand. The first region's start where the builder is. */
void emit_blocks(struct emitter *emitter);
/* The variable for the lanes that wait for a block. */
LLVMValueRef lanes_of(struct block *block);

/* emit_values.c */
unsigned part_count(const struct emitter *emitter, const struct node *node);
LLVMTypeRef part_type(const struct node *node);
struct parts fetch(struct emitter *emitter, struct node *node);
LLVMValueRef as_scalar(struct emitter *emitter, struct node *node, unsigned row);
LLVMValueRef as_vector(struct emitter *emitter, struct node *node, unsigned bits);
/* The node's value, in the form of another. */
struct parts as_form_of(struct emitter *emitter, struct node *node, const struct node *form);
/* The active lanes in which a node is not zero. */
LLVMValueRef lanes_where(struct emitter *emitter, struct node *node);
void emit_node(struct emitter *emitter, struct node *node);
struct parts read_variable(struct emitter *emitter, struct node *node);
void write_variable(struct emitter *emitter, struct node *node, struct parts value);
struct parts read_slot(struct emitter *emitter, struct node *node);
void write_slot(struct emitter *emitter, struct node *node, struct parts value);
/* Tells LLVM that what it holds is not needed any more. */
void clear_variable(struct emitter *emitter, struct node *node);
uint32_t new_slot(struct emitter *emitter, uint32_t size);
uint32_t slot_of(struct emitter *emitter, struct node *node);

/* emit_points.c. These end the current IR block. */
void leave_for_interpreter(struct emitter *emitter, uint32_t position,
                           enum jit_safepoint_kind kind);
void leave_at_barrier(struct emitter *emitter);
void leave_at_loop(struct emitter *emitter, struct block *header);
void leave_for_region(struct emitter *emitter, struct block *next);
/* Writes the code that resumes at a block. */
void emit_entrance(struct emitter *emitter, struct block *next);
/* Goes on only if the condition is false. */
void guard(struct emitter *emitter, LLVMValueRef failed, uint32_t position,
           enum jit_safepoint_kind kind);

/* Each of these gives one kind of node its value. */
struct parts emit_id(struct emitter *emitter, const struct node *node);
struct parts emit_integer(struct emitter *emitter, struct node *node);
struct parts emit_division(struct emitter *emitter, struct node *node);
struct parts emit_float(struct emitter *emitter, struct node *node);
struct parts emit_row_access(struct emitter *emitter, struct node *node);
struct parts emit_lane_access(struct emitter *emitter, struct node *node);
struct parts emit_stack_access(struct emitter *emitter, struct node *node);
struct parts emit_window_load(struct emitter *emitter, struct node *node);
/* The first says whether the second takes a node that would be interpreted. */
bool is_local_atomic(const struct node *node);
struct parts emit_local_atomic(struct emitter *emitter, struct node *node);
struct parts emit_texture(struct emitter *emitter, struct node *node);

/* emit_windows.c: for an edge into a block, for the end of a turn, and for a group of stores. */
void open_windows(struct emitter *emitter, const struct block *to);
void advance_windows(const struct block *latch);
void empty_touched_windows(struct emitter *emitter, const struct group *stores);

/* emit_interpret.c: gives a vector of 64 bits a lane, and takes those; or of 32, for floats. */
LLVMValueRef interpret(struct emitter *emitter, struct simt_op op, const LLVMValueRef inputs[3]);
struct parts emit_call(struct emitter *emitter, struct node *node);

/* emit_rows.c: a member of a group, in rows of `lanes` that lie `stride` apart. */
struct row_layout {
    LLVMValueRef pointers[JIT_MAX_ROWS];
    unsigned lanes;
    int32_t stride;
    /* Where the group's bytes start. */
    int32_t low;
};

LLVMValueRef load_rows(const struct row_layout *layout, const struct jit_member *member);
void store_rows(struct emitter *emitter, const struct row_layout *layout,
                const struct group *group);
/* Before each access: stops holding the groups that have no member after it. */
void drop_spent_rows(struct emitter *emitter, const struct node *access);

/* emit_gather.c */

/* Writes its body for each lane of a constant mask; or once, as a loop over the lanes. */
struct lane_loop {
    uint32_t known;
    LLVMValueRef left, rest;
    LLVMBasicBlockRef body, done;
};

/* Over the block's active lanes. */
LLVMValueRef first_lane(const struct emitter *emitter, struct lane_loop *loop);
LLVMValueRef next_lane(struct lane_loop *loop);
/* One element of a vector that has been stored. */
LLVMValueRef spilled(LLVMValueRef spill, LLVMTypeRef type, LLVMValueRef index, size_t size);

/*
 * Each lane's memory is at a base plus its index times the scale; or, with no indexes, in rows.
 * A gather reads for the idle lanes too.
 */
struct lane_pointers {
    LLVMValueRef base;
    LLVMValueRef indexes;
    unsigned scale;
    const struct row_layout *rows;
    /* The indexes in memory, once they are wanted there. It holds until other lanes' are. */
    LLVMValueRef spill;
};

LLVMValueRef gather(const struct emitter *emitter, struct lane_pointers *pointers, int32_t offset,
                    unsigned bits);
void scatter(const struct emitter *emitter, struct lane_pointers *pointers, int32_t offset,
             LLVMValueRef values);
/* The same for a vector for each word of a chunk. Rows need no emitter to be read. */
#define CHUNK_WORDS (CHUNK_SIZE / 4)
void gather_chunks(const struct emitter *emitter, struct lane_pointers *pointers, int32_t offset,
                   LLVMValueRef words[CHUNK_WORDS]);
void scatter_chunks(const struct emitter *emitter, struct lane_pointers *pointers, int32_t offset,
                    const LLVMValueRef *words, unsigned count);
/* Two vectors of words, as one of 64 bits a lane. */
LLVMValueRef join_words(LLVMValueRef low, LLVMValueRef high);

/* emit_memory.c */
struct site {
    LLVMValueRef start, room, bias;
};

struct site read_site(const struct emitter *emitter, const struct group *group);
/* Calls a helper with a group's access. Only one that fills a window has a result. */
LLVMValueRef call_for_access(struct emitter *emitter, enum jit_helper_name name,
                             const struct group *group);

/* Stores a group as whole words or chunks if it can, and otherwise a member at a time. */
void scatter_members(struct emitter *emitter, const struct group *group,
                     struct lane_pointers *pointers);
/*
 * Storing a lane at a time gives the interpreter's result unless lanes overlap in part. This stores
 * the group a member at a time where they might, and returns the block that it then goes to.
 */
LLVMBasicBlockRef divert_overlaps(struct emitter *emitter, const struct group *group,
                                  const struct lane_pointers *pointers, uint32_t size);
/* Whether a group's stores fill `size` bytes, each once, from the first member's in order. */
bool members_tile(const struct jit_access *access, uint32_t size, unsigned order[JIT_MAX_MEMBERS]);
/* Their values side by side in each lane, which then has at most 64 bits. */
LLVMValueRef pack_members(struct emitter *emitter, const struct group *group,
                          const unsigned *order);
/* Leaves a group to the model, and for loads fills in a variable for each member. */
void move_lanes(struct emitter *emitter, const struct group *group, const LLVMValueRef *results);

#endif
