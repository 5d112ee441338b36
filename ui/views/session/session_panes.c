#include "ui/views/session/session_panes.h"

#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/diff/diff_view.h"
#include "ui/views/pages/pages.h"
#include "ui/widgets/life_mark.h"

enum {
    LEAST_SPLIT_WIDTH = 72,
    LEAST_SPLIT_HEIGHT = 12,
    LEAST_WIDTH_FOR_BOTH_LISTS = 56,  /* side by side; in less, a ref has no room for its title */
    LEAST_HEIGHT_FOR_BOTH_LISTS = 20, /* one over the other */
    WIDEST_FOR_STACKING = 130,
};

struct facts_job {
    char *session_id;
    struct session_facts facts;
};

static void set_facts(struct session_panes *panes, const struct session_facts *facts)
{
    if (!text_equal(facts->history.session.id, panes->facts.history.session.id)) {
        pane_release(&panes->files);
        pane_release(&panes->refs);
    }
    session_facts_release(&panes->facts);
    panes->facts = *facts;
    panes->files.count = facts->files.count;
    panes->refs.count = facts->refs.count;
    /* An empty one is not drawn. */
    struct pane *focus = panes->view->focus;
    if ((focus == &panes->files || focus == &panes->refs) && !focus->count)
        panes->view->focus = &panes->reader.pane;
    if (text_equal(facts->history.session.id, panes->session_id))
        xreplace(&panes->title, facts->history.session.title);
}

static bool read_facts(void *data, struct query *query, struct error *err)
{
    struct facts_job *job = data;
    return session_facts_read(query, job->session_id, &job->facts, err);
}

static void take_facts(struct view *view, void *data, const struct error *err)
{
    struct facts_job *job = data;
    /* The reader says so where the session is gone. */
    if (err && err->kind != ERROR_MISSING)
        view_complain(view, err);
    set_facts(view->state, &job->facts);
    job->facts = (struct session_facts){0};
}

static void release_facts(void *data)
{
    struct facts_job *job = data;
    free(job->session_id);
    session_facts_release(&job->facts);
}

static const struct job_ops READ_FACTS = {LANE_READER, sizeof(struct facts_job), read_facts, take_facts, release_facts};

static void reload_facts(struct session_panes *panes)
{
    if (panes->reader.session_id) {
        view_start_job(panes->view, &READ_FACTS, &(struct facts_job){.session_id = xstrdup(panes->reader.session_id)});
    } else {
        view_cancel_job(panes->view, &READ_FACTS);
        set_facts(panes, &(struct session_facts){0});
    }
}

void session_panes_init(struct view *view)
{
    struct session_panes *panes = view->state;
    panes->view = view;
    reader_init(&panes->reader, view, &panes->facts.cost);
    panes->files = (struct pane){.format_row = session_facts_format_file, .context = &panes->facts, .aside = true};
    panes->refs = (struct pane){.format_row = session_facts_format_ref, .context = &panes->facts, .aside = true};
}

void session_panes_show(struct session_panes *panes, const char *session_id, const char *title, const char *shown_id,
                        int turn, const char *search)
{
    bool same = text_equal(shown_id, panes->reader.session_id);
    xreplace(&panes->session_id, session_id);
    xreplace(&panes->title, title);
    reader_show(&panes->reader, shown_id, turn, search);
    if (!same)
        reload_facts(panes);
}

void session_panes_reload(struct session_panes *panes)
{
    reader_catch_up(&panes->reader);
    reload_facts(panes);
}

bool session_panes_cramped(const struct session_panes *panes, struct rect area)
{
    return panes->zoomed || area.width < LEAST_SPLIT_WIDTH || area.height < LEAST_SPLIT_HEIGHT;
}

static struct box reader_box(const struct session_panes *panes)
{
    const struct session_reader *reader = &panes->reader;
    const struct session *session = &reader->page.history.session;
    struct box box = {.focused = panes->view->focus == &reader->pane};
    line_add(&box.title, ROLE_WARNING, session->starred ? "★ " : "");
    line_add(&box.title, (box.focused ? ROLE_FOCUS : ROLE_TEXT) | STYLE_BOLD, text_or(session->title, "Turns"));
    if (!session->id)
        return box;
    struct arena arena = {0};
    line_add(&box.note, ROLE_MUTED, session_short_id(session->id, &arena));
    if (reader->find)
        line_add_clipped(&box.footnote, ROLE_MATCH, reader->find, 16);
    if (session->turn_count)
        line_add_fact(&box.footnote, ROLE_MUTED,
                      arena_printf(&arena, "turn %s of %s", number_grouped(reader_turn(reader) + 1).text,
                                   number_grouped(session->turn_count).text));
    arena_release(&arena);
    return box;
}

/* What it waits for may be in no turn, as when a subagent asks. */
static void add_state(const struct session_panes *panes, int width, struct line *line)
{
    const struct attendee *attendee =
        panes->session_id ? roll_call_find(view_roll_call(panes->view), panes->session_id) : NULL;
    if (!attendee || !attendee->life.detail)
        return;
    life_add_mark(line, &attendee->life);
    line_add(line, ROLE_MUTED, ": ");
    line_add_clipped(line, ROLE_TEXT, attendee->life.detail, MAX(width - line->cells, 0));
}

