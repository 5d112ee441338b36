#include "store/query/search/lookahead.h"

#include "store/query/search/occurrences.h"
#include "store/query/search/terms.h"
#include "store/util/timestamp.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_KEPT = 3 /* times the number of sessions, over all that is counted ahead */
};

/* By how common they are in English. A quote closes a phrase, which makes its last word whole. */
static const char NEXT_KEYS[] = "\"etaoinsrhldcumfpgwybvkxjqz";

/* The term that is being typed; NULL if that is not text, or the text is past the limit. */
static const struct term *last_term(const char *text, struct pattern *pattern)
{
    struct error too_long;
    if (!pattern_parse(text, time_now(), pattern, &too_long) || !pattern->terms.count)
        return NULL;
    const struct term *term = LIST_LAST(pattern->terms);
    return term->field == TERM_TEXT && term->tokens.count ? term : NULL;
}

/* Only after a term too common for its documents to be kept can the next be slow. */
static bool ends_in_common_term(struct search *search, const char *text)
{
    struct pattern pattern = {0};
    const struct term *term = last_term(text, &pattern);
    struct occurrences found = term ? occurrences_of(search, term) : (struct occurrences){0};
    pattern_release(&pattern);
    return found.count && !found.document_count;
}

/* Gives the number of sessions that it kept. */
static size_t count_after_key(struct search *search, const char *text, char key)
{
    struct pattern pattern = {0};
    const struct term *term = last_term(arena_printf(&search->arena, "%s%c", text, key), &pattern);
    size_t kept = term && !term_is_short(term) ? occurrences_of(search, term).count : 0;
    pattern_release(&pattern);
    return kept;
}

static void count_ahead(struct search *search, const char *text)
{
    /* After a mark, as in `src/`, any key starts a word, and each guess would be as dear as the real one. */
    if (!*text || !isalnum((unsigned char)text[strlen(text) - 1]) || !ends_in_common_term(search, text))
        return;
    const atomic_bool *cancel = query_cancel_flag(search->query);
    titles_prepare(search_cache_titles(search->cache));
    size_t kept = 0;
    for (const char *key = NEXT_KEYS; *key && kept < MOST_KEPT * search->entry_count; key++)
        if (!search_failed(search) && !(cancel && atomic_load(cancel)))
            kept += count_after_key(search, text, *key);
}

bool query_search_ahead(struct query *query, const char *text, struct error *err)
{
    struct search search = {.query = query, .cache = query_search_cache(query)->contents};
    query_hold(query);
    if (search_cache_is_of(search.cache, query_generation(query)) && search_cache_catalog(search.cache)) {
        search.catalog = search_cache_catalog(search.cache);
        search.entry_count = search.catalog->entries.count;
        count_ahead(&search, text);
    }
    query_let_go(query);
    arena_release(&search.arena);
    if (search_failed(&search))
        return error_set(err, search.failure.kind, "%s", search.failure.message);
    return true;
}
