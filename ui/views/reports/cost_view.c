/* Totals, a chart by day and a table. Enter leads from a row to its sessions, and from a session to its turns. */
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/reports/cost_table.h"
#include "ui/views/reports/period.h"
#include "ui/widgets/chart.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_DAYS = 30,
    MOST_ROWS_COPIED = 500,
    LEAST_NAME_CELLS = 20,
    MOST_NAME_CELLS = 60,
};

struct cost_state {
    struct period period;
    struct cost_report report;
    bool loaded;
    char *failure;
    struct cost_table table;
    double costliest;
    int widest_label;
    /* In the view of one row's sessions: that row. */
    enum cost_key within_by;
    char *within_key;
};

struct cost_job {
    struct cost_request request;
    char *within_key;
    struct cost_report report;
};

static const struct view_ops cost_sessions_view;

static int64_t default_since(const struct view *view)
{
    return period_start(&(struct period){.whole_days = true}, view, DEFAULT_DAYS);
}

static bool run_job(void *data, struct query *query, struct error *err)
{
    struct cost_job *job = data;
    job->request.within_key = job->within_key;
    return cost_build(query, &job->request, &job->report, err);
}

static void release_job(void *data)
{
    struct cost_job *job = data;
    free(job->within_key);
    cost_report_release(&job->report);
}

static struct short_text day_label(const struct cost_row *row)
{
    return time_local(row->start_ms, "%Y-%m-%d %a");
}

static void format_row(void *context, size_t index, int width, struct row *out)
{
    (void)width;
    const struct cost_state *state = context;
    const struct cost_table *table = &state->table;
    const struct cost_row *row = &state->report.rows.items[index];
    enum cost_key by = state->report.by;
    unsigned style = !row->key ? ROLE_MUTED : by == BY_AGENT ? role_of_agent(row->key) : ROLE_TEXT;
    line_add_column(&out->line, style, by == BY_DAY && row->key ? day_label(row).text : row->label, table->label_cells);
    cost_table_add_figures(table, row, cost_row_value(row, COLUMN_COST) / state->costliest, &out->line);
}

static void take_report(struct view *view, void *data, const struct error *err)
{
    struct cost_state *state = view->state;
    struct cost_job *job = data;
    enum cost_key by = job->request.by;
    if (!state->loaded || by != state->report.by) {
        state->table = (struct cost_table){.sorted_by = by <= BY_MONTH ? COLUMN_KEY : COLUMN_COST, .descending = true};
        view->pane.cursor = view->pane.top = 0;
    }
    cost_report_release(&state->report);
    state->report = job->report;
    job->report = (struct cost_report){0};
    state->loaded = true;
    xreplace(&state->failure, err ? err->message : NULL);
    cost_sort(&state->report.rows, state->table.sorted_by, state->table.descending);
    state->costliest = 1e-9;
    state->widest_label = (int)strlen("2026-12-25 Fri");
    LIST_EACH (const struct cost_row, row, state->report.rows) {
        state->costliest = fmax(state->costliest, cost_row_value(row, COLUMN_COST));
        state->widest_label = MAX(state->widest_label, (int)strnlen(row->label, MOST_NAME_CELLS));
    }
    view->pane.format_row = format_row;
    view->pane.context = state;
    view->pane.count = state->report.rows.count;
    line_release(&view->note);
    line_add(&view->note, ROLE_ACCENT, period_name(&state->period, view, default_since(view)).text);
}

static void load(struct view *view)
{
    static const struct job_ops BUILD = {LANE_REPORT, sizeof(struct cost_job), run_job, take_report, release_job};
    struct cost_state *state = view->state;
    bool within = view->ops == &cost_sessions_view;
    state->period.whole_days = true;
    struct cost_request request = {.filter = period_filter(&state->period, view, default_since(view)),
                                   .by = within ? BY_SESSION : (enum cost_key)view->tab,
                                   .within = within,
                                   .within_by = state->within_by};
    view_start_job(view, &BUILD, &(struct cost_job){.request = request, .within_key = xstrdup(state->within_key)});
}

static const struct cost_row *selected_row(const struct view *view)
{
    const struct cost_rows *rows = &((const struct cost_state *)view->state)->report.rows;
    return view->pane.cursor < rows->count ? &rows->items[view->pane.cursor] : NULL;
}

