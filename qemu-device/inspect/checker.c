// SPDX-License-Identifier: MIT
/* Acts on the hints of uapi/heddle_check.h, and watches barriers. */
#include "qemu-device/inspect/findings.h"
#include "qemu-device/simt/memory.h"

#include <string.h>

/* A hint can cost far more than an instruction, and a slice must still end soon. */
#define BYTES_FOR_FUEL   64
#define OBJECTS_FOR_FUEL 64
#define MAX_FUEL_DEBT    4096

struct checker {
    struct inspector inspector;
    struct objects objects;
    struct races races;
    struct findings findings;
    bool has_told_of_giving_up;

    /* The rest is of the current work-group. */
    uint8_t local_written[SIMT_MAX_LOCAL_SIZE / 8];
    /* The lanes whose next barrier had a hint that leaves out local, or global, memory. */
    uint32_t unfenced[SIMT_MAX_GROUP_SIZE / HEDDLE_WARP_SIZE][2];
    unsigned fences;
    unsigned waiting_count, ended_count;
    struct race_access first_waiting, first_ended;
};

static void report(struct checker *checker, struct suspicion suspicion)
{
    findings_add(&checker->findings, &checker->inspector, suspicion);
}

static void note_incomplete(struct checker *checker)
{
    if (!checker->has_told_of_giving_up)
        inspector_note_incomplete(&checker->inspector);
    checker->has_told_of_giving_up = true;
}

static struct race_access deed_of(const struct checker *checker, const struct simt_warp *warp,
                                  const struct simt_op *op, unsigned lane, uint64_t access)
{
    return (struct race_access){checker->inspector.finished_groups, warp->first_item + lane, op->pc,
                                access};
}

/* Memory. */

/* Marks what an access writes. True if it needs bytes that nothing has written. */
static bool track_written(struct checker *checker, struct object *object, uint64_t address,
                          uint64_t access)
{
    bool is_local = address >= HEDDLE_VA_LOCAL, has_written = false, has_unwritten = false;
    uint64_t at = address - (is_local ? HEDDLE_VA_LOCAL : object->extent.address);
    uint64_t end = at + HEDDLE_CHECK_SIZE(access);

    if (is_local && end > SIMT_MAX_LOCAL_SIZE)
        return false;
    for (unsigned count; at < end; at += count) {
        uint8_t *bits = is_local ? &checker->local_written[at / 8]
                                 : object_bitmap_at(object, checker->inspector.launch.port, at);
        if (!bits)
            return false;
        count = min_u64(8 - at % 8, end - at);
        uint8_t wanted = ((1U << count) - 1) << at % 8;
        uint8_t found = __atomic_load_n(bits, __ATOMIC_RELAXED) & wanted;

        has_written |= found != 0;
        has_unwritten |= found != wanted;
        if (found != wanted && (access & HEDDLE_CHECK_WRITES))
            __atomic_fetch_or(bits, wanted, __ATOMIC_RELAXED);
    }
    return access & HEDDLE_CHECK_NEEDS_ALL ? has_unwritten
                                           : (access & HEDDLE_CHECK_NEEDS_SOME) && !has_written;
}

/* Where an access that must not happen goes instead, so that the kernel can run on. */
static uint64_t divert(const struct checker *checker, uint64_t address, uint64_t access)
{
    if (HEDDLE_CHECK_SIZE(access) > HEDDLE_INSPECTION_SINK_SIZE)
        return address;
    return inspected_packet(&checker->inspector)->inspection +
           (access & HEDDLE_CHECK_WRITES ? offsetof(struct heddle_inspection, sink)
                                         : offsetof(struct heddle_inspection, zeros));
}

/* The upper half also has what the runtime and the builtins keep there, which is not followed. */
static uint64_t check_stray(struct checker *checker, uint64_t address,
                            const struct race_access *deed)
{
    if (address < HEDDLE_VA_SHARED_START || address >= HEDDLE_VA_SHARED_END)
        return address;
    if (!objects_are_all_known(&checker->objects)) {
        note_incomplete(checker);
        return address;
    }
    report(checker, (struct suspicion){HEDDLE_FINDING_STRAY_POINTER, deed, .offset = address});
    return divert(checker, address, deed->access);
}

