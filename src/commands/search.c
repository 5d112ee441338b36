#include "src/command.h"
#include "src/output/output.h"

#include "src/output/session_lines.h"
#include "store/ops/searching.h"
#include "store/query/search/search_match.h"
#include "store/query/sessions.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>
#include <unistd.h>

enum {
    SHOWN_PER_GROUP = 10,
    SHOWN_OF_BEST = 20,
    SHOWN_OF_NEAR = 10,
    SNIPPET_INDENT = 6,
    LONGEST_REPOSITORY = 24,
    PIPED_SNIPPET_WIDTH = 140
};

struct hit_printer {
    struct query *query;
    const struct search_result *result;
    struct row_writer *rows; /* NULL for text */
    bool tells_match;        /* rows say whether they are exact */
};

static void add_place(struct buf *out, const struct search_match *match)
{
    const char *place = MATCH_PLACE_NAMES[match->place];
    if (match->turn == NO_TURN)
        buf_printf(out, "%s: ", place);
    else if (match->subagent_id)
        buf_printf(out, "subagent's %s: ", place);
    else if (match->place == MATCH_TURN)
        buf_printf(out, "turn %d: ", match->turn + 1);
    else
        buf_printf(out, "%s in turn %d: ", place, match->turn + 1);
}

/* `repository` is for a list that has no headings, and may be NULL. */
static void print_snippet(const struct search_match *match, const char *repository)
{
    struct buf label = {0};
    text_add_clipped(&label, repository, LONGEST_REPOSITORY);
    if (label.length)
        buf_puts(&label, " · ");
    add_place(&label, match);
    print_styled(STYLE_MUTED, "%*s%s", SNIPPET_INDENT, "", label.data);
    int room = (output_width() ? output_width() : PIPED_SNIPPET_WIDTH) - SNIPPET_INDENT - 1;
    room -= text_width(label.data, label.length);
    buf_release(&label);
    size_t length = strlen(match->snippet), shown = text_fit(match->snippet, length, MAX(room, 20), NULL), at = 0;
    LIST_EACH (const struct span, span, match->highlights) {
        size_t start = MIN(span->start, shown), end = MIN(span->end, shown);
        print_styled(STYLE_PLAIN, "%.*s", (int)(start - at), match->snippet + at);
        print_styled(STYLE_MATCH, "%.*s", (int)(end - start), match->snippet + start);
        at = end;
    }
    print_styled(STYLE_PLAIN, "%.*s%s\n", (int)(shown - at), match->snippet + at, shown < length ? ELLIPSIS : "");
}

static void print_row(const struct hit_printer *printer, const struct session *session,
                      const struct search_match *match, bool is_near)
{
    struct row_writer *rows = printer->rows;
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
    if (printer->tells_match) {
        row_text(rows, "match", is_near ? "near" : "exact");
        row_text(rows, "changes", match->changes);
    }
    row_end(rows);
    LIST_RELEASE(places);
}

static void print_lines(const struct session *session, const struct search_match *match, bool has_heading, int id_width)
{
    print_session_line(session, id_width);
    if (match->snippet)
        print_snippet(match, has_heading ? NULL : session->repository);
    if (match->changes)
        print_styled(STYLE_WARNING, "%*s%s\n", SNIPPET_INDENT, "", match->changes);
}

/* Up to `most` of the result's `hits` or `near`, from `first` on. */
static bool print_hits(const struct hit_printer *printer, const struct session_rows *hits, size_t first, size_t most,
                       struct error *err)
{
    bool is_near = hits == &printer->result->near, ok = true;
    int id_width = 0;
    for (size_t i = first; !printer->rows && i < hits->count && i - first < most; i++)
        id_width = session_id_width(id_width, hits->items[i]->id);
    for (size_t i = first; ok && i < hits->count && i - first < most; i++) {
        struct arena arena = {0};
        struct session session;
        struct search_match match = {0};
        ok = query_find_session(printer->query, hits->items[i]->id, &arena, &session, err) &&
             query_search_match(printer->query, printer->result, hits->items[i], printer->rows != NULL, &match, err);
        if (ok && printer->rows)
            print_row(printer, &session, &match, is_near);
        else if (ok)
            print_lines(&session, &match, !is_near && !printer->result->flat, id_width);
        search_match_release(&match);
        arena_release(&arena);
    }
    return ok;
}

static size_t room_for_near(const struct search_result *result, size_t limit)
{
    return limit - MIN(limit, result->hits.count);
}

static bool print_rows(struct invocation *invocation, const struct search_result *result, bool near, struct error *err)
{
    struct row_writer rows = rows_begin(invocation->format);
    struct hit_printer printer = {invocation->query, result, &rows, near};
    if (near)
        rows_name_session_columns(&rows, NAMES("matched_in", "snippet", "turn_index", "match", "changes"));
    else
        rows_name_session_columns(&rows, NAMES("matched_in", "snippet", "turn_index"));
    bool ok = print_hits(&printer, &result->hits, 0, invocation->limit, err) &&
              print_hits(&printer, &result->near, 0, room_for_near(result, invocation->limit), err);
    rows_end(&rows);
    return ok;
}

