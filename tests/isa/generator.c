// SPDX-License-Identifier: MIT
#include "tests/isa/generator.h"

#include <string.h>

/* Random instructions use x11 to x22 and f0 to f5. The others have one use each. */
enum {
    ITEM = 5,
    LOCAL_ITEM = 6,
    ADDRESS = 7,
    SPARE = 8,
    EARLIER_ADDRESS = 9,
    FIRST_FREE = 11,
    FREE_COUNT = 12,
    FIRST_COUNTER = 23,
    FIRST_WALKER = 26,
    FLOAT_COUNT = 6,
    FIRST_TEXEL = 8,
    FLOAT_LIMIT = 31,
};

/* Memory is inputs, totals, and then a region for each stride that work-items store with. */
#define INPUT_SIZE   (128 << 10)
#define TOTALS       INPUT_SIZE
#define IMAGES       (TOTALS + (8 << 10))
#define CANVAS       (TOTALS + (16 << 10))
#define REGION_SIZE  (64 << 10)
#define RESULTS      (768 << 10)
#define RESULT_SIZE  256
#define STACK_SIZE   80
#define POINTER_SLOT 64
#define MAX_DEPTH    3
#define LONG_RUN     120
#define FUNCTIONS    2

static const struct shape {
    __u32 group[3], groups[3];
} shapes[] = {
    {{32, 1, 1}, {3, 1, 1}},  {{256, 1, 1}, {2, 1, 1}}, {{100, 1, 1}, {3, 1, 1}},
    {{16, 16, 1}, {2, 1, 1}}, {{8, 8, 1}, {2, 3, 1}},   {{8, 2, 4}, {2, 2, 2}},
    {{64, 2, 1}, {2, 2, 1}},  {{5, 7, 1}, {3, 2, 1}},   {{24, 3, 1}, {2, 2, 1}},
    {{1, 1, 1}, {77, 1, 1}},  {{4, 1, 1}, {19, 1, 1}},  {{2, 3, 1}, {5, 4, 1}},
    {{1, 1, 1}, {1, 1, 1}},   {{64, 1, 1}, {2, 3, 1}},
};

static const int strides[] = {1, 2, 4, 8, 12, 16, 32, 64, -4};
static const enum isa_op loads[] = {ISA_LB, ISA_LBU, ISA_LH,  ISA_LHU, ISA_FLH,
                                    ISA_LW, ISA_LWU, ISA_FLW, ISA_LD,  ISA_FLD};
static const enum isa_op stores[] = {ISA_SB, ISA_SH, ISA_FSH, ISA_SW, ISA_FSW, ISA_SD, ISA_FSD};

static enum flavour flavour;
static struct heddle_packet_launch launch;
static uint32_t functions[FUNCTIONS];
static unsigned statements_to_add;

/* Where a statement stands. */
struct scope {
    unsigned depth;
    /* The whole work-group is here. */
    bool together;
    unsigned callable;
    /* A branch out of the innermost loop, to be landed; or NULL. */
    uint32_t *leaves;
    /* The register that walks along a row in that loop, or zero; and whether the row is its own. */
    unsigned walker;
    bool owns_row;
};

#define PICK(array) ((array)[random_below(COUNT_OF(array))])

static bool is_sociable(void)
{
    return flavour == SOCIABLE || flavour == CONTENDING;
}

static unsigned any_x(void)
{
    return FIRST_FREE + random_below(FREE_COUNT);
}

static unsigned any_source(void)
{
    return random_below(8) ? any_x() : random_below(2) * ITEM;
}

static unsigned any_register(enum isa_op op, char float_letter)
{
    return strchr(isa_info(op)->operands, float_letter) ? random_below(FLOAT_COUNT) : any_x();
}

static int32_t size_of(enum isa_op access)
{
    return 1 << (isa_info(access)->match >> 12 & 3);
}

static uint32_t group_items(void)
{
    return launch.group_size[0] * launch.group_size[1] * launch.group_size[2];
}