static int64_t days_between(int64_t from_ms, int64_t to_ms)
{
    return llround((double)(to_ms - from_ms) / (double)DAY_MS); /* some days have 23 or 25 hours */
}

/* Without a price for anything, the chart is of tokens. */
static void draw_chart(const struct view *view, struct rect area)
{
    const struct cost_report *report = &((const struct cost_state *)view->state)->report;
    const struct cost_row *selected = report->by <= BY_MONTH ? selected_row(view) : NULL;
    bool priced = cost_sum_basis(&report->total.sum) != COST_UNKNOWN;
    int64_t first_ms = report->since_ms ? time_local_day(report->since_ms, 0) : report->days.items[0].start_ms;
    int64_t last_ms = time_local_day(report->until_ms ? MIN(report->until_ms - 1, time_now()) : time_now(), 0);
    int64_t days = MAX(days_between(first_ms, last_ms) + 1, 1), capacity = (int64_t)chart_capacity(area);
    int64_t days_per_bar = (days + capacity - 1) / capacity;
    const char *date = days > 300 ? "%d %b %Y" : "%d %b";
    struct chart chart = {.format = priced ? number_dollars : cost_format_tokens,
                          .first = time_local(first_ms, date),
                          .last = time_local(last_ms, date)};
    snprintf(chart.caption.text, sizeof chart.caption.text, "%s per %.20s", priced ? "dollars" : "input tokens",
             days_per_bar == 1 ? "day" : number_of(days_per_bar, "day").text);
    for (int64_t day = 0; day < days; day += days_per_bar)
        LIST_ADD(chart.bars, (struct bar){0});
    LIST_EACH (const struct cost_row, day, report->days) {
        size_t at = (size_t)(days_between(first_ms, day->start_ms) / days_per_bar);
        if (!day->key || at >= chart.bars.count)
            continue;
        struct bar *bar = &chart.bars.items[at];
        bar->value += fmax(cost_row_value(day, priced ? COLUMN_COST : COLUMN_INPUT), 0);
        bar->mark = priced && day->sum.unpriced ? "+" : bar->mark;
        bar->selected |= selected && day->start_ms >= selected->start_ms && day->start_ms < selected->end_ms;
    }
    chart_draw(&chart, area);
}

/* They take the rows that the table does not need, and always a few. */
static void draw_notes(const struct cost_report *report, struct rect *area)
{
    struct rows notes = {0};
    LIST_EACH (const char *const, note, report->notes)
        rows_add_text(&notes, text_starts_with(*note, "No price") ? ROLE_WARNING : ROLE_MUTED, *note, 0,
                      area->width - 2);
    int room = MAX(area->height - (int)report->rows.count - 1, area->height / 5);
    canvas_put_rows(rect_inset(rect_take_bottom(area, MIN((int)notes.count, room)), 1, 0), &notes);
}

static void draw_nothing(const struct view *view, struct rect area)
{
    const struct cost_state *state = view->state;
    struct rows rows = {0};
    if (state->failure) {
        rows_add_text(&rows, ROLE_ERROR, state->failure, 0, area.width);
    } else {
        rows_add_text(&rows, ROLE_TITLE,
                      state->report.since_ms ? "No usage is recorded in this time." : "No usage is recorded.", 0,
                      area.width);
        LIST_EACH (const char *const, note, state->report.notes)
            rows_add_text(&rows, ROLE_MUTED, *note, 0, area.width);
        if (state->report.since_ms)
            line_printf(rows_add(&rows), ROLE_MUTED, "Press %s to look further back.",
                        view_key(view, ACTION_WIDEN).text);
    }
    canvas_put_rows(area, &rows);
}

