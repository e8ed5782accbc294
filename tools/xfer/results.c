// SPDX-License-Identifier: MIT
#include "tools/xfer/results.h"

#include <math.h>
#include <stdio.h>

#define EXPERIMENT_NAME(name, experiment, series) experiment,
#define SERIES_NAME(name, experiment, series)     series,

const char *const experiment_names[SERIES_COUNT] = {SERIES_LIST(EXPERIMENT_NAME)};
const char *const series_names[SERIES_COUNT] = {SERIES_LIST(SERIES_NAME)};
const char *const part_names[PART_COUNT] = {"submission", "staging", "overhead", "payload"};

bool results_add(struct link_results *link, const struct measurement *measurement)
{
    if (measurement->series >= SERIES_COUNT || !measurement->parameter ||
        !isnormal(measurement->modelled_ns) || measurement->modelled_ns < 0)
        return false;

    struct curve *curve = &link->curves[measurement->series];
    if (curve->count == MAX_POINTS)
        return false;
    curve->points[curve->count++] = *measurement;
    snprintf(link->name, sizeof(link->name), "gen%ux%u", measurement->link_generation,
             measurement->link_lanes);
    return true;
}

bool results_are_whole(const struct link_results *link)
{
    for (unsigned series = 0; series < SERIES_COUNT; series++) {
        if (!link->curves[series].count)
            return false;
    }
    return true;
}

double modelled_bandwidth(const struct measurement *point)
{
    return point->bytes / point->modelled_ns;
}

double wall_clock_bandwidth(const struct measurement *point)
{
    return point->bytes / point->wall_clock_ns;
}

double peak_bandwidth(const struct curve *sweep, double (*bandwidth)(const struct measurement *))
{
    double peak = 0;

    for (size_t i = 0; i < sweep->count; i++)
        peak = fmax(peak, bandwidth(&sweep->points[i]));
    return peak;
}

/* Between two sizes, time is taken to grow in step with size. */
double half_bandwidth_size(const struct curve *sweep)
{
    double half = peak_bandwidth(sweep, modelled_bandwidth) / 2;
    const struct measurement *above = sweep->points;

    while (modelled_bandwidth(above) < half)
        above++;
    if (above == sweep->points)
        return above->bytes;

    const struct measurement *below = above - 1;
    double shortfall = half * below->modelled_ns - below->bytes;
    double excess = above->bytes - half * above->modelled_ns;
    return below->bytes + (above->bytes - below->bytes) * shortfall / (shortfall + excess);
}

/* Between two sizes, it follows the straight lines of a log-log plot. */
double break_even(const struct curve *card, const struct curve *host)
{
    size_t first = card->count;

    while (first && card->points[first - 1].modelled_ns < host->points[first - 1].modelled_ns)
        first--;
    if (first == card->count)
        return 0;
    if (first == 0)
        return card->points[0].parameter;

    const struct measurement *below = &card->points[first - 1], *above = below + 1;
    double behind = log(below->modelled_ns / host->points[first - 1].modelled_ns);
    double ahead = log(host->points[first].modelled_ns / above->modelled_ns);
    return below->parameter *
           pow((double)above->parameter / below->parameter, behind / (behind + ahead));
}
