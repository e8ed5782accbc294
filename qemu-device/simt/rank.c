// SPDX-License-Identifier: MIT
/*
 * Ranks blocks in a weak topological order: sort the strongly connected components, and within
 * each, set the header aside and do the same with the rest. Searches keep their own stacks, as the
 * guest decides how deep they go.
 */
#include "qemu-device/simt/flow.h"

#include <stdlib.h>
#include <string.h>

/* Loops nested deeper are left unsorted, which keeps the time linear in the size of the code. */
#define MAX_LOOP_DEPTH 24

struct node {
    /* Tarjan's numbers: when it was found, and the earliest open node that it reaches. */
    uint32_t found;
    uint32_t lowest;
    /* The size of the component that it heads. */
    uint32_t members;
    uint8_t next_edge;
    uint8_t next_call_edge;
    bool unsorted;
    bool visited;
    bool claimed;
};

struct ranking {
    struct flow *flow;
    struct node *nodes;
    uint32_t ranked;
    /* The blocks of the function being ranked, and three stacks. */
    uint32_t *blocks;
    uint32_t *path;
    uint32_t *open;
    uint32_t *call_path;
    uint32_t *sorted;
};

struct search {
    uint32_t clock;
    uint32_t open_count;
    /* Components come out last first, so they are written downwards from here. */
    uint32_t end;
};

static void open_node(struct ranking *ranking, struct search *search, uint32_t block)
{
    struct node *node = &ranking->nodes[block];

    node->found = node->lowest = ++search->clock;
    ranking->open[search->open_count++] = block;
}

static void close_component(struct ranking *ranking, struct search *search, uint32_t header)
{
    uint32_t block;

    do {
        block = ranking->open[--search->open_count];
        ranking->nodes[block].unsorted = false;
        ranking->nodes[header].members++;
        ranking->sorted[--search->end] = block;
    } while (block != header);
}

static void find_components(struct ranking *ranking, struct search *search, uint32_t root)
{
    uint32_t depth = 1;

    ranking->path[0] = root;
    open_node(ranking, search, root);
    while (depth) {
        uint32_t block = ranking->path[depth - 1];
        struct node *node = &ranking->nodes[block];

        if (node->next_edge == FLOW_CALL) {
            if (node->lowest == node->found)
                close_component(ranking, search, block);
            depth--;
            continue;
        }

        /* An edge is looked at again once the search comes back from it. */
        uint32_t to = ranking->flow->blocks[block].edges[node->next_edge];
        if (to != FLOW_NONE && ranking->nodes[to].unsorted) {
            if (!ranking->nodes[to].found) {
                open_node(ranking, search, to);
                ranking->path[depth++] = to;
                continue;
            }
            if (ranking->nodes[to].lowest < node->lowest)
                node->lowest = ranking->nodes[to].lowest;
        }
        node->next_edge++;
    }
}

static void sort_components(struct ranking *ranking, uint32_t *blocks, uint32_t count)
{
    struct search search = {.end = count};

    for (uint32_t i = 0; i < count; i++) {
        struct node *node = &ranking->nodes[blocks[i]];

        node->found = node->members = node->next_edge = 0;
        node->unsorted = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (ranking->nodes[blocks[i]].unsorted)
            find_components(ranking, &search, blocks[i]);
    }
    memcpy(blocks, ranking->sorted, count * sizeof(*blocks));
}

/* Sends a component's back edges through a new latch. FLOW_NONE if it has none. */
static uint32_t add_latch(struct flow *flow, const uint32_t *members, uint32_t count)
{
    uint32_t header = members[0];
    uint32_t latch = FLOW_NONE;

    for (uint32_t i = 0; i < count; i++) {
        for (unsigned edge = 0; edge < FLOW_CALL; edge++) {
            if (flow->blocks[members[i]].edges[edge] == header)
                latch = flow->blocks[members[i]].edges[edge] = flow->block_count;
        }
    }
    if (latch != FLOW_NONE)
        flow->blocks[flow->block_count++] = (struct flow_block){
            .first = flow->blocks[header].first,
            .edges = {header, FLOW_NONE, FLOW_NONE, FLOW_NONE},
            .predecessors = 2,
        };
    return latch;
}