static void set_register(unsigned rd)
{
    static const uint64_t edges[] = {0,
                                     1,
                                     3,
                                     31,
                                     32,
                                     255,
                                     INT32_MAX - 40,
                                     UINT32_MAX - 40,
                                     (uint64_t)INT32_MIN,
                                     INT64_MAX,
                                     UINT64_MAX,
                                     0x3fc00000};
    unsigned kinds = flavour == SOLITARY ? 1 : 3;

    if (random_below(2))
        emit_i(ISA_HD_ID, rd, 0,
               (int)(4 * random_below(kinds) + random_below(2) * random_below(3)));
    else
        emit_constant(rd, random_below(4) ? PICK(edges) : random_bits());
}

static enum isa_op any_of_classes(uint32_t classes)
{
    enum isa_op op;

    do
        op = 1 + random_below(ISA_OP_COUNT - 1);
    while (!(classes >> isa_info(op)->timing & 1) || op == ISA_HD_ID);
    return op;
}

static void arithmetic(enum isa_op op)
{
    static const int32_t numbers[] = {0, 1, 2, 5, 8, 31, 32, 48, -1, -32, 255};
    const struct isa_info *info = isa_info(op);
    struct isa_instruction insn = {
        .op = op,
        .rd = any_register(op, 'D'),
        .rs1 = strchr(info->operands, 'S') ? random_below(FLOAT_COUNT) : any_source(),
        .rs2 = strchr(info->operands, 'T') ? random_below(FLOAT_COUNT) : any_source(),
        .rs3 = random_below(FLOAT_COUNT),
        .rounding = random_below(2) * random_below(5),
        .imm = random_below(3) ? PICK(numbers) : (int32_t)random_bits(),
    };

    emit(insn);
    if (info->operands[0] != 'D' || info->timing == ISA_CLASS_ALU)
        return;

    /* The bits of a NaN are unspecified, so make it a number. */
    const char *dot = strchr(info->mnemonic, '.');
    int format = info->timing == ISA_CLASS_SFU ? 's' : dot[1];
    emit_i(format == 'h' ? ISA_FLI_H : format == 's' ? ISA_FLI_S : ISA_FLI_D, FLOAT_LIMIT, 0, 30);
    emit_r(format == 'h'   ? ISA_FMIN_H
           : format == 's' ? ISA_FMIN_S
                           : ISA_FMIN_D,
           insn.rd, insn.rd, FLOAT_LIMIT);
}

static void scale_item(unsigned rd, unsigned item, int stride)
{
    emit_constant(SPARE, stride);
    emit_r(ISA_MUL, rd, item, SPARE);
}

static void add_base(unsigned base, uint64_t offset)
{
    emit_constant(SPARE, offset);
    emit_r(ISA_ADD, SPARE, SPARE, base);
    emit_r(ISA_ADD, ADDRESS, ADDRESS, SPARE);
}

static void load_from(unsigned base, int32_t span)
{
    for (unsigned count = 1 + random_below(4); count--;) {
        enum isa_op op = PICK(loads);

        if (size_of(op) <= span)
            emit_i(op, any_register(op, 'D'), base,
                   (int32_t)random_below(span - size_of(op) + 1) &
                       (random_below(4) ? -size_of(op) : -1));
    }
}

static void load_some(int32_t span)
{
    load_from(ADDRESS, span);
}

static void store_some(int32_t span)
{
    enum isa_op op = PICK(stores);
    bool fills = random_below(2) && span / size_of(op) <= 8;

    for (int32_t i = 0; i < (fills ? span / size_of(op) : 2) && size_of(op) <= span; i++)
        emit_store(op, any_register(op, 'T'), ADDRESS,
                   (fills ? i : (int32_t)random_below(span / size_of(op))) * size_of(op));
}

static void point_at_input(void)
{
    if (random_below(2)) {
        scale_item(ADDRESS, random_below(4) ? ITEM : 0, PICK(strides));
    } else {
        emit_i(ISA_ANDI, ADDRESS, any_source(), random_below(2) ? 2047 : 2016);
        emit_i(ISA_SLLI, ADDRESS, ADDRESS, (int32_t)random_below(5));
    }
    add_base(ISA_A0, INPUT_SIZE / 2 + random_below(64));
}

