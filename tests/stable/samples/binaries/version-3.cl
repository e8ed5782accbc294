// SPDX-License-Identifier: MIT
/* It needs the texture unit. Made by version 2, version-2.images samples with plain code. */
kernel void run(global int *out)
{
    *out = 42;
}

kernel void blend(global float *out, read_only image2d_t image)
{
    *out = read_imagef(image, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE, (float2)(0.75f, 0.5f)).y;
}
