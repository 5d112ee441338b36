/* How `blame` and `commit` show a turn. */
#pragma once

#include "store/ops/report.h"
#include "store/report/origin/origin.h"

/* In the order of row_origin_columns. */
#define ORIGIN_COLUMNS "session_id", "turn_index", "prompt", "basis", "title", "source", "timestamp"
void row_origin_columns(struct row_writer *rows, const struct origin *origin);
/* Its title after `label`, where it is, how it is known, and its prompt. */
void answer_add_origin(struct answer *answer, const char *label, const struct origin *origin);
