/* One session turn by turn: how its context grew, where it was compacted, and what each turn cost. */
#include "store/util/number.h"
#include "ui/views/reports/cost_table.h"
#include "ui/widgets/chart.h"

#include <math.h>

#define COMPACTION_MARK "▼"

enum {
    NUMBER_CELLS = 5,
    CONTEXT_CELLS = 9,
};

struct turns_state {
    char *id;
    struct session_cost cost;
    struct cost_table table;
    double largest_context;
};

struct turns_job {
    char *id;
    struct session_cost cost;
};

static bool run_job(void *data, struct query *query, struct error *err)
{
    struct turns_job *job = data;
    return session_cost_build(query, job->id, &job->cost, err);
}

static void release_job(void *data)
{
    struct turns_job *job = data;
    free(job->id);
    session_cost_release(&job->cost);
}

static void format_row(void *context, size_t index, int width, struct row *out)
{
    (void)width;
    const struct turns_state *state = context;
    const struct turn_cost *turn = &state->cost.turns.items[index];
    bool outside = turn->turn == NO_TURN;
    struct line *line = &out->line;
    out->target = (struct target){.session_id = state->id, .turn = turn->turn};
    line_add_column(line, ROLE_MUTED, outside ? "" : number_grouped(turn->turn + 1).text, NUMBER_CELLS + 1);
    line_add_column(line, outside ? ROLE_MUTED : ROLE_TEXT, turn->prompt,
                    MAX(state->table.label_cells - line->cells - CONTEXT_CELLS, 0));
    line_add_column(line, turn->context < 0 ? ROLE_MUTED : ROLE_TEXT,
                    turn->context < 0 ? "-" : number_short(turn->context).text, 2 - CONTEXT_CELLS);
    line_add(line, ROLE_BRANCH | STYLE_BOLD, turn->compacted ? COMPACTION_MARK " " : "  ");
    cost_table_add_figures(&state->table, &(struct cost_row){.sum = turn->sum},
                           (double)turn->context / fmax(state->largest_context, 1), line);
}

static void take_cost(struct view *view, void *data, const struct error *err)
{
    struct turns_state *state = view->state;
    struct turns_job *job = data;
    if (err) {
        view_complain(view, err);
        return;
    }
    session_cost_release(&state->cost);
    state->cost = job->cost;
    job->cost = (struct session_cost){0};
    state->largest_context = 0;
    LIST_EACH (const struct turn_cost, turn, state->cost.turns)
        state->largest_context = fmax(state->largest_context, (double)turn->context);
    view->pane.format_row = format_row;
    view->pane.context = state;
    view->pane.count = state->cost.turns.count;
    line_release(&view->title);
    line_add(&view->title, ROLE_FOCUS | STYLE_BOLD, state->cost.session.title);
    line_release(&view->note);
    line_add(&view->note, role_of_agent(state->cost.session.source), agent_of(state->cost.session.source).badge);
    line_add_fact(&view->note, ROLE_MUTED, number_of(state->cost.session.turn_count, "turn").text);
}

static void load(struct view *view)
{
    static const struct job_ops BUILD = {LANE_REPORT, sizeof(struct turns_job), run_job, take_cost, release_job};
    view_start_job(view, &BUILD, &(struct turns_job){.id = xstrdup(((struct turns_state *)view->state)->id)});
}

static void draw_chart(const struct view *view, struct rect area)
{
    const struct session_cost *cost = &((const struct turns_state *)view->state)->cost;
    struct chart chart = {.format = cost_format_tokens, .first = {"turn 1"}, .caption = {"context in tokens"}};
    LIST_EACH (const struct turn_cost, turn, cost->turns) {
        if (turn->turn == NO_TURN)
            break;
        bool selected = chart.bars.count == view->pane.cursor;
        LIST_ADD(chart.bars, (struct bar){(double)turn->context, selected, turn->compacted ? COMPACTION_MARK : NULL});
        if (turn->compacted)
            chart.caption = (struct short_text){"context in tokens, " COMPACTION_MARK " compacted"};
    }
    chart.last = number_grouped((int64_t)chart.bars.count);
    chart_draw(&chart, area);
}

static void draw(struct view *view, struct rect area)
{
    struct turns_state *state = view->state;
    area = view_draw_frame(view, area);
    if (!state->cost.session.id)
        return;
    struct cost_row total = {.sum = state->cost.total};
    cost_draw_totals(&total, &area);
    if (state->largest_context > 0) {
        struct rect chart = cost_take_chart_area(&area);
        if (chart.height)
            draw_chart(view, chart);
    } else {
        struct line notice = {0};
        line_add(&notice, ROLE_MUTED, "No single request was recorded, so the size of the context is unknown.");
        canvas_put(rect_inset(rect_take_top(&area, 2), 1, 0), 0, &notice);
    }
    cost_table_fit(&state->table, &total, COLUMN_INPUT, 44, 64, area.width - 2);
    struct line headings = {0};
    line_add_column(&headings, ROLE_TITLE, "Turn", NUMBER_CELLS + 1);
    line_add_column(&headings, ROLE_TITLE, "Prompt", MAX(state->table.label_cells - headings.cells - CONTEXT_CELLS, 0));
    line_add(&headings, ROLE_TITLE, "Context");
    cost_table_add_headings(&state->table, &headings);
    canvas_put(rect_inset(rect_take_top(&area, 1), 1, 0), 0, &headings);
    view_draw_pane(view, &view->pane, area);
}

static bool act(struct view *view, enum action action)
{
    const struct turns_state *state = view->state;
    if (action != ACTION_COPY || !state->cost.session.id)
        return false;
    struct buf markdown = {0};
    session_cost_add_markdown(&state->cost, 1, &markdown);
    view_copy(view, "the turns as Markdown", buf_text(&markdown));
    buf_release(&markdown);
    return true;
}

static void close_view(struct view *view)
{
    struct turns_state *state = view->state;
    free(state->id);
    session_cost_release(&state->cost);
}

static const struct view_ops cost_session_view = {
    .name = "Cost",
    .scopes = SCOPE_PAGE,
    .state_size = sizeof(struct turns_state),
    .hints = (const struct hint[]){{ACTION_OPEN, "read the turn"}, {ACTION_BACK, "back"}, {ACTION_COPY, "copy"}, {0}},
    .load = load,
    .draw = draw,
    .act = act,
    .close = close_view,
};

void cost_open_session(struct view *view, const char *session_id)
{
    struct turns_state *state = view_push(view, &cost_session_view)->state;
    state->id = xstrdup(session_id);
    state->table.sorted_by = COST_COLUMN_COUNT;
}
