#include "store/report/advice/instructions.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/core/view.h"
#include "ui/views/reports/period.h"
#include "ui/views/reports/tips_rows.h"

enum {
    SIDE_BY_SIDE_WIDTH = 130
};

/* The view's tab is the topic. */
struct tips {
    struct advice_report report;
    struct error error;
    struct period periods[ADVICE_TOPIC_COUNT];
    struct map ticks;
    struct instructions_change change; /* of the ticked lines */
    bool wants_to_write;               /* as soon as the change is on screen */
    struct pane diff;
};

static bool is_loaded(const struct view *view)
{
    const struct tips *tips = view->state;
    return tips->report.title && (int)tips->report.topic == view->tab;
}

static bool shows_diff(const struct view *view)
{
    const struct tips *tips = view->state;
    return view->tab == ADVICE_IMPROVE && is_loaded(view) && tips->change.new_lines;
}

static void release_change(void *data)
{
    instructions_change_release(data);
}

static bool write_change(void *data, struct query *query, struct error *err)
{
    (void)query;
    return instructions_write(data, err);
}

static void load(struct view *view);

static void report_write(struct view *view, void *data, const struct error *err)
{
    struct tips *tips = view->state;
    const struct instructions_change *change = data;
    if (err) {
        view_complain(view, err);
    } else {
        view_say(view, "Added %s to %s", number_of((int64_t)change->new_lines, "line").text, change->file_names);
        map_release(&tips->ticks);
    }
    load(view);
}

static void start_write(struct view *view)
{
    static const struct job_ops WRITE = {LANE_WRITE, sizeof(struct instructions_change), write_change, report_write,
                                         release_change};
    struct tips *tips = view->state;
    if (tips->change.new_lines) {
        view_start_job(view, &WRITE, &tips->change);
        tips->change = (struct instructions_change){0};
    }
}

static void ask_to_write(struct view *view)
{
    struct tips *tips = view->state;
    tips->wants_to_write = false;
    if (!shows_diff(view)) {
        view_say(view, "First tick the lines to write, with %s", view_key(view, ACTION_TICK).text);
        return;
    }
    char *question = xformat("Write %s to %s in %s?", number_of((int64_t)tips->change.new_lines, "line").text,
                             tips->change.file_names, tips->report.subject);
    view_confirm(view, question, start_write);
    free(question);
}

static bool plan_change(void *data, struct query *query, struct error *err)
{
    (void)query;
    return instructions_plan(data, err);
}

static void show_change(struct view *view, void *data, const struct error *err)
{
    struct tips *tips = view->state;
    struct instructions_change *change = data;
    instructions_change_release(&tips->change);
    if (err) {
        tips->wants_to_write = false;
        view_complain(view, err);
        return;
    }
    tips->change = *change;
    *change = (struct instructions_change){0};
    if (tips->wants_to_write)
        ask_to_write(view);
}

static const struct job_ops PREVIEW = {LANE_REPORT, sizeof(struct instructions_change), plan_change, show_change,
                                       release_change};

static void preview(struct view *view)
{
    struct tips *tips = view->state;
    struct numbers chosen = {0};
    LIST_EACH (const struct advice, advice, tips->report.items)
        if (tips_is_ticked(&tips->ticks, advice))
            LIST_ADD(chosen, advice->number);
    struct instructions_change change = {0};
    struct error err;
    if (chosen.count && instructions_choose(&tips->report, &chosen, &change, &err)) {
        view_start_job(view, &PREVIEW, &change);
    } else {
        if (chosen.count)
            view_complain(view, &err);
        view_cancel_job(view, &PREVIEW);
        tips->wants_to_write = false;
        instructions_change_release(&change);
        instructions_change_release(&tips->change);
    }
    LIST_RELEASE(chosen);
}

struct build {
    struct advice_request request;
    struct advice_report report;
};

static bool build_report(void *data, struct query *query, struct error *err)
{
    struct build *build = data;
    return advice_build(query, &build->request, &build->report, err);
}

static void show_report(struct view *view, void *data, const struct error *err)
{
    struct tips *tips = view->state;
    struct build *build = data;
    /* A tick was given for one repository's file. */
    if (err || !text_equal(tips->report.root, build->report.root))
        map_release(&tips->ticks);
    advice_report_release(&tips->report);
    tips->error = err ? *err : (struct error){0};
    if (!err) {
        tips->report = build->report;
        build->report = (struct advice_report){0};
    }
    preview(view);
    view_invalidate(view);
}

static void release_build(void *data)
{
    advice_report_release(&((struct build *)data)->report);
}

static void load(struct view *view)
{
    static const struct job_ops BUILD = {LANE_REPORT, sizeof(struct build), build_report, show_report, release_build};
    const struct tips *tips = view->state;
    struct advice_request request = {.topic = (enum advice_topic)view->tab,
                                     .filter = view_filter(view),
                                     .now_ms = time_now(),
                                     .days = tips->periods[view->tab].days,
                                     .folder = view_folder(view),
                                     .any_repository = true};
    if (request.days)
        request.filter.since_ms = 0;
    view_start_job(view, &BUILD, &(struct build){.request = request});
    view_invalidate(view);
}

static int64_t usual_start(const struct view *view)
{
    return period_start(&(struct period){0}, view, advice_usual_days((enum advice_topic)view->tab));
}

static void tick(struct view *view)
{
    struct tips *tips = view->state;
    int item = pane_target(&view->pane).item;
    if (item < 1 || (size_t)item > tips->report.items.count)
        return;
    *map_at(&tips->ticks, hash_text(tips->report.items.items[item - 1].title), 0) ^= 1;
    preview(view);
    view_invalidate(view);
}