static void draw_heading(const struct session_panes *panes, struct rect *area)
{
    const struct session_facts *facts = &panes->facts;
    struct line summary = {0}, second = {0};
    int width = MAX(area->width - 2, 0);
    if (facts->history.session.id)
        session_facts_add_summary(facts, view_settings(panes->view)->home, width, &summary);
    line_clip(&summary, width);
    canvas_put(rect_inset(rect_take_top(area, 1), 1, 0), 0, &summary);
    add_state(panes, width, &second);
    LIST_EACH (const struct mark, mark, facts->history.marks)
        if (mark->kind == MARK_TAG)
            line_printf(&second, ROLE_TAG, "%s#%s", second.cells ? " " : "", mark->value);
    line_clip(&second, width);
    canvas_put(rect_inset(rect_take_top(area, 1), 1, 0), 0, &second);
}

static void draw_reader(struct session_panes *panes, struct rect area)
{
    struct box box = reader_box(panes);
    struct rect inside = view_draw_box(area, &box);
    if (inside.height >= 6)
        draw_heading(panes, &inside);
    view_draw_pane(panes->view, &panes->reader.pane, inside);
    reader_update(&panes->reader);
}

static void draw_list(struct session_panes *panes, struct pane *pane, struct rect area)
{
    struct box box = {.focused = panes->view->focus == pane};
    line_add(&box.title, (box.focused ? ROLE_FOCUS : ROLE_TEXT) | STYLE_BOLD, pane == &panes->files ? "Files" : "Refs");
    line_add(&box.note, ROLE_MUTED, number_grouped((int64_t)pane->count).text);
    view_draw_pane(panes->view, pane, view_draw_box(area, &box));
}

/* The rows that a box needs for all of the pane, and none if that is empty. */
static int boxed_height(const struct pane *pane, int most)
{
    return pane->count ? (int)MIN(pane->count + 2, (size_t)most) : 0;
}

static void draw_lists_beside(struct session_panes *panes, struct rect area)
{
    draw_reader(panes, rect_take_left(&area, area.width * 7 / 10));
    int most_for_refs = MAX(area.height / 3, area.height - boxed_height(&panes->files, area.height));
    struct rect refs = panes->files.count ? rect_take_bottom(&area, boxed_height(&panes->refs, most_for_refs)) : area;
    if (panes->files.count)
        draw_list(panes, &panes->files, area);
    if (panes->refs.count)
        draw_list(panes, &panes->refs, refs);
}

static void draw_lists_in_turn(struct session_panes *panes, struct rect area)
{
    int most = MIN(area.height / 5, 9);
    struct rect refs = rect_take_bottom(&area, boxed_height(&panes->refs, most));
    struct rect files = rect_take_bottom(&area, boxed_height(&panes->files, most));
    draw_reader(panes, area);
    draw_list(panes, &panes->files, files);
    draw_list(panes, &panes->refs, refs);
}

static void draw_lists_below(struct session_panes *panes, struct rect area)
{
    int most = MIN(MAX(area.height / 4, 4), 9);
    struct rect strip =
        rect_take_bottom(&area, MAX(boxed_height(&panes->files, most), boxed_height(&panes->refs, most)));
    draw_reader(panes, area);
    if (panes->files.count)
        draw_list(panes, &panes->files, panes->refs.count ? rect_take_left(&strip, strip.width / 2) : strip);
    if (panes->refs.count)
        draw_list(panes, &panes->refs, strip);
}

void session_panes_draw(struct session_panes *panes, struct rect area, bool alone)
{
    struct pane *focus = panes->view->focus;
    if (alone && (focus == &panes->files || focus == &panes->refs))
        draw_list(panes, focus, area);
    else if (alone || (!panes->files.count && !panes->refs.count))
        draw_reader(panes, area);
    else if (area.width > WIDEST_FOR_STACKING)
        draw_lists_beside(panes, area);
    else if (panes->files.count && panes->refs.count && area.width < LEAST_WIDTH_FOR_BOTH_LISTS &&
             area.height >= LEAST_HEIGHT_FOR_BOTH_LISTS)
        draw_lists_in_turn(panes, area);
    else
        draw_lists_below(panes, area);
}

static bool move_focus(struct session_panes *panes, struct pane *list, enum action action)
{
    struct pane *order[4];
    int count = 0, at = 0;
    if (list)
        order[count++] = list;
    order[count++] = &panes->reader.pane;
    if (panes->files.count)
        order[count++] = &panes->files;
    if (panes->refs.count)
        order[count++] = &panes->refs;
    while (at < count - 1 && order[at] != panes->view->focus)
        at++;

    if (action == ACTION_NEXT_PANE)
        at = (at + 1) % count;
    else if (action == ACTION_PREVIOUS_PANE)
        at = (at + count - 1) % count;
    else if (action == ACTION_RIGHT)
        at = MIN(at + 1, count - 1);
    else if (action == ACTION_LEFT)
        at = MAX(at - 1, 0);
    else
        return false;
    panes->view->focus = order[at];
    return true;
}

