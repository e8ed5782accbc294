// SPDX-License-Identifier: MIT
/*
 * Pipes, under the names to which Clang lowers their builtins: see uapi/heddle_pipe.h. Nothing here
 * waits for another work-item. Clang adds the size and alignment of the packet's type to each call.
 */
#include "compiler/builtins/collective.h"
#include "uapi/heddle_pipe.h"

#define IN_LINE static __attribute__((always_inline))

typedef global struct heddle_pipe *ring;

/* Some packets in a row. As a reserve_id_t, that of no packets has all bits set. */
struct claim {
    uint first;
    uint count;
};

static ANYWHERE void *id_of(struct claim claim)
{
    return (ANYWHERE void *)(claim.count ? upsample(claim.count, claim.first) : ULONG_MAX);
}

static struct claim claim_of(ANYWHERE void *id)
{
    return (struct claim){(ulong)id, (ulong)id == ULONG_MAX ? 0 : (ulong)id >> 32};
}

static ulong load(global ulong *counter)
{
    return __atomic_load_n(counter, __ATOMIC_ACQUIRE);
}

static global struct heddle_pipe_end *end_of(ring packets, bool writes)
{
    return writes ? &packets->writing : &packets->reading;
}

/* Takes as many packets as there are, up to `most`; or none if there are fewer than `least`. */
IN_LINE struct claim reserve(ring packets, bool writes, uint least, uint most)
{
    global ulong *reserved = &end_of(packets, writes)->reserved;
    ulong start, count;

    do {
        start = load(reserved);
        ulong limit = load(&end_of(packets, !writes)->settled) + (writes ? packets->capacity : 0);
        count = min(limit - start, (ulong)most);
        if (count < least)
            return (struct claim){0};
    } while (!__sync_bool_compare_and_swap(reserved, start, start + count));
    return (struct claim){start % packets->capacity, count};
}

IN_LINE void commit(ring packets, bool writes, uint count)
{
    global struct heddle_pipe_end *end = end_of(packets, writes);
    ulong committed = __atomic_add_fetch(&end->committed, count, __ATOMIC_SEQ_CST);

    if (committed == load(&end->reserved))
        __atomic_fetch_max(&end->settled, committed, __ATOMIC_SEQ_CST);
}

/* A packet that is too large for the pipe is refused, as it would overrun the ring. */
static bool fits(ring packets, uint size)
{
    return size <= packets->packet_size;
}

IN_LINE int move(ring packets, bool writes, struct claim claim, uint index, ANYWHERE void *data,
                 uint size)
{
    if (index >= claim.count || !fits(packets, size))
        return -1;
    ulong place = (claim.first + index) % packets->capacity;
    global uchar *packet = (global uchar *)(packets + 1) + place * packets->packet_size;

    if (writes)
        __builtin_memcpy(packet, data, size);
    else
        __builtin_memcpy(data, packet, size);
    return 0;
}

/* The first of the active lanes reserves and commits for them all. */
CONVERGENT IN_LINE int move_one(ring packets, bool writes, ANYWHERE void *data, uint size)
{
    uint lanes = __heddle_vote(true);
    uint index = sub_group_ballot_exclusive_scan(lanes);
    struct claim claim = {0};

    if (!index && fits(packets, size))
        claim = reserve(packets, writes, 1, popcount(lanes));
    claim.first = sub_group_shuffle(claim.first, ctz(lanes));
    claim.count = sub_group_shuffle(claim.count, ctz(lanes));
    int result = move(packets, writes, claim, index, data, size);
    if (!index)
        commit(packets, writes, claim.count);
    return result;
}

static bool leads_work_group(void)
{
    return get_local_linear_id() == 0;
}

static bool leads_sub_group(void)
{
    return get_sub_group_local_id() == 0;
}

#define GROUP_RESERVATIONS(group, verb, writes)                                                    \
    CONVERGENT ANYWHERE void *__##group##_reserve_##verb##_pipe(ring packets, uint count,          \
                                                                uint size, uint alignment)         \
    {                                                                                              \
        ulong id = leads_##group() ? (ulong)id_of(reserve(packets, writes, count, count)) : 0;     \
        return (ANYWHERE void *)group##_broadcast(id, 0);                                          \
    }                                                                                              \
    CONVERGENT void __##group##_commit_##verb##_pipe(ring packets, ANYWHERE void *id, uint size,   \
                                                     uint alignment)                               \
    {                                                                                              \
        group##_barrier(0);                                                                        \
        if (leads_##group())                                                                       \
            commit(packets, writes, claim_of(id).count);                                           \
    }

#define PIPE_END(verb, access, writes)                                                             \
    CONVERGENT int __##verb##_pipe_2(ring packets, ANYWHERE void *data, uint size, uint alignment) \
    {                                                                                              \
        return move_one(packets, writes, data, size);                                              \
    }                                                                                              \
    int __##verb##_pipe_4(ring packets, ANYWHERE void *id, uint index, ANYWHERE void *data,        \
                          uint size, uint alignment)                                               \
    {                                                                                              \
        return move(packets, writes, claim_of(id), index, data, size);                             \
    }                                                                                              \
    ANYWHERE void *__reserve_##verb##_pipe(ring packets, uint count, uint size, uint alignment)    \
    {                                                                                              \
        return id_of(reserve(packets, writes, count, count));                                      \
    }                                                                                              \
    void __commit_##verb##_pipe(ring packets, ANYWHERE void *id, uint size, uint alignment)        \
    {                                                                                              \
        commit(packets, writes, claim_of(id).count);                                               \
    }                                                                                              \
    GROUP_RESERVATIONS(work_group, verb, writes)                                                   \
    GROUP_RESERVATIONS(sub_group, verb, writes)                                                    \
    uint __get_pipe_num_packets_##access(ring packets, uint size, uint alignment)                  \
    {                                                                                              \
        ulong read = load(&packets->reading.reserved);                                             \
        return min(load(&packets->writing.reserved) - read, (ulong)packets->capacity);             \
    }                                                                                              \
    uint __get_pipe_max_packets_##access(ring packets, uint size, uint alignment)                  \
    {                                                                                              \
        return packets->capacity;                                                                  \
    }

PIPE_END(read, ro, false)
PIPE_END(write, wo, true)

/* Clang has reserve_id_t only with the generic space, so the mangled name is spelled out. */
bool is_valid_reserve_id(ANYWHERE void *id) __asm__("_Z19is_valid_reserve_id13ocl_reserveid");

bool is_valid_reserve_id(ANYWHERE void *id)
{
    return claim_of(id).count;
}
