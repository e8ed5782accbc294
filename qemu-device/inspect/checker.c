// SPDX-License-Identifier: MIT
/* Acts on the hints of uapi/heddle_check.h, and watches barriers. */
#include "qemu-device/inspect/async.h"
#include "qemu-device/inspect/findings.h"
#include "qemu-device/inspect/peek.h"
#include "qemu-device/simt/memory.h"

#include <string.h>

/* A hint can cost far more than an instruction, and a slice must still end soon. */
#define BYTES_FOR_FUEL   64
#define OBJECTS_FOR_FUEL 64
#define MAX_FUEL_DEBT    4096

/* How much of a written value is fetched at a time. */
#define VALUE_CHUNK 256

/* The state of a work-group. */
struct checked_group {
    struct race_group races;
    struct async_copies copies;
    uint8_t local_written[SIMT_MAX_LOCAL_SIZE / 8];
    /* The lanes whose next barrier had a hint that leaves out local, or global, memory. */
    uint32_t unfenced[SIMT_MAX_GROUP_SIZE / HEDDLE_WARP_SIZE][2];
    unsigned fences;
    unsigned waiting_count, ended_count;
    struct race_access first_waiting, first_ended;
};

_Static_assert(sizeof(struct checked_group) <= INSPECTOR_UNIT_MEMORY,
               "the dispatcher allows for it");

struct checker {
    struct inspector inspector;
    struct objects objects;
    struct races races;
    struct findings findings;
    bool has_told_of_giving_up;
    struct checked_group *group;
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
    return (struct race_access){checker->inspector.current.group, warp->first_item + lane, op->pc,
                                access};
}

/* An operand of a call: see enum heddle_check_call. */
static uint64_t *operand(struct simt_warp *warp, unsigned index, unsigned lane)
{
    return &warp->x[ISA_A0 + index][lane];
}

/* Memory. */

/* What one lane is about to do. The last two are a write's, as in HEDDLE_CALL_WRITE, or zero. */
struct attempt {
    const struct simt_warp *warp;
    unsigned lane;
    struct race_access deed;
    uint64_t value;
    uint64_t padding;
};

/* Fetches some of what an access writes. False if that is not known. */
static bool fetch_value(const struct attempt *attempt, uint32_t offset, uint32_t size,
                        uint8_t *value, uint8_t *padding)
{
    struct simt_asker asker = {attempt->warp, attempt->deed.pc, attempt->lane};

    if (attempt->deed.access & HEDDLE_CHECK_HAS_PATTERN) {
        for (uint32_t i = 0; i < size; i++)
            value[i] = attempt->deed.access >> (32 + i % sizeof(uint32_t) * 8);
        return true;
    }
    return attempt->value && peek_bytes(asker, attempt->value + offset, value, size) &&
           (!attempt->padding ||
            peek_bytes(asker, attempt->padding + offset / 8, padding, (size + 7) / 8));
}

static bool find_race(struct checker *checker, const struct attempt *attempt, uint64_t address,
                      struct race_access *other)
{
    uint32_t size = HEDDLE_CHECK_SIZE(attempt->deed.access);
    bool has_raced = false;

    for (uint32_t done = 0; done < size; done += VALUE_CHUNK) {
        uint8_t value[VALUE_CHUNK], padding[VALUE_CHUNK / 8] = {0};
        struct race_range range = {
            .address = address + done,
            .size = min_u64(size - done, VALUE_CHUNK),
            .padding = padding,
            .is_shared_out = checker->group->copies.is_copying[attempt->deed.item] &&
                             attempt->warp->context->batch.items > 1,
        };

        if (fetch_value(attempt, done, range.size, value, padding))
            range.value = value;
        has_raced |= races_note(&checker->races, &range, &attempt->deed, other);
    }
    return has_raced;
}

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
        uint8_t *bits = is_local ? &checker->group->local_written[at / 8]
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

static bool is_beyond(const struct object *object, uint64_t address, uint64_t access)
{
    uint64_t offset = address - object->extent.address;

    return offset > object->extent.size || HEDDLE_CHECK_SIZE(access) > object->extent.size - offset;
}

/* For an access within an object that other work-items can reach. */
static void check_shared(struct checker *checker, const struct attempt *attempt,
                         struct object *object, uint64_t address)
{
    const struct race_access *deed = &attempt->deed;
    struct suspicion suspicion = {
        .deed = deed, .object = object, .offset = address - object->extent.address};
    bool is_unwritten = track_written(checker, object, address, deed->access);
    struct race_access other;