static void copy(struct view *view)
{
    const struct tips *tips = view->state;
    struct buf markdown = {0};
    if (is_loaded(view))
        advice_add_markdown(&markdown, &tips->report);
    view_copy(view, "the report as Markdown", markdown.data);
    buf_release(&markdown);
}

static bool act(struct view *view, enum action action)
{
    struct tips *tips = view->state;
    bool can_tick = view->tab == ADVICE_IMPROVE && is_loaded(view);
    if (action == ACTION_COPY)
        copy(view);
    else if (action == ACTION_WIDEN || action == ACTION_NARROW)
        period_act(&tips->periods[view->tab], view, usual_start(view), action);
    else if (action == ACTION_TICK && can_tick)
        tick(view);
    else if (action == ACTION_APPLY && can_tick && view_job_pending(view, &PREVIEW))
        tips->wants_to_write = true;
    else if (action == ACTION_APPLY && can_tick)
        ask_to_write(view);
    else if ((action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE) && shows_diff(view))
        view->focus = view->focus == &tips->diff ? &view->pane : &tips->diff;
    else
        return false;
    return true;
}

static void update(struct view *view)
{
    const struct tips *tips = view->state;
    if (!shows_diff(view))
        view->focus = &view->pane;
    line_release(&view->note);
    line_add(&view->note, ROLE_MUTED, is_loaded(view) ? tips->report.scope : NULL);
}

static void layout(struct view *view, struct rows *rows, int width)
{
    const struct tips *tips = view->state;
    rows->rest = REST_NEVER;
    if (!is_loaded(view)) {
        rows_add_text(rows, tips->error.kind ? ROLE_ERROR : ROLE_MUTED,
                      tips->error.kind ? tips->error.message : "Reading history" ELLIPSIS, 0, width);
        return;
    }
    tips_add_rows(rows, &tips->report, &tips->ticks, width);
    if (!tips->report.items.count && period_can_widen(&tips->periods[view->tab], view, usual_start(view)))
        line_printf(rows_add(rows), ROLE_MUTED, "Press %s to look further back.", view_key(view, ACTION_WIDEN).text);
}

static void lay_out_diff(struct tips *tips, int width)
{
    struct buf diff = {0};
    instructions_add_diff(&diff, &tips->change);
    rows_release(&tips->diff.rows);
    const char *rest = buf_text(&diff), *start;
    for (size_t length; text_next_line(&rest, &start, &length);) {
        struct line line = {0};
        line_add_bytes(&line, *start == '+' ? ROLE_ADDED : ROLE_MUTED, start, length);
        rows_wrap(&tips->diff.rows, &line, 3, width);
    }
    buf_release(&diff);
}

/* Takes its box out of the area. */
static void draw_diff(struct view *view, struct rect *area)
{
    struct tips *tips = view->state;
    struct rect place = *area;
    bool is_beside = area->width >= SIDE_BY_SIDE_WIDTH;
    if (is_beside)
        *area = rect_take_left(&place, place.width * 3 / 5);
    lay_out_diff(tips, place.width - 4);
    if (!is_beside)
        place = rect_take_bottom(area, MIN((int)tips->diff.rows.count + 2, area->height / 2));
    struct box box = {.focused = view->focus == &tips->diff};
    line_add(&box.title, ROLE_TITLE | STYLE_BOLD, tips->change.file_names);
    line_add(&box.note, ROLE_MUTED, tips->change.creates ? "new file" : NULL);
    line_printf(&box.footnote, ROLE_ACCENT, "%s writes it", view_key(view, ACTION_APPLY).text);
    tips->diff.prose = true;
    tips->diff.area = view_draw_box(place, &box);
    /* The chosen lines are the last. */
    if (view->focus != &tips->diff)
        pane_move(&tips->diff, ACTION_BOTTOM);
    view_draw_pane(view, &tips->diff, tips->diff.area);
}

static void draw(struct view *view, struct rect area)
{
    if (shows_diff(view))
        draw_diff(view, &area);
    view_draw_pane(view, &view->pane, view_draw_frame(view, area));
}

static const struct hint *current_hints(const struct view *view)
{
    static const struct hint READING[] = {{ACTION_NEXT_TAB, "next tab"},
                                          {ACTION_OPEN, "open"},
                                          {ACTION_COPY, "copy"},
                                          {ACTION_WIDEN, "wider"},
                                          {ACTION_NARROW, "narrower"},
                                          {ACTION_AGENT, "agent"},
                                          {0}};
    static const struct hint CHOOSING[] = {{ACTION_TICK, "tick"},
                                           {ACTION_APPLY, "write"},
                                           {ACTION_OPEN, "open"},
                                           {ACTION_COPY, "copy"},
                                           {ACTION_NEXT_TAB, "next tab"},
                                           {ACTION_NARROW, "narrower"},
                                           {0}};
    return view->tab == ADVICE_IMPROVE ? CHOOSING : READING;
}

static void close_view(struct view *view)
{
    struct tips *tips = view->state;
    advice_report_release(&tips->report);
    map_release(&tips->ticks);
    instructions_change_release(&tips->change);
    pane_release(&tips->diff);
}

const struct view_ops tips_view = {
    .name = "Tips",
    .scopes = SCOPE_TIPS,
    .state_size = sizeof(struct tips),
    .tabs = (const char *const[]){"Tips", "Cost tips", "Improve", NULL},
    .current_hints = current_hints,
    .load = load,
    .layout = layout,
    .draw = draw,
    .act = act,
    .update = update,
    .close = close_view,
};
