/* Draws a frame: the header, the view and the footer. */
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/core/app.h"
#include "ui/widgets/life_mark.h"

enum {
    PROGRESS_DELAY_MS = 250,
    PROGRESS_CELLS = 10,
    HEAD_COUNT_CELLS = 12, /* " · 2 working" */
    MOST_MESSAGE_ROWS = 4,
    LEAST_HEIGHT_FOR_HEADER = 8,
};

static void add_zone(struct app *app, struct rect row, int start, int end, enum action action)
{
    LIST_ADD(app->zones, (struct zone){{row.x + start, row.y, end - start, 1}, .action = action});
}

/* A short refresh comes and goes unseen. */
static bool add_progress(struct app *app, struct line *line)
{
    const struct refresh_progress *progress = &app->status.progress;
    if (!app->status.refreshing || (!progress->sessions_total && !progress->waiting))
        return false;
    int64_t due_ms = PROGRESS_DELAY_MS - (time_monotonic_us() - app->refresh_began_us) / 1000;
    if (due_ms > 0) {
        app_redraw_in(app, (int)due_ms);
        return false;
    }
    if (progress->waiting) {
        line_add_fact(line, ROLE_MUTED, "another daybook is indexing");
        return true;
    }
    double fraction = (double)progress->bytes_done / (double)MAX(progress->bytes_total, 1);
    int filled = (int)(MAX(MIN(fraction, 1), 0) * (double)PROGRESS_CELLS);
    line_add_fact(line, ROLE_MUTED, "indexing ");
    line_repeat(line, ROLE_CHART, "█", filled);
    line_repeat(line, ROLE_MUTED, "░", PROGRESS_CELLS - filled);
    line_printf(line, ROLE_MUTED, " %s/%s", number_grouped(progress->sessions_done).text,
                number_grouped(progress->sessions_total).text);
    return true;
}

static void add_filters(const struct filter *filter, struct line *line)
{
    unsigned style = ROLE_WARNING | STYLE_BOLD;
    line_add_fact(line, style, filter->repository);
    line_add_fact(line, style, filter->branch);
    line_add_fact(line, style, filter->agent ? agent_of(filter->agent).badge : NULL);
    line_add_fact(line, style, filter->device);
    if (filter->since_ms)
        line_add_fact(line, style, time_local(filter->since_ms, "since %b %d %H:%M").text);
    if (filter->until_ms)
        line_add_fact(line, style, time_local(filter->until_ms, "until %b %d %H:%M").text);
}

static void add_state(struct app *app, struct line *line, int room)
{
    add_filters(&app->filter, line);
    if (add_progress(app, line))
        return;
    if (app->status.error.kind) {
        line_add_fact(line, ROLE_ERROR, "cannot index");
        line_printf(line, ROLE_MUTED, " (%s)", keymap_key(&app->keymap, ACTION_SOURCES).text);
    } else if (app->skipped_count) {
        line_add_fact(line, ROLE_MUTED, number_grouped(app->skipped_count).text);
        line_printf(line, ROLE_MUTED, " skipped (%s)", keymap_key(&app->keymap, ACTION_SOURCES).text);
    }
    if (app->session_count && line->cells + 14 <= room)
        line_add_fact(line, ROLE_MUTED, number_of((int64_t)app->session_count, "session").text);
}

/* Where room is short, those that need the user least are left out first. */
static struct line head_counts(const struct app *app, int room)
{
    struct head_count count = roll_call_count(view_roll_call(app_view(app)));
    const struct {
        enum life_state state;
        int count;
        const char *word;
    } parts[] = {{LIFE_PERMISSION, count.waiting, "waiting"},
                 {LIFE_WORKING, count.working, "working"},
                 {LIFE_LIMITED, count.limited, "limited"},
                 {LIFE_IDLE, count.idle, "idle"}};
    struct line line = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].count || (line.cells && line.cells + HEAD_COUNT_CELLS > room))
            continue;
        line_add_fact(&line, life_style(parts[i].state), number_plain(parts[i].count).text);
        line_printf(&line, life_style(parts[i].state), " %s", parts[i].word);
    }
    return line;
}

