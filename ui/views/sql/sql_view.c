/* An editor line over the answer, examples, earlier queries and the tables. */
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/sql/sql_grid.h"
#include "ui/views/sql/sql_lists.h"

enum {
    EDITOR_HEIGHT = 3,
    SIDE_WIDTH = 46,
    LEAST_WIDTH_WITH_SIDE = 140,
};

enum sql_tab {
    TAB_RESULT,
    TAB_EXAMPLES,
    TAB_HISTORY,
    TAB_TABLES,
};

struct sql_state {
    struct editor editor;
    enum sql_dialect dialect;
    struct grid grid;
    struct error failure; /* of the last query */

    struct sql_history history;
    size_t recalled; /* how many queries back the editor is; 0 at `draft` */
    char *draft;

    struct public_tables tables;
    struct pane side; /* the tables, where there is room beside the rest */
    bool has_side;
};

struct lists_job {
    struct public_tables tables;
    struct sql_history history;
    struct error history_failure;
};

struct query_job {
    char *text;
    enum sql_dialect dialect;
    struct grid grid;
};

static void edit(struct view *view)
{
    struct sql_state *state = view->state;
    state->editor.limit = SQL_TEXT_LIMIT;
    view->editor = &state->editor;
}

static void show_tab(struct view *view, enum sql_tab tab)
{
    view->tab = (int)tab;
    view->focus = &view->pane;
    pane_release(&view->pane);
    view->pane.format_row = NULL;
    view_invalidate(view);
}

static bool read_lists(void *data, struct query *query, struct error *err)
{
    struct lists_job *job = data;
    sql_history_read(query_settings(query), &job->history, &job->history_failure);
    return query_public_tables(query, &job->tables, err);
}

static void take_lists(struct view *view, void *data, const struct error *err)
{
    struct sql_state *state = view->state;
    struct lists_job *job = data, before = {state->tables, state->history, {0}};
    if (err || job->history_failure.kind)
        view_complain(view, err ? err : &job->history_failure);
    if (err)
        return;
    /* Queries may have been run meanwhile. */
    for (size_t i = before.history.count; i-- > 0;)
        sql_history_add(&job->history, before.history.items[i]);
    state->tables = job->tables;
    state->history = job->history;
    *job = before;
    rows_release(&state->side.rows);
    sql_list_tables(&state->side.rows, &state->tables, SIDE_WIDTH - 4);
    view_invalidate(view);
}

static void release_lists(void *data)
{
    struct lists_job *job = data;
    public_tables_release(&job->tables);
    sql_history_release(&job->history);
}

static const struct job_ops READ_LISTS = {LANE_REPORT, sizeof(struct lists_job), read_lists, take_lists, release_lists};

static bool run_query(void *data, struct query *query, struct error *err)
{
    struct query_job *job = data;
    return grid_fetch(query, job->text, job->dialect, &job->grid, err);
}

static void take_answer(struct view *view, void *data, const struct error *err)
{
    struct sql_state *state = view->state;
    struct query_job *job = data;
    view_invalidate(view);
    if (err) {
        state->failure = *err;
        if (view->tab == TAB_RESULT)
            edit(view);
        return;
    }
    state->grid = job->grid;
    job->grid = (struct grid){0};
    if (state->grid.table.note)
        view_say(view, "%s", state->grid.table.note);
}

static void release_query(void *data)
{
    struct query_job *job = data;
    free(job->text);
    grid_release(&job->grid);
}

static const struct job_ops RUN_QUERY = {LANE_SQL, sizeof(struct query_job), run_query, take_answer, release_query};

static bool save_query(void *data, struct query *query, struct error *err)
{
    const struct query_job *job = data;
    return sql_history_save(query_settings(query), (struct past_query){job->text, job->dialect == DIALECT_CLOUD}, err);
}

static void note_saved(struct view *view, void *data, const struct error *err)
{
    (void)data;
    if (err)
        view_complain(view, err);
}

