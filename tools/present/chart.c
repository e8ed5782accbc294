// SPDX-License-Identifier: MIT
#include "tools/present/chart.h"

#include <math.h>

#define WIDTH  520
#define HEIGHT 330
#define LEFT   72
#define RIGHT  (WIDTH - 26)
#define TOP    10
#define BOTTOM (HEIGHT - 44)

#define MAX_TICKS 8

struct axis axis_across(const char *name, struct label (*label)(double value), double base)
{
    return (struct axis){name, label, base, INFINITY, -INFINITY, LEFT, RIGHT};
}

struct axis axis_up(const char *name, struct label (*label)(double value))
{
    return (struct axis){name, label, 10, INFINITY, -INFINITY, BOTTOM, TOP};
}

void axis_include(struct axis *axis, double value)
{
    double power = log2(value) / log2(axis->base);

    axis->low = fmin(axis->low, floor(power));
    axis->high = fmax(fmax(axis->high, ceil(power)), axis->low + 1);
}

double axis_position(const struct axis *axis, double value)
{
    double share = (log2(value) / log2(axis->base) - axis->low) / (axis->high - axis->low);

    return axis->start + share * (axis->end - axis->start);
}

static void write_ticks(FILE *file, const struct axis *axis, bool is_vertical)
{
    int step = (int)ceil((axis->high - axis->low) / MAX_TICKS);

    for (int power = (int)axis->high; power >= axis->low; power -= step) {
        double value = pow(axis->base, power), at = axis_position(axis, value);

        if (is_vertical)
            fprintf(file, "<path d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>", LEFT,
                    at, RIGHT, LEFT - 6, at + 4);
        else
            fprintf(file, "<path d='M%.1f %dV%d'/><text x='%.1f' y='%d'>", at, TOP, BOTTOM, at,
                    BOTTOM + 17);
        fprintf(file, "%s</text>\n", axis->label(value).text);
    }
}

void chart_begin(FILE *file, const char *title, const struct axis axes[2])
{
    fprintf(file, "<figure><h3>%s</h3><svg class='plot' role='img' aria-label='%s' ", title, title);
    fprintf(file, "viewBox='0 0 %d %d' text-anchor='middle'>\n", WIDTH, HEIGHT);
    write_ticks(file, &axes[0], false);
    write_ticks(file, &axes[1], true);
    fprintf(file, "<text x='%d' y='%d'>%s</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 6, axes[0].name);
    fprintf(file, "<text transform='translate(12 %d) rotate(-90)'>%s</text>\n", (TOP + BOTTOM) / 2,
            axes[1].name);
}