static void open_ref(struct session_panes *panes, const struct ref *ref)
{
    const struct session *session = &panes->facts.history.session;
    /* A folder that another device or an imported file names may be anything here. */
    if (ref->type == REF_COMMIT && session->device)
        view_say(panes->view, "That commit's folder is on %s", session->device);
    else if (ref->type == REF_COMMIT)
        commit_page_open(panes->view, session->archived ? "." : session_local_folder(session), ref->value);
    else if (ref->url)
        session_open_link(panes->view, ref->url);
    else
        view_say(panes->view, "The session recorded no link for #%s", ref->value);
}

static void find_within(struct view *view, const char *text)
{
    struct session_panes *panes = view->state;
    view->focus = &panes->reader.pane;
    reader_find(&panes->reader, text);
}

static bool act_in_focus(struct session_panes *panes, enum action action)
{
    struct pane *focus = panes->view->focus;
    if (focus == &panes->reader.pane && action == ACTION_SEARCH) {
        view_prompt(panes->view, "Find in this session:", NULL, find_within);
        return true;
    }
    if (focus == &panes->reader.pane)
        return reader_act(&panes->reader, action);
    bool is_file = focus == &panes->files;
    struct target target = pane_target(focus);
    if ((!is_file && focus != &panes->refs) || !target.text)
        return false;
    if (action == ACTION_COPY)
        view_copy(panes->view, is_file ? "the path" : target.text, target.text);
    else if (action == ACTION_OPEN && is_file)
        file_page_open(panes->view, target.text);
    else if (action == ACTION_OPEN)
        open_ref(panes, &panes->facts.refs.items[target.item].ref);
    else
        return false;
    return true;
}

/* At what is under the cursor. A subagent's turns are not those of its parent's diff. */
static void open_diff(struct session_panes *panes)
{
    struct pane *focus = panes->view->focus;
    bool in_own_turns = focus == &panes->reader.pane && text_equal(panes->reader.session_id, panes->session_id);
    int turn = in_own_turns ? reader_turn(&panes->reader) : 0;
    diff_view_open(panes->view, panes->session_id, turn > 0 ? turn : NO_TURN,
                   focus == &panes->files ? pane_target(focus).text : NULL);
}

bool session_panes_act(struct session_panes *panes, struct pane *list, enum action action)
{
    if (action == ACTION_DIFF && panes->session_id) {
        open_diff(panes);
        return true;
    }
    struct target target = pane_target(&panes->reader.pane);
    if (action == ACTION_OPEN && panes->view->focus == &panes->reader.pane && target.kind == PIECE_ORIGIN) {
        view_open_session(panes->view, target.text, NO_TURN);
        return true;
    }
    if (action == ACTION_ZOOM || (action == ACTION_BACK && panes->zoomed && !panes->reader.find)) {
        panes->zoomed = !panes->zoomed;
        return true;
    }
    bool finds_in_pane =
        panes->view->found.terms.count && (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH);
    return move_focus(panes, list, action) ||
           (panes->session_id && !finds_in_pane &&
            (act_in_focus(panes, action) || reader_jump(&panes->reader, action) || session_journal_act(panes, action) ||
             session_programs_act(panes, action)));
}

const struct hint *session_panes_hints(const struct session_panes *panes)
{
    static const struct hint READER[] = {{ACTION_BACK, "back"},
                                         {ACTION_OPEN, "unfold"},
                                         {ACTION_NEXT_TURN, "turn"},
                                         {ACTION_SEARCH, "find"},
                                         {ACTION_DIFF, "diff"},
                                         {ACTION_COPY, "copy"},
                                         {ACTION_ZOOM, "zoom"},
                                         {ACTION_NEXT_MATCH, "next match"},
                                         {ACTION_PAGER, "pager"},
                                         {ACTION_RESUME, "resume"},
                                         {ACTION_FOLD_ALL, "unfold turn"},
                                         {ACTION_NEXT_PANE, "next pane"},
                                         {0}};
    static const struct hint FILES[] = {
        {ACTION_BACK, "back"},      {ACTION_OPEN, "its sessions"},   {ACTION_DIFF, "diff"}, {ACTION_EDIT_FILE, "edit"},
        {ACTION_COPY, "copy path"}, {ACTION_NEXT_PANE, "next pane"}, {ACTION_ZOOM, "zoom"}, {0}};
    static const struct hint REFS[] = {{ACTION_BACK, "back"},
                                       {ACTION_OPEN, "open"},
                                       {ACTION_COPY, "copy"},
                                       {ACTION_BIND, "bind"},
                                       {ACTION_UNBIND, "unbind"},
                                       {ACTION_ZOOM, "zoom"},
                                       {0}};
    return panes->view->focus == &panes->files ? FILES : panes->view->focus == &panes->refs ? REFS : READER;
}

void session_panes_release(struct session_panes *panes)
{
    reader_release(&panes->reader);
    session_facts_release(&panes->facts);
    free(panes->session_id);
    free(panes->title);
    free(panes->asked.session_id);
    free(panes->asked.note);
}
