// SPDX-License-Identifier: MIT
/*
 * A work-group reads a tile by rows and writes it by rows, so that neighbouring work-items touch
 * neighbouring addresses both times. The turn happens in local memory, where the extra column
 * spreads each of the tile's columns over all the banks.
 */
kernel void transpose(global const float *in, global float *out)
{
    local float tile[TILE][TILE + 1];
    size_t x = get_local_id(0), y = get_local_id(1);
    size_t left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    size_t width = get_global_size(0), height = get_global_size(1);

    tile[y][x] = in[(top + y) * width + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * height + top + x] = tile[x][y];
}
