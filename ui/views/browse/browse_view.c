/* The first screen: the search box, the session list, and the panes of the selected session. */
#include "store/ops/filters.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/browse/list_pane.h"
#include "ui/views/pages/pages.h"
#include "ui/views/session/session_panes.h"

#include <string.h>

enum {
    NARROWEST_LIST = 38,
    WIDEST_LIST = 64
};

struct browse {
    struct session_panes panes;
    struct list_pane list;
    struct filter filter; /* of the last search */
    bool at_match;        /* the panes were opened knowing where the match is */
};

static void enter(struct view *view)
{
    struct browse *browse = view->state;
    if (browse->list.view)
        return;
    session_panes_init(view);
    list_pane_init(&browse->list, view);
}

static void load(struct view *view)
{
    struct browse *browse = view->state;
    struct filter filter = view_filter(view);
    list_pane_search(&browse->list,
                     filter.agent != browse->filter.agent || filter.repository != browse->filter.repository);
    browse->filter = filter;
    session_panes_reload(&browse->panes);
}

/* The panes follow the selection, and open at its first match. */
static void update(struct view *view)
{
    struct browse *browse = view->state;
    const struct listing *listing = browse->list.listing;
    const struct list_entry *entry = list_pane_entry(&browse->list);
    list_pane_update(&browse->list);
    if (!entry) {
        if (browse->panes.session_id)
            session_panes_show(&browse->panes, NULL, NULL, NULL, NO_TURN, NULL);
        return;
    }
    const struct session_row *session = entry->session;
    const struct search_match *match = listing_match(listing, session);
    const char *search = listing->has_snippets ? listing->text : NULL;
    if (match && match->sought)
        search = match->sought;
    const char *shown_id = match && match->subagent_id ? match->subagent_id : session->id;
    const struct session_reader *reader = &browse->panes.reader;
    if (!text_equal(browse->panes.session_id, session->id) || !text_equal(reader->search, search) ||
        !text_equal(reader->session_id, shown_id) || (match && !browse->at_match)) {
        session_panes_show(&browse->panes, session->id, session->title, shown_id, match ? match->turn : NO_TURN,
                           search);
        if (match && match->call != NO_CALL)
            reader_show_call(&browse->panes.reader, match->call);
        browse->at_match = match != NULL;
    }
}

static void draw_search_line(struct view *view, struct rect row)
{
    struct list_pane *list = &((struct browse *)view->state)->list;
    struct line mark = {0}, count = {0};
    view_add_button(view, row, ACTION_SEARCH);
    line_add(&mark, view->editor ? ROLE_FOCUS | STYLE_BOLD : ROLE_MUTED, " / ");
    canvas_put(rect_take_left(&row, 3), 0, &mark);
    const struct search_result *result = list_pane_answer(list);
    struct short_text hint = search_filter_hint(buf_text(&list->search.text));
    if (*hint.text && (int)strlen(hint.text) + 2 <= row.width / 2) {
        line_printf(&count, ROLE_WARNING, " %s ", hint.text);
    } else if (result && list->search.text.length) {
        if (result->near.count)
            line_printf(&count, ROLE_MUTED, " %zu near ·", result->near.count);
        line_printf(&count, result->found ? ROLE_ACCENT : ROLE_WARNING, " %s%s found ",
                    result->at_least && result->found ? "at least " : "", number_grouped((int64_t)result->found).text);
        if (row.width >= 50)
            line_printf(&count, ROLE_MUTED, "in %d ms ", (int)MAX((result->elapsed_us + 500) / 1000, 1));
    }
    if (count.cells > row.width / 2)
        line_release(&count);
    editor_draw(&list->search, rect_take_left(&row, row.width - count.cells), view->editor != NULL,
                view->editor ? "words, \"a phrase\", -without, repo: file: tag: since:" : "Search");
    canvas_put(row, 0, &count);
}