/* Loads from one base may have others between them, which can fault. */
static void read_input(struct scope scope)
{
    point_at_input();
    if (random_below(2)) {
        load_some(24);
        return;
    }
    emit_i(ISA_ADDI, EARLIER_ADDRESS, ADDRESS, 0);
    load_from(EARLIER_ADDRESS, 24);
    if (scope.walker && random_below(2))
        emit_i(ISA_ADDI, ADDRESS, scope.walker, 0);
    else
        point_at_input();
    load_some(8);
    load_from(EARLIER_ADDRESS, 24);
}

/* The work-item's own bytes in a region, by an address that may hide that it steps evenly. */
static void use_own_bytes(void)
{
    unsigned region = random_below(COUNT_OF(strides));
    int span = strides[region] < 0 ? -strides[region] : strides[region];

    emit_i(ISA_XORI, ADDRESS, ITEM, region % 3 ? 0 : 5);
    scale_item(ADDRESS, region % 3 && random_below(2) ? ITEM : ADDRESS, strides[region]);
    add_base(ISA_A0, TOTALS + (region + 1) * REGION_SIZE + region * (region & 1));
    store_some(span);
    if (random_below(2))
        load_some(span);
}

static void use_stack(void)
{
    emit_i(ISA_ANDI, ADDRESS, random_below(2) ? any_x() : 0, random_below(4) ? 24 : 31);
    emit_r(ISA_ADD, ADDRESS, ADDRESS, ISA_SP);
    if (random_below(2))
        store_some(16);
    else
        load_some(16);
}

/* As the compiler does: with fixed offsets, and for pointers to the stack too. */
static void spill(void)
{
    int32_t offset = 8 * (int32_t)random_below(POINTER_SLOT / 8);

    switch (random_below(6)) {
    case 0 ... 1:
        emit_store(random_below(3) ? ISA_SD : ISA_SW, any_source(), ISA_SP, offset);
        break;
    case 2 ... 3:
        emit_i(random_below(2) ? ISA_LD : ISA_LW, any_x(), ISA_SP, offset);
        break;
    case 4:
        emit_i(ISA_ADDI, ADDRESS, ISA_SP, offset % 48);
        emit_store(ISA_SD, ADDRESS, ISA_SP, POINTER_SLOT);
        break;
    default:
        emit_i(ISA_LD, ADDRESS, ISA_SP, POINTER_SLOT);
        (random_below(2) ? store_some : load_some)(16);
    }
}

/* The first two are read, and each work-item has a texel of the third to write. */
void describe_images(union memory *initial)
{
    static const struct heddle_image formats[] = {
        {.channel_order = HEDDLE_CHANNELS_R, HEDDLE_TEXEL_UNORM_INT8, 1},
        {.channel_order = HEDDLE_CHANNELS_RG, HEDDLE_TEXEL_SIGNED_INT16, 4},
        {.channel_order = HEDDLE_CHANNELS_BGRA, HEDDLE_TEXEL_UNORM_INT8, 4},
        {.channel_order = HEDDLE_CHANNELS_RGBA, HEDDLE_TEXEL_SNORM_INT16, 8},
        {.channel_order = HEDDLE_CHANNELS_RGBA, HEDDLE_TEXEL_UNSIGNED_INT32, 16},
    };

    for (size_t i = 0; i < 3; i++) {
        struct heddle_image image = PICK(formats);

        image.address = MEMORY_ADDRESS + (i < 2 ? 16 * random_below(1000) : CANVAS);
        image.width = i < 2 ? 1 + random_below(60) : 1024;
        image.height = i < 2 ? 1 + random_below(60) : 1;
        image.depth = image.array_size = 1;
        image.row_pitch = (uint64_t)image.width * image.texel_size;
        /* Pages may be swapped with their neighbours. */
        for (size_t page = 0; page < 2; page++)
            memcpy(initial->bytes + IMAGES + page * HEDDLE_PAGE_SIZE + 64 * i, &image,
                   sizeof(image));
    }
}

