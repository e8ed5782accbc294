// SPDX-License-Identifier: MIT
/* For the program that describe.py writes. */
#pragma once

#include <stddef.h>
#include <stdio.h>

static inline void print_number(const char *name, unsigned long long value)
{
    printf("%s = 0x%llx\n", name, value);
}

static inline void print_text(const char *name, const char *value)
{
    printf("%s = \"%s\"\n", name, value);
}

#define VALUE(macro) _Generic((macro), char *: print_text, default: print_number)(#macro, macro)

#define FIELD(type, field) printf(#type "." #field " at %zu\n", offsetof(type, field))