static void draw(struct view *view, struct rect area)
{
    struct cost_state *state = view->state;
    const struct cost_report *report = &state->report;
    area = view_draw_frame(view, area);
    if (!state->loaded)
        return;
    if (!report->rows.count) {
        draw_nothing(view, rect_inset(area, 2, area.height > 4));
        return;
    }
    cost_draw_totals(&report->total, &area);
    struct rect chart = report->days.items[0].key ? cost_take_chart_area(&area) : (struct rect){0};
    if (chart.height)
        draw_chart(view, chart);
    draw_notes(report, &area);
    cost_table_fit(&state->table, &report->total, report->by == BY_SESSION ? COLUMN_INPUT : COLUMN_SESSIONS,
                   MIN(state->widest_label, LEAST_NAME_CELLS), state->widest_label + 2, area.width - 2);
    struct line headings = {0};
    cost_table_add_heading(&state->table, COLUMN_KEY, COST_KEY_HEADINGS[report->by], state->table.label_cells,
                           &headings);
    cost_table_add_headings(&state->table, &headings);
    canvas_put(rect_inset(rect_take_top(&area, 1), 1, 0), 0, &headings);
    view_draw_pane(view, &view->pane, area);
}

static void sort(struct view *view, bool reverse)
{
    struct cost_state *state = view->state;
    struct cost_table *table = &state->table;
    if (reverse) {
        table->descending = !table->descending;
    } else {
        do
            table->sorted_by = (enum cost_column)((table->sorted_by + 1) % COST_COLUMN_COUNT);
        while (!cost_has_column(&state->report.total, table->sorted_by) ||
               (table->sorted_by == COLUMN_SESSIONS && state->report.by == BY_SESSION));
        table->descending = table->sorted_by != COLUMN_KEY || state->report.by <= BY_MONTH;
    }
    cost_sort(&state->report.rows, table->sorted_by, table->descending);
    view->pane.cursor = view->pane.top = 0;
}

static void open_row(struct view *view, const struct cost_row *row)
{
    const struct cost_state *state = view->state;
    if (state->report.by == BY_SESSION) {
        cost_open_session(view, row->key);
        return;
    }
    struct view *sessions = view_push(view, &cost_sessions_view);
    *(struct cost_state *)sessions->state =
        (struct cost_state){.period = state->period, .within_by = state->report.by, .within_key = xstrdup(row->key)};
    line_printf(&sessions->title, ROLE_FOCUS | STYLE_BOLD, "%s %s", COST_KEY_HEADINGS[state->report.by], row->label);
}

static void copy(struct view *view)
{
    struct cost_state *state = view->state;
    struct buf markdown = {0};
    if (state->loaded && !state->failure)
        cost_add_markdown(&state->report, MOST_ROWS_COPIED, &markdown);
    view_copy(view, "the table as Markdown", buf_text(&markdown));
    buf_release(&markdown);
}

static bool act(struct view *view, enum action action)
{
    struct cost_state *state = view->state;
    if (action == ACTION_SORT || action == ACTION_REVERSE)
        sort(view, action == ACTION_REVERSE);
    else if (action == ACTION_OPEN && selected_row(view))
        open_row(view, selected_row(view));
    else if (action == ACTION_COPY)
        copy(view);
    else
        return period_act(&state->period, view, default_since(view), action);
    return true;
}

static void close_view(struct view *view)
{
    struct cost_state *state = view->state;
    cost_report_release(&state->report);
    free(state->failure);
    free(state->within_key);
}

const struct view_ops cost_view = {
    .name = "Cost",
    .scopes = SCOPE_COST,
    .state_size = sizeof(struct cost_state),
    .tabs = (const char *const[]){"Day", "Week", "Month", "Repo", "Branch", "PR", "Model", "Agent", "Session", NULL},
    .hints = (const struct hint[]){{ACTION_OPEN, "drill down"},
                                   {ACTION_NEXT_TAB, "next table"},
                                   {ACTION_SORT, "sort"},
                                   {ACTION_WIDEN, "wider"},
                                   {ACTION_COPY, "copy"},
                                   {ACTION_NARROW, "narrower"},
                                   {ACTION_AGENT, "agent"},
                                   {0}},
    .load = load,
    .draw = draw,
    .act = act,
    .close = close_view,
};

static const struct view_ops cost_sessions_view = {
    .name = "Cost",
    .scopes = SCOPE_COST,
    .state_size = sizeof(struct cost_state),
    .hints =
        (const struct hint[]){
            {ACTION_OPEN, "turn by turn"}, {ACTION_BACK, "back"}, {ACTION_SORT, "sort"}, {ACTION_COPY, "copy"}, {0}},
    .load = load,
    .draw = draw,
    .act = act,
    .close = close_view,
};
