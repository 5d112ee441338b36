#include "ui/core/view.h"

#include "store/util/text.h"
#include "ui/core/app.h"

#include <stdio.h>
#include <string.h>

enum {
    ANSWER_LIMIT = 10000
};

const struct settings *view_settings(const struct view *view)
{
    return view->app->settings;
}

struct filter view_filter(const struct view *view)
{
    return view->app->filter;
}

const char *view_folder(const struct view *view)
{
    return view->app->folder;
}

struct short_text view_key(const struct view *view, enum action action)
{
    return keymap_key(&view->app->keymap, action);
}

const struct keymap *view_keymap(const struct view *view)
{
    return &view->app->keymap;
}

const char *view_first_search(const struct view *view)
{
    return view->app->first_search;
}

bool view_is_demo(const struct view *view)
{
    return view->app->demo;
}

bool view_shows_only_here(const struct view *view)
{
    return view->app->filter.repository != view->app->first_filter.repository;
}

bool view_is_touched(const struct view *view)
{
    return view->app->touched;
}

struct index_state view_index_state(const struct view *view)
{
    const struct app *app = view->app;
    return (struct index_state){
        .followed = app->live != NULL,
        .refresh_awaited = app->wants_refresh || (app->live && !app->status.finished_once),
        .refreshed = app->status.finished_once,
        .failure = app->status.error.kind ? &app->status.error : NULL,
    };
}

void view_notice_change(struct view *view)
{
    if (view->app->live)
        app_refresh(view->app, false);
    else
        app_reload(view->app, false);
}

void view_set_session_count(struct view *view, size_t count)
{
    view->app->session_count = count;
}

void view_set_skipped_count(struct view *view, int64_t count)
{
    view->app->skipped_count = count;
}

void view_add_button(struct view *view, struct rect area, enum action action)
{
    LIST_ADD(view->app->zones, (struct zone){area, .action = action});
}

void view_redraw_in(struct view *view, int ms)
{
    app_redraw_in(view->app, ms);
}

void view_start_job(struct view *view, const struct job_ops *ops, const void *data)
{
    jobs_start(view->app->jobs, view, ops, data);
}

void view_cancel_job(struct view *view, const struct job_ops *ops)
{
    jobs_cancel(view->app->jobs, view, ops);
}

bool view_job_pending(const struct view *view, const struct job_ops *ops)
{
    return jobs_pending(view->app->jobs, view, ops);
}

void view_invalidate(struct view *view)
{
    view->laid_out = false;
}

static void lay_out(struct view *view)
{
    if (view->laid_out || !view->ops->layout)
        return;
    view->laid_out = true;
    rows_release(&view->pane.rows);
    view->ops->layout(view, &view->pane.rows, pane_width(&view->pane));
}

void view_load_if_stale(struct view *view)
{
    if (!view->stale || view_job_pending(view, NULL))
        return;
    view->stale = false;
    if (view->ops->load)
        view->ops->load(view);
}

void view_catch_up(struct view *view)
{
    view_load_if_stale(view);
    if (view->pane.area.width)
        lay_out(view);
    if (view->ops->update)
        view->ops->update(view);
}

static void add_edge_label(struct line *edge, struct line *label, int room)
{
    line_clip(label, room - 2);
    if (label->cells) {
        line_add(edge, ROLE_TEXT, " ");
        line_append(edge, label);
        line_add(edge, ROLE_TEXT, " ");
    }
    line_release(label);
}

static void draw_edge(struct rect area, int row, unsigned style, struct line *left, struct line *right)
{
    struct line edge = {0}, end = {0};
    line_add(&edge, style, row ? "╰" : "╭");
    add_edge_label(&edge, left, area.width - 3);
    if (right->cells + 4 <= area.width - edge.cells)
        add_edge_label(&end, right, area.width);
    line_release(right);
    line_add(&end, style, end.cells ? "─" : "");
    line_add(&end, style, row ? "╯" : "╮");
    line_repeat(&edge, style, "─", area.width - edge.cells - end.cells);
    line_append(&edge, &end);
    line_release(&end);
    canvas_put(area, row, &edge);
}

static void draw_cell(int x, int y, unsigned style, const char *symbol)
{
    struct line cell = {0};
    line_add(&cell, style, symbol);
    canvas_put((struct rect){x, y, 1, 1}, 0, &cell);
}

static bool has_room_for_box(struct rect area)
{
    return area.height >= 3 && area.width >= 12;
}

