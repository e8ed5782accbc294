// SPDX-License-Identifier: MIT
/* A neighbour counts less the farther away it is, and the more its value differs. */
kernel void bilateral(global const float *in, global float *out, int radius, float space_falloff,
                      float range_falloff)
{
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    float centre = in[y * width + x], sum = 0, weights = 0;

    for (int v = max(y - radius, 0); v <= min(y + radius, height - 1); v++) {
        for (int u = max(x - radius, 0); u <= min(x + radius, width - 1); u++) {
            float value = in[v * width + u], step = value - centre;
            int distance2 = (u - x) * (u - x) + (v - y) * (v - y);
            float weight = exp(-space_falloff * distance2 - range_falloff * step * step);

            sum += weight * value;
            weights += weight;
        }
    }
    out[y * width + x] = sum / weights;
}