/* Returns the address to use. */
static uint64_t check_access(struct checker *checker, uint64_t address,
                             const struct race_access *deed, int32_t *fuel)
{
    struct object *object = objects_untag(&checker->objects, &address);
    if (!(deed->access & (HEDDLE_CHECK_READS | HEDDLE_CHECK_WRITES)))
        return address;
    if (!object) {
        *fuel -=
            (int32_t)((checker->objects.count + checker->objects.extent_count) / OBJECTS_FOR_FUEL);
        object = objects_find(&checker->objects, address);
    }
    if (!object)
        return check_stray(checker, address, deed);

    const struct heddle_extent *extent = &object->extent;
    uint64_t access = deed->access, offset = address - extent->address;
    struct suspicion suspicion = {.deed = deed, .object = object, .offset = offset};
    struct race_access other;

    bool is_outside = offset > extent->size || HEDDLE_CHECK_SIZE(access) > extent->size - offset;
    if (is_outside ||
        ((access & HEDDLE_CHECK_WRITES) && (extent->flags & HEDDLE_EXTENT_READ_ONLY))) {
        suspicion.kind = is_outside ? HEDDLE_FINDING_OUT_OF_BOUNDS : HEDDLE_FINDING_READ_ONLY;
        report(checker, suspicion);
        return divert(checker, address, access);
    }
    /* The application's own memory may lie anywhere, so a buffer counts from its start. */
    if ((extent->address >= HEDDLE_VA_LOCAL ? address : offset) % HEDDLE_CHECK_ALIGNMENT(access)) {
        suspicion.kind = HEDDLE_FINDING_MISALIGNED;
        report(checker, suspicion);
    }
    if (address >= HEDDLE_VA_PRIVATE)
        return address;

    if ((access & (HEDDLE_CHECK_NEEDS_ALL | HEDDLE_CHECK_NEEDS_SOME)) &&
        (extent->flags & HEDDLE_EXTENT_WRITE_ONLY)) {
        suspicion.kind = HEDDLE_FINDING_WRITE_ONLY;
        report(checker, suspicion);
    }
    if (track_written(checker, object, address, access)) {
        suspicion.kind = HEDDLE_FINDING_UNWRITTEN;
        report(checker, suspicion);
    }
    if (!(extent->flags & HEDDLE_EXTENT_READ_ONLY) &&
        races_note(&checker->races, address, deed, &other)) {
        suspicion.kind = HEDDLE_FINDING_RACE;
        suspicion.other = &other;
        report(checker, suspicion);
    }
    return address;
}

static void check_accesses(struct checker *checker, struct simt_warp *warp,
                           const struct simt_op *op, uint32_t mask)
{
    for (; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask);
        struct race_access deed = deed_of(checker, warp, op, lane, warp->x[op->rs2][lane]);

        warp->context->fuel -= (int32_t)(HEDDLE_CHECK_SIZE(deed.access) / BYTES_FOR_FUEL);
        warp->x[op->rs1][lane] =
            check_access(checker, warp->x[op->rs1][lane], &deed, &warp->context->fuel);
    }
    if (checker->races.has_given_up)
        note_incomplete(checker);
}

/* An object starts at the same address in every lane. */
static void tag_pointers(struct checker *checker, struct simt_warp *warp, const struct simt_op *op,
                         uint32_t mask)
{
    uint64_t *pointers = warp->x[op->rs1], start = 0, tag = 0;

    for (; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask);

        if (pointers[lane] != start) {
            start = pointers[lane];
            warp->context->fuel -= (int32_t)(checker->objects.count / OBJECTS_FOR_FUEL);
            tag = objects_tag(&checker->objects, warp->x[op->rs2][lane], start);
        }
        pointers[lane] += tag;
    }
}

/* Barriers. */

static void note_fences(struct checker *checker, const struct simt_warp *warp,
                        const struct simt_op *op, uint32_t mask)
{
    uint32_t *unfenced = checker->unfenced[warp->first_item / HEDDLE_WARP_SIZE];
    uint64_t flags = warp->x[op->rs1][simt_first_lane(mask)];

    unfenced[0] |= flags & HEDDLE_FENCE_LOCAL ? 0 : mask;
    unfenced[1] |= flags & HEDDLE_FENCE_GLOBAL ? 0 : mask;
}