static void read_image(void)
{
    bool takes_floats = random_below(2);

    emit_i(ISA_ANDI, ADDRESS, random_below(4) ? 0 : any_x(), 64);
    add_base(ISA_A0, IMAGES);
    for (unsigned axis = 0; axis < 2; axis++) {
        emit_i(ISA_ANDI, SPARE, any_source(), 63);
        emit_r(takes_floats ? ISA_FCVT_S_W : ISA_FMV_W_X, FIRST_TEXEL + axis, SPARE, 0);
    }
    emit_constant(SPARE, random_below(2) * HEDDLE_SAMPLER_ADDRESS_CLAMP);
    emit((struct isa_instruction){.op = ISA_HD_READ,
                                  .rd = FIRST_TEXEL,
                                  .rs1 = ADDRESS,
                                  .rs2 = SPARE,
                                  .imm = 2 | takes_floats * HEDDLE_TEXTURE_FLOAT_COORDINATES});
    for (unsigned i = 0; i < 2; i++)
        emit_r(ISA_FMV_X_W, any_x(), FIRST_TEXEL + random_below(HEDDLE_COLOUR_WORDS), 0);
}

static void write_image(void)
{
    for (unsigned i = 0; i <= HEDDLE_COLOUR_WORDS; i++)
        emit_r(ISA_FMV_W_X, FIRST_TEXEL + i, i < HEDDLE_COLOUR_WORDS ? any_x() : ITEM, 0);
    emit_constant(ADDRESS, MEMORY_ADDRESS + IMAGES + 128);
    emit((struct isa_instruction){.op = ISA_HD_WRITE, .rd = FIRST_TEXEL, .rs1 = ADDRESS, .imm = 1});
}

/* A store goes by another register, so that only its address shows what it overwrites. */
static void use_row(struct scope scope)
{
    bool stores_there = scope.owns_row && random_below(2);

    if (stores_there)
        emit_r(ISA_MAXU, ADDRESS, scope.walker, ITEM);
    else
        emit_i(ISA_ADDI, ADDRESS, scope.walker, 0);
    (stores_there ? store_some : load_some)(8 << random_below(2));
}

/* Returns its step. The work-item's own row is where its results go in the end. */
static int32_t start_walk(struct scope *scope)
{
    static const int32_t steps[] = {1, 2, 4, 4, 8, 12, 16};
    int32_t step = PICK(steps);

    scope->walker = FIRST_WALKER + scope->depth - 1;
    scope->owns_row = random_below(2) && step <= (scope->depth == 1 ? 2 : 16);
    scale_item(ADDRESS, ITEM, scope->owns_row ? RESULT_SIZE : 100);
    if (flavour == FAULTY && !scope->owns_row && !random_below(4))
        add_base(ISA_A0, MEMORY_SIZE - 3200 - random_below(200));
    else
        add_base(ISA_A0, (scope->owns_row ? RESULTS : 0) + random_below(64));
    emit_i(ISA_ADDI, scope->walker, ADDRESS, 0);
    return step;
}

static void local_address(unsigned item)
{
    emit_i(ISA_SLLI, ADDRESS, item, 3);
    add_base(0, HEDDLE_VA_LOCAL);
}

static void exchange(void)
{
    local_address(LOCAL_ITEM);
    emit_store(ISA_SD, any_x(), ADDRESS, 0);
    emit_bare(ISA_HD_BARRIER);

    emit_i(ISA_ADDI, ADDRESS, LOCAL_ITEM, -(int32_t)random_below(40));
    if (random_below(2)) {
        emit_constant(SPARE, group_items());
        emit_r(ISA_REMU, ADDRESS, any_x(), SPARE);
    }
    uint32_t skip = emit_r(ISA_BLT, 0, ADDRESS, 0);
    local_address(ADDRESS);
    load_some(8);
    land(skip);
    emit_bare(ISA_HD_BARRIER);
}

