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

struct finder {
    LIST(struct runs) terms;
    struct spans *out;
    size_t first, most;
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

static void add_span(struct finder *finder, struct span span)
{
    struct spans *out = finder->out;
    while (out->count > finder->first && LIST_LAST(*out)->end > span.start) {
        struct span last = out->items[--out->count];
        span = (struct span){MIN(span.start, last.start), MAX(span.end, last.end)};
    }
    LIST_ADD(*out, span);
}

static bool take_token(void *context, const struct token *token)
{
    struct finder *finder = context;
    if (!token->same_position && finder->out->count - finder->first >= finder->most)
        return false;
    LIST_EACH (struct runs, runs, finder->terms) {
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
            if (i + 1 == count)
                add_span(finder, (struct span){start, token->end});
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

void pattern_find(const struct pattern *pattern, const char *text, size_t length, size_t most, struct spans *out)
{
    if (!pattern_has_text(pattern))
        return;
    struct finder finder = {.out = out, .first = out->count, .most = most};
    struct buf folded = {0}, word = {0};
    struct arena arena = {0};
    text_add_folded(&folded, text, length);
    LIST_EACH (const struct term, term, pattern->terms)
        if (term->field == TERM_TEXT && !term->negated && may_hold(buf_text(&folded), term, &word)) {
            size_t size = term->tokens.count * sizeof(size_t);
            LIST_ADD(finder.terms, (struct runs){term, memset(arena_alloc(&arena, size), 0xff, size),
                                                 memset(arena_alloc(&arena, size), 0xff, size)});
        }
    if (finder.terms.count)
        tokenize(text, length, TOKENS_WITH_PARTS_AND_PAIRS, take_token, &finder);
    out->count = finder.first + MIN(out->count - finder.first, most);
    LIST_RELEASE(finder.terms);
    arena_release(&arena);
    buf_release(&word);
    buf_release(&folded);
}
