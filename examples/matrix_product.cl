// SPDX-License-Identifier: MIT
/* c = a b. A work-group loads each tile of a and b once, and uses every element TILE times. */
kernel void matrix_product(global const float *a, global const float *b, global float *c, int inner)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1), columns = get_global_size(0);
    float sum = 0;

    for (int start = 0; start < inner; start += TILE) {
        a_tile[y][x] = a[row * inner + start + x];
        b_tile[y][x] = b[(start + y) * columns + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * columns + column] = sum;
}
