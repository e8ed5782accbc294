// SPDX-License-Identifier: MIT
/* It has variables with and without a value, a pointer to one, a collective and a pipe. */
int six = 6, zero, *pointer = &six;

kernel void drain(read_only pipe int in)
{
    read_pipe(in, &zero);
}

kernel void run(global int *out)
{
    *out = work_group_reduce_add(*pointer * 7 + zero);
}
