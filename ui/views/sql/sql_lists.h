/* What the SQL view offers to start a query from. Each row's target has the query as its text. */
#pragma once

#include "store/journal/sql_history.h"
#include "store/query/sql/sql.h"
#include "ui/core/view.h"

/* A target's kind. */
enum offer {
    OFFER_NONE,
    OFFER_SQLITE,
    OFFER_CLOUD,
    OFFER_TABLE, /* the text is only its name */
};

void sql_list_examples(struct rows *rows, int width);
void sql_list_history(struct rows *rows, const struct sql_history *history, int width);
void sql_list_tables(struct rows *rows, const struct public_tables *tables, int width);
/* Shows one row of an answer on a page of its own, and takes over the text. */
void sql_show_record(struct view *view, struct buf *text);
