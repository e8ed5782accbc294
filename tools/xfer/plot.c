// SPDX-License-Identifier: MIT
#include "tools/xfer/plot.h"

#include "tools/present/chart.h"

/* Okabe and Ito's, which colour-blind readers can tell apart. */
static const char *const colours[MODE_COUNT] = {"#d55e00", "#0072b2", "#009e73",
                                                "#cc79a7", "#e69f00", "#56b4e9"};
static const char *const dashes[MAX_LINKS] = {"none", "8 4", "2 3", "10 3 2 3", "14 8"};

static const struct curve *curve_at(const struct plot *plot, const struct results *results,
                                    unsigned index)
{
    return &results->links[index / plot->series_count]
                .curves[plot->first_series + index % plot->series_count];
}

static void write_curve(FILE *file, const struct plot *plot, const struct results *results,
                        unsigned index, const struct axis axes[2])
{
    const struct curve *curve = curve_at(plot, results, index);
    const char *colour = colours[index % plot->series_count];
    unsigned link = index / plot->series_count;

    fprintf(file, "<polyline stroke='%s' stroke-dasharray='%s' points='", colour, dashes[link]);
    for (size_t i = 0; i < curve->count; i++)
        fprintf(file, "%.1f,%.1f ", axis_position(&axes[0], plot->x->of(&curve->points[i])),
                axis_position(&axes[1], plot->y->of(&curve->points[i])));
    fputs("'/>\n", file);

    for (size_t i = 0; i < curve->count; i++) {
        double x = plot->x->of(&curve->points[i]), y = plot->y->of(&curve->points[i]);

        fprintf(file, "<circle cx='%.1f' cy='%.1f' r='2.5' fill='%s'><title>%s, %s, %s: %s</title>",
                axis_position(&axes[0], x), axis_position(&axes[1], y), colour,
                results->links[link].name, series_names[curve->points[i].series],
                plot->x->label(x).text, plot->y->label(y).text);
        fputs("</circle>\n", file);
    }
}

static void write_key(FILE *file, const char *colour, const char *dash, const char *name)
{
    fprintf(file,
            "<span><svg width='30' height='10'><polyline stroke='%s' stroke-dasharray='%s' "
            "points='0,5 30,5'/></svg> %s</span>\n",
            colour, dash, name);
}

void write_plot(FILE *file, const struct plot *plot, const struct results *results)
{
    struct axis axes[2] = {axis_across(plot->x->name, plot->x->label, 2),
                           axis_up(plot->y->name, plot->y->label)};
    unsigned curves = results->link_count * plot->series_count;

    for (unsigned index = 0; index < curves; index++) {
        const struct curve *curve = curve_at(plot, results, index);

        for (size_t i = 0; i < curve->count; i++) {
            axis_include(&axes[0], plot->x->of(&curve->points[i]));
            axis_include(&axes[1], plot->y->of(&curve->points[i]));
        }
    }
    chart_begin(file, plot->title, axes);
    for (unsigned index = 0; index < curves; index++)
        write_curve(file, plot, results, index, axes);

    fputs("</svg><figcaption>", file);
    for (unsigned i = 0; i < plot->series_count; i++)
        write_key(file, colours[i], dashes[0], series_names[plot->first_series + i]);
    for (unsigned link = 0; link < results->link_count && results->link_count > 1; link++)
        write_key(file, "#555", dashes[link], results->links[link].name);
    fputs("</figcaption></figure>\n", file);
}
