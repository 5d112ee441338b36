#include "ui/views/browse/list_pane.h"

#include "store/query/search/lookahead.h"
#include "store/util/text.h"

enum {
    FIRST_FRAME_HITS = 100,
    HEIGHT_BEFORE_DRAWING = 60
};

struct search_job {
    struct list_pane *list;
    char *text;
    struct arena arena;
    struct search_request request;
    struct list_style style;
    bool reads_style;
    struct list_folds folds;
    uint64_t selected; /* 0 when starting over */
    size_t height;
    bool after_refresh;
    struct listing *listing;
    struct health health;
    int64_t skipped;
};

/* For the rows that will show, so that they arrive in the same frame as the count. */
static bool read_first_matches(struct search_job *job, struct query *query, struct error *err)
{
    struct listing *listing = job->listing;
    int64_t place = 0;
    if (job->selected)
        listing_find(listing, job->selected, &place);
    size_t end = MIN((size_t)place + job->height, listing->entries.count);
    bool ok = true;
    for (size_t i = (size_t)place - MIN((size_t)place, job->height); ok && i < end; i++) {
        const struct list_entry *entry = &listing->entries.items[i];
        struct search_match match = {0};
        if (entry->kind == ENTRY_SUBAGENT || listing_match(listing, entry->session))
            continue;
        ok = query_search_match(query, &listing->result, entry->session, false, &match, err);
        listing_add_match(listing, entry->session, &match);
    }
    return ok;
}

static bool run_search(void *data, struct query *query, struct error *err)
{
    struct search_job *job = data;
    job->request.text = job->text;
    if (job->reads_style)
        job->style = list_style_read(query_settings(query));
    query_hold(query);
    bool ok = listing_build(query, &job->request, job->style, &job->folds, &job->listing, err) &&
              (!job->listing->has_snippets || read_first_matches(job, query, err)) &&
              (*job->text || query_skipped_count(query, &job->skipped, err)) &&
              (job->listing->result.listed || query_health(query, &job->health, err));
    query_let_go(query);
    return ok;
}

static bool look_ahead(void *data, struct query *query, struct error *err)
{
    return query_search_ahead(query, *(char **)data, err);
}

static void release_text(void *data)
{
    free(*(char **)data);
}

static const struct job_ops LOOK_AHEAD = {LANE_SEARCH, sizeof(char *), look_ahead, NULL, release_text};

/* What stays selected in the next answer. The first refresh brings newer sessions, and someone who has pressed nothing
 * yet expects the newest. */
static const struct list_entry *kept_entry(const struct list_pane *list)
{
    return list->starts_over || (!list->caught_up && !view_is_touched(list->view)) ? NULL : list_pane_entry(list);
}

static int64_t first_session_place(const struct listing *listing)
{
    for (size_t place = 0; place < listing->entries.count; place++)
        if (listing->entries.items[place].kind == ENTRY_SESSION || listing->entries.items[place].folded)
            return (int64_t)place;
    return 0;
}

/* A session that was folded away leaves the cursor on its repository. One that has gone leaves it where it is. */
static int64_t place_of_kept(const struct listing *listing, const struct list_entry *kept, size_t cursor)
{
    int64_t place;
    if (listing_find(listing, entry_key(kept), &place))
        return place;
    if (listing->result.flat &&
        listing_find(listing, entry_key(&(struct list_entry){kept->session, .kind = ENTRY_SESSION}), &place))
        return place;
    struct search_group group = {.repository = kept->session->repository};
    struct list_entry heading = {.kind = ENTRY_GROUP, .group = kept->group ? kept->group : &group};
    if (listing_find(listing, entry_key(&heading), &place) && listing->entries.items[place].folded)
        return place;
    return (int64_t)cursor;
}

/* The cursor rests on the first guess, and the logs have since shown an exact hit. That takes its place at the top. */
static bool is_first_guess_outdone(const struct list_pane *list, const struct listing *next)
{
    const struct listing *shown = list->listing;
    return shown && shown->result.awaits_logs && !shown->result.found && next->result.found &&
           (int64_t)list->view->pane.cursor == first_session_place(shown);
}

