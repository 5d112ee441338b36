/* Finds a pattern's terms in a text, by the rules by which the index finds them. */
#include "store/query/search/pattern.h"

#include "store/schema/tokenizer.h"
#include "store/util/text.h"

#include <string.h>

#define NOWHERE SIZE_MAX

/* For each of a term's tokens, where a run that ends with it began: at the position before, and at this one. */
struct runs {
    const struct term *term;
    size_t *before, *here;
};

struct term_scanner {
    const struct pattern *pattern;
    LIST(struct runs) terms;
    sighting_handler *handler;
    void *context;
};

static bool token_matches(const struct term *term, size_t index, const struct token *token)
{
    const char *wanted = term->tokens.items[index];
    if (*wanted != *token->text)
        return false;
    size_t length = strlen(wanted);
    if (length > token->length || memcmp(wanted, token->text, length) != 0)
        return false;
    return length == token->length || (term->prefix && index + 1 == term->tokens.count);
}

static bool take_token(void *context, const struct token *token)
{
    struct term_scanner *scanner = context;
    LIST_EACH (struct runs, runs, scanner->terms) {
        size_t count = runs->term->tokens.count;
        for (size_t i = 0; !token->same_position && i + 1 < count; i++) {
            runs->before[i] = runs->here[i];
            runs->here[i] = NOWHERE;
        }
        for (size_t i = 0; i < count; i++) {
            size_t start = i ? runs->before[i - 1] : token->start;
            if (start == NOWHERE || !token_matches(runs->term, i, token))
                continue;
            runs->here[i] = start;
            size_t term = (size_t)(runs->term - scanner->pattern->terms.items);
            if (i + 1 == count && !scanner->handler(scanner->context, term, (struct span){start, token->end}))
                return false;
        }
    }
    return true;
}

/* Far quicker than tokenizing, and most texts lack most terms. */
static bool may_hold(const char *folded, const struct term *term, struct buf *word)
{
    LIST_EACH (const char *const, token, term->tokens)
        for (const char *at = *token; *at; at += *at == TOKEN_PAIR_MARK) {
            size_t length = strcspn(at, (char[]){TOKEN_PAIR_MARK, '\0'});
            buf_truncate(word, 0);
            buf_add(word, at, MIN(length, TOKEN_LONGEST_WORD / 2));
            if (!strstr(folded, buf_text(word)))
                return false;
            at += length;
        }
    return true;
}

static size_t *nowhere_for_each_token(const struct term *term, struct arena *arena)
{
    size_t *places = arena_reserve(arena, term->tokens.count * sizeof *places);
    for (size_t i = 0; i < term->tokens.count; i++)
        places[i] = NOWHERE;
    return places;
}

void pattern_scan(const struct pattern *pattern, const char *text, size_t length, sighting_handler *handler,
                  void *context)
{
    if (!pattern_has_text(pattern))
        return;
    struct term_scanner scanner = {.pattern = pattern, .handler = handler, .context = context};
    struct buf folded = {0}, word = {0};
    struct arena arena = {0};
    text_add_folded(&folded, text, length);
    LIST_EACH (const struct term, term, pattern->terms)
        if (term_is_wanted_text(term) && may_hold(buf_text(&folded), term, &word))
            LIST_ADD(scanner.terms,
                     (struct runs){term, nowhere_for_each_token(term, &arena), nowhere_for_each_token(term, &arena)});
    buf_release(&word);
    buf_release(&folded);
    if (scanner.terms.count)
        tokenize(text, length, TOKENS_WITH_PARTS_AND_PAIRS, take_token, &scanner);
    LIST_RELEASE(scanner.terms);
    arena_release(&arena);
}

struct span_collector {
    struct spans *out;
    size_t first, most; /* where its own begin in `out`, and how many it takes */
};

static bool collect_span(void *context, size_t term, struct span span)
{
    (void)term;
    struct span_collector *collector = context;
    struct spans *out = collector->out;
    while (out->count > collector->first && LIST_LAST(*out)->end > span.start) {
        struct span overlapped = out->items[--out->count];
        span = (struct span){MIN(span.start, overlapped.start), MAX(span.end, overlapped.end)};
    }
    if (out->count - collector->first == collector->most)
        return false;
    LIST_ADD(*out, span);
    return true;
}

void pattern_find(const struct pattern *pattern, const char *text, size_t length, size_t most, struct spans *out)
{
    pattern_scan(pattern, text, length, collect_span, &(struct span_collector){out, out->count, most});
}

static bool stop_at_first(void *context, size_t term, struct span span)
{
    (void)term, (void)span;
    *(bool *)context = true;
    return false;
}

bool pattern_is_in(const struct pattern *pattern, const char *text)
{
    bool found = false;
    pattern_scan(pattern, text, strlen(text), stop_at_first, &found);
    return found;
}
