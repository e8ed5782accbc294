/* SPDX-License-Identifier: MIT */
/* The frame of a log-log chart, as inline SVG. */
#ifndef HEDDLE_PRESENT_CHART_H
#define HEDDLE_PRESENT_CHART_H

#include "tools/present/label.h"

#include <stdbool.h>
#include <stdio.h>

/* It runs between two whole powers of its base. */
struct axis {
    const char *name;
    struct label (*label)(double value);
    double base;
    double low, high;
    double start, end;
};

struct axis axis_across(const char *name, struct label (*label)(double value), double base);
struct axis axis_up(const char *name, struct label (*label)(double value));
void axis_include(struct axis *axis, double value);
double axis_position(const struct axis *axis, double value);

/* Opens a figure and its svg element, and draws the axes. */
void chart_begin(FILE *file, const char *title, const struct axis axes[2]);

#endif
