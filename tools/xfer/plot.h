/* SPDX-License-Identifier: MIT */
/* A log-log plot as inline SVG. Each series has a colour, and each link a style of line. */
#ifndef HEDDLE_XFER_PLOT_H
#define HEDDLE_XFER_PLOT_H

#include "tools/xfer/results.h"

#include <stdio.h>

struct quantity {
    const char *name;
    double (*of)(const struct measurement *point);
    struct label (*label)(double value);
};

struct plot {
    const char *title;
    enum series first_series;
    unsigned series_count;
    const struct quantity *x;
    const struct quantity *y;
};

void write_plot(FILE *file, const struct plot *plot, const struct results *results);

#endif
