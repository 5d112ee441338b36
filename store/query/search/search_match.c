/* A match is found by reading the hit's documents. FTS5's snippet() would first redo the search for each row. */
#include "store/query/search/search_match.h"

#include "store/query/search/search_state.h"
#include "store/query/search/snippet.h"
#include "store/query/search/terms.h"
#include "store/record/secrets.h"
#include "store/schema/path_list.h"
#include "store/schema/row_id.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LONGEST_WORD_SHOWN = 40 /* characters */
};

static const char DOCUMENTS[] = "SELECT turn, content, id FROM document WHERE id BETWEEN ?1 AND ?2";

const char *const MATCH_PLACE_NAMES[] = {"turn",   "checkpoint", "tool",   "file",       "ref", "meta", "answer",
                                         "output", "code",       "branch", "repository", "id",  NULL};

static const enum row_kind KIND_OF_PLACE[] = {
    [MATCH_TURN] = ROW_TURN, [MATCH_CHECKPOINT] = ROW_CHECKPOINT,
    [MATCH_TOOL] = ROW_CALL, [MATCH_FILE] = ROW_FILE,
    [MATCH_REF] = ROW_REF,   [MATCH_META] = ROW_LABEL,
};

struct match_finder {
    struct query *query;
    struct stmt *documents;
    const struct pattern *typed; /* for its filters */
    const struct pattern *words; /* that the hit has */
    const struct session_row *row;
    struct search_match *match;
};

/* The hit, then each of its subagents. */
static const struct session_row *next_member(const struct session_row *row, const struct session_row *member)
{
    return member == row ? row->first_subagent : member->next_subagent;
}

