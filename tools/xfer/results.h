/* SPDX-License-Identifier: MIT */
/* The measurements of each link, and the figures that follow from them. */
#ifndef HEDDLE_XFER_RESULTS_H
#define HEDDLE_XFER_RESULTS_H

#include "tools/present/label.h"
#include "tools/xfer/measurement.h"

#include <stdbool.h>
#include <stddef.h>

#define MAX_LINKS  5
#define MAX_POINTS 16

#define SWEEP_COUNT (2 * MODE_COUNT)

/* In the order of their parameter. */
struct curve {
    struct measurement points[MAX_POINTS];
    size_t count;
};

struct link_results {
    char name[16];
    struct curve curves[SERIES_COUNT];
};

struct results {
    const char *preset;
    /* Where the wall clock was read. */
    const char *place;
    struct link_results links[MAX_LINKS];
    size_t link_count;
};

extern const char *const experiment_names[SERIES_COUNT];
extern const char *const series_names[SERIES_COUNT];
extern const char *const part_names[PART_COUNT];

/* False if the measurement makes no sense. */
bool results_add(struct link_results *link, const struct measurement *measurement);
bool results_are_whole(const struct link_results *link);

static inline const struct measurement *last_point(const struct curve *curve)
{
    return &curve->points[curve->count - 1];
}

/* In gigabytes a second. */
double modelled_bandwidth(const struct measurement *point);
double wall_clock_bandwidth(const struct measurement *point);
double peak_bandwidth(const struct curve *sweep, double (*bandwidth)(const struct measurement *));

/* The size at which a sweep reaches half of its modelled peak. */
double half_bandwidth_size(const struct curve *sweep);
/* The parameter from which the card stays ahead, or 0 if it is behind at the largest. */
double break_even(const struct curve *card, const struct curve *host);

#endif
