/* Totals, a chart and a table. Enter leads from a row to its sessions, and from a session to its turns. */
#include "store/util/text.h"
#include "ui/views/reports/cost_chart.h"
#include "ui/views/reports/cost_outlook.h"
#include "ui/views/reports/cost_table.h"
#include "ui/views/reports/period.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    DEFAULT_DAYS = 30,
    DEFAULT_WEEKS_OR_MONTHS = 12,
    MOST_ROWS_COPIED = 500,
    LEAST_NAME_CELLS = 20,
    MOST_NAME_CELLS = 60,
};

struct cost_state {
    struct period period;
    struct cost_report report;
    struct cost_change change;
    struct budgets budgets;
    bool loaded, notes_unfolded;
    bool awaits_change;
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
    /* The period before costs as much again. A view that is still empty is drawn without it, and then loaded anew. */
    bool puts_off_change;
    struct cost_report report;
    struct cost_change change;
    struct budgets budgets;
};

static const struct view_ops cost_sessions_view;

/* Weeks and months start whole. The sessions of a row cover what the table of that row did. */
static int64_t default_since(const struct view *view)
{
    const struct cost_state *state = view->state;
    enum cost_key by = view->ops == &cost_sessions_view ? state->within_by : (enum cost_key)view->tab;
    struct period days = {.whole_days = true};
    if (by == BY_WEEK || by == BY_MONTH)
        return cost_period_start(by, period_start(&days, view, 1), 1 - DEFAULT_WEEKS_OR_MONTHS);
    return period_start(&days, view, DEFAULT_DAYS);
}

static bool run_job(void *data, struct query *query, struct error *err)
{
    struct cost_job *job = data;
    job->request.within_key = job->within_key;
    return (job->request.within || budgets_read(query, time_now(), &job->budgets, err)) &&
           cost_build(query, &job->request, &job->report, err) &&
           (job->puts_off_change ||
            cost_change_read(query, &job->request, &job->report.total.sum, time_now(), &job->change, err));
}

static void release_job(void *data)
{
    struct cost_job *job = data;
    free(job->within_key);
    cost_report_release(&job->report);
}

static struct short_text period_label(const struct cost_row *row, enum cost_key by)
{
    struct short_text label;
    snprintf(label.text, sizeof label.text, "%.20s%s",
             by == BY_DAY ? time_local(row->start_ms, "%Y-%m-%d %a").text : row->label, cost_row_suffix(row));
    return label;
}

static void format_row(void *context, size_t index, int width, struct row *out)
{
    (void)width;
    const struct cost_state *state = context;
    const struct cost_table *table = &state->table;
    const struct cost_row *row = &state->report.rows.items[index];
    enum cost_key by = state->report.by;
    unsigned style = !row->key ? ROLE_MUTED : by == BY_AGENT ? role_of_agent(row->key) : ROLE_TEXT;
    line_add_column(&out->line, style, by <= BY_MONTH && row->key ? period_label(row, by).text : row->label,
                    table->label_cells);
    cost_table_add_figures(table, row, cost_row_value(row, COLUMN_COST) / state->costliest, &out->line);
}

static void load(struct view *view);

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
    state->change = job->change;
    state->budgets = job->budgets;
    state->loaded = true;
    xreplace(&state->failure, err ? err->message : NULL);
    cost_sort(&state->report.rows, state->table.sorted_by, state->table.descending);
    state->costliest = 1e-9;
    state->widest_label = (int)strlen("2026-12-25 Fri");
    LIST_EACH (const struct cost_row, row, state->report.rows) {
        state->costliest = fmax(state->costliest, cost_row_value(row, COLUMN_COST));
        size_t length = by <= BY_MONTH ? strlen(period_label(row, by).text) : strnlen(row->label, MOST_NAME_CELLS);
        state->widest_label = MAX(state->widest_label, (int)length);
    }
    view->pane.format_row = format_row;
    view->pane.context = state;
    view->pane.count = state->report.rows.count;
    line_release(&view->note);
    bool is_default = state->report.since_ms == default_since(view) && !state->report.until_ms;
    if (is_default && (by == BY_WEEK || by == BY_MONTH))
        line_printf(&view->note, ROLE_ACCENT, "%d %ss", DEFAULT_WEEKS_OR_MONTHS, COST_KEY_NAMES[by]);
    else
        line_add(&view->note, ROLE_ACCENT, period_name(&state->period, view, default_since(view)).text);
    state->awaits_change = job->puts_off_change && !err;
    if (state->awaits_change)
        load(view);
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
                                   .within_by = state->within_by,
                                   .with_trends = true};
    view_start_job(view, &BUILD,
                   &(struct cost_job){.request = request,
                                      .within_key = xstrdup(state->within_key),
                                      .puts_off_change = !state->loaded && !within});
}

static const struct cost_row *selected_row(const struct view *view)
{
    const struct cost_rows *rows = &((const struct cost_state *)view->state)->report.rows;
    return view->pane.cursor < rows->count ? &rows->items[view->pane.cursor] : NULL;
}

static unsigned note_style(const struct cost_report *report, size_t index)
{
    return index == 0 && report->first_note_warns ? ROLE_WARNING : ROLE_MUTED;
}

/* The first, which matters most, and how to see the rest. */
static void add_folded_notes(const struct view *view, const struct cost_report *report, int width, struct line *line)
{
    const char *first = report->notes.items[0];
    if (report->notes.count == 1 && text_width(first, strlen(first)) <= width) {
        line_add(line, note_style(report, 0), first);
        return;
    }
    struct line key = {0};
    line_add(&key, ROLE_ACCENT, view_key(view, ACTION_FOLD).text);
    line_printf(&key, ROLE_MUTED, " %zu note%s", report->notes.count, report->notes.count == 1 ? "" : "s");
    line_add(line, ROLE_MUTED, "▸ ");
    line_add_clipped(line, note_style(report, 0), first, width - key.cells - line->cells - 2);
    line_justify(line, &key, width);
}

static void draw_notes(const struct view *view, struct rect *area)
{
    const struct cost_state *state = view->state;
    const struct cost_report *report = &state->report;
    struct rows notes = {0};
    if (report->notes.count && !state->notes_unfolded)
        add_folded_notes(view, report, area->width - 2, rows_add(&notes));
    for (size_t i = 0; state->notes_unfolded && i < report->notes.count; i++)
        rows_add_text(&notes, note_style(report, i), report->notes.items[i], 0, area->width - 2);
    int room = MAX(area->height - 2, 0); /* the table keeps its headings and a row */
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
    cost_outlook_draw(state->awaits_change ? NULL : &state->change, &state->budgets, &area);
    draw_notes(view, &area);
    struct rect chart = report->days.items[0].key ? cost_take_chart_area(&area) : (struct rect){0};
    if (chart.height)
        cost_chart_draw(report, selected_row(view), chart);
    cost_table_fit(&state->table, &report->total, report->by == BY_SESSION ? COLUMN_INPUT : COLUMN_SESSIONS,
                   report->by <= BY_MONTH ? state->widest_label : MIN(state->widest_label, LEAST_NAME_CELLS),
                   state->widest_label + 2, area.width - 2);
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
        cost_add_markdown(&state->report, NULL, MOST_ROWS_COPIED, &markdown);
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
    else if (action == ACTION_FOLD)
        state->notes_unfolded = !state->notes_unfolded;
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
