/* Where a hit matched, found by reading its documents. FTS5's snippet() would first redo the search for each row. */
#include "store/query/search/search.h"

#include "store/query/search/term_sets.h"
#include "store/schema/row_id.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LEAD_BYTES = 16,
    SNIPPET_CHARACTERS = 200,
    MOST_HIGHLIGHTS = 32,
    TITLE_BYTES_COMPARED = 16
};

static const char DOCUMENTS[] = "SELECT turn, content FROM document WHERE id BETWEEN ?1 AND ?2";

const char *const MATCH_PLACE_NAMES[] = {"turn", "checkpoint", "tool", "file", "ref", "meta", NULL};

static const enum row_kind KIND_OF_PLACE[MATCH_PLACE_COUNT] = {
    [MATCH_TURN] = ROW_TURN, [MATCH_CHECKPOINT] = ROW_CHECKPOINT,
    [MATCH_TOOL] = ROW_CALL, [MATCH_FILE] = ROW_FILE,
    [MATCH_REF] = ROW_REF,   [MATCH_META] = ROW_LABEL,
};

/* Whether a `file:`, `ref:` or `tag:` term holds by this document. */
static bool filter_holds(const struct term *term, enum match_place place, const char *content)
{
    if (term->field == TERM_FILE && place == MATCH_FILE) {
        struct buf path = {0}, wanted = {0};
        term_add_folded_path(&path, content);
        term_add_folded_path(&wanted, term->value + (text_starts_with(term->value, "./") ? 1 : 0));
        bool holds = strstr(buf_text(&path), buf_text(&wanted));
        buf_release(&path);
        buf_release(&wanted);
        return holds;
    }
    if (term->field == TERM_REF && place == MATCH_REF) {
        char *value = xstrndup(content, strcspn(content, " "));
        bool holds = term_names_ref(term, value, content);
        free(value);
        return holds;
    }
    return term->field == TERM_TAG && place == MATCH_META && text_contains_folded(content, term->value);
}

static bool any_filter_holds(const struct pattern *pattern, enum match_place place, const char *content)
{
    LIST_EACH (const struct term, term, pattern->terms)
        if (!term->negated && filter_holds(term, place, content))
            return true;
    return false;
}

static bool is_worth_reading(const struct pattern *pattern, enum match_place place)
{
    enum term_field field = place == MATCH_FILE   ? TERM_FILE
                            : place == MATCH_REF  ? TERM_REF
                            : place == MATCH_META ? TERM_TAG
                                                  : TERM_TEXT;
    LIST_EACH (const struct term, term, pattern->terms)
        if (!term->negated && (term->field == TERM_TEXT || term->field == field))
            return true;
    return false;
}

/* A few words before the match, but none from the line before. */
static size_t snippet_start(const char *content, size_t match)
{
    size_t start = match > LEAD_BYTES ? match - LEAD_BYTES : 0;
    for (size_t at = match; at > start; at--)
        if (content[at - 1] == '\n')
            return at;
    for (size_t at = start; start && at <= match; at++)
        if (content[at - 1] == ' ' || content[at - 1] == '/')
            return at;
    return text_floor(content, start);
}

/* Where the first prompt is the title, the row shows its matches already, and a later one tells more. */
static size_t telling_match(const struct spans *spans, const char *content, const char *title)
{
    bool starts_with_title = strncmp(content, title, MIN(strlen(title), TITLE_BYTES_COMPARED)) == 0;
    LIST_EACH (const struct span, span, *spans)
        if (!starts_with_title || span->start >= strlen(title))
            return span->start;
    return spans->items[0].start;
}

static void make_snippet(const struct pattern *pattern, const char *content, size_t match, struct search_match *out)
{
    size_t start = snippet_start(content, match);
    struct buf snippet = {0};
    buf_puts(&snippet, start && content[start - 1] != '\n' ? ELLIPSIS : "");
    text_add_line(&snippet, content + start, SNIPPET_CHARACTERS);
    pattern_find(pattern, buf_text(&snippet), snippet.length, MOST_HIGHLIGHTS, &out->highlights);
    out->snippet = buf_detach(&snippet);
}

