// SPDX-License-Identifier: MIT
/* Each work-group of 32 by 8 work-items moves a tile of 32 by 32. */

kernel void naive(global const float *in, global float *out, int side)
{
    int x = get_global_id(0), top = get_group_id(1) * 32;

    for (int row = 0; row < 32; row += 8) {
        int y = top + row + get_local_id(1);
        float value = in[y * side + x];
        out[x * side + y] = value;
    }
}

/* Turns the tile in local memory, so that global memory is read and written by rows. */
kernel void tiled(global const float *in, global float *out, int side)
{
    local float tile[32][32];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;

    for (int row = 0; row < 32; row += 8)
        tile[row + y][x] = in[(top + row + y) * side + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = 0; row < 32; row += 8)
        out[(left + row + y) * side + top + x] = tile[x][row + y];
}

/* One more column puts each element of a column in another bank. */
kernel void padded(global const float *in, global float *out, int side)
{
    local float tile[32][33];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;

    for (int row = 0; row < 32; row += 8)
        tile[row + y][x] = in[(top + row + y) * side + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = 0; row < 32; row += 8)
        out[(left + row + y) * side + top + x] = tile[x][row + y];
}
