#include "ui/views/session/reader_page.h"

#include "store/query/originals.h"
#include "store/query/search/search_match.h"
#include "store/query/sessions.h"
#include "store/util/timestamp.h"

struct reading {
    struct reader_page *page;
    struct query *query;
    struct pattern pattern;
    bool whole; /* the history came from the agent's log */
};

static const struct history *load_call(void *context, const struct call *call, struct error *err)
{
    struct reading *reading = context;
    struct reader_page *page = reading->page;
    struct history *whole = arena_alloc(&page->arena, sizeof *whole);
    LIST_ADD(page->calls, whole);
    return query_original_call(reading->query, &page->history.session, call, whole, err) ? whole : NULL;
}

/* One pass over the log is cheaper than one for each of a whole turn's calls. */
static bool needs_whole_log(const struct reader_page *page)
{
    LIST_EACH (const uint64_t, key, page->folds.toggled)
        if (*key >> 32 == PIECE_HEADING && llabs((int64_t)(int32_t)*key - page->turn) <= page->radius)
            return true;
    return page->seeks_all;
}

static bool choose_match(struct reading *reading, int64_t session_key, struct error *err)
{
    struct reader_page *page = reading->page;
    struct numbers turns = {0};
    bool ok = true, forward = page->goal == GOAL_NEXT_MATCH;
    if (reading->whole)
        transcript_matching_turns(&page->history, &reading->pattern, &turns);
    else
        ok = query_matching_turns(reading->query, &reading->pattern, session_key, &turns, err);
    size_t at = 0;
    while (at < turns.count && turns.items[at] < (int64_t)page->turn + !forward)
        at++;
    if (turns.count)
        page->turn = (int)turns.items[(at + turns.count - !forward) % turns.count];
    page->no_match = !turns.count;
    LIST_RELEASE(turns);
    return ok;
}

static bool read_turns(struct reading *reading, struct error *err)
{
    struct reader_page *page = reading->page;
    struct session session;
    if (!query_find_session(reading->query, page->session_id, &page->arena, &session, err))
        return false;
    /* Where the log cannot be read, the index still has the conversation. */
    reading->whole =
        needs_whole_log(page) && query_original_history(reading->query, session.id, DETAIL_WHOLE, &page->history, NULL);
    if (!reading->whole)
        history_release(&page->history);
    if ((page->goal == GOAL_NEXT_MATCH || page->goal == GOAL_PREVIOUS_MATCH) &&
        !choose_match(reading, session.key, err))
        return false;
    page->turn = MAX(MIN(page->goal == GOAL_END ? session.turn_count : page->turn, session.turn_count - 1), 0);
    page->first = MAX(page->turn - page->radius, 0);
    page->end = MIN(page->turn + page->radius + 1, MAX(session.turn_count, 1));
    return reading->whole || query_history_page(reading->query, session.id, PART_ALL & ~(PART_USAGE | PART_REFS),
                                                page->first, page->end, &page->history, err);
}

bool reader_page_read(struct reader_page *page, struct query *query, struct error *err)
{
    struct reading reading = {page, query, .whole = false};
    bool ok =
        (!page->sought || pattern_parse(page->sought, time_now(), &reading.pattern, err)) && read_turns(&reading, err);
    if (ok)
        transcript_lay_out(&(struct transcript){&page->history, page->first, page->end, page->width, page->raw,
                                                &page->folds, &reading.pattern, reading.whole ? NULL : load_call,
                                                &reading, &page->arena, &page->rows, &page->call, page->is_running});
    pattern_release(&reading.pattern);
    return ok;
}

void reader_page_release(struct reader_page *page)
{
    free(page->session_id);
    free(page->sought);
    folds_release(&page->folds);
    rows_release(&page->rows);
    history_release(&page->history);
    LIST_EACH (struct history *, call, page->calls)
        history_release(*call);
    LIST_RELEASE(page->calls);
    arena_release(&page->arena);
    *page = (struct reader_page){0};
}