void search_match_quote(struct search_match *match, const struct pattern *pattern, const char *document)
{
    struct spans spans = {0};
    pattern_find(pattern, document, strlen(document), 1, &spans);
    free(match->snippet);
    match->highlights.count = 0;
    make_snippet(pattern, document, spans.count ? spans.items[0].start : 0, match);
    LIST_RELEASE(spans);
}

static void read_place(struct stmt *documents, const struct pattern *pattern, const struct session_row *row,
                       enum match_place place, bool is_subagent, struct search_match *out)
{
    int64_t first = row_id(row->key, KIND_OF_PLACE[place], 0);
    struct spans spans = {0};
    stmt_bind_values(documents, VALUES(first, first + RECORD_NUMBER_LIMIT - 1));
    while (!(out->places & 1U << place) && stmt_next(documents)) {
        const char *content = text_or(stmt_text(documents, 1), "");
        pattern_find(pattern, content, strlen(content), out->snippet ? 1 : 4, &spans);
        if (!spans.count && !any_filter_holds(pattern, place, content))
            continue;
        out->places |= 1U << place;
        if (out->snippet)
            break;
        size_t last_part = place == MATCH_FILE && strrchr(content, '/') ? (size_t)(strrchr(content, '/') - content) : 0;
        make_snippet(pattern, content, spans.count ? telling_match(&spans, content, row->title) : last_part, out);
        out->document = xstrdup(content);
        out->place = place;
        out->turn = (int)stmt_int_or(documents, 0, NO_TURN);
        out->subagent_id = is_subagent ? xstrdup(row->id) : NULL;
    }
    LIST_RELEASE(spans);
}

bool query_search_match(struct query *query, const struct pattern *pattern, const struct session_row *row,
                        bool every_place, struct search_match *out, struct error *err)
{
    *out = (struct search_match){.turn = NO_TURN};
    struct stmt *documents = query_kept_statement(query, DOCUMENTS);
    for (const struct session_row *member = row; member;
         member = member == row ? row->first_subagent : member->next_subagent)
        for (enum match_place place = 0; place < MATCH_PLACE_COUNT && (every_place || !out->snippet); place++)
            if (is_worth_reading(pattern, place))
                read_place(documents, pattern, member, place, member != row, out);
    stmt_reset(documents);
    return stmt_check(documents, err);
}

void search_match_release(struct search_match *match)
{
    free(match->snippet);
    free(match->document);
    free(match->subagent_id);
    LIST_RELEASE(match->highlights);
    *match = (struct search_match){0};
}

bool query_matching_turns(struct query *query, const struct pattern *pattern, int64_t session_key, struct numbers *out,
                          struct error *err)
{
    if (!pattern_has_text(pattern))
        return true;
    struct stmt *documents = query_kept_statement(query, DOCUMENTS);
    struct map found = {0};
    struct spans spans = {0};
    for (enum match_place place = MATCH_TURN; place <= MATCH_TOOL; place++) {
        int64_t first = row_id(session_key, KIND_OF_PLACE[place], 0);
        stmt_bind_values(documents, VALUES(first, first + RECORD_NUMBER_LIMIT - 1));
        while (stmt_next(documents)) {
            int64_t turn = stmt_int_or(documents, 0, NO_TURN);
            if (turn == NO_TURN || map_get(&found, (uint64_t)turn, NULL))
                continue;
            const char *content = text_or(stmt_text(documents, 1), "");
            spans.count = 0;
            pattern_find(pattern, content, strlen(content), 1, &spans);
            if (spans.count && map_add(&found, (uint64_t)turn))
                LIST_ADD(*out, turn);
        }
    }
    LIST_SORT(*out, compare_numbers);
    LIST_RELEASE(spans);
    map_release(&found);
    stmt_reset(documents);
    return stmt_check(documents, err);
}
