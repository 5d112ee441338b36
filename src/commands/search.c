#include "src/command.h"
#include "src/output/output.h"

#include "src/output/session_lines.h"
#include "store/query/search/search.h"
#include "store/query/sessions.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    SHOWN_PER_GROUP = 10,
    SNIPPET_INDENT = 6,
    PIPED_SNIPPET_WIDTH = 140
};

static void print_snippet(const struct search_match *match)
{
    char *place = match->turn == NO_TURN                              ? xformat("%s: ", MATCH_PLACE_NAMES[match->place])
                  : match->place == MATCH_TURN && !match->subagent_id ? xformat("turn %d: ", match->turn + 1)
                  : match->subagent_id ? xformat("subagent's %s: ", MATCH_PLACE_NAMES[match->place])
                                       : xformat("%s in turn %d: ", MATCH_PLACE_NAMES[match->place], match->turn + 1);
    print_styled(STYLE_MUTED, "%*s%s", SNIPPET_INDENT, "", place);
    int room = (output_width() ? output_width() : PIPED_SNIPPET_WIDTH) - SNIPPET_INDENT - (int)strlen(place) - 1;
    size_t length = strlen(match->snippet), shown = text_fit(match->snippet, length, MAX(room, 20), NULL), at = 0;
    LIST_EACH (const struct span, span, match->highlights) {
        size_t start = MIN(span->start, shown), end = MIN(span->end, shown);
        print_styled(STYLE_PLAIN, "%.*s", (int)(start - at), match->snippet + at);
        print_styled(STYLE_MATCH, "%.*s", (int)(end - start), match->snippet + start);
        at = end;
    }
    print_styled(STYLE_PLAIN, "%.*s%s\n", (int)(shown - at), match->snippet + at, shown < length ? ELLIPSIS : "");
    free(place);
}

static void print_row(struct rows *rows, const struct session *session, const struct search_match *match)
{
    struct strings places = {0};
    for (int place = 0; place < MATCH_PLACE_COUNT; place++)
        if (match->places & 1U << place)
            LIST_ADD(places, MATCH_PLACE_NAMES[place]);
    if (!places.count)
        LIST_ADD(places, MATCH_PLACE_NAMES[MATCH_META]);
    row_session_columns(rows, session);
    row_strings(rows, "matched_in", &places);
    row_text(rows, "snippet", match->snippet);
    row_count(rows, "turn_index", match->subagent_id ? NO_TURN : match->turn);
    row_end(rows);
    LIST_RELEASE(places);
}

/* As a row if there are `rows`, else as text. */
static bool print_hit(struct query *query, const struct search_result *result, size_t index, struct rows *rows,
                      struct error *err)
{
    const struct session_row *hit = result->hits.items[index];
    struct arena arena = {0};
    struct session session;
    struct search_match match = {0};
    bool ok = query_find_session(query, hit->id, &arena, &session, err) &&
              query_search_match(query, &result->pattern, hit, rows != NULL, &match, err);
    if (ok && rows) {
        print_row(rows, &session, &match);
    } else if (ok) {
        print_session_line(&session);
        if (match.snippet)
            print_snippet(&match);
    }
    search_match_release(&match);
    arena_release(&arena);
    return ok;
}

static bool print_rows(struct invocation *invocation, const struct search_result *result, struct error *err)
{
    struct rows rows = rows_begin(invocation->format);
    rows_name_session_columns(&rows, (const char *const[]){"matched_in", "snippet", "turn_index", NULL});
    bool ok = true;
    for (size_t i = 0; ok && i < MIN(result->hits.count, invocation->limit); i++)
        ok = print_hit(invocation->query, result, i, &rows, err);
    rows_end(&rows);
    return ok;
}

static bool print_groups(struct query *query, const struct search_result *result, struct error *err)
{
    LIST_EACH (const struct search_group, group, result->groups) {
        print_repository_heading(group->repository, group->count);
        for (size_t i = 0; i < MIN(group->count, SHOWN_PER_GROUP); i++)
            if (!print_hit(query, result, group->first + i, NULL, err))
                return false;
        if (group->count > SHOWN_PER_GROUP)
            print_styled(STYLE_MUTED, "  " ELLIPSIS "and %s more\n",
                         number_grouped((int64_t)(group->count - SHOWN_PER_GROUP)).text);
        print_text("\n");
    }
    print_styled(STYLE_MUTED, "%s found. `daybook show ID` reads one.\n",
                 number_of((int64_t)result->found, "session").text);
    return true;
}

static bool print_first(struct invocation *invocation, const struct search_result *result, struct error *err)
{
    for (size_t i = 0; i < MIN(result->hits.count, invocation->limit); i++)
        if (!print_hit(invocation->query, result, i, NULL, err))
            return false;
    print_styled(STYLE_MUTED, "\n%s found. `daybook show ID` reads one.\n",
                 number_of((int64_t)result->found, "session").text);
    return true;
}

static void suggest(const struct invocation *invocation, const struct search_result *result)
{
    if (!result->listed) {
        print_no_history_hint();
        return;
    }
    print_styled(STYLE_PLAIN, "Nothing found in %s. Try:\n", number_of((int64_t)result->listed, "session").text);
    if (result->pattern.terms.count > 1)
        print_text("  - fewer words, since a session must have them all, or OR between them\n");
    print_text("  - the start of a word: the last one is a prefix\n");
    if (filter_narrows(&invocation->filter))
        print_text("  - without the filters\n");
    print_text(
        "  - the middle of a word: daybook sql \"SELECT session_id FROM turns WHERE user_message LIKE '%part%'\"\n"
        "  - `daybook doctor`, to see whether every agent's history was found\n");
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct search_request request = {.text = invocation_text(invocation, 0),
                                     .filter = invocation->filter,
                                     .order = invocation_option(invocation, "best") ? ORDER_BEST : ORDER_NEWEST,
                                     .flat = invocation->limit != SIZE_MAX,
                                     .once = true};
    struct search_result result;
    query_hold(invocation->query);
    bool ok = query_search(invocation->query, &request, &result, err);
    if (ok && invocation->format != FORMAT_TEXT)
        ok = print_rows(invocation, &result, err);
    else if (ok && result.found && request.flat)
        ok = print_first(invocation, &result, err);
    else if (ok && result.found)
        ok = print_groups(invocation->query, &result, err);
    else if (ok)
        suggest(invocation, &result);
    query_let_go(invocation->query);
    search_result_release(&result);
    return ok;
}

const struct command search_command = {
    .name = "search",
    .operands = "TEXT…",
    .summary = "Find sessions by what was said, run or touched",
    .details =
        "A session must have every word, in any of its turns; the last is a prefix. Also: \"a phrase\", -without, "
        "a OR b, repo: branch: agent: device: file: ref: tag: is: since: until:. Text shows ten sessions for each "
        "repository; --json and --csv give all.",
    .options = (const struct option_info[]){{"best", NULL, "Best match first, not newest"},
                                            {"all", NULL, "Subagents and empty sessions too"},
                                            {0}},
    .flags = READS_HISTORY | TAKES_FILTERS | TAKES_LIMIT | PRINTS_JSON | PRINTS_CSV,
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