static const struct job_ops SAVE_QUERY = {LANE_WRITE, sizeof(struct query_job), save_query, note_saved, release_query};

static void run(struct view *view)
{
    struct sql_state *state = view->state;
    const char *text = editor_text(&state->editor);
    if (text_is_blank(text)) {
        edit(view);
        return;
    }
    show_tab(view, TAB_RESULT);
    grid_release(&state->grid);
    state->failure = (struct error){0};
    state->recalled = 0;
    sql_history_add(&state->history, (struct past_query){text, state->dialect == DIALECT_CLOUD});
    view_start_job(view, &RUN_QUERY, &(struct query_job){.text = xstrdup(text), .dialect = state->dialect});
    view_start_job(view, &SAVE_QUERY, &(struct query_job){.text = xstrdup(text), .dialect = state->dialect});
}

static bool cancel(struct view *view)
{
    struct sql_state *state = view->state;
    if (!view_job_pending(view, &RUN_QUERY))
        return false;
    view_cancel_job(view, &RUN_QUERY);
    error_set(&state->failure, ERROR_CANCELLED, "Cancelled.");
    view_invalidate(view);
    return true;
}

static void load(struct view *view)
{
    const struct sql_state *state = view->state;
    if (!state->tables.count)
        view_start_job(view, &READ_LISTS, &(struct lists_job){0});
}

static void edited(struct view *view, enum editor_effect what)
{
    if (what == EDIT_ACCEPTED)
        run(view);
    else if (what == EDIT_CANCELLED)
        cancel(view);
}

/* As a shell does. The query that was just run is not offered again. */
static void recall(struct sql_state *state, int direction)
{
    size_t next = state->recalled + (size_t)direction;
    if (!state->recalled && direction > 0) {
        xreplace(&state->draft, editor_text(&state->editor));
        next += state->history.count > 1 && text_equal(state->draft, state->history.items[0].text);
    }
    if (next > state->history.count)
        return;
    state->recalled = next;
    editor_set(&state->editor, next ? state->history.items[next - 1].text : state->draft);
    if (next)
        state->dialect = state->history.items[next - 1].cloud ? DIALECT_CLOUD : DIALECT_SQLITE;
}

static void take_offer(struct view *view, struct target offer)
{
    struct sql_state *state = view->state;
    char *text = offer.kind == OFFER_TABLE ? sql_sample_of_table(offer.text) : xstrdup(offer.text);
    editor_set(&state->editor, text);
    free(text);
    if (offer.kind != OFFER_TABLE)
        state->dialect = offer.kind == OFFER_CLOUD ? DIALECT_CLOUD : DIALECT_SQLITE;
    run(view);
}

static bool shows_grid(const struct view *view)
{
    const struct sql_state *state = view->state;
    return view->tab == TAB_RESULT && state->grid.table.row_count;
}

/* Enter and copy. */
static bool use_row(struct view *view, enum action action)
{
    const struct sql_state *state = view->state;
    struct target target = pane_target(view->focus);
    struct buf record = {0};
    if (view->focus == &view->pane && shows_grid(view))
        grid_add_record(&state->grid, view->pane.cursor, &record);
    if (action == ACTION_COPY)
        view_copy(view,
                  record.length                ? "the row"
                  : target.kind == OFFER_TABLE ? "the name"
                                               : "the query",
                  record.length ? record.data : target.text);
    else if (target.kind != OFFER_NONE)
        take_offer(view, target);
    else if (record.length && !target.session_id)
        sql_show_record(view, &record);
    else if (!record.length)
        edit(view);
    buf_release(&record);
    return action == ACTION_COPY || !target.session_id;
}