static void add_no_match(const struct view *view, struct rows *rows, int width)
{
    const struct list_pane *list = &((const struct browse *)view->state)->list;
    const struct search_result *result = &list->listing->result;
    if (result->awaits_logs) {
        rows_add_text(rows, ROLE_MUTED, "Looking in output and written code…", 0, width);
        return;
    }
    struct buf advice = {0};
    search_add_what_was_tried(result, &advice);
    if (pattern_binds(&result->pattern))
        buf_join(&advice, "\n\n", "Filters, quotes and minus signs always hold.");
    buf_puts(&advice, advice.length ? "\n\n" : "");
    buf_printf(&advice, "%s clears the search.\n", view_key(view, ACTION_BACK).text);
    if (!list->search.text.length)
        buf_truncate(&advice, 0);
    if (view_filter(view).agent)
        buf_printf(&advice, "%s shows another agent.\n", view_key(view, ACTION_AGENT).text);
    if (view_shows_only_here(view))
        buf_printf(&advice, "%s shows every repository.\n", view_key(view, ACTION_HERE).text);
    rows_add_text(rows, ROLE_TITLE, "No session matches.", 0, width);
    rows_add_gap(rows);
    rows_add_text(rows, ROLE_MUTED, buf_text(&advice), 0, width);
    buf_release(&advice);
}

static void add_no_history(const struct view *view, const struct health *health, struct rows *rows, int width)
{
    struct index_state index = view_index_state(view);
    if (index.refresh_awaited) {
        rows_add_text(rows, ROLE_MUTED, "Reading your history…", 0, width);
        return;
    }
    if (!index.followed && !health->roots.count) {
        rows_add_text(rows, ROLE_TITLE, "There is no index yet, and --no-refresh builds none.", 0, width);
        line_printf(rows_add(rows), ROLE_MUTED, "Press %s to read your history.", view_key(view, ACTION_REINDEX).text);
        return;
    }
    rows_add_text(rows, ROLE_TITLE, "No history found yet.", 0, width);
    rows_add_text(rows, ROLE_ERROR, index.failure ? index.failure->message : NULL, 0, width);
    rows_add_text(rows, ROLE_TEXT, "Sessions appear here as your agents write them. To look around first, run:", 0,
                  width);
    rows_add_text(rows, ROLE_KEY, "daybook --demo", 2, width);
    rows_add_gap(rows);
    struct line places = {0};
    line_printf(&places, ROLE_TEXT, "Where daybook looked (%s lists all; [sources] in the config adds more):",
                view_key(view, ACTION_SOURCES).text);
    rows_wrap(rows, &places, 0, width);
    sources_add_roots(rows, health, view_settings(view), true, width);
}

static void draw_list(struct view *view, struct rect area)
{
    const struct list_pane *list = &((struct browse *)view->state)->list;
    struct box box = {.focused = view->focus == &view->pane};
    line_add(&box.title, (box.focused ? ROLE_FOCUS : ROLE_TEXT) | STYLE_BOLD, "Sessions");
    line_add_fact(&box.note, ROLE_WARNING, list->shows_empty ? "all" : NULL);
    if (list->listing && list->listing->has_snippets)
        line_add_fact(&box.note, ROLE_MUTED, list->order == ORDER_BEST ? "best first" : "newest first");
    struct rect inside = view_draw_box(area, &box), text = rect_inset(inside, 1, inside.height > 20);
    view_draw_pane(view, &view->pane, inside);
    struct rows rows = {0};
    if (list->failure.kind)
        rows_add_text(&rows, ROLE_ERROR, list->failure.message, 0, text.width);
    else if (list->listing && !view->pane.count && list->listing->result.listed)
        add_no_match(view, &rows, text.width);
    else if (list->listing && !view->pane.count)
        add_no_history(view, &list->health, &rows, text.width);
    canvas_put_rows(text, &rows);
}

static void draw(struct view *view, struct rect area)
{
    struct browse *browse = view->state;
    const struct listing *listing = browse->list.listing;
    bool alone = session_panes_cramped(&browse->panes, area);
    bool nothing = browse->list.failure.kind || (listing && !listing->result.listed && !view->pane.count);
    if (area.height >= 4 || view->editor)
        draw_search_line(view, rect_take_top(&area, 1));
    if (nothing)
        view->focus = &view->pane;
    if (nothing || (alone && view->focus == &view->pane)) {
        draw_list(view, area);
        return;
    }
    if (!alone)
        draw_list(view, rect_take_left(&area, MIN(MAX(area.width * 3 / 8, NARROWEST_LIST), WIDEST_LIST)));
    session_panes_draw(&browse->panes, area, alone);
}

static void edited(struct view *view, enum editor_effect edit)
{
    struct list_pane *list = &((struct browse *)view->state)->list;
    if (edit == EDIT_ACCEPTED || (edit == EDIT_CANCELLED && !list->search.text.length))
        return;
    if (edit == EDIT_CANCELLED)
        editor_release(&list->search);
    folds_release(&list->folds[1].folds);
    list->folds[1].all = false;
    list_pane_search(list, edit == EDIT_CHANGED);
}

