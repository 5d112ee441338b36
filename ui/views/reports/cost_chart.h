/* The chart of the cost view, which follows its table. */
#pragma once

#include "store/report/cost/cost.h"
#include "ui/terminal/canvas.h"

/* For days, weeks or months, a bar for each. For any other table, the days of the selected row, which may be NULL. The
 * report must have its trends and some dated usage. */
void cost_chart_draw(const struct cost_report *report, const struct cost_row *selected, struct rect area);