/* In global memory or in local, with operations whose order does not show in the end. */
static void count_up(void)
{
    static const enum isa_op updates[] = {ISA_AMOADD_W, ISA_AMOXOR_W, ISA_AMOMIN_W, ISA_AMOMAXU_W,
                                          ISA_AMOOR_W};
    unsigned kind = random_below(2) ? 0 : random_below(COUNT_OF(updates));
    bool is_local = group_items() <= HEDDLE_WARP_SIZE && random_below(2);

    emit_i(ISA_ANDI, ADDRESS, random_below(4) ? any_source() : 0, 60);
    if (!is_local) {
        add_base(ISA_A0, TOTALS + 256 + 64 * kind);
        emit_r(updates[kind], 0, ADDRESS, any_x());
        return;
    }
    add_base(0, HEDDLE_VA_LOCAL + 1024);
    emit_store(ISA_SW, any_x(), ADDRESS, 0);
    emit_r(ISA_AMOSWAP_W + random_below(ISA_LR_D - ISA_AMOSWAP_W), any_x(), ADDRESS, any_x());
}

static void socialise(struct scope scope)
{
    switch (random_below(scope.together ? 7 : 4)) {
    case 0:
        emit_i(ISA_ANDI, ADDRESS, any_source(), 56);
        add_base(ISA_A0, TOTALS);
        emit_r(ISA_AMOADD_D, 0, ADDRESS, any_x());
        break;
    case 1:
        emit_r(ISA_HD_SHUFFLE, any_x(), any_x(), any_x());
        break;
    case 2:
        emit_r(ISA_HD_VOTE, any_x(), any_x(), 0);
        break;
    case 3:
        count_up();
        break;
    default:
        exchange();
    }
}

/* What the lock guards depends on the order in which lanes get it. */
static void contend(void)
{
    const int32_t taken = 1234;
    unsigned tries = any_x(), value = any_x();

    emit_constant(ADDRESS, MEMORY_ADDRESS + TOTALS + 128);
    uint32_t retry = emit_i(ISA_ADDI, SPARE, 0, taken);
    emit_r(ISA_AMOSWAP_W, SPARE, ADDRESS, SPARE);
    emit_i(ISA_ADDI, SPARE, SPARE, -taken);
    uint32_t won = emit_r(ISA_BNE, 0, SPARE, 0);
    uint32_t watch = emit_i(ISA_ADDI, tries, tries, 1);
    if (random_below(2)) {
        emit_i(ISA_LW, SPARE, ADDRESS, 0);
        aim(emit_r(ISA_BNE, 0, SPARE, 0), watch);
    }
    aim(emit_bare(ISA_JAL), retry);

    land(won);
    emit_i(ISA_LD, SPARE, ADDRESS, 8);
    emit_r(ISA_SH1ADD, value, SPARE, value);
    emit_store(ISA_SD, value, ADDRESS, 8);
    emit_store(ISA_SW, 0, ADDRESS, 0);
}

static void go_astray(void)
{
    static const uint64_t ends[] = {MEMORY_ADDRESS + MEMORY_SIZE, HEDDLE_VA_PRIVATE + STACK_SIZE,
                                    HEDDLE_VA_LOCAL + 2048};

    scale_item(ADDRESS, random_below(2) ? ITEM : any_x(), PICK(strides));
    add_base(0, PICK(ends) - random_below(300));
    if (random_below(2))
        store_some(8);
    else
        load_some(8);
}

static uint32_t branch_somehow(void)
{
    unsigned value = any_source();

    if (random_below(2)) {
        emit_i(ISA_ANDI, SPARE, value, 1 << random_below(6));
        return emit_r(random_below(2) ? ISA_BEQ : ISA_BNE, 0, SPARE, 0);
    }
    return emit_r(ISA_BEQ + random_below(6), 0, value, any_source());
}

static void statements(struct scope scope, unsigned count);

/* The length of a long program goes to any depth. */
static unsigned take_added_statements(void)
{
    unsigned count = random_below(2) ? statements_to_add / 2 : 0;

    statements_to_add -= count;
    return count;
}