static void search_for(struct view *view, const char *text)
{
    editor_set(&((struct browse *)view->state)->list.search, text);
    view->focus = &view->pane;
    edited(view, EDIT_CHANGED);
}

static bool act(struct view *view, enum action action)
{
    struct browse *browse = view->state;
    bool in_list = view->focus == &view->pane;
    if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE)
        view->editor = NULL;
    if (list_pane_act(&browse->list, action) || session_panes_act(&browse->panes, &view->pane, action))
        return true;
    if (action == ACTION_SEARCH) {
        view->focus = &view->pane;
        view->editor = &browse->list.search;
    } else if (action == ACTION_OPEN && in_list && browse->panes.session_id) {
        view->focus = &browse->panes.reader.pane;
    } else if (action == ACTION_BACK && !in_list) {
        view->focus = &view->pane;
    } else if (action == ACTION_BACK) {
        edited(view, EDIT_CANCELLED);
    } else {
        return false;
    }
    return true;
}

static const struct hint *current_hints(const struct view *view)
{
    static const struct hint TYPING[] = {
        {ACTION_OPEN, "keep"}, {ACTION_BACK, "clear"}, {ACTION_DOWN, "move"}, {ACTION_NEXT_PANE, "read"}, {0}};
    static const struct hint LIST[] = {
        {ACTION_SEARCH, "search"},  {ACTION_STANDUP, "standup"},   {ACTION_COST, "cost"},
        {ACTION_TIPS, "tips"},      {ACTION_RESUME, "resume"},     {ACTION_DIFF, "diff"},
        {ACTION_COPY, "copy"},      {ACTION_OPEN, "read"},         {ACTION_NOW, "now"},
        {ACTION_FLAT, "flat"},      {ACTION_ONE_LINE, "one line"}, {ACTION_AGENT, "agent"},
        {ACTION_HERE, "this repo"}, {ACTION_FOLD, "fold"},         {ACTION_STAR, "star"},
        {ACTION_TAG, "tag"},        {ACTION_NOTE, "note"},         {0}};
    static const struct hint RUNNING[] = {
        {ACTION_SEARCH, "search"},     {ACTION_NOW, "now"},        {ACTION_RESUME, "go there"},
        {ACTION_STANDUP, "standup"},   {ACTION_COST, "cost"},      {ACTION_DIFF, "diff"},
        {ACTION_TIPS, "tips"},         {ACTION_COPY, "copy"},      {ACTION_OPEN, "read"},
        {ACTION_HAND_OFF, "hand off"}, {ACTION_FLAT, "flat"},      {ACTION_ONE_LINE, "one line"},
        {ACTION_AGENT, "agent"},       {ACTION_HERE, "this repo"}, {0}};
    static const struct hint FOUND[] = {{ACTION_SEARCH, "search"},   {ACTION_BACK, "clear"},
                                        {ACTION_OPEN, "read"},       {ACTION_NEXT_MATCH, "match"},
                                        {ACTION_ORDER, "order"},     {ACTION_RESUME, "resume"},
                                        {ACTION_DIFF, "diff"},       {ACTION_COPY, "copy"},
                                        {ACTION_STANDUP, "standup"}, {0}};
    const struct browse *browse = view->state;
    if (view->focus != &view->pane)
        return session_panes_hints(&browse->panes);
    if (view->editor || browse->list.search.text.length)
        return view->editor ? TYPING : FOUND;
    const struct list_entry *entry = list_pane_entry(&browse->list);
    const struct attendee *attendee = entry ? roll_call_find(view_roll_call(view), entry->session->id) : NULL;
    return attendee && !attendee->life.detached ? RUNNING : LIST;
}

static void close_view(struct view *view)
{
    struct browse *browse = view->state;
    session_panes_release(&browse->panes);
    list_pane_close(&browse->list);
}

const struct view_ops browse_view = {
    .name = "Browse",
    .scopes = SCOPE_LIST | SCOPE_SESSION,
    .state_size = sizeof(struct browse),
    .current_hints = current_hints,
    .search = search_for,
    .enter = enter,
    .load = load,
    .draw = draw,
    .act = act,
    .edited = edited,
    .update = update,
    .close = close_view,
};
