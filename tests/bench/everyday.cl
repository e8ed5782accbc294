// SPDX-License-Identifier: MIT
/*
 * Kernels as people write them, with no thought for this card. Each takes two arrays of floats in
 * [0, 1), an array of random words, an output and a size. Each array has ELEMENTS elements.
 */
#define KERNEL(name) kernel void name(global const float *a, global const float *b, global const uint *r, global float *c, int n)
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define LX ((int)get_local_id(0))
#define LY ((int)get_local_id(1))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(triad) { c[X] = a[X] + 3 * b[X]; }

KERNEL(stencil_2d)
{
    int i = Y * n + X;
    if (X > 0 && Y > 0 && X < n - 1 && Y < n - 1)
        c[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}

KERNEL(product_naive)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[Y * n + k] * b[k * n + X];
    c[Y * n + X] = sum;
}

KERNEL(product_tiled)
{
    local float ta[16][16], tb[16][16];
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        ta[LY][LX] = a[Y * n + t + LX];
        tb[LY][LX] = b[(t + LY) * n + X];
        SYNC;
        for (int k = 0; k < 16; k++)
            sum += ta[LY][k] * tb[k][LX];
        SYNC;
    }
    c[Y * n + X] = sum;
}

KERNEL(matvec_rows)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[X * n + k] * b[k];
    c[X] = sum;
}

KERNEL(transpose_naive) { c[X * n + Y] = a[Y * n + X]; }

KERNEL(sum_tree)
{
    local float part[256];
    part[LX] = a[X];
    for (int step = 128; step; step /= 2) {
        SYNC;
        if (LX < step)
            part[LX] += part[LX + step];
    }
    if (!LX)
        c[get_group_id(0)] = part[0];
}

KERNEL(histogram_global) { atomic_inc((global uint *)c + (r[X] & (n - 1))); }

KERNEL(bitonic_step)
{
    int low = X / n * 2 * n + X % n;
    float p = a[low], q = a[low + n];
    c[low] = min(p, q);
    c[low + n] = max(p, q);
}

KERNEL(n_body)
{
    local float4 tile[256];
    float4 me = ((global const float4 *)a)[X];
    float3 pull = 0;
    for (int t = 0; t < n; t += 256) {
        tile[LX] = ((global const float4 *)b)[t + LX];
        SYNC;
        for (int k = 0; k < 256; k++) {
            float3 d = tile[k].xyz - me.xyz;
            float inverse = rsqrt(dot(d, d) + 0.01f);
            pull += d * (tile[k].w * inverse * inverse * inverse);
        }
        SYNC;
    }
    ((global float4 *)c)[X] = (float4)(pull, 0);
}

KERNEL(mandelbrot)
{
#pragma OPENCL FP_CONTRACT OFF
    float cx = X * (3.0f / 1024) - 2, cy = Y * (3.0f / 1024) - 1.5f, x = 0, y = 0;
    int i = 0;
    for (; i < n && x * x + y * y < 4; i++) {
        float t = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = t;
    }
    c[Y * 1024 + X] = i;
}

KERNEL(gather) { c[X] = a[r[X] & (n - 1)]; }

KERNEL(hash_rounds)
{
    uint p = r[X], q = X;
    for (int i = 0; i < n; i++) {
        p += q;
        q = rotate(q, 13u) ^ p;
        p = p * 0x9e3779b1u + i;
    }
    ((global uint *)c)[X] = p ^ q;
}

KERNEL(softmax_rows)
{
    local float part[256];
    int row = get_group_id(0) * n;
    float sum = 0;
    for (int i = LX; i < n; i += 256)
        sum += exp(a[row + i]);
    part[LX] = sum;
    for (int step = 128; step; step /= 2) {
        SYNC;
        if (LX < step)
            part[LX] += part[LX + step];
    }
    SYNC;
    for (int i = LX; i < n; i += 256)
        c[row + i] = exp(a[row + i]) / part[0];
}

KERNEL(chase)
{
    uint at = X;
    for (int i = 0; i < n; i++)
        at = (r[at] + i) & (ELEMENTS - 1);
    ((global uint *)c)[X] = at;
}

KERNEL(nearest_centre)
{
    float best = MAXFLOAT;
    int which = 0;
    for (int k = 0; k < n; k++) {
        float distance = 0;
        for (int f = 0; f < 16; f++) {
            float d = a[f * (ELEMENTS / 16) + X] - b[k * 16 + f];
            distance += d * d;
        }
        if (distance < best)
            best = distance, which = k;
    }
    c[X] = which;
}

KERNEL(euclid)
{
    uint p = r[X], q = r[X + ELEMENTS / 2];
    while (q) {
        uint rest = p % q;
        p = q, q = rest;
    }
    ((global uint *)c)[X] = p;
}

KERNEL(polynomial_double)
{
    double x = a[X], sum = 0;
    for (int i = 0; i < n; i++)
        sum = sum * x + b[i];
    c[X] = sum;
}

/* An odd n makes this a permutation. */
KERNEL(scatter) { c[(uint)X * n & (ELEMENTS - 1)] = a[X]; }

KERNEL(ragged_rows)
{
    int start = X * n, end = start + r[X] % n;
    float sum = 0;
    for (int i = start; i < end; i++)
        sum += a[i];
    c[X] = sum;
}

KERNEL(binary_search)
{
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        /* These rise, so there is no array to sort first. */
        if (middle + a[middle] < b[X] * n)
            low = middle + 1;
        else
            high = middle;
    }
    ((global uint *)c)[X] = low;
}

KERNEL(private_median)
{
    float sorted[32];
    for (int i = 0; i < n; i++) {
        float next = a[X + i];
        int at = i;
        for (; at > 0 && sorted[at - 1] > next; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = next;
    }
    c[X] = sorted[n / 2];
}

/* everyday.c has the same function. */
uint random_word(uint array, uint i)
{
    uint hash = (i + (array + 1) * 0x3c6ef373u) * 0x9e3779b1u;
    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    hash = (hash ^ hash >> 12) * 0x297a2d39u;
    return hash ^ hash >> 15;
}

kernel void make_inputs(global float *a, global float *b, global uint *r)
{
    a[X] = (random_word(0, X) >> 8) * 0x1p-24f;
    b[X] = (random_word(1, X) >> 8) * 0x1p-24f;
    r[X] = random_word(2, X);
}
