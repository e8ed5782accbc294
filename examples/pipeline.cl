// SPDX-License-Identifier: MIT
/* How many packets there will be is not known beforehand, and the pipe keeps count. */
kernel void find_primes(write_only pipe uint primes)
{
    uint number = get_global_id(0);

    for (uint divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0)
            return;
    }
    write_pipe(primes, &number);
}

/* A read fails once the pipe is empty. */
kernel void count_last_digits(read_only pipe uint primes, global uint *counts)
{
    uint prime;

    while (read_pipe(primes, &prime) == 0)
        atomic_inc(&counts[prime % 10]);
}