/* Whether a `file:`, `ref:` or `tag:` term holds by this document. */
static bool filter_holds(const struct term *term, enum match_place place, const char *content)
{
    if (term->field == TERM_FILE && place == MATCH_FILE) {
        struct buf path = {0}, wanted = {0};
        path_add_folded(&path, content);
        term_add_path(&wanted, term);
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

/* Where the document is to be quoted from, or SIZE_MAX if it has no match. */
static size_t offset_of_match(const struct match_finder *finder, enum match_place place, const char *content)
{
    size_t offset = snippet_best_offset(finder->words, content, finder->row->title);
    if (offset != SIZE_MAX)
        return offset;
    const char *last_part = place == MATCH_FILE ? strrchr(content, '/') : NULL;
    LIST_EACH (const struct term, term, finder->typed->terms)
        if (!term->negated && filter_holds(term, place, content))
            return last_part ? (size_t)(last_part - content) : 0;
    return SIZE_MAX;
}

static bool is_worth_reading(const struct pattern *pattern, enum match_place place)
{
    LIST_EACH (const struct term, term, pattern->terms) {
        bool is_filter_of_place = (term->field == TERM_FILE && place == MATCH_FILE) ||
                                  (term->field == TERM_REF && place == MATCH_REF) ||
                                  (term->field == TERM_TAG && place == MATCH_META);
        if (!term->negated && (term->field == TERM_TEXT || is_filter_of_place))
            return true;
    }
    return false;
}

/* The first that is offered makes the snippet. */
static bool offer(struct match_finder *finder, const struct session_row *member, enum match_place place,
                  const char *text, size_t offset)
{
    struct search_match *match = finder->match;
    match->places |= 1U << place;
    if (match->snippet)
        return false;
    snippet_make(match, finder->words, text, offset);
    match->document = xstrdup(text);
    match->place = place;
    match->subagent_id = member == finder->row ? NULL : xstrdup(member->id);
    return true;
}

/* A call's document starts with what the user said to it. */
static bool is_in_answer(struct query *query, int64_t call_id, size_t offset)
{
    struct stmt *length = query_kept_statement(query, "SELECT length(CAST(answer AS BLOB)) FROM call WHERE id = ?1");
    stmt_bind_values(length, VALUES(call_id));
    bool is_in_it = stmt_next(length) && (int64_t)offset < stmt_int(length, 0);
    stmt_reset(length);
    return is_in_it;
}

/* Offers the first of these documents that matches. */
static void read_documents(struct match_finder *finder, const struct session_row *member, enum match_place place,
                           int64_t first, int64_t last)
{
    struct stmt *documents = finder->documents;
    stmt_bind_values(documents, VALUES(first, last));
    while (stmt_next(documents)) {
        const char *content = text_or(stmt_text(documents, 1), "");
        size_t offset = offset_of_match(finder, place, content);
        if (offset == SIZE_MAX)
            continue;
        if (place == MATCH_TOOL && is_in_answer(finder->query, stmt_int(documents, 2), offset))
            place = MATCH_ANSWER;
        if (offer(finder, member, place, content, offset))
            finder->match->turn = (int)stmt_int_or(documents, 0, NO_TURN);
        return;
    }
}

static void read_one_document(struct match_finder *finder, int64_t id)
{
    for (const struct session_row *member = finder->row; member; member = next_member(finder->row, member))
        for (enum match_place place = 0; place < COUNT_OF(KIND_OF_PLACE); place++)
            if (member->key == row_session(id) && KIND_OF_PLACE[place] == row_kind_of(id))
                read_documents(finder, member, place, id, id);
}

static void read_places(struct match_finder *finder, bool every_place)
{
    const struct search_match *match = finder->match;
    for (const struct session_row *member = finder->row; member; member = next_member(finder->row, member))
        for (enum match_place place = 0; place < COUNT_OF(KIND_OF_PLACE); place++) {
            bool is_wanted = every_place ? !(match->places & 1U << place) : !match->snippet;
            int64_t first = row_id(member->key, KIND_OF_PLACE[place], 0);
            if (is_wanted && is_worth_reading(finder->typed, place))
                read_documents(finder, member, place, first, first + RECORD_NUMBER_LIMIT - 1);
        }
}

static void read_id(struct match_finder *finder)
{
    struct search_match *match = finder->match;
    LIST_EACH (const struct term, term, finder->typed->terms) {
        if (!term_is_wanted_text(term) || !term_starts_id(term, finder->row->id))
            continue;
        if (offer(finder, finder->row, MATCH_ID, finder->row->id, 0) && !match->highlights.count)
            LIST_ADD(match->highlights, (struct span){0, MIN(strlen(term->value), strlen(match->snippet))});
    }
}

static void read_name(struct match_finder *finder, enum match_place place, const char *name)
{
    if (name && pattern_is_in(finder->words, name))
        offer(finder, finder->row, place, name, 0);
}

static void take_bulk(struct match_finder *finder, const struct bulk_match *bulk)
{
    offer(finder, bulk->member, bulk->kind == BULK_CODE ? MATCH_CODE : MATCH_OUTPUT, bulk->excerpt, bulk->offset);
    finder->match->turn = bulk->turn;
    finder->match->call = bulk->call;
}

/* ---- What a near hit has instead. ---- */

/* The term as it is written in the text; NULL if it is not there. A piece of a credential is not told. */
static char *as_written_in(const struct term *term, const char *text)
{
    struct span span = term_find(term, text);
    if (!span.end)
        return NULL;
    struct secrets secrets = {0};
    secrets_find(text, &secrets);
    bool is_secret = false;
    LIST_EACH (const struct secret, secret, secrets)
        is_secret |= secret->start < span.end && span.start < secret->end;
    LIST_RELEASE(secrets);
    return is_secret ? xstrdup("") : xstrndup(text + span.start, span.end - span.start);
}

static char *as_written_between(struct stmt *documents, const struct term *term, int64_t first, int64_t last)
{
    char *written = NULL;
    stmt_bind_values(documents, VALUES(first, last));
    while (!written && stmt_next(documents))
        written = as_written_in(term, text_or(stmt_text(documents, 1), ""));
    return written;
}

static char *as_written(const struct match_finder *finder, const struct word_note *word)
{
    char *written = as_written_in(word->found, text_or(finder->match->document, ""));
    if (!written && word->document)
        written = as_written_between(finder->documents, word->found, word->document, word->document);
    for (const struct session_row *member = finder->row; member && !written; member = next_member(finder->row, member))
        written = as_written_between(finder->documents, word->found, row_first(member->key), row_last(member->key));
    return written;
}

static void describe_changes(struct match_finder *finder, const struct hit_note *note)
{
    struct buf changes = {0}, left_out = {0}, sought = {0};
    for (const struct word_note *word = note->words; word < note->words + note->word_count; word++) {
        char *typed = text_line(word->typed, LONGEST_WORD_SHOWN);
        char *written = word->changed ? as_written(finder, word) : NULL;
        if (!word->found) {
            buf_join(&left_out, ", ", typed);
        } else if (word->changed) {
            buf_join(&changes, ", ", typed);
            buf_puts(&changes, " → ");
            text_add_line(&changes, text_or(written, ELLIPSIS), LONGEST_WORD_SHOWN);
        }
        const char *has = word->changed ? written : word->typed;
        if (word->found && text_or(has, NULL) && !strchr(has, '"') && sought.length + strlen(has) < PATTERN_LIMIT / 2)
            buf_printf(&sought, "\"%s\" ", has);
        free(written);
        free(typed);
    }
    if (left_out.length) {
        buf_join(&changes, ", ", "without ");
        buf_puts(&changes, left_out.data);
    }
    finder->match->changes = changes.data;
    finder->match->sought = sought.data;
    buf_release(&left_out);
}

const struct pattern *search_hit_pattern(const struct search_result *result, const struct session_row *row)
{
    const struct hit_note *note = search_note_of(result, row);
    return note && note->is_near ? &note->pattern : &result->pattern;
}

bool query_search_match(struct query *query, const struct search_result *result, const struct session_row *row,
                        bool every_place, struct search_match *out, struct error *err)
{
    *out = (struct search_match){.turn = NO_TURN, .call = NO_CALL};
    struct match_finder finder = {.query = query,
                                  .documents = query_kept_statement(query, DOCUMENTS),
                                  .typed = &result->pattern,
                                  .words = search_hit_pattern(result, row),
                                  .row = row,
                                  .match = out};
    const struct hit_note *note = search_note_of(result, row);
    bool is_near = note && note->is_near;
    if (note && note->bulk.excerpt)
        take_bulk(&finder, &note->bulk);
    read_id(&finder);
    if (result->best_documents && (is_near || !every_place) && !out->snippet)
        read_one_document(&finder, result->best_documents[catalog_place(result->catalog, row)]);
    read_places(&finder, every_place);
    /* Most paths have their repository's name, so a name is told only where nothing else matched. */
    if (!out->snippet) {
        read_name(&finder, MATCH_BRANCH, row->branch);
        read_name(&finder, MATCH_REPOSITORY, row->repository);
    }
    if (is_near)
        describe_changes(&finder, note);
    stmt_reset(finder.documents);
    return stmt_check(finder.documents, err);
}

void search_match_release(struct search_match *match)
{
    free(match->snippet);
    free(match->document);
    free(match->subagent_id);
    free(match->changes);
    free(match->sought);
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
    for (enum match_place place = MATCH_TURN; place <= MATCH_TOOL; place++) {
        int64_t first = row_id(session_key, KIND_OF_PLACE[place], 0);
        stmt_bind_values(documents, VALUES(first, first + RECORD_NUMBER_LIMIT - 1));
        while (stmt_next(documents)) {
            int64_t turn = stmt_int_or(documents, 0, NO_TURN);
            if (turn == NO_TURN || map_get(&found, (uint64_t)turn, NULL))
                continue;
            if (pattern_is_in(pattern, text_or(stmt_text(documents, 1), "")) && map_add(&found, (uint64_t)turn))
                LIST_ADD(*out, turn);
        }
    }
    LIST_SORT(*out, compare_numbers);
    map_release(&found);
    stmt_reset(documents);
    return stmt_check(documents, err);
}
