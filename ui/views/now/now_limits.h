/* The Now view's lines on how much of each plan is used. */
#pragma once

#include "store/report/limits/limits.h"
#include "ui/text/rows.h"

void now_add_limits(struct rows *rows, const struct gauges *gauges, const char *home, int64_t now_ms, int width);
