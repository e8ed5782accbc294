// SPDX-License-Identifier: MIT
#include "tools/xfer/plot.h"

#include <math.h>

#define WIDTH  520
#define HEIGHT 330
#define LEFT   72
#define RIGHT  (WIDTH - 26)
#define TOP    10
#define BOTTOM (HEIGHT - 44)

#define MAX_TICKS 8

/* Okabe and Ito's, which colour-blind readers can tell apart. */
static const char *const colours[MODE_COUNT] = {"#d55e00", "#0072b2", "#009e73", "#cc79a7"};
static const char *const dashes[MAX_LINKS] = {"none", "8 4", "2 3", "10 3 2 3", "14 8"};

/* It runs between two whole powers of its base. */
struct axis {
    double base;
    double low, high;
    double start, end;
};

static void include(struct axis *axis, double value)
{
    double power = log2(value) / log2(axis->base);

    axis->low = fmin(axis->low, floor(power));
    axis->high = fmax(fmax(axis->high, ceil(power)), axis->low + 1);
}

static double position(const struct axis *axis, double value)
{
    double share = (log2(value) / log2(axis->base) - axis->low) / (axis->high - axis->low);

    return axis->start + share * (axis->end - axis->start);
}

static const struct curve *curve_at(const struct plot *plot, const struct results *results,
                                    unsigned index)
{
    return &results->links[index / plot->series_count]
                .curves[plot->first_series + index % plot->series_count];
}

static void write_ticks(FILE *file, const struct axis *axis, const struct quantity *quantity,
                        bool is_vertical)
{
    int step = (int)ceil((axis->high - axis->low) / MAX_TICKS);

    for (int power = (int)axis->high; power >= axis->low; power -= step) {
        double value = pow(axis->base, power), at = position(axis, value);

        if (is_vertical)
            fprintf(file, "<path d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>", LEFT,
                    at, RIGHT, LEFT - 6, at + 4);
        else
            fprintf(file, "<path d='M%.1f %dV%d'/><text x='%.1f' y='%d'>", at, TOP, BOTTOM, at,
                    BOTTOM + 17);
        fprintf(file, "%s</text>\n", quantity->label(value).text);
    }
}

static void write_curve(FILE *file, const struct plot *plot, const struct results *results,
                        unsigned index, const struct axis axes[2])
{
    const struct curve *curve = curve_at(plot, results, index);
    const char *colour = colours[index % plot->series_count];
    unsigned link = index / plot->series_count;

    fprintf(file, "<polyline stroke='%s' stroke-dasharray='%s' points='", colour, dashes[link]);
    for (size_t i = 0; i < curve->count; i++)
        fprintf(file, "%.1f,%.1f ", position(&axes[0], plot->x->of(&curve->points[i])),
                position(&axes[1], plot->y->of(&curve->points[i])));
    fputs("'/>\n", file);

    for (size_t i = 0; i < curve->count; i++) {
        double x = plot->x->of(&curve->points[i]), y = plot->y->of(&curve->points[i]);

        fprintf(file, "<circle cx='%.1f' cy='%.1f' r='2.5' fill='%s'><title>%s, %s, %s: %s</title>",
                position(&axes[0], x), position(&axes[1], y), colour, results->links[link].name,
                series_names[curve->points[i].series], plot->x->label(x).text,
                plot->y->label(y).text);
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
    struct axis axes[2] = {{2, INFINITY, -INFINITY, LEFT, RIGHT},
                           {10, INFINITY, -INFINITY, BOTTOM, TOP}};
    unsigned curves = results->link_count * plot->series_count;

    for (unsigned index = 0; index < curves; index++) {
        const struct curve *curve = curve_at(plot, results, index);

        for (size_t i = 0; i < curve->count; i++) {
            include(&axes[0], plot->x->of(&curve->points[i]));
            include(&axes[1], plot->y->of(&curve->points[i]));
        }
    }
    fprintf(file, "<figure><h3>%s</h3><svg class='plot' role='img' aria-label='%s' ", plot->title,
            plot->title);
    fprintf(file, "viewBox='0 0 %d %d' text-anchor='middle'>\n", WIDTH, HEIGHT);
    write_ticks(file, &axes[0], plot->x, false);
    write_ticks(file, &axes[1], plot->y, true);
    fprintf(file, "<text x='%d' y='%d'>%s</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 6, plot->x->name);
    fprintf(file, "<text transform='translate(12 %d) rotate(-90)'>%s</text>\n", (TOP + BOTTOM) / 2,
            plot->y->name);
    for (unsigned index = 0; index < curves; index++)
        write_curve(file, plot, results, index, axes);

    fputs("</svg><figcaption>", file);
    for (unsigned i = 0; i < plot->series_count; i++)
        write_key(file, colours[i], dashes[0], series_names[plot->first_series + i]);
    for (unsigned link = 0; link < results->link_count && results->link_count > 1; link++)
        write_key(file, "#555", dashes[link], results->links[link].name);
    fputs("</figcaption></figure>\n", file);
}
