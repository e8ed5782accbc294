/* SPDX-License-Identifier: MIT */
/* The device's half of printf: see uapi/heddle_printf.h, and helper/passes/printf.c for the calls. */
#include "compiler/builtins/intrinsics.h"
#include "uapi/heddle_printf.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

/* Longer than any buffer, so a string that is cut here does not fit anyway. */
#define MAX_STRING (1u << 28)

typedef struct heddle_printf_value value;

global void *__heddle_printf_reserve(uint size)
{
    global struct heddle_printf_buffer *buffer =
        (global struct heddle_printf_buffer *)__heddle_id(HEDDLE_ID_PRINTF_BUFFER);
    ulong start = atom_add(&buffer->used, (ulong)size);
    global struct heddle_printf_entry *entry =
        (global void *)((global uchar *)(buffer + 1) + start);

    if (start + size <= buffer->capacity)
        return entry;
    if (start + sizeof(*entry) <= buffer->capacity)
        entry->size = 0;
    return NULL;
}

static uint padded_size(const value *argument)
{
    return (argument->element_size * argument->element_count + 7) & ~7u;
}

/* In a draft, a string is still a pointer. */
static value *next_in_draft(value *argument)
{
    return argument + 1 + (argument->kind == HEDDLE_PRINTF_STRING ? 1 : padded_size(argument) / 8);
}

static const char *string_of(const value *argument)
{
    return *(const char *const *)(argument + 1);
}

/* With a precision, a string need not end with a zero, so nothing past it may be read. */
static void measure_string(value *argument, uint precision)
{
    const char *string = string_of(argument);
    uint length = 0;

    if (argument->kind != HEDDLE_PRINTF_POINTER || !string)
        return;
    while (length < min(precision, MAX_STRING) && string[length])
        length++;
    *argument = (value){HEDDLE_PRINTF_STRING, 1, length + 1};
}

static bool is_modifier(char letter)
{
    for (constant char *modifier = "-+ #'vhlLjzt"; *modifier; modifier++)
        if (letter == *modifier)
            return true;
    return false;
}

/* Pairs the conversions with the arguments as the runtime will, to find those of %s. */
static void measure_strings(const char *format, value *argument, const value *end)
{
    while (*format && argument < end) {
        if (*format++ != '%')
            continue;
        bool has_precision = false;
        uint number = 0;
        for (;; format++) {
            if (*format == '.') {
                has_precision = true;
                number = 0;
            } else if (*format >= '0' && *format <= '9') {
                number = min(number * 10 + (*format - '0'), MAX_STRING);
            } else if (*format == '*' && argument < end) {
                number = *(const uint *)(argument + 1);
                argument = next_in_draft(argument);
            } else if (!is_modifier(*format)) {
                break;
            }
        }
        if (!*format || argument >= end)
            return;
        if (*format == 's')
            measure_string(argument, has_precision ? number : MAX_STRING);
        if (*format++ != '%')
            argument = next_in_draft(argument);
    }
}

static void copy_argument(global value *to, const value *argument)
{
    bool is_string = argument->kind == HEDDLE_PRINTF_STRING;
    const char *from = is_string ? string_of(argument) : (const char *)(argument + 1);
    uint size = is_string ? argument->element_count - 1 : padded_size(argument);

    *to = *argument;
    for (uint i = 0; i < padded_size(argument); i++)
        ((global char *)(to + 1))[i] = i < size ? from[i] : 0;
}

__attribute__((noinline)) int __heddle_printf_draft(struct heddle_printf_entry *draft)
{
    value *first = (value *)(draft + 1), *end = (value *)((char *)draft + draft->size);

    if (draft->format) {
        measure_strings((const char *)draft->format, first, end);
    } else if (string_of(first)) {
        measure_string(first, MAX_STRING);
        measure_strings(string_of(first), next_in_draft(first), end);
    }

    ulong size = sizeof(*draft);
    for (value *argument = first; argument < end; argument = next_in_draft(argument))
        size += sizeof(value) + padded_size(argument);
    global struct heddle_printf_entry *entry = __heddle_printf_reserve(min(size, 1ul << 31));
    if (!entry)
        return -1;

    *entry = (struct heddle_printf_entry){size, draft->argument_count, draft->format};
    global value *to = (global value *)(entry + 1);
    for (value *argument = first; argument < end; argument = next_in_draft(argument)) {
        copy_argument(to, argument);
        to += 1 + padded_size(argument) / 8;
    }
    return 0;
}