static void draw_header(struct app *app, struct rect row)
{
    struct line line = {0}, state = {0};
    line_add(&line, ROLE_TITLE, " daybook ");
    line_add(&line, ROLE_WARNING, app->demo ? "demo " : " ");
    bool all_views = row.width >= 60;
    LIST_EACH (const struct main_view, each, app->main_views) {
        int start = line.cells;
        bool shown = each == app->shown_main;
        if (all_views || shown)
            line_printf(&line, shown ? ROLE_TAB : ROLE_TEXT, " %s ", each->row->ops->name);
        add_zone(app, row, start, line.cells, each->row->action);
    }
    int room = row.width - line.cells - 2;
    struct line counts = head_counts(app, filter_narrows(&app->filter) ? room / 2 : room);
    room -= counts.cells ? counts.cells + 3 : 0;
    add_state(app, &state, room);
    line_clip(&state, MAX(room, 0));
    if (counts.cells) {
        line_add(&state, ROLE_MUTED, state.cells ? " · " : "");
        line_append(&state, &counts);
        add_zone(app, row, row.width - 1 - counts.cells, row.width - 1, ACTION_NOW);
    }
    line_release(&counts);
    line_justify(&line, &state, row.width - 1);
    canvas_put(row, 0, &line);
}

static void add_hint(struct line *line, const char *key, const char *label)
{
    line_printf(line, ROLE_KEY, " %s", key);
    line_printf(line, ROLE_TEXT, " %s ", label);
}

/* As many as fit in `room`. */
static void add_hints(struct app *app, const struct hint *hints, struct rect row, int room, struct line *line)
{
    for (; hints && hints->action; hints++) {
        struct line hint = {0};
        /* While typing, a letter is text. */
        const int32_t *key = app->keymap.keys[hints->action], *end = key + KEYS_PER_ACTION - 1;
        while (app_view(app)->editor && key < end && key_is_text(*key))
            key++;
        if (*key)
            add_hint(&hint, key_label(*key).text, hints->label);
        if (line->cells + hint.cells <= room) {
            if (!app_view(app)->editor)
                add_zone(app, row, line->cells, line->cells + hint.cells, hints->action);
            line_append(line, &hint);
        }
        line_release(&hint);
    }
}

static void draw_hints(struct app *app, struct rect row)
{
    static const struct hint ALWAYS[] = {{ACTION_HELP, "help"}, {ACTION_QUIT, "quit"}, {0}};
    const struct view *view = app_view(app);
    struct line line = {0};
    add_hints(app, view->ops->current_hints ? view->ops->current_hints(view) : view->ops->hints, row,
              row.width - (view->editor ? 0 : 15), &line);
    add_hints(app, ALWAYS, row, row.width + 1, &line);
    canvas_put(row, 0, &line);
}

static void draw_prompt(const struct footer_question *question, struct rect row)
{
    struct line label = {0};
    line_printf(&label, ROLE_KEY, " %s ", question->label);
    line_clip(&label, row.width * 2 / 3);
    struct rect label_area = rect_take_left(&row, label.cells);
    canvas_put(label_area, 0, &label);
    editor_draw(&question->editor, row, true, question->choices);
}

/* A long message covers the bottom of the view, which keeps its size. */
static void draw_message(const struct line *message, struct rect area)
{
    struct rows rows = {0};
    struct line margin = {0};
    line_pad(&margin, 1);
    rows_wrap_after(&rows, &margin, &margin, message, area.width - 1);
    struct rect bottom = rect_take_bottom(&area, (int)MIN(rows.count, MOST_MESSAGE_ROWS));
    for (int y = 0; y < bottom.height; y++)
        line_pad(&rows.items[y].line, bottom.width);
    canvas_put_rows(bottom, &rows);
    line_release(&margin);
}

static void draw_footer(struct app *app, struct rect screen)
{
    struct rect above = screen, row = rect_take_bottom(&above, 1);
    if (app->question.answered) {
        draw_prompt(&app->question, row);
        if (app->message.cells)
            draw_message(&app->message, above);
    } else if (app->question.confirmed) {
        struct line question = {0};
        line_add(&question, ROLE_WARNING | STYLE_BOLD, app->question.label);
        line_add(&question, ROLE_KEY, " (y/n)");
        draw_message(&question, screen);
        line_release(&question);
    } else if (app->message.cells) {
        draw_message(&app->message, screen);
    } else if (screen.height >= LEAST_HEIGHT_FOR_HEADER / 2) {
        draw_hints(app, row);
    }
}

void app_draw(struct app *app)
{
    struct view *view = app_view(app);
    struct rect screen = canvas_begin_frame(), body = screen;
    app->zones.count = 0;
    app->redraw_in_ms = -1;
    view->drawn = true;
    struct rect header = rect_take_top(&body, screen.height >= LEAST_HEIGHT_FOR_HEADER);
    rect_take_bottom(&body, screen.height >= LEAST_HEIGHT_FOR_HEADER / 2);
    if (view->ops->draw)
        view->ops->draw(view, body);
    else
        view_draw_pane(view, &view->pane, view_draw_frame(view, body));
    draw_header(app, header);
    draw_footer(app, screen);
    canvas_end_frame();
}
