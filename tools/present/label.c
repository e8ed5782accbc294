// SPDX-License-Identifier: MIT
#include "tools/present/label.h"

#include <stdarg.h>
#include <stdio.h>

struct label label(const char *pattern, ...)
{
    struct label label;
    va_list arguments;

    va_start(arguments, pattern);
    vsnprintf(label.text, sizeof(label.text), pattern, arguments);
    va_end(arguments);
    return label;
}

static struct label scale(double value, double step, const char *const units[4])
{
    struct label label;
    unsigned unit = 0;

    for (; value >= step && unit < 3; unit++)
        value /= step;
    snprintf(label.text, sizeof(label.text), value < 100 ? "%.3g%s" : "%.0f%s", value, units[unit]);
    return label;
}

struct label label_bytes(double bytes)
{
    return scale(bytes, 1024, (const char *const[]){" B", " KiB", " MiB", " GiB"});
}

struct label label_time(double ns)
{
    return scale(ns, 1000, (const char *const[]){" ns", " us", " ms", " s"});
}

struct label label_number(double number)
{
    struct label label;

    snprintf(label.text, sizeof(label.text), number < 100 ? "%.3g" : "%.0f", number);
    return label;
}