static void choose(struct scope scope)
{
    uint32_t otherwise = branch_somehow();

    scope.depth++;
    scope.together = false;
    statements(scope, 3);
    if (random_below(2)) {
        uint32_t end = emit_bare(ISA_JAL);

        land(otherwise);
        statements(scope, 3);
        otherwise = end;
    }
    land(otherwise);
}

/* Some loops have a second way in, and some a second way out. */
static void repeat(struct scope scope)
{
    unsigned counter = FIRST_COUNTER + scope.depth++;
    bool alike = random_below(2);
    uint32_t leaves = 0;

    emit_i(ISA_ANDI, counter, alike ? 0 : any_source(), 3);
    emit_i(ISA_ADDI, counter, counter, (int32_t)random_below(scope.depth == 1 ? 60 : 3));

    int32_t step = start_walk(&scope);
    uint32_t side_door = !alike && !random_below(3) ? branch_somehow() : 0;
    uint32_t top = program.count;
    scope.together &= alike;
    scope.leaves = alike ? NULL : &leaves;
    if (random_below(2))
        use_row(scope);
    statements(scope, 3);
    if (side_door)
        land(side_door);
    statements(scope, 3 + take_added_statements());
    emit_i(ISA_ADDI, scope.walker, scope.walker, step);
    emit_i(ISA_ADDI, counter, counter, -1);
    aim(emit_r(ISA_BGE, 0, counter, 0), top);
    if (leaves)
        land(leaves);
}

static void transfer_control(struct scope scope)
{
    unsigned kind = random_below(12);

    if (kind < 5 && scope.depth < MAX_DEPTH) {
        choose(scope);
    } else if (kind < 9 && scope.depth < MAX_DEPTH) {
        repeat(scope);
    } else if (scope.leaves && !*scope.leaves) {
        *scope.leaves = branch_somehow();
    } else if (kind == 9 && scope.depth > 1 && !scope.together && !is_sociable()) {
        uint32_t stays = branch_somehow();

        emit_bare(ISA_HD_EXIT);
        land(stays);
    } else if (scope.callable) {
        aim(emit_i(ISA_JAL, ISA_RA, 0, 0), functions[random_below(scope.callable)]);
    }
}

static void statement(struct scope scope)
{
    static const enum isa_op index_work[] = {ISA_ADDW, ISA_ADDIW, ISA_SUBW, ISA_ADD_UW, ISA_SLLI,
                                             ISA_SRLI, ISA_SRAI,  ISA_ANDI, ISA_OR,     ISA_MULW};
    const uint32_t integers = 1 << ISA_CLASS_ALU | 1 << ISA_CLASS_MUL | 1 << ISA_CLASS_DIV;

    switch (random_below(25)) {
    case 0 ... 3:
        arithmetic(any_of_classes(integers));
        break;
    case 4 ... 6:
        arithmetic(PICK(index_work));
        break;
    case 7 ... 8:
        arithmetic(any_of_classes((2U << ISA_CLASS_SFU) - (1U << ISA_CLASS_HALF)));
        break;
    case 9:
        set_register(any_x());
        break;
    case 10:
        read_input(scope);
        break;
    case 11:
        use_own_bytes();
        break;
    case 12:
        use_stack();
        break;
    case 13 ... 14:
        if (flavour == CONTENDING && random_below(2))
            contend();
        else if (is_sociable())
            socialise(scope);
        else if (flavour == FAULTY)
            go_astray();
        break;
    case 15 ... 17:
        spill();
        break;
    case 18:
        (random_below(3) ? read_image : write_image)();
        break;
    case 19:
        if (scope.walker)
            use_row(scope);
        break;
    default:
        transfer_control(scope);
    }
}

static void statements(struct scope scope, unsigned count)
{
    /* A conditional branch reaches only 1,024 instructions. */
    for (uint32_t start = program.count; count-- && program.count - start < 600 >> scope.depth;)
        statement(scope);
}