    if ((deed->access & (HEDDLE_CHECK_NEEDS_ALL | HEDDLE_CHECK_NEEDS_SOME)) &&
        (object->extent.flags & HEDDLE_EXTENT_WRITE_ONLY)) {
        suspicion.kind = HEDDLE_FINDING_WRITE_ONLY;
        report(checker, suspicion);
    }
    /* What else is wrong with such an access only follows from this. */
    suspicion.other = async_find_user(&checker->group->copies, deed, address);
    if (suspicion.other) {
        suspicion.kind = HEDDLE_FINDING_COPY_PENDING;
        report(checker, suspicion);
        return;
    }
    if (is_unwritten) {
        suspicion.kind = HEDDLE_FINDING_UNWRITTEN;
        report(checker, suspicion);
    }
    if (!(object->extent.flags & HEDDLE_EXTENT_READ_ONLY) &&
        find_race(checker, attempt, address, &other)) {
        suspicion.kind = HEDDLE_FINDING_RACE;
        suspicion.other = &other;
        report(checker, suspicion);
    }
}

/* Returns the address to use. */
static uint64_t check_access(struct checker *checker, const struct attempt *attempt,
                             uint64_t address)
{
    const struct race_access *deed = &attempt->deed;
    int32_t *fuel = &attempt->warp->context->fuel;

    *fuel -= (int32_t)(HEDDLE_CHECK_SIZE(deed->access) / BYTES_FOR_FUEL +
                       checker->group->copies.count / OBJECTS_FOR_FUEL);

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

    bool is_outside = is_beyond(object, address, access);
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
    if (address < HEDDLE_VA_PRIVATE)
        check_shared(checker, attempt, object, address);
    if (checker->races.has_given_up)
        note_incomplete(checker);
    return address;
}

static void check_accesses(struct checker *checker, struct simt_warp *warp,
                           const struct simt_op *op, uint32_t mask)
{
    for (; mask; mask &= mask - 1) {
        unsigned lane = simt_first_lane(mask);
        struct attempt attempt = {warp, lane,
                                  .deed = deed_of(checker, warp, op, lane, warp->x[op->rs2][lane])};

        warp->x[op->rs1][lane] = check_access(checker, &attempt, warp->x[op->rs1][lane]);
    }
}

/* Returns the pointer to use. What lies outside the whole object is left to its access. */
static uint64_t check_subscript(struct checker *checker, const struct race_access *deed,
                                uint64_t pointer, uint64_t index, uint64_t length)
{
    uint64_t address = pointer;
    const struct object *object = objects_untag(&checker->objects, &address);

    if (index < length || (object && is_beyond(object, address, deed->access)))
        return pointer;
    report(checker, (struct suspicion){HEDDLE_FINDING_SUBSCRIPT, deed, .object = object,
                                       .offset = index, .length = length});
    return divert(checker, pointer, deed->access);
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
    if (checker->objects.count == MAX_OBJECTS)
        note_incomplete(checker);
}

/* Asynchronous copies. */

static void report_misuse(void *checker, struct suspicion suspicion)
{
    report(checker, suspicion);
}

static void begin_copy(struct checker *checker, struct simt_warp *warp, unsigned lane,
                       const struct race_access *deed)
{
    uint64_t operands[HEDDLE_COPY_OPERAND_COUNT];

    for (unsigned i = 0; i < HEDDLE_COPY_OPERAND_COUNT; i++)
        operands[i] = *operand(warp, i, lane);
    objects_untag(&checker->objects, &operands[HEDDLE_COPY_DESTINATION]);
    objects_untag(&checker->objects, &operands[HEDDLE_COPY_SOURCE]);
    *operand(warp, HEDDLE_COPY_EVENT, lane) = async_copy(&checker->group->copies, deed, operands);
}

/* A list that is too short has a finding of its own, and the events that it has still count. */
static void wait_for_copies(struct checker *checker, struct simt_warp *warp, unsigned lane,
                            const struct race_access *deed)
{
    uint64_t list = *operand(warp, 0, lane), events[ASYNC_MAX_CALLS];
    uint64_t wanted = min_u64(*operand(warp, 1, lane), ASYNC_MAX_CALLS);
    const struct object *object = objects_untag(&checker->objects, &list);
    unsigned count = 0;

    for (; count < wanted; count++, list += sizeof(events[0])) {
        if ((object && is_beyond(object, list, HEDDLE_CHECK_ACCESS(0, 0, sizeof(events[0])))) ||
            !peek_bytes((struct simt_asker){warp, deed->pc, lane}, list, (uint8_t *)&events[count],
                        sizeof(events[0])))
            break;
    }
    warp->context->fuel -= (int32_t)count;
    async_wait(&checker->group->copies, deed, events, count, warp->context->batch.items);
}