/* The roll call may come after the first list. Someone who has pressed nothing expects its first agent. */
static bool are_first_agents_news(const struct list_pane *list, const struct listing *next)
{
    return list->listing && !list->listing->pinned.count && next->pinned.count && !view_is_touched(list->view);
}

static void replace_listing(struct list_pane *list, struct listing *listing)
{
    struct pane *pane = &list->view->pane;
    bool goes_to_top = is_first_guess_outdone(list, listing) || are_first_agents_news(list, listing);
    const struct list_entry *selected = goes_to_top ? NULL : kept_entry(list);
    int64_t place = selected ? place_of_kept(listing, selected, pane->cursor) : first_session_place(listing);
    int above = selected ? (int)(pane->cursor - pane->top) : (int)place;
    /* A list that is scrolled to its top stays there, so that new sessions are seen. */
    if (selected && !pane->top && place + 1 < pane->area.height)
        above = (int)place;
    listing_drop(list->listing);
    list->listing = listing;
    list->starts_over = false;
    pane->count = listing->entries.count;
    pane_reveal(pane, (size_t)place, above);
}

static void take_search(struct view *view, void *data, const struct error *err)
{
    struct search_job *job = data;
    struct list_pane *list = job->list;
    list->style = job->style;
    list->knows_style = true;
    list->failure = err ? *err : (struct error){0};
    if (err) {
        listing_drop(list->listing);
        list->listing = NULL;
        pane_release(&view->pane);
        return;
    }
    replace_listing(list, job->listing);
    job->listing = NULL;
    list->caught_up = job->after_refresh;
    health_release(&list->health);
    list->health = job->health;
    job->health = (struct health){0};
    view_set_session_count(view, list->listing->result.listed);
    if (!*job->text)
        view_set_skipped_count(view, job->skipped);
    if (view->editor == &list->search && !job->request.reads_logs)
        view_start_job(view, &LOOK_AHEAD, &(char *){xstrdup(job->text)});
    if (list->listing->result.partial || list->listing->result.awaits_logs)
        list_pane_search(list, false);
}

static void release_search(void *data)
{
    struct search_job *job = data;
    free(job->text);
    arena_release(&job->arena);
    folds_release(&job->folds.folds);
    listing_drop(job->listing);
    health_release(&job->health);
}

static const struct job_ops SEARCH = {LANE_SEARCH, sizeof(struct search_job), run_search, take_search, release_search};

struct snippet {
    const struct session_row *session;
    struct search_match match;
};

struct snippets_job {
    struct listing *listing; /* held, and only its result is read */
    LIST(struct snippet) snippets;
};

static bool read_snippets(void *data, struct query *query, struct error *err)
{
    struct snippets_job *job = data;
    LIST_EACH (struct snippet, snippet, job->snippets)
        if (!query_search_match(query, &job->listing->result, snippet->session, false, &snippet->match, err))
            return false;
    return true;
}

static void take_snippets(struct view *view, void *data, const struct error *err)
{
    struct snippets_job *job = data;
    if (err)
        view_complain(view, err);
    LIST_EACH (struct snippet, snippet, job->snippets)
        listing_add_match(job->listing, snippet->session, &snippet->match);
}

static void release_snippets(void *data)
{
    struct snippets_job *job = data;
    LIST_EACH (struct snippet, snippet, job->snippets)
        search_match_release(&snippet->match);
    LIST_RELEASE(job->snippets);
    listing_drop(job->listing);
}

static const struct job_ops SNIPPETS = {LANE_SEARCH, sizeof(struct snippets_job), read_snippets, take_snippets,
                                        release_snippets};

