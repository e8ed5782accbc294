// SPDX-License-Identifier: MIT
#include "tests/isa/engines.h"

#include "qemu-device/simt/cache.h"
#include "qemu-device/simt/unit.h"

union memory memory;
bool scatter_pages;
atomic_uint translations;

static uint64_t random_state;

void seed_random(uint64_t seed)
{
    random_state = seed;
}

uint64_t random_bits(void)
{
    uint64_t bits = random_state += 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return bits ^ bits >> 32;
}

uint32_t random_below(uint32_t limit)
{
    return random_bits() % limit;
}

static enum heddle_status translate(void *opaque, uint64_t address, bool write,
                                    struct simt_span *span)
{
    uint64_t page = (address - MEMORY_ADDRESS) & -HEDDLE_PAGE_SIZE;

    (void)opaque;
    if (page >= MEMORY_SIZE)
        return write ? HEDDLE_STATUS_WRITE_FAULT : HEDDLE_STATUS_READ_FAULT;
    *span = scatter_pages ? (struct simt_span){MEMORY_ADDRESS + page, HEDDLE_PAGE_SIZE,
                                               memory.bytes + (page ^ HEDDLE_PAGE_SIZE)}
                          : (struct simt_span){MEMORY_ADDRESS, MEMORY_SIZE, memory.bytes};
    return HEDDLE_STATUS_OK;
}

static void trace(void *opaque, unsigned event, uint64_t entry, uint64_t bytes, uint64_t doubts)
{
    (void)opaque, (void)entry, (void)doubts;
    translations += event == HEDDLE_TRACE_TRANSLATION && bytes;
}

const struct simt_memory test_memory = {.translate = translate};
const struct heddle_model_host test_host = {.trace = trace};

struct heddle_packet_launch line_launch(uint64_t items, uint32_t group_size)
{
    return (struct heddle_packet_launch){
        .code = CODE_ADDRESS,
        .arguments = MEMORY_ADDRESS,
        .global_size = {items, 1, 1},
        .group_size = {group_size, 1, 1},
        .dimensions = 1,
    };
}

static struct jit_kernel *translate_program(enum engine engine, struct simt_program *code,
                                            const struct heddle_packet_launch *launch)
{
    static struct jit *jits[2];
    bool narrow = engine == TRANSLATED_FOR_AVX2;

    if (!jits[narrow])
        jits[narrow] = jit_create(&test_host, (struct jit_settings){JIT_ALWAYS, narrow});

    struct jit_kernel *kernel = jit_kernel_get(jits[narrow], code, launch);
    ck_assert_msg(kernel, "this launch, or this host, cannot be translated for");
    while (!jit_kernel_may_run(kernel))
        continue;

    struct jit_translation *translation = jit_kernel_translation(kernel);
    ck_assert_msg(translation, "the translator refused; " JIT_DUMP_VARIABLE " shows why");
    jit_translation_put(translation);
    return kernel;
}

/* Every slice is as short as can be. */
static struct simt_slice run_slices(struct simt_unit *unit, struct jit_kernel *takes_over)
{
    static const atomic_bool yield = true;
    struct simt_slice slice;

    do {
        slice = simt_unit_run(unit, &test_memory, &yield);
        if (takes_over) {
            unit->runner.kernel = takes_over;
            unit->stalled = true;
        }
    } while (slice.status == HEDDLE_STATUS_PENDING);
    return slice;
}

struct simt_slice run_on(enum engine engine, struct heddle_packet_launch launch)
{
    static struct simt_cache *cache;
    static struct simt_unit *unit;
    uint64_t groups = 1;

    if (!cache) {
        cache = simt_cache_create();
        unit = simt_unit_create();
    }
    for (unsigned axis = 0; axis < 3; axis++)
        groups *=
            (launch.global_size[axis] + launch.group_size[axis] - 1) / launch.group_size[axis];

    struct simt_program *code =
        simt_program_get(cache, program.words, program.count * ISA_INSTRUCTION_SIZE, 0);
    struct jit_kernel *kernel =
        engine >= TRANSLATED ? translate_program(engine, code, &launch) : NULL;
    struct simt_slice slice = {.status = HEDDLE_STATUS_OK};
    uint64_t run = engine == TAKEN_OVER && !code->code.packable ? 1 : groups;

    code->lanes = simt_lanes(engine == PORTABLE_INTERPRETER);
    for (uint64_t first = 0; first < groups && slice.status == HEDDLE_STATUS_OK; first += run) {
        if (!simt_unit_start(unit, code, engine == TAKEN_OVER ? NULL : kernel, &launch, first, run))
            ck_abort_msg("memory ran out");
        slice = run_slices(unit, engine == TAKEN_OVER ? kernel : NULL);
    }
    if (kernel)
        jit_kernel_put(kernel);
    simt_program_put(code);
    return slice;
}
