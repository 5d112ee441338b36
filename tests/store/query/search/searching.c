#include "tests/store/query/search/searching.h"

#include "tests/support/support.h"

static void release_result(void *result)
{
    search_result_release(result);
}

static void release_match(void *match)
{
    search_match_release(match);
}

const struct search_result *search_in(struct query *query, struct search_request request)
{
    struct search_result *result = arena_alloc(test_arena(), sizeof *result);
    struct error err;
    at_test_end(release_result, result);
    require(query_search(query, &request, result, &err), &err);
    return result;
}

const struct search_result *search_with(struct search_request request)
{
    return search_in(test_query(), request);
}

const struct search_result *search_for(const char *typed)
{
    return search_with((struct search_request){.text = typed, .order = ORDER_BEST, .near = true, .reads_logs = true});
}

const char *hits_of(const struct search_result *result)
{
    struct buf ids = {0};
    assert_int_equal(result->found, result->hits.count);
    LIST_EACH (const struct session_row *const, hit, result->hits)
        buf_join(&ids, " ", (*hit)->id);
    if (result->near.count)
        buf_join(&ids, " ", "~");
    LIST_EACH (const struct session_row *const, hit, result->near)
        buf_join(&ids, " ", (*hit)->id);
    return arena_take(test_arena(), &ids);
}

const struct search_match *first_match(const char *typed)
{
    const struct search_result *result = search_for(typed);
    const struct session_rows *rows = result->hits.count ? &result->hits : &result->near;
    struct search_match *match = arena_alloc(test_arena(), sizeof *match);
    struct error err;
    at_test_end(release_match, match);
    assert_true(rows->count > 0);
    if (rows->count)
        require(query_search_match(test_query(), result, rows->items[0], false, match, &err), &err);
    return match;
}

const char *match_text(const struct search_match *match)
{
    const char *text = format("%s/%d: ", MATCH_PLACE_NAMES[match->place], match->turn);
    size_t at = 0;
    LIST_EACH (const struct span, span, match->highlights) {
        text = format("%s%.*s[%.*s]", text, (int)(span->start - at), match->snippet + at,
                      (int)(span->end - span->start), match->snippet + span->start);
        at = span->end;
    }
    return format("%s%s", text, match->snippet + at);
}