static void note_order(struct checker *checker, const struct simt_warp *warp,
                       const struct simt_op *op, uint32_t mask)
{
    for (; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask);

        races_order(&checker->races, warp->first_item + lane, warp->x[op->rs1][lane]);
    }
}

static void arrive(struct checker *checker, const struct simt_warp *warp, const struct simt_op *op,
                   uint32_t mask)
{
    struct race_access deed = deed_of(checker, warp, op, simt_first_lane(mask), 0);
    uint32_t *unfenced = checker->unfenced[warp->first_item / HEDDLE_WARP_SIZE];

    if (!checker->waiting_count) {
        checker->first_waiting = deed;
        checker->fences = HEDDLE_ALL_FENCES;
    } else if (deed.pc != checker->first_waiting.pc) {
        report(checker, (struct suspicion){HEDDLE_FINDING_BARRIERS_DIFFER, &deed,
                                           .other = &checker->first_waiting});
    }
    checker->waiting_count += __builtin_popcount(mask);
    checker->fences &= ~((unfenced[0] & mask ? HEDDLE_FENCE_LOCAL : 0) |
                         (unfenced[1] & mask ? HEDDLE_FENCE_GLOBAL : 0));
    unfenced[0] &= ~mask;
    unfenced[1] &= ~mask;
}

static void leave(struct checker *checker, const struct simt_warp *warp, const struct simt_op *op,
                  uint32_t mask)
{
    if (!checker->ended_count)
        checker->first_ended = deed_of(checker, warp, op, simt_first_lane(mask), 0);
    checker->ended_count += __builtin_popcount(mask);
}

/* The card opens a barrier once every work-item is waiting or has ended. */
static void open_barrier(struct checker *checker, uint32_t items)
{
    if (!checker->waiting_count || checker->waiting_count + checker->ended_count < items)
        return;
    if (checker->ended_count)
        report(checker, (struct suspicion){HEDDLE_FINDING_BARRIER_MISSED, &checker->first_waiting,
                                           .other = &checker->first_ended});
    checker->waiting_count = 0;
    races_pass_barrier(&checker->races, checker->fences);
}

static bool check(void *opaque, struct simt_warp *warp, const struct simt_op *op, uint32_t mask)
{
    struct checker *checker = opaque;

    if (op->code == ISA_HD_BARRIER || op->code == ISA_HD_EXIT) {
        (op->code == ISA_HD_BARRIER ? arrive : leave)(checker, warp, op, mask);
        open_barrier(checker, warp->context->batch.items);
    } else if (op->rd == ISA_ZERO && op->code == ISA_SLTI) {
        note_fences(checker, warp, op, mask);
    } else if (op->rd == ISA_ZERO && op->code == ISA_SLTIU) {
        note_order(checker, warp, op, mask);
    } else if (op->rd == ISA_ZERO && op->rs1 != SIMT_ZERO_ROW &&
               (op->code == ISA_SLT || op->code == ISA_SLTU)) {
        if (warp->context->fuel < -MAX_FUEL_DEBT)
            return false;
        warp->written |= UINT64_C(1) << op->rs1;
        (op->code == ISA_SLT ? check_accesses : tag_pointers)(checker, warp, op, mask);
    }
    return true;
}

static void begin_group(struct inspector *inspector, struct simt_observer stopwatch)
{
    struct checker *checker = (struct checker *)inspector;

    (void)stopwatch;
    memset(checker->local_written, 0, (inspected_packet(inspector)->local_size + 7) / 8);
    memset(checker->unfenced, 0, sizeof(checker->unfenced));
    checker->waiting_count = checker->ended_count = 0;
    races_begin_group(&checker->races);
}

static bool init(struct inspector *inspector)
{
    objects_init(&((struct checker *)inspector)->objects, inspected_packet(inspector),
                 inspector->launch.port);
    return true;
}

static void finish(struct inspector *inspector)
{
    races_finish(&((struct checker *)inspector)->races);
}

const struct inspector_ops checker_ops = {
    sizeof(struct checker), init, finish, begin_group, .before = check,
};
