// SPDX-License-Identifier: MIT
/* Each average is of the window that starts at its index. */
kernel void moving_average(global const int *values, global float *averages, int count, int window)
{
    int sum = 0;

    for (int i = 0; i < count; i++) {
        sum += values[i];
        if (i >= window)
            sum -= values[i - window];
        if (i >= window - 1)
            averages[i - window + 1] = (float)sum / window;
    }
}