static void serve_call(struct checker *checker, struct simt_warp *warp, const struct simt_op *op,
                       unsigned lane)
{
    bool has_access = op->imm == HEDDLE_CALL_WRITE || op->imm == HEDDLE_CALL_SUBSCRIPT;
    struct race_access deed =
        deed_of(checker, warp, op, lane, has_access ? *operand(warp, 1, lane) : 0);
    uint64_t *first = operand(warp, 0, lane);
    uint64_t third = *operand(warp, 2, lane), fourth = *operand(warp, 3, lane);

    switch (op->imm) {
    case HEDDLE_CALL_WRITE:
        *first = check_access(checker, &(struct attempt){warp, lane, deed, third, fourth}, *first);
        break;
    case HEDDLE_CALL_SUBSCRIPT:
        *first = check_subscript(checker, &deed, *first, third, fourth);
        break;
    case HEDDLE_CALL_COPY:
        begin_copy(checker, warp, lane, &deed);
        break;
    case HEDDLE_CALL_COPIED:
        checker->group->copies.is_copying[deed.item] = false;
        break;
    case HEDDLE_CALL_WAIT:
        wait_for_copies(checker, warp, lane, &deed);
        break;
    default:
        break;
    }
    if (checker->group->copies.count == ASYNC_MAX_CALLS)
        note_incomplete(checker);
}

/* Barriers. */

static void note_fences(struct checker *checker, const struct simt_warp *warp,
                        const struct simt_op *op, uint32_t mask)
{
    uint32_t *unfenced = checker->group->unfenced[warp->first_item / HEDDLE_WARP_SIZE];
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
    uint32_t *unfenced = checker->group->unfenced[warp->first_item / HEDDLE_WARP_SIZE];

    if (!checker->group->waiting_count) {
        checker->group->first_waiting = deed;
        checker->group->fences = HEDDLE_ALL_FENCES;
    } else if (deed.pc != checker->group->first_waiting.pc) {
        report(checker, (struct suspicion){HEDDLE_FINDING_BARRIERS_DIFFER, &deed,
                                           .other = &checker->group->first_waiting});
    }
    checker->group->waiting_count += __builtin_popcount(mask);
    checker->group->fences &= ~((unfenced[0] & mask ? HEDDLE_FENCE_LOCAL : 0) |
                                (unfenced[1] & mask ? HEDDLE_FENCE_GLOBAL : 0));
    unfenced[0] &= ~mask;
    unfenced[1] &= ~mask;
}

static void leave(struct checker *checker, const struct simt_warp *warp, const struct simt_op *op,
                  uint32_t mask)
{
    if (!checker->group->ended_count)
        checker->group->first_ended = deed_of(checker, warp, op, simt_first_lane(mask), 0);
    checker->group->ended_count += __builtin_popcount(mask);
    if (checker->group->ended_count == warp->context->batch.items)
        async_end_group(&checker->group->copies, checker->group->ended_count);
}

/* The card opens a barrier once every work-item is waiting or has ended. */
static void open_barrier(struct checker *checker, uint32_t items)
{
    if (!checker->group->waiting_count ||
        checker->group->waiting_count + checker->group->ended_count < items)
        return;
    if (checker->group->ended_count)
        report(checker,
               (struct suspicion){HEDDLE_FINDING_BARRIER_MISSED, &checker->group->first_waiting,
                                  .other = &checker->group->first_ended});
    async_report_missed(&checker->group->copies, items);
    checker->group->waiting_count = 0;
    races_pass_barrier(&checker->races, checker->group->fences);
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
    } else if (op->rd == ISA_ZERO && op->code == ISA_SLLI) {
        if (warp->context->fuel < -MAX_FUEL_DEBT)
            return false;
        warp->written |= UINT64_C(1) << ISA_A0;
        for (; mask; mask &= mask - 1)
            serve_call(checker, warp, op, simt_first_lane(mask));
    }
    return true;
}

static void begin_group(struct inspector *inspector, struct simt_observer stopwatch)
{
    struct checker *checker = (struct checker *)inspector;

    (void)stopwatch;
    checker->group = inspector->current.state;
    memset(checker->group->local_written, 0, (inspected_packet(inspector)->local_size + 7) / 8);
    memset(checker->group->unfenced, 0, sizeof(checker->group->unfenced));
    checker->group->waiting_count = checker->group->ended_count = 0;
    async_begin_group(&checker->group->copies, (struct async_listener){report_misuse, checker});
    races_begin_group(&checker->races, &checker->group->races, inspector->current.group);
}

static void resume_group(struct inspector *inspector)
{
    struct checker *checker = (struct checker *)inspector;

    checker->group = inspector->current.state;
    races_resume_group(&checker->races, &checker->group->races);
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
    .size = sizeof(struct checker),
    .state_size = sizeof(struct checked_group),
    .init = init,
    .finish = finish,
    .begin_group = begin_group,
    .before = check,
    .resume_group = resume_group,
};
