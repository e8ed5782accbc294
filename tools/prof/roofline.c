// SPDX-License-Identifier: MIT
/* Each kernel's speed against its work for each byte of DRAM, under the card's limits. */
#include "tools/present/chart.h"
#include "tools/present/html.h"
#include "tools/prof/views.h"

#include <math.h>

struct roofline {
    const char *title;
    const char *intensity;
    const char *speed;
    /* What one processing element can do in a cycle. */
    double per_cycle;
    double (*work)(const struct heddle_counters *counters);
};

static double flops_of(const struct heddle_counters *counters)
{
    return counters->flops;
}

static double lanes_of(const struct heddle_counters *counters)
{
    return counters->lanes;
}

static const struct roofline rooflines[] = {
    {"Roofline of floating-point operations", "Operations for each byte of DRAM",
     "Modelled GFLOP/s", 2, flops_of},
    {"Roofline of instructions", "Lanes' instructions for each byte of DRAM",
     "Modelled billions a second", 1, lanes_of},
};

/* False for a kernel that has no place on logarithmic axes. */
static bool find_point(const struct roofline *roofline, const struct kernel_profile *kernel,
                       double point[2])
{
    point[0] = ratio(roofline->work(&kernel->counters), kernel->dram_bytes);
    point[1] = ratio(roofline->work(&kernel->counters), kernel->cost_ns);
    return point[0] > 0 && point[1] > 0;
}

static void write_roof(FILE *file, const struct axis axes[2], double peak, double bandwidth)
{
    double left = fmax(pow(axes[0].base, axes[0].low), pow(axes[1].base, axes[1].low) / bandwidth);

    fprintf(file, "<polyline stroke='#555' points='%.1f,%.1f %.1f,%.1f %.1f,%.1f'/>\n",
            axis_position(&axes[0], left), axis_position(&axes[1], left * bandwidth),
            axis_position(&axes[0], peak / bandwidth), axis_position(&axes[1], peak), axes[0].end,
            axis_position(&axes[1], peak));
}

static void write_roofline(FILE *file, const struct roofline *roofline,
                           const struct profile *profile)
{
    const struct heddle_preset *card = preset_of(profile->kernels);
    double peak = roofline->per_cycle * card->compute_units * card->processing_elements *
                  card->clock_mhz / 1000;
    double bandwidth = card->dram_mb_per_s / 1000.0, point[2];
    struct axis axes[2] = {axis_across(roofline->intensity, label_number, 10),
                           axis_up(roofline->speed, label_number)};

    for (size_t i = 0; i < profile->kernel_count; i++) {
        if (find_point(roofline, &profile->kernels[i], point)) {
            axis_include(&axes[0], point[0]);
            axis_include(&axes[1], point[1]);
        }
    }
    if (axes[0].low > axes[0].high || !peak || !bandwidth)
        return;
    axis_include(&axes[0], peak / bandwidth / 2);
    axis_include(&axes[0], peak / bandwidth * 2);
    axis_include(&axes[1], peak);

    chart_begin(file, roofline->title, axes);
    write_roof(file, axes, peak, bandwidth);
    for (size_t i = 0; i < profile->kernel_count; i++) {
        if (!find_point(roofline, &profile->kernels[i], point))
            continue;
        double x = axis_position(&axes[0], point[0]), y = axis_position(&axes[1], point[1]);

        fprintf(file, "<a href='#kernel-%zu'><title>", i + 1);
        html_write_text(file, profile->kernels[i].name);
        fprintf(file, "</title><circle cx='%.1f' cy='%.1f' r='8' fill='#0072b2'/>", x, y);
        fprintf(file, "<text x='%.1f' y='%.1f' fill='#fff'>%zu</text></a>\n", x, y + 4, i + 1);
    }
    fprintf(
        file,
        "</svg><figcaption>The roofs are at %s, and at %s GB/s of DRAM.</figcaption></figure>\n",
        label_number(peak).text, label_number(bandwidth).text);
}

void profile_write_rooflines(FILE *file, const struct profile *profile)
{
    for (size_t i = 0; profile->kernel_count && i < sizeof(rooflines) / sizeof(rooflines[0]); i++)
        write_roofline(file, &rooflines[i], profile);
}
