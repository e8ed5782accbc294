// SPDX-License-Identifier: MIT
/* Correct kernels that come close to a bug. They run in order, as 128 work-items in groups of 64. */
#define ID  get_global_id(0)
#define LID get_local_id(0)

typedef struct {
    char small;
    long large;
} padded;

constant char greeting[] = "hello";

static long sum_of(padded value)
{
    return value.small + value.large;
}

kernel void pointer_strays_and_returns(global int *out)
{
    global int *far = out - 1000000;
    far[ID + 1000000] = 1;
}

kernel void last_byte(global int *out, global char *odd)
{
    out[ID] = odd[4 * 128 - 2];
}

kernel void neighbouring_bytes(global char *out)
{
    out[ID] = ID;
}

kernel void all_raise_a_flag(global int *out)
{
    out[0] = 7;
}

kernel void all_count(global int *out)
{
    atomic_inc(out);
}

kernel void exchange(global int *out, local int *scratch)
{
    scratch[LID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = scratch[LID ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[LID] = other;
    out[ID] = other;
}

kernel void global_fence(global int *out, global int *wide)
{
    wide[ID] = ID;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ID] = wide[ID ^ 1];
}

kernel void whole_group_skips(global int *out)
{
    if (get_group_id(0))
        barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void aliases_are_equal(global int *out, global int *same, global int *none)
{
    out[ID] = (out == same) + 2 * !none + (same + 1 - out) * 4;
}

kernel void unaligned_vload(global int *out, global int *wide)
{
    out[ID] = vload3(0, wide + ID).z;
}

kernel void written_halves(global int *out, global int *written, global int *filled, global int *mapped, global int *pinned)
{
    out[ID] = written[ID / 2] + filled[ID / 2] + mapped[ID / 2] + pinned[ID / 2];
}

kernel void copied_and_rows(global int *out, global int *copied, global int *evens)
{
    out[ID] = copied[ID / 2] + evens[ID & ~1];
}

kernel void produce(global int *kept)
{
    kept[ID] = 5;
}

kernel void consume(global int *out, global int *kept)
{
    out[ID] = kept[127 - ID];
}

kernel void padding(global int *out, global padded *fresh)
{
    if (ID >= 32)
        return;
    fresh[ID].small = 1;
    fresh[ID].large = 2;
    padded copy = fresh[ID];
    out[ID] = sum_of(fresh[ID]) + copy.small;
}

kernel void elements(global int *out, global int4 *fresh)
{
    if (ID >= 32)
        return;
    fresh[ID].x = 1;
    fresh[ID].yz = (int2)(2, 3);
    out[ID] = fresh[ID].z;
}

kernel void three_of_four(global int *out, global int3 *fresh)
{
    if (ID >= 32)
        return;
    vstore3((int3)(1, 2, 3), 0, (global int *)&fresh[ID]);
    int3 value = fresh[ID];
    out[ID] = value.y;
}

kernel void async_copy(global int *out, global int *in, local int *scratch)
{
    event_t copy = async_work_group_copy(scratch, in, 64, 0);
    wait_group_events(1, &copy);
    out[ID] = scratch[63 - LID];
}

kernel void builtin_with_a_pointer(global int *out)
{
    int exponents[2];
    frexp(8.0f, &exponents[1]);
    out[ID] = exponents[1];
}

kernel void prints(global int *out)
{
    if (ID == 0)
        printf("%s\n", greeting);
}

typedef struct {
    char tag;
    float3 place;
    padded parts[2];
    union {
        long wide;
        char narrow;
    } either;
} __attribute__((aligned(64))) nested;

/* Leaves other bytes on the stack in each work-item. */
static void litter(void)
{
    volatile size_t junk[64];
    for (int i = 0; i < 64; i++)
        junk[i] = ID * 0x0101010101010101;
}

static void put_nested(global nested *place)
{
    nested own;
    own.tag = 1;
    own.place = (float3)(1, 2, ID > 1000);
    own.parts[0].small = own.parts[1].small = own.either.narrow = 2;
    own.parts[0].large = own.parts[1].large = 3;
    *place = own;
}

static void assign(global padded *to, const global padded *from)
{
    *to = *from;
}

kernel void all_write_one_struct(global int *out, global nested *wide)
{
    litter();
    put_nested(wide);
}

kernel void padding_differs_in_a_buffer(global padded *wide)
{
    wide[ID].small = 1;
    wide[ID].large = 2;
    assign(wide + 128, wide + ID);
}

kernel void all_write_one_value_of_each_type(global int *out, global char *wide)
{
    global int *local pointer;
    *(global double *)wide = 0.1;
    *(global float3 *)(wide + 16) = ((float4)(1, 2, 3, ID)).xyz;
    *(global char3 *)(wide + 32) = ((char4)(1, 2, 3, ID)).xyz;
    ((global int2 *)wide)[8].yx = (int2)(1, 2);
    *(global long16 *)(wide + 128) = 5;
    vstore3((short3)(1, 2, 3), 0, (global short *)(wide + 40));
    vstore_half3((float3)1, 0, (global half *)(wide + 48));
    __builtin_memset(wide + 301, 9, 700);
    __builtin_memcpy(wide + 1101, wide + 4001, 600 + ID % 2);
    pointer = out;
}

kernel void one_value_in_several_types(global int *out)
{
    if (ID % 3 == 0)
        *(global int2 *)out = (int2)(0x01010101, 0x01010101);
    else if (ID % 3 == 1)
        ((global char *)out)[5] = 1;
    else
        __builtin_memset(out, 1, 7);
}

typedef struct {
    int count, items[1];
} flexible;

kernel void subscripts_at_the_edge(global int *out, global flexible *wide)
{
    struct {
        int first[2][2], last;
    } own = {{{1, 2}, {3, 4}}, 5};
    int4 four = 0;
    int *end = &own.first[1][2];

    four[ID % 4] = ((int[]){1, 2, 3})[ID % 3];
    out[ID] = end[-1] + ((int *)own.first)[ID % 4] + ((int *)&four)[3] + four[ID % 4] + wide->items[ID];
}

kernel void double_buffering(global int *out, global int *wide)
{
    local int tiles[2][64];
    event_t events[2] = {async_work_group_copy(tiles[0], wide, 64, 0)};
    int sum = 0;

    for (int i = 0; i < 6; i++) {
        if (i < 5)
            events[~i & 1] = async_work_group_copy(tiles[~i & 1], wide + 64 * (i + 1), 64, 0);
        wait_group_events(1, &events[i & 1]);
        sum += tiles[i & 1][63 - LID] + wide[LID];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[ID] = sum;
}

kernel void between_the_elements_of_a_copy(global int *out, global int3 *wide)
{
    local int3 tile[9];
    global int3 *own = wide + 32 * get_group_id(0);

    tile[LID % 8] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t rows = 0;
    for (int i = 0; i < 2; i++)
        rows = async_work_group_strided_copy(own + 16 * i, tile + 4 * i, 4, 4, rows);
    if (LID < 32 && LID % 4)
        own[LID] = tile[8 - LID % 4];
    tile[8] = 2;
    wait_group_events(1, &rows);
}

kernel void lock_of_old_atomics(global int *out, volatile global int *wide)
{
    for (bool done = false; !done;) {
        if (atomic_cmpxchg(wide, 0, 1) == 0) {
            ++*out;
            done = true;
            if (ID % 2)
                atomic_xchg(wide, 0);
            else
                *wide = 0;
        }
    }
}

kernel void float_sum_by_exchange(volatile global int *out)
{
    int old;
    do
        old = *out;
    while (atomic_cmpxchg(out, old, as_int(as_float(old) + 1)) != old);
}

kernel void last_one_resets_the_count(global int *out, global int *wide)
{
    out[ID] = 1;
    if (atomic_inc(wide) == 127) {
        out[0] = out[1] + out[64];
        *wide = 0;
    }
}

/* The vector makes it realign its stack, and the builtin uses every register. */
kernel void calls_from_a_realigned_frame(global int8 *out, global int2 *wide)
{
    int8 picked = shuffle2(wide[0], wide[1], *(global uint8 *)(wide + 8));
    if (ID == 0)
        *out = picked + 1;
}

kernel void each_its_own_element(global int4 *out)
{
    out[ID / 4][ID % 4] += 5;
    out[ID / 4][ID % 4] = out[ID / 4][ID % 4] * 2;
}
