// SPDX-License-Identifier: MIT
/* Kernels as people write them for GPUs. workloads.c feeds and checks each. */

kernel void triad(global const float *a, global const float *b, global float *sum)
{
    size_t i = get_global_id(0);
    sum[i] = a[i] + 3.0f * b[i];
}

kernel void stencil(global const float *in, global float *out, int side)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * side + x;

    if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
        out[i] = in[i];
    else
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

kernel void naive_product(global const float *a, global const float *b, global float *c, int side)
{
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;

    for (int k = 0; k < side; k++)
        sum += a[row * side + k] * b[k * side + column];
    c[row * side + column] = sum;
}

kernel void tiled_product(global const float *a, global const float *b, global float *c, int side)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;

    for (int start = 0; start < side; start += TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * side + column] = sum;
}

kernel void reduction(global const uint *in, global uint *sums)
{
    local uint partial[GROUP];
    uint id = get_local_id(0);

    partial[id] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        if (id < stride)
            partial[id] += partial[id + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel void scan(global const uint *in, global uint *out)
{
    local uint sums[GROUP];
    uint id = get_local_id(0);

    sums[id] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < get_local_size(0); distance *= 2) {
        uint earlier = id >= distance ? sums[id - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[id] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[id];
}

kernel void histogram(global const uint *in, global uint *totals, uint count)
{
    local uint bins[GROUP];
    uint id = get_local_id(0);

    bins[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_inc(&bins[in[i] % GROUP]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&totals[id], bins[id]);
}

kernel void bitonic_sort(global const uint *in, global uint *out)
{
    local uint keys[GROUP];
    uint id = get_local_id(0);

    keys[id] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint length = 2; length <= GROUP; length *= 2) {
        for (uint distance = length / 2; distance > 0; distance /= 2) {
            uint partner = id ^ distance;
            if (partner > id) {
                uint mine = keys[id], theirs = keys[partner];
                if ((mine > theirs) == ((id & length) == 0)) {
                    keys[id] = theirs;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[id];
}

kernel void n_body(global const float4 *bodies, global float4 *pulls, int count)
{
    float4 self = bodies[get_global_id(0)];
    float3 pull = 0;

    for (int i = 0; i < count; i++) {
        float4 other = bodies[i];
        float3 apart = other.xyz - self.xyz;
        float inverse = rsqrt(dot(apart, apart) + 0.01f);
        pull += apart * (other.w * inverse * inverse * inverse);
    }
    pulls[get_global_id(0)] = (float4)(pull, 0);
}

kernel void transcendental(global const float *in, global float *out)
{
    float x = 1 + 8 * in[get_global_id(0)];
    out[get_global_id(0)] = exp(-x) * sin(x) + log(x) * cos(2 * x) + sqrt(x);
}

kernel void mandelbrot(global uint *steps, int side)
{
    float real = 3.0f * get_global_id(0) / side - 2, imaginary = 3.0f * get_global_id(1) / side - 1.5f;
    float x = 0, y = 0;
    uint step = 0;

    while (step < MAX_STEPS && x * x + y * y < 4) {
        float next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
        step++;
    }
    steps[get_global_id(1) * side + get_global_id(0)] = step;
}

kernel void sparse_product(global const uint *starts, global const uint *columns,
                           global const float *values, global const float *x, global float *y)
{
    uint row = get_global_id(0);
    float sum = 0;

    for (uint i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}

kernel void hashing(global const uint *in, global uint *out)
{
    uint hash = in[get_global_id(0)];

    for (uint round = 0; round < HASH_ROUNDS; round++)
        hash = rotate((hash ^ (hash >> 15)) * 0x9e3779b1u + round, 13u);
    out[get_global_id(0)] = hash;
}

kernel void sharpen(global const uchar4 *in, global uchar4 *out, int side)
{
    int x = get_global_id(0), y = get_global_id(1);
    int4 sum = 5 * convert_int4(in[y * side + x]);

    sum -= convert_int4(in[y * side + max(x - 1, 0)]);
    sum -= convert_int4(in[y * side + min(x + 1, side - 1)]);
    sum -= convert_int4(in[max(y - 1, 0) * side + x]);
    sum -= convert_int4(in[min(y + 1, side - 1) * side + x]);
    out[y * side + x] = convert_uchar4_sat(sum);
}