/* The second may call the first, so it keeps its return address on the stack. */
static void write_functions(void)
{
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        functions[i] = program.count;
        if (i)
            emit_store(ISA_SD, ISA_RA, ISA_SP, STACK_SIZE - 8);
        statements((struct scope){.depth = MAX_DEPTH, .callable = i}, 3);

        uint32_t early = branch_somehow();
        statements((struct scope){.depth = MAX_DEPTH, .callable = i}, 2);
        land(early);
        if (i)
            emit_i(ISA_LD, ISA_RA, ISA_SP, STACK_SIZE - 8);
        emit_i(ISA_JALR, 0, ISA_RA, 0);
    }
}

static void number_items(unsigned rd, int first_id, const uint64_t size[3])
{
    emit_constant(rd, 0);
    for (int axis = 2; axis >= 0; axis--) {
        scale_item(rd, rd, (int)size[axis]);
        emit_i(ISA_HD_ID, SPARE, 0, first_id + axis);
        emit_r(ISA_ADD, rd, rd, SPARE);
    }
}

static void write_start(void)
{
    const __u32 *group = launch.group_size;

    number_items(ITEM, HEDDLE_ID_GLOBAL, (const uint64_t *)launch.global_size);
    emit_i(ISA_ADDI, ITEM, ITEM, -(int32_t)launch.global_offset[0]);
    if (is_sociable())
        number_items(LOCAL_ITEM, HEDDLE_ID_LOCAL, (uint64_t[]){group[0], group[1], group[2]});
    emit_i(ISA_ADDI, ISA_SP, ISA_SP, -STACK_SIZE);
    for (int32_t offset = 0; offset < STACK_SIZE; offset += 8)
        emit_store(ISA_SD, offset == POINTER_SLOT ? ISA_SP : ITEM, ISA_SP, offset);
    for (unsigned i = 0; i < FREE_COUNT; i++)
        set_register(FIRST_FREE + i);
    for (unsigned i = 0; i < FLOAT_COUNT; i++)
        emit_r(i % 2 ? ISA_FCVT_S_W : ISA_FCVT_D_W, i, any_source(), 0);
}

/* Not every bit of every register, so that the translator may leave some out. */
static void write_results(void)
{
    scale_item(ADDRESS, ITEM, RESULT_SIZE);
    add_base(ISA_A0, RESULTS);
    for (int32_t i = 0; i < FREE_COUNT; i++)
        emit_store(random_below(2) ? ISA_SD : ISA_SB + random_below(3), FIRST_FREE + i, ADDRESS,
                   8 * i);
    for (int32_t i = 0; i < FLOAT_COUNT; i++)
        emit_store(random_below(2) ? ISA_FSD : ISA_FSW, i, ADDRESS, 8 * (FREE_COUNT + i));
    emit_bare(ISA_HD_EXIT);
}

struct heddle_packet_launch generate(enum flavour wanted, bool is_long)
{
    const struct shape *shape = &PICK(shapes);

    while (wanted == CONTENDING &&
           shape->group[0] * shape->group[1] * shape->group[2] > HEDDLE_WARP_SIZE)
        shape = &PICK(shapes);
    flavour = wanted;
    launch = line_launch(1, 1);
    launch.dimensions = 3;
    launch.private_size = STACK_SIZE;
    launch.local_size = flavour == SOLITARY ? 0 : 2048;
    launch.global_offset[0] = random_below(3) ? 0 : random_below(100);
    for (unsigned axis = 0; axis < 3; axis++) {
        launch.group_size[axis] = shape->group[axis];
        launch.global_size[axis] = (uint64_t)shape->group[axis] * shape->groups[axis];
    }
    /* Smaller work-groups at the edges would change what work-items see of one another. */
    for (unsigned axis = 0; axis < 3 && flavour == SOLITARY && !random_below(3); axis++)
        launch.global_size[axis] -= random_below(shape->group[axis]);

    program.count = 0;
    statements_to_add = is_long ? LONG_RUN : 0;
    uint32_t start = emit_bare(ISA_JAL);
    write_functions();
    land(start);
    write_start();
    do
        statements((struct scope){.together = true, .callable = FUNCTIONS}, 12);
    while (is_long && program.count < 2500);
    write_results();
    return launch;
}