/* The editor, the main pane, and the side pane where it shows. */
static void move_focus(struct view *view, int direction)
{
    struct sql_state *state = view->state;
    int count = 2 + state->has_side, now = view->editor ? 0 : view->focus == &view->pane ? 1 : 2;
    int next = (now + direction + count) % count;
    view->editor = NULL;
    view->focus = next == 2 ? &state->side : &view->pane;
    if (next == 0)
        edit(view);
}

static bool act(struct view *view, enum action action)
{
    struct sql_state *state = view->state;
    if (view->editor && (action == ACTION_UP || action == ACTION_DOWN)) {
        recall(state, action == ACTION_UP ? 1 : -1);
    } else if (action == ACTION_EDIT_QUERY || action == ACTION_SQL) {
        edit(view);
    } else if (action == ACTION_EXAMPLES || action == ACTION_HISTORY || action == ACTION_SCHEMA) {
        enum sql_tab tab = action == ACTION_EXAMPLES  ? TAB_EXAMPLES
                           : action == ACTION_HISTORY ? TAB_HISTORY
                                                      : TAB_TABLES;
        show_tab(view, view->tab == (int)tab ? TAB_RESULT : tab);
    } else if (action == ACTION_DIALECT) {
        state->dialect = state->dialect == DIALECT_CLOUD ? DIALECT_SQLITE : DIALECT_CLOUD;
        run(view);
    } else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE) {
        move_focus(view, action == ACTION_NEXT_PANE ? 1 : -1);
    } else if (action == ACTION_BACK && view->tab != TAB_RESULT && !view->found.terms.count) {
        show_tab(view, TAB_RESULT);
    } else {
        return action == ACTION_BACK ? cancel(view)
                                     : (action == ACTION_OPEN || action == ACTION_COPY) && use_row(view, action);
    }
    return true;
}

static void lay_out_without_grid(struct view *view, struct rows *rows, int width)
{
    const struct sql_state *state = view->state;
    rows->rest = REST_NEVER;
    if (view_job_pending(view, &RUN_QUERY)) {
        line_printf(rows_add(rows), ROLE_MUTED, "Running" ELLIPSIS " Press %s to cancel.",
                    view_key(view, ACTION_BACK).text);
        return;
    }
    if (state->failure.kind)
        rows_add_text(rows, state->failure.kind == ERROR_CANCELLED ? ROLE_WARNING : ROLE_ERROR, state->failure.message,
                      0, width);
    else if (state->grid.columns)
        rows_add_text(rows, ROLE_MUTED, "No rows.", 0, width);
    rows_add_gap(rows);
    if (!state->has_side)
        sql_list_tables(rows, &state->tables, width);
    else if (!rows->count)
        sql_list_examples(rows, width);
}

static void layout(struct view *view, struct rows *rows, int width)
{
    struct sql_state *state = view->state;
    view->pane.wide = shows_grid(view);
    view->pane.format_row = shows_grid(view) ? grid_format_row : NULL;
    view->pane.context = &state->grid;
    view->pane.count = state->grid.table.row_count;
    if (shows_grid(view))
        grid_fit(&state->grid, width);
    else if (view->tab == TAB_RESULT)
        lay_out_without_grid(view, rows, width);
    else if (view->tab == TAB_EXAMPLES)
        sql_list_examples(rows, width);
    else if (view->tab == TAB_HISTORY)
        sql_list_history(rows, &state->history, width);
    else
        sql_list_tables(rows, &state->tables, width);
}

static void draw_editor(struct view *view, struct rect area)
{
    const struct sql_state *state = view->state;
    struct box box = {.focused = view->editor != NULL};
    line_add(&box.title, box.focused ? ROLE_FOCUS | STYLE_BOLD : ROLE_TITLE, "Query");
    line_add(&box.note, state->dialect == DIALECT_CLOUD ? ROLE_TAG : ROLE_MUTED,
             state->dialect == DIALECT_CLOUD ? "cloud dialect" : "SQLite");
    editor_draw(&state->editor, rect_inset(view_draw_box(area, &box), 1, 0), view->editor != NULL,
                "Type a SELECT on the tables below, then Enter");
}