void list_pane_init(struct list_pane *list, struct view *view)
{
    list->view = view;
    list->order = ORDER_BEST;
    list->search.limit = PATTERN_LIMIT;
    editor_set(&list->search, view_first_search(view));
    list->shows_empty = view_filter(view).all;
    view->pane = (struct pane){.format_row = list_pane_format_row, .context = list};
}

static struct list_folds *present_folds(struct list_pane *list)
{
    return &list->folds[!text_is_blank(editor_text(&list->search))];
}

void list_pane_search(struct list_pane *list, bool starts_over)
{
    list->starts_over |= starts_over;
    const struct list_entry *selected = kept_entry(list);
    int height = list->view->pane.area.height;
    struct search_job job = {
        .list = list,
        .text = xstrdup(editor_text(&list->search)),
        .request = {.filter = view_filter(list->view),
                    .order = list->order,
                    .near = true,
                    /* A keystroke is answered from the index alone, and that answer asks for the logs. */
                    .reads_logs = list_pane_answer(list) != NULL,
                    .enough = list->listing ? 0 : FIRST_FRAME_HITS},
        .style = list->style,
        .reads_style = !list->knows_style,
        .folds = {folds_copy(&present_folds(list)->folds), present_folds(list)->all},
        .after_refresh = view_index_state(list->view).refreshed,
        .selected = selected ? entry_key(selected) : 0,
        .height = height ? (size_t)height : HEIGHT_BEFORE_DRAWING,
    };
    job.request.filter.all = list->shows_empty;
    job.request.running = roll_call_ids(view_roll_call(list->view), &job.arena);
    view_cancel_job(list->view, &SNIPPETS);
    if (!list_pane_answer(list))
        view_cancel_job(list->view, &LOOK_AHEAD);
    view_start_job(list->view, &SEARCH, &job);
}

const struct search_result *list_pane_answer(const struct list_pane *list)
{
    return list->listing && text_equal(list->listing->text, editor_text(&list->search)) ? &list->listing->result : NULL;
}

void list_pane_update(struct list_pane *list)
{
    const struct pane *pane = &list->view->pane;
    struct snippets_job job = {.listing = list->listing};
    if (!job.listing || !job.listing->has_snippets || view_job_pending(list->view, &SEARCH) ||
        view_job_pending(list->view, &SNIPPETS))
        return;
    /* The top row may be the second of a session's two. */
    for (size_t i = pane->top - MIN(pane->top, 1); i < MIN(pane->top + (size_t)pane->area.height, pane->count); i++) {
        const struct list_entry *entry = &job.listing->entries.items[i];
        if (entry->kind == ENTRY_SESSION && !listing_match(job.listing, entry->session))
            LIST_ADD(job.snippets, (struct snippet){.session = entry->session});
    }
    if (job.snippets.count) {
        job.listing->holders++;
        view_cancel_job(list->view, &LOOK_AHEAD);
        view_start_job(list->view, &SNIPPETS, &job);
    }
}

const struct list_entry *list_pane_entry(const struct list_pane *list)
{
    const struct pane *pane = &list->view->pane;
    return list->listing && pane->cursor < pane->count ? &list->listing->entries.items[pane->cursor] : NULL;
}

static size_t place_of_group(const struct list_pane *list, const struct search_group *group)
{
    int64_t place = (int64_t)list->view->pane.cursor;
    listing_find(list->listing, entry_key(&(struct list_entry){.kind = ENTRY_GROUP, .group = group}), &place);
    return (size_t)place;
}

/* A session without subagents folds its repository, and a subagent its parent. */
static void fold(struct list_pane *list, const struct list_entry *entry)
{
    struct pane *pane = &list->view->pane;
    size_t place = pane->cursor;
    while (list->listing->entries.items[place].kind >= ENTRY_DETAIL)
        place--;
    if (entry->kind == ENTRY_SESSION && !entry->session->first_subagent) {
        if (!entry->group)
            return;
        place = place_of_group(list, entry->group);
    }
    pane_select(pane, place);
    folds_toggle(&present_folds(list)->folds, entry_key(&list->listing->entries.items[place]));
    list_pane_search(list, false);
}