static void rank_blocks(struct ranking *ranking, uint32_t *blocks, uint32_t count, unsigned depth)
{
    uint32_t *order = ranking->flow->order;

    sort_components(ranking, blocks, count);
    for (uint32_t i = 0, members; i < count; i += members) {
        members = depth < MAX_LOOP_DEPTH ? ranking->nodes[blocks[i]].members : 1;

        uint32_t latch = add_latch(ranking->flow, &blocks[i], members);
        order[ranking->ranked++] = blocks[i];
        if (members > 1)
            rank_blocks(ranking, &blocks[i + 1], members - 1, depth + 1);
        if (latch != FLOW_NONE)
            order[ranking->ranked++] = latch;
    }
}

/* A function is what its entry reaches without a call, less what an earlier one has claimed. */
static void rank_function(struct ranking *ranking, uint32_t entry)
{
    uint32_t count = 1;

    ranking->blocks[0] = entry;
    ranking->nodes[entry].claimed = true;
    for (uint32_t i = 0; i < count; i++) {
        for (unsigned edge = 0; edge < FLOW_CALL; edge++) {
            uint32_t to = ranking->flow->blocks[ranking->blocks[i]].edges[edge];

            if (to != FLOW_NONE && !ranking->nodes[to].claimed) {
                ranking->nodes[to].claimed = true;
                ranking->blocks[count++] = to;
            }
        }
    }
    rank_blocks(ranking, ranking->blocks, count, 0);
}

/* Ranks each function as the search leaves its entry, which is after all its callees. */
static void rank_from(struct ranking *ranking, uint32_t root)
{
    uint32_t depth = 1;

    ranking->call_path[0] = root;
    ranking->nodes[root].visited = true;
    while (depth) {
        uint32_t index = ranking->call_path[depth - 1];
        const struct flow_block *block = &ranking->flow->blocks[index];
        struct node *node = &ranking->nodes[index];

        if (node->claimed || node->next_call_edge == FLOW_EDGES) {
            if (!node->claimed && (block->is_function || index == root))
                rank_function(ranking, index);
            depth--;
            continue;
        }

        uint32_t to = block->edges[node->next_call_edge++];
        if (to != FLOW_NONE && !ranking->nodes[to].visited) {
            ranking->nodes[to].visited = true;
            ranking->call_path[depth++] = to;
        }
    }
}

static void reverse(uint32_t *items, uint32_t count)
{
    for (uint32_t i = 0; i < count / 2; i++) {
        uint32_t item = items[i];

        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

static void rank_all(struct ranking *ranking, uint32_t entry_block)
{
    uint32_t count = ranking->flow->block_count;
    uint32_t *order = ranking->flow->order;

    rank_from(ranking, entry_block);

    uint32_t reachable = ranking->ranked;
    for (uint32_t i = 0; i < count; i++) {
        if (!ranking->nodes[i].claimed)
            rank_from(ranking, i);
    }

    /* The rest can only be called through a pointer, so it moves ahead of its callers. */
    reverse(order, reachable);
    reverse(order + reachable, ranking->ranked - reachable);
    reverse(order, ranking->ranked);
}

bool flow_rank(struct flow *flow, uint32_t entry_block)
{
    size_t count = flow->block_count;
    uint32_t *lists = calloc(5 * count, sizeof(*lists));
    struct node *nodes = calloc(2 * count, sizeof(*nodes));

    flow->order = calloc(2 * count, sizeof(*flow->order));

    bool allocated = lists && nodes && flow->order;
    if (allocated) {
        struct ranking ranking = {
            .flow = flow,
            .nodes = nodes,
            .blocks = lists,
            .path = lists + count,
            .open = lists + 2 * count,
            .call_path = lists + 3 * count,
            .sorted = lists + 4 * count,
        };

        /* Edges to latches lead to nothing new. */
        for (size_t i = count; i < 2 * count; i++)
            nodes[i].visited = nodes[i].claimed = true;
        rank_all(&ranking, entry_block);
    }
    free(lists);
    free(nodes);
    return allocated;
}