static bool print_some(const struct hit_printer *printer, size_t first, size_t count, size_t most, struct error *err)
{
    if (!print_hits(printer, &printer->result->hits, first, MIN(count, most), err))
        return false;
    if (count > most)
        print_styled(STYLE_MUTED, "  " ELLIPSIS "and %s more\n", number_grouped((int64_t)(count - most)).text);
    print_text("\n");
    return true;
}

static bool print_exact(const struct hit_printer *printer, size_t limit, struct error *err)
{
    const struct search_result *result = printer->result;
    if (result->flat && result->found)
        return print_some(printer, 0, result->found, limit == SIZE_MAX ? SHOWN_OF_BEST : limit, err);
    LIST_EACH (const struct search_group, group, result->groups) {
        print_repository_heading(group->repository, group->count);
        if (!print_some(printer, group->first, group->count, SHOWN_PER_GROUP, err))
            return false;
    }
    return true;
}

static bool print_list(struct invocation *invocation, const struct search_result *result, struct error *err)
{
    struct hit_printer printer = {invocation->query, result, NULL, false};
    size_t near = invocation->limit == SIZE_MAX ? SHOWN_OF_NEAR : room_for_near(result, invocation->limit);
    if (!print_exact(&printer, invocation->limit, err))
        return false;
    if (near && result->near.count) {
        print_styled(STYLE_HEADING, "Near matches\n");
        if (!print_hits(&printer, &result->near, 0, near, err))
            return false;
        print_text("\n");
    }
    if (result->found)
        print_styled(STYLE_MUTED, "%s%s found.", result->at_least ? "At least " : "",
                     number_of((int64_t)result->found, "session").text);
    else
        print_styled(STYLE_MUTED, "No exact match.");
    print_styled(STYLE_MUTED, " `daybook show ID` reads one.\n");
    return true;
}

static void suggest(const struct invocation *invocation, const struct search_result *result, bool near)
{
    if (!result->listed) {
        print_no_history_hint();
        return;
    }
    struct buf tried = {0};
    search_add_what_was_tried(result, &tried);
    print_styled(STYLE_PLAIN, "Nothing found in %s.\n", number_of((int64_t)result->listed, "session").text);
    if (tried.length)
        print_styled(STYLE_MUTED, "%s\n", tried.data);
    print_text("Try:\n");
    if (tried.length && !near)
        print_text("  - --near, for other forms and spellings, and fewer words\n");
    if (filter_narrows(&invocation->filter) || pattern_binds(&result->pattern))
        print_text("  - without the filters, quotes and minus signs, which always hold\n");
    print_text("  - `daybook doctor`, to see whether every agent's history was found\n");
    buf_release(&tried);
}

static bool run(struct invocation *invocation, struct error *err)
{
    bool best = invocation_option(invocation, "best");
    bool is_for_a_person = invocation->format == FORMAT_TEXT && isatty(STDOUT_FILENO);
    struct search_request request = {.text = invocation_text(invocation, 0),
                                     .filter = invocation->filter,
                                     .order = best ? ORDER_BEST : ORDER_NEWEST,
                                     .flat = best || invocation->limit != SIZE_MAX,
                                     .near = is_for_a_person || invocation_option(invocation, "near"),
                                     .reads_logs = true,
                                     .once = true};
    struct search_result result;
    query_hold(invocation->query);
    bool ok = search_with_states(invocation->query, &request, &result, err);
    if (ok && invocation->format != FORMAT_TEXT)
        ok = print_rows(invocation, &result, request.near, err);
    else if (ok && (result.found || result.near.count))
        ok = print_list(invocation, &result, err);
    else if (ok)
        suggest(invocation, &result, request.near);
    query_let_go(invocation->query);
    search_result_release(&result);
    return ok;
}

const struct command search_command = {
    .name = "search",
    .operands = "TEXT…",
    .summary = "Find sessions by what was said, run, printed or written",
    .details =
        "A session must have every word, in any of its turns; the last is a prefix. Also: \"a phrase\", -without, "
        "a OR b, repo: branch: agent: device: file: ref: tag: is: since: until:. Text shows ten sessions for each "
        "repository; --json and --csv give all. Where hits are few, a terminal also gets near ones: other forms and "
        "spellings, and fewer words.",
    .options =
        (const struct option_info[]){{"best", NULL, "One list with the best match first, not newest by repository"},
                                     {"near", NULL, "Near hits too, where output is piped, JSON or CSV"},
                                     {"all", NULL, "Subagents and empty sessions too"},
                                     {0}},
    .flags = READS_HISTORY | TAKES_FILTERS | TAKES_LIMIT | PRINTS_JSON | PRINTS_CSV,
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
