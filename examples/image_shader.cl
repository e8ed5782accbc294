// SPDX-License-Identifier: MIT
/* Stretches contrast around mid-grey; the conversion clamps what falls outside a byte. */
kernel void image_shader(global const uchar *in, global uchar *out, float gain)
{
    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);

    out[i] = convert_uchar_sat((in[i] - 128.0f) * gain + 128.0f);
}
