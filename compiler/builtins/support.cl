/* SPDX-License-Identifier: MIT */
/* What programs do not call themselves, but the compiler's passes and the back end do. */
#include "compiler/builtins/intrinsics.h"

/* Otherwise the optimiser would turn the loops below into calls of the functions they are in. */
#define NOT_AN_IDIOM __attribute__((no_builtin))

typedef ulong word;

static bool whole_words(uintptr_t addresses_and_size)
{
    return addresses_and_size % sizeof(word) == 0;
}

NOT_AN_IDIOM void *memset(void *to, int byte, size_t size)
{
    if (whole_words((uintptr_t)to | size)) {
        for (size_t i = 0; i < size / sizeof(word); i++)
            ((word *)to)[i] = (uchar)byte * 0x0101010101010101ul;
    } else {
        for (size_t i = 0; i < size; i++)
            ((uchar *)to)[i] = byte;
    }
    return to;
}

NOT_AN_IDIOM static void *copy_upwards(void *to, const void *from, size_t size)
{
    if (whole_words((uintptr_t)to | (uintptr_t)from | size)) {
        for (size_t i = 0; i < size / sizeof(word); i++)
            ((word *)to)[i] = ((const word *)from)[i];
    } else {
        for (size_t i = 0; i < size; i++)
            ((uchar *)to)[i] = ((const uchar *)from)[i];
    }
    return to;
}

NOT_AN_IDIOM void *memcpy(void *to, const void *from, size_t size)
{
    return copy_upwards(to, from, size);
}

NOT_AN_IDIOM void *memmove(void *to, const void *from, size_t size)
{
    if (to <= from)
        return copy_upwards(to, from, size);
    while (size--)
        ((uchar *)to)[size] = ((const uchar *)from)[size];
    return to;
}

void __heddle_announce_order(uint order)
{
}
