#include "ui/views/sql/sql_lists.h"

enum {
    NAME_CELLS = 17,
    LEAST_WIDTH_BESIDE_NAMES = 60,
};

void sql_list_examples(struct rows *rows, int width)
{
    for (const struct sql_example *example = SQL_EXAMPLES; example->title; example++) {
        rows_add_gap(rows);
        rows->target = (struct target){.kind = OFFER_SQLITE, .text = example->text};
        rows->rest = REST_HERE;
        line_add(rows_add(rows), ROLE_TITLE, example->title);
        rows->rest = REST_ABOVE;
        rows_add_text(rows, ROLE_MUTED, example->text, 2, width);
    }
}

void sql_list_history(struct rows *rows, const struct sql_history *history, int width)
{
    LIST_EACH (const struct past_query, query, *history) {
        rows->target = (struct target){.kind = query->cloud ? OFFER_CLOUD : OFFER_SQLITE, .text = query->text};
        struct line *line = rows_add(rows);
        line_add(line, ROLE_TAG, query->cloud ? "cloud " : "");
        line_add_clipped(line, ROLE_TEXT, query->text, width - line->cells);
    }
    rows->rest = REST_NEVER;
    if (!history->count)
        rows_add_text(rows, ROLE_MUTED, "The queries that you run are kept here.", 0, width);
}

void sql_list_tables(struct rows *rows, const struct public_tables *tables, int width)
{
    bool beside = width >= LEAST_WIDTH_BESIDE_NAMES;
    LIST_EACH (const struct public_table, table, *tables) {
        rows->target = (struct target){.kind = OFFER_TABLE, .text = table->name};
        rows->rest = REST_HERE;
        struct line line = {0};
        line_add_column(beside ? &line : rows_add(rows), ROLE_HEADING, table->name, NAME_CELLS);
        rows->rest = beside ? REST_HERE : REST_ABOVE;
        line_pad(&line, 2);
        for (size_t i = 0; i < table->columns.count; i++)
            line_printf(&line, ROLE_TEXT, "%s%s", i ? ", " : "", table->columns.items[i]);
        rows_wrap(rows, &line, beside ? NAME_CELLS : 2, width);
    }
}

static void lay_out_record(struct view *view, struct rows *rows, int width)
{
    view->pane.prose = true;
    rows_add_text(rows, ROLE_TEXT, buf_text(view->state), 0, width);
}

static bool act_on_record(struct view *view, enum action action)
{
    if (action == ACTION_COPY)
        view_copy(view, "the row", buf_text(view->state));
    return action == ACTION_COPY;
}

static void close_record(struct view *view)
{
    buf_release(view->state);
}

static const struct view_ops record_view = {
    .name = "Row",
    .scopes = SCOPE_PAGE,
    .state_size = sizeof(struct buf),
    .hints = (const struct hint[]){{ACTION_BACK, "back"}, {ACTION_COPY, "copy"}, {ACTION_SEARCH, "find"}, {0}},
    .layout = lay_out_record,
    .act = act_on_record,
    .close = close_record,
};

void sql_show_record(struct view *view, struct buf *text)
{
    *(struct buf *)view_push(view, &record_view)->state = *text;
    *text = (struct buf){0};
}
