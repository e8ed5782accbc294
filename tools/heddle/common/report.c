// SPDX-License-Identifier: MIT
#include "tools/heddle/common/report.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((format(printf, 1, 0))) static void print_line(const char *pattern, va_list arguments)
{
    char line[2 * PATH_MAX];
    vsnprintf(line, sizeof(line), pattern, arguments);
    for (char *c = line; *c; c++) {
        if (iscntrl((unsigned char)*c))
            *c = '?';
    }
    fprintf(stderr, "heddle: %s\n", line);
}

void report(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    print_line(pattern, arguments);
    va_end(arguments);
}

void die(int status, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    print_line(pattern, arguments);
    va_end(arguments);
    exit(status);
}