/* The pinned sessions count as a group. */
static void step_group(struct list_pane *list, bool forward)
{
    const struct list_entry *entries = list->listing->entries.items;
    size_t count = list->listing->entries.count, place = list->view->pane.cursor;
    for (int headings = !forward && entries[place].kind != ENTRY_GROUP ? 2 : 1; headings;) {
        place = (place + (forward ? 1 : count - 1)) % count;
        headings -= entries[place].kind == ENTRY_GROUP || !place;
    }
    pane_reveal(&list->view->pane, place + !entries[place].folded, 1);
}

static bool act_on_entry(struct list_pane *list, const struct list_entry *entry, enum action action)
{
    if (action == ACTION_FOLD || (action == ACTION_OPEN && entry->kind == ENTRY_GROUP)) {
        fold(list, entry);
    } else if (!list->listing->result.groups.count &&
               (action == ACTION_FOLD_ALL || action == ACTION_NEXT_TAB || action == ACTION_PREVIOUS_TAB)) {
        view_say(list->view, "This list is not by repository");
    } else if (action == ACTION_FOLD_ALL) {
        folds_release(&present_folds(list)->folds);
        present_folds(list)->all = !present_folds(list)->all;
        list_pane_search(list, false);
    } else if (action == ACTION_NEXT_TAB || action == ACTION_PREVIOUS_TAB) {
        step_group(list, action == ACTION_NEXT_TAB);
    } else if (action == ACTION_COPY && entry->group && entry->kind == ENTRY_GROUP) {
        view_copy(list->view, "the repository's name", entry->group->repository);
    } else if (action == ACTION_COPY) {
        view_copy(list->view, "the session's id", entry->session->id);
    } else {
        return false;
    }
    return true;
}

static bool write_style(void *data, struct query *query, struct error *err)
{
    return list_style_save(query_settings(query), *(const struct list_style *)data, err);
}

static void style_written(struct view *view, void *data, const struct error *err)
{
    (void)data;
    if (err)
        view_complain(view, err);
}

static void change_style(struct list_pane *list, enum action action)
{
    static const struct job_ops SAVE = {LANE_WRITE, sizeof(struct list_style), write_style, style_written, NULL};
    struct list_style *style = &list->style;
    /* The key was typed ahead of the first list. */
    if (!list->knows_style)
        *style = list_style_read(view_settings(list->view));
    list->knows_style = true;
    if (action == ACTION_FLAT) {
        style->flat = !style->flat;
        view_say(list->view, style->flat ? "One list, newest first" : "By repository");
    } else {
        style->one_line = !style->one_line;
        view_say(list->view, style->one_line ? "One line for each session" : "Two lines for each session");
    }
    view_start_job(list->view, &SAVE, style);
}

bool list_pane_act(struct list_pane *list, enum action action)
{
    struct view *view = list->view;
    if (action == ACTION_ORDER) {
        list->order = list->order == ORDER_NEWEST ? ORDER_BEST : ORDER_NEWEST;
        view_say(view,
                 list->order == ORDER_BEST ? "A search lists the best match first" : "A search lists the newest first");
    } else if (action == ACTION_FLAT || action == ACTION_ONE_LINE) {
        change_style(list, action);
    } else if (action == ACTION_SHOW_EMPTY) {
        list->shows_empty = !list->shows_empty;
        view_say(view, list->shows_empty ? "Showing empty sessions too" : "Leaving out empty sessions");
    } else {
        return view->focus == &view->pane && list_pane_entry(list) && act_on_entry(list, list_pane_entry(list), action);
    }
    list_pane_search(list, action == ACTION_ORDER);
    return true;
}

void list_pane_close(struct list_pane *list)
{
    editor_release(&list->search);
    for (size_t i = 0; i < COUNT_OF(list->folds); i++)
        folds_release(&list->folds[i].folds);
    listing_drop(list->listing);
    health_release(&list->health);
}