struct rect view_draw_box(struct rect area, struct box *box)
{
    unsigned style = box->focused ? ROLE_FOCUS : ROLE_BORDER;
    if (!has_room_for_box(area)) {
        line_release(&box->title);
        line_release(&box->note);
        line_release(&box->footnote);
        return area;
    }
    draw_edge(area, 0, style, &box->title, &box->note);
    draw_edge(area, area.height - 1, style, &(struct line){0}, &box->footnote);
    for (int y = area.y + 1; y < area.y + area.height - 1; y++) {
        draw_cell(area.x, y, style, "│");
        draw_cell(area.x + area.width - 1, y, style, "│");
    }
    return rect_inset(area, 1, 1);
}

/* Where they do not all fit, the first ones give way to the one that is open. */
static void add_tabs(struct view *view, struct rect area, struct line *title)
{
    const char *const *tabs = view->ops->tabs;
    int first = view->tab;
    for (size_t used = strlen(tabs[first]) + 10; first && (used += strlen(tabs[first - 1]) + 2) <= (size_t)area.width;)
        first--;
    line_add(title, ROLE_MUTED, first ? ELLIPSIS : "");
    for (int tab = first; tabs[tab]; tab++) {
        int start = title->cells;
        line_printf(title, tab == view->tab ? ROLE_FOCUS | STYLE_BOLD | STYLE_REVERSE : ROLE_TEXT, " %s ", tabs[tab]);
        if (has_room_for_box(area))
            LIST_ADD(view->app->zones,
                     (struct zone){{area.x + 2 + start, area.y, title->cells - start, 1}, .tab = tab});
    }
}

static void resize_pane(struct view *view, struct pane *pane, struct rect area)
{
    if (pane == &view->pane && area.width != pane->area.width)
        view_invalidate(view);
    pane->area = area;
    if (pane == &view->pane)
        lay_out(view);
}

struct rect view_draw_frame(struct view *view, struct rect area)
{
    /* Its layout may set the title and the note. */
    if (!view->ops->draw)
        resize_pane(view, &view->pane, has_room_for_box(area) ? rect_inset(area, 1, 1) : area);
    struct box box = {.focused = view->focus != NULL};
    if (view->ops->tabs)
        add_tabs(view, area, &box.title);
    else if (view->title.cells)
        line_append(&box.title, &view->title);
    else
        line_add(&box.title, ROLE_FOCUS | STYLE_BOLD, view->ops->name);
    line_append(box.title.cells + view->note.cells + 8 <= area.width ? &box.note : &box.footnote, &view->note);
    return view_draw_box(area, &box);
}

void view_draw_pane(struct view *view, struct pane *pane, struct rect area)
{
    resize_pane(view, pane, area);
    bool focused = pane == view->focus;
    pane_draw(pane, focused, focused ? &view->found : NULL);
    LIST_ADD(view->app->zones, (struct zone){area, .pane = pane});
    size_t count = pane->unread_above + pane_count(pane) + pane->unread_below, height = (size_t)area.height;
    if (height < 2 || count <= height)
        return;
    size_t size = MAX(height * height / count, 1),
           start = (height - size) * (pane->unread_above + pane->top) / (count - height);
    for (size_t y = start; y < start + size; y++)
        draw_cell(area.x + area.width, area.y + (int)y, focused ? ROLE_FOCUS : ROLE_TEXT, "┃");
}

void view_say(struct view *view, const char *format, ...)
{
    struct buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    line_release(&view->app->message);
    line_add(&view->app->message, ROLE_ACCENT, buf_text(&text));
    buf_release(&text);
}

void view_complain(struct view *view, const struct error *err)
{
    line_release(&view->app->message);
    line_add(&view->app->message, ROLE_ERROR, err->message);
}

static struct footer_question *ask(struct view *view, const char *label)
{
    app_drop_question(view->app);
    view->app->question = (struct footer_question){.view = view, .label = xstrdup(label), .editor.limit = ANSWER_LIMIT};
    return &view->app->question;
}

void view_prompt(struct view *view, const char *label, const char *initial,
                 void (*answered)(struct view *view, const char *text))
{
    struct footer_question *question = ask(view, label);
    question->answered = answered;
    editor_set(&question->editor, initial);
}

void view_offer_choices(struct view *view, const char *choices)
{
    snprintf(view->app->question.choices, sizeof view->app->question.choices, "%s", choices);
}

void view_confirm(struct view *view, const char *question, void (*confirmed)(struct view *view))
{
    ask(view, question)->confirmed = confirmed;
}
