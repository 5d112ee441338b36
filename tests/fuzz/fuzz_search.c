/* The input is what was typed, and then a text to find it in. */
#include "tests/fuzz/harness.h"

#include "store/query/search/search_match.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

static void check_spans(const struct spans *spans, const char *text)
{
    size_t passed = 0, length = strlen(text);
    LIST_EACH (const struct span, span, *spans) {
        assert_true(passed <= span->start && span->start < span->end && span->end <= length);
        assert_true(!text_is_valid(text, length) || text_is_valid(text + span->start, span->end - span->start));
        passed = span->end;
    }
}

static void check_find(const char *typed, const char *text)
{
    struct pattern pattern = {0};
    struct spans spans = {0};
    struct error err;
    require(pattern_parse(typed, time_now(), &pattern, &err), &err);
    pattern_find(&pattern, text, strlen(text), SIZE_MAX, &spans);
    check_spans(&spans, text);
    LIST_RELEASE(spans);
    pattern_release(&pattern);
}

static void check_hit(struct query *query, const struct search_result *result, const struct session_row *row)
{
    struct search_match match = {0};
    struct numbers turns = {0};
    struct error err;
    require(query_search_match(query, result, row, true, &match, &err), &err);
    require(query_matching_turns(query, search_hit_pattern(result, row), row->key, &turns, &err), &err);
    check_spans(&match.highlights, text_or(match.snippet, ""));
    search_match_release(&match);
    LIST_RELEASE(turns);
}

static size_t count_found(struct query *query, const struct search_request *request)
{
    struct search_result result = {0};
    struct error err;
    require(query_search(query, request, &result, &err), &err);
    if (request->once && result.hits.count)
        check_hit(query, &result, result.hits.items[0]);
    if (result.near.count)
        check_hit(query, &result, result.near.items[0]);
    size_t found = result.found;
    search_result_release(&result);
    return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The first keeps what earlier searches worked out, as the browser's does. */
    static struct query *typing, *command;
    if (!typing) {
        fuzz_lasting_home();
        typing = test_query();
        command = test_query();
    }
    struct bytes rest = {(const char *)data, size};
    char *typed = fuzz_next_text(&rest), *text = fuzz_next_text(&rest);
    if (text_characters(typed) <= PATTERN_LIMIT) {
        check_find(typed, text);
        check_find(typed, typed);
        assert_int_equal(count_found(typing, &(struct search_request){.text = typed, .reads_logs = true, .enough = 1}),
                         count_found(command, &(struct search_request){typed, .order = ORDER_BEST, .near = true,
                                                                       .reads_logs = true, .once = true}));
    }
    free(typed);
    free(text);
    return 0;
}