static void describe_grid(const struct grid *grid, struct line *out)
{
    line_printf(out, grid->table.more ? ROLE_WARNING : ROLE_MUTED, "%s%s", grid->table.more ? "the first " : "",
                number_of((int64_t)grid->table.row_count, "row").text);
    line_printf(out, ROLE_MUTED, " in %s ms", number_grouped(grid->elapsed_us / 1000).text);
}

static void draw_main(struct view *view, struct rect area)
{
    const struct sql_state *state = view->state;
    line_release(&view->note);
    if (shows_grid(view))
        describe_grid(&state->grid, &view->note);
    struct rect inside = view_draw_frame(view, area);
    struct rect top = rect_inset(rect_take_top(&inside, shows_grid(view) && inside.height > 1), 1, 0);
    view_draw_pane(view, &view->pane, inside);
    if (!top.height)
        return;
    struct line heading = {0}, shown = {0};
    grid_add_heading(&state->grid, &heading);
    line_clip(&heading, view->pane.left + top.width);
    line_add_window(&shown, &heading, view->pane.left, top.width);
    line_release(&heading);
    canvas_put(top, 0, &shown);
}

static void draw(struct view *view, struct rect area)
{
    struct sql_state *state = view->state;
    state->has_side = area.width >= LEAST_WIDTH_WITH_SIDE;
    if (!state->has_side)
        view->focus = &view->pane;
    struct pane *focus = view->focus;
    if (view->editor)
        view->focus = NULL; /* so that no pane is drawn as having it */
    draw_editor(view, rect_take_top(&area, area.height >= 3 * EDITOR_HEIGHT ? EDITOR_HEIGHT : 1));
    draw_main(view, rect_take_left(&area, area.width - (state->has_side ? SIDE_WIDTH : 0)));
    if (state->has_side) {
        struct box box = {.focused = view->focus == &state->side};
        line_add(&box.title, box.focused ? ROLE_FOCUS | STYLE_BOLD : ROLE_TITLE, "Tables");
        view_draw_pane(view, &state->side, view_draw_box(area, &box));
    }
    view->focus = focus;
}

static const struct hint *current_hints(const struct view *view)
{
    static const struct hint EDITING[] = {
        {ACTION_OPEN, "run"}, {ACTION_UP, "earlier"}, {ACTION_NEXT_PANE, "list"}, {ACTION_BACK, "stop editing"}, {0}};
    static const struct hint RUNNING[] = {{ACTION_BACK, "cancel"}, {ACTION_EDIT_QUERY, "edit"}, {0}};
    static const struct hint READING[] = {
        {ACTION_OPEN, "open"},       {ACTION_EDIT_QUERY, "edit"}, {ACTION_EXAMPLES, "examples"},
        {ACTION_HISTORY, "history"}, {ACTION_SCHEMA, "tables"},   {ACTION_DIALECT, "dialect"},
        {ACTION_COPY, "copy"},       {ACTION_BACK, "back"},       {0}};
    return view->editor ? EDITING : view_job_pending(view, &RUN_QUERY) ? RUNNING : READING;
}

static void close_view(struct view *view)
{
    struct sql_state *state = view->state;
    editor_release(&state->editor);
    grid_release(&state->grid);
    sql_history_release(&state->history);
    free(state->draft);
    public_tables_release(&state->tables);
    pane_release(&state->side);
}

const struct view_ops sql_view = {
    .name = "SQL",
    .scopes = SCOPE_SQL,
    .state_size = sizeof(struct sql_state),
    .tabs = (const char *const[]){"Result", "Examples", "History", "Tables", NULL},
    .current_hints = current_hints,
    .enter = edit,
    .load = load,
    .layout = layout,
    .draw = draw,
    .act = act,
    .edited = edited,
    .close = close_view,
};
