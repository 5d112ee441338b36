/* A chart of upright bars, with a scale on its left and an axis below. */
#pragma once

#include "store/util/timestamp.h"
#include "ui/terminal/canvas.h"

struct bar {
    double value;
    bool selected;
    const char *mark; /* one cell, on the axis below it; may be NULL */
};

struct chart {
    LIST(struct bar) bars;
    struct short_text (*format)(double value); /* for the scale */
    struct short_text first, last;             /* name the ends of the axis */
    struct short_text caption;                 /* between them */
};

enum {
    CHART_LEAST_HEIGHT = 4
};

/* How many bars an area has room for. Of more, each bar drawn is the tallest of several. */
size_t chart_capacity(struct rect area);
/* Releases the bars. */
void chart_draw(struct chart *chart, struct rect area);
