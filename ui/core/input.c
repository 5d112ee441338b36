/* Takes a key or a click to the question, the editor, the view or the core, whichever has a use for it first. */
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/core/app.h"
#include "ui/terminal/terminal.h"

enum {
    WHEEL_ROWS = 3
};

static void find_next(struct view *view, int direction)
{
    if (!pattern_has_text(&view->found))
        view_say(view, "Press %s to search first", view_key(view, ACTION_SEARCH).text);
    else if (!pane_find(view->focus, &view->found, direction))
        view_say(view, "No match here");
}

static void start_finding(struct view *view, const char *text)
{
    struct error err;
    pattern_release(&view->found);
    if (!pattern_parse(text, time_now(), &view->found, &err))
        view_complain(view, &err);
    else if (!text_is_blank(text))
        find_next(view, 1);
}

static void open_tab(struct view *view, int tab)
{
    int count = 0;
    while (view->ops->tabs && view->ops->tabs[count])
        count++;
    if (!count)
        return;
    view->tab = (tab + count) % count;
    view->pane.cursor = view->pane.top = 0;
    view->pane.left = 0;
    view->stale = false;
    view_invalidate(view);
    if (view->ops->load)
        view->ops->load(view);
}

static void go_back(struct app *app, struct view *view)
{
    if (view->found.terms.count)
        pattern_release(&view->found);
    else if (app->pushed.count)
        app_pop(app);
    else
        app_go_home(app);
}

static void act_on_app(struct app *app, enum action action)
{
    if (action == ACTION_REINDEX) {
        app_refresh(app, true);
        app->reindexing = true;
        view_say(app_view(app), "Reading all history again");
    } else if (action == ACTION_AGENT) {
        app_next_agent(app);
    } else if (action == ACTION_HERE) {
        app_toggle_here(app);
    } else if (action == ACTION_REDRAW) {
        canvas_forget();
    } else if (action == ACTION_SUSPEND) {
        terminal_suspend();
    } else if (action == ACTION_QUIT) {
        app->quitting = true;
    }
}

static void act(struct app *app, enum action action)
{
    struct view *view = app_view(app);
    if (!action || (view->ops->act && view->ops->act(view, action)) || pane_move(view->focus, action))
        return;
    if (app_open_view(app, action))
        return;
    if (action == ACTION_COPY)
        view_copy(view, "the session's id", pane_target(view->focus).session_id);
    else if (action == ACTION_SEARCH)
        view_prompt(view, "Find:", NULL, start_finding);
    else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH)
        find_next(view, action == ACTION_NEXT_MATCH ? 1 : -1);
    else if (action == ACTION_NEXT_TAB || action == ACTION_PREVIOUS_TAB)
        open_tab(view, view->tab + (action == ACTION_NEXT_TAB ? 1 : -1));
    else if (action == ACTION_BACK)
        go_back(app, view);
    else
        act_on_app(app, action);
}

static void click_pane(struct app *app, struct pane *pane, int y)
{
    struct view *view = app_view(app);
    size_t index = pane->top + (size_t)(y - pane->area.y);
    bool again = view->focus == pane && pane->cursor == index;
    view->focus = pane;
    view->editor = NULL;
    if (index < pane_count(pane))
        pane_select(pane, index);
    if (again)
        act(app, ACTION_OPEN);
}

static void use_mouse(struct app *app, const struct press *press)
{
    struct zone zone = {0};
    LIST_EACH (const struct zone, candidate, app->zones)
        if (rect_holds(candidate->area, press->x, press->y))
            zone = *candidate;
    if (press->key != PRESS_CLICK)
        pane_scroll(zone.pane ? zone.pane : app_view(app)->focus,
                    press->key == PRESS_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
    else if (zone.pane)
        click_pane(app, zone.pane, press->y);
    else if (zone.action)
        act(app, zone.action);
    else if (zone.area.width)
        open_tab(app_view(app), zone.tab);
}

static enum editor_effect type_into(struct view *view, struct editor *editor, const struct press *press)
{
    enum editor_effect edit = editor_press(editor, press);
    if (edit == EDIT_TOO_LONG)
        view_say(view, "That is too long: the limit is %s", number_of((int64_t)editor->limit, "character").text);
    return edit;
}

static void answer(struct app *app, const struct press *press)
{
    struct footer_question question = app->question;
    bool accepted = press->key == 'y' || press->key == 'Y';
    if (question.answered) {
        enum editor_effect edit = type_into(question.view, &app->question.editor, press);
        accepted = edit == EDIT_ACCEPTED;
        if (!accepted && edit != EDIT_CANCELLED && press->key != CONTROL('C'))
            return;
    }
    char *text = xstrdup(editor_text(&app->question.editor));
    app_drop_question(app);
    if (accepted && question.answered)
        question.answered(question.view, text);
    else if (accepted)
        question.confirmed(question.view);
    free(text);
}

static bool edit_in_view(struct view *view, const struct press *press)
{
    enum editor_effect edit = type_into(view, view->editor, press);
    bool ended = edit == EDIT_ACCEPTED || edit == EDIT_CANCELLED;
    if (ended)
        view->editor = NULL;
    if ((ended || edit == EDIT_CHANGED) && view->ops->edited)
        view->ops->edited(view, edit);
    return edit != EDIT_IGNORED;
}

void app_press(struct app *app, const struct press *press)
{
    struct view *view = app_view(app);
    line_release(&app->message);
    app->touched = true;
    view_catch_up(view);
    /* Keys that were typed ahead need the view's rows, and those need its size. */
    if (!view->drawn)
        app_draw(app);
    if (app->question.view) {
        answer(app, press);
    } else if (press->key >= PRESS_CLICK) {
        use_mouse(app, press);
    } else if (press->key == PRESS_PASTE && !view->editor) {
        /* Pasted text is never taken as keys: it is something to look for. */
        act(app, ACTION_SEARCH);
        if (app->question.view)
            answer(app, press);
        else if (view->editor)
            edit_in_view(view, press);
    } else if (!view->editor || !edit_in_view(view, press)) {
        act(app, keymap_find(&app->keymap, press->key, view->ops->scopes));
    }
}
