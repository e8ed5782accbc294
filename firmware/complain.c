// SPDX-License-Identifier: MIT
#include "firmware/complain.h"

#include "firmware/hardware.h"

#include <stdarg.h>

static char sentence[HEDDLE_CP_MAX_COMPLAINT + 1];
static unsigned length;

static void put(char character)
{
    if (length < HEDDLE_CP_MAX_COMPLAINT)
        sentence[length++] = character;
}

static void put_text(const char *text)
{
    while (*text)
        put(*text++);
}

static void put_number(uint64_t number, unsigned base)
{
    uint64_t place = 1;

    while (number / place >= base)
        place *= base;
    for (; place; place /= base)
        put("0123456789abcdef"[number / place % base]);
}

void complain(const char *format, ...)
{
    va_list values;

    length = 0;
    va_start(values, format);
    while (*format) {
        if (*format != '%') {
            put(*format++);
        } else if (format[1] == 's') {
            put_text(va_arg(values, const char *));
            format += 2;
        } else {
            put_number(va_arg(values, uint64_t), format[2] == 'x' ? 16 : 10);
            format += 3;
        }
    }
    va_end(values);
    sentence[length] = '\0';
    reg_write(HEDDLE_CP_COMPLAIN, (uintptr_t)sentence);
}
