#include "store/query/search/snippet.h"

#include "store/query/search/clues.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LEAD_BYTES = 16,
    CLOSE_BYTES = 60,
    SNIPPET_CHARACTERS = 200,
    MOST_HIGHLIGHTS = 32,
    MOST_PLACES_COMPARED = 24,
    TITLE_BYTES_COMPARED = 16
};

struct term_places {
    struct {
        size_t term, offset;
    } at[MOST_PLACES_COMPARED];
    size_t count, most;
};

static bool note_place(void *context, size_t term, struct span span)
{
    struct term_places *places = context;
    places->at[places->count].term = term;
    places->at[places->count].offset = span.start;
    return ++places->count < places->most;
}

/* How many different terms that are not filler stand at this place or just after it. */
static int terms_from(const struct pattern *pattern, const struct term_places *places, size_t first)
{
    int count = 0;
    for (size_t i = first; i < places->count && places->at[i].offset <= places->at[first].offset + CLOSE_BYTES; i++) {
        bool is_new = !clue_is_filler(pattern->terms.items[places->at[i].term].tokens.items[0]);
        for (size_t earlier = first; earlier < i; earlier++)
            is_new &= places->at[earlier].term != places->at[i].term;
        count += is_new;
    }
    return count;
}

size_t snippet_best_offset(const struct pattern *pattern, const char *text, const char *title)
{
    /* One term has no better place than its first, unless that is in the title. */
    struct term_places places = {.most = pattern->terms.count > 1 ? MOST_PLACES_COMPARED : 4};
    pattern_scan(pattern, text, strlen(text), note_place, &places);
    bool starts_with_title = title && strncmp(text, title, MIN(strlen(title), TITLE_BYTES_COMPARED)) == 0;
    size_t shown_in_title = starts_with_title ? strlen(title) : 0, best = SIZE_MAX;
    int best_merit = -1;
    for (size_t i = 0; i < places.count; i++) {
        int merit = 2 * terms_from(pattern, &places, i) + (places.at[i].offset >= shown_in_title);
        if (merit > best_merit) {
            best_merit = merit;
            best = places.at[i].offset;
        }
    }
    return best;
}

/* A few words before the match, but none from the line before. */
static size_t snippet_start(const char *text, size_t match)
{
    size_t start = match - MIN(match, LEAD_BYTES);
    for (size_t at = match; at > start; at--)
        if (text[at - 1] == '\n')
            return at;
    for (size_t at = start; start && at <= match; at++)
        if (text[at - 1] == ' ' || text[at - 1] == '/')
            return at;
    return text_floor(text, start);
}

void snippet_make(struct search_match *match, const struct pattern *pattern, const char *text, size_t offset)
{
    size_t start = snippet_start(text, offset);
    struct buf snippet = {0};
    if (start && text[start - 1] != '\n')
        buf_puts(&snippet, ELLIPSIS);
    text_add_line(&snippet, text + start, SNIPPET_CHARACTERS);
    match->highlights.count = 0;
    pattern_find(pattern, buf_text(&snippet), snippet.length, MOST_HIGHLIGHTS, &match->highlights);
    free(match->snippet);
    match->snippet = buf_detach(&snippet);
}

void search_match_quote(struct search_match *match, const struct pattern *pattern, const char *document)
{
    size_t offset = snippet_best_offset(pattern, document, NULL);
    snippet_make(match, pattern, document, offset == SIZE_MAX ? 0 : offset);
}
