// SPDX-License-Identifier: MIT
/* It has constants, a relocation, local memory, a call and a builtin. */
constant int numbers[] = {6, 7};
constant int *constant seven = &numbers[1];

__attribute__((noinline)) int product(int a, int b)
{
    return mul24(a, b);
}

kernel void run(global int *out)
{
    local int six;

    six = numbers[*out];
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = product(six, seven[*out]);
}
