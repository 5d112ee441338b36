/* A tips, cost tips or improve report as rows. Each row's `item` is its advice's place in the report, from 1. */
#pragma once

#include "store/report/advice/advice.h"
#include "store/util/map.h"
#include "ui/text/rows.h"

/* `ticks` holds, under the hash of its line, a non-zero for each proposal that is ticked. The rows borrow the report.
 */
void tips_add_rows(struct rows *rows, const struct advice_report *report, const struct map *ticks, int width);
bool tips_is_ticked(const struct map *ticks, const struct advice *advice);
