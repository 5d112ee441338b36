#include "store/query/search/terms.h"

#include "store/schema/path_list.h"
#include "store/schema/tokenizer.h"
#include "store/schema/word_start.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <string.h>
#include <strings.h>

enum {
    SHORTEST_STORED_HASH = 7,
    SHORTEST_TYPED_HASH = 4,
    SHORTEST_TYPED_ID = 6
};

uint64_t term_hash(const struct term *term)
{
    if (term->field != TERM_TEXT)
        return hash_mix(term->field, hash_text(term->value));
    uint64_t hash = hash_mix(term->field, term->prefix);
    LIST_EACH (const char *const, token, term->tokens)
        hash = hash_mix(hash, hash_text(*token));
    return hash;
}

char *term_expression(const struct term *term)
{
    struct buf expression = {0};
    LIST_EACH (const char *const, token, term->tokens) {
        buf_printf(&expression, "%s\"%c", expression.length ? " + " : "", TOKEN_PAIR_MARK);
        for (const char *at = *token; *at; at++) {
            buf_putc(&expression, *at);
            if (*at == '"')
                buf_putc(&expression, '"');
        }
        buf_putc(&expression, '"');
    }
    if (term->prefix)
        buf_putc(&expression, '*');
    return buf_detach(&expression);
}

bool term_is_one_word(const struct term *term)
{
    return term->tokens.count == 1 && *term->tokens.items[0] != TOKEN_PAIR_MARK;
}

bool term_is_short(const struct term *term)
{
    return term_is_one_word(term) && strlen(term->tokens.items[0]) <= WORD_START_BYTES;
}

const char *term_last_word(const struct term *term)
{
    const char *token = *LIST_LAST(term->tokens), *second = strrchr(token, TOKEN_PAIR_MARK);
    return second ? second + 1 : token;
}

struct term term_with_last_word(const struct term *term, const char *word, size_t length, struct arena *arena)
{
    struct term changed = *term;
    const char *token = *LIST_LAST(term->tokens);
    size_t size = term->tokens.count * sizeof *term->tokens.items;
    changed.tokens.items = memcpy(arena_reserve(arena, size), term->tokens.items, size);
    *LIST_LAST(changed.tokens) =
        arena_printf(arena, "%.*s%.*s", (int)(term_last_word(term) - token), token, (int)length, word);
    return changed;
}

size_t words_shared_start(const char *word, const char *other)
{
    size_t shared = 0;
    while (word[shared] && word[shared] == other[shared])
        shared++;
    return text_floor(word, shared);
}

void term_add_words(const struct term *term, struct arena *arena, struct strings *out)
{
    LIST_EACH (const char *const, token, term->tokens) {
        const char *second = strrchr(*token, TOKEN_PAIR_MARK);
        if (second && second != *token && token == term->tokens.items)
            LIST_ADD(*out, arena_strndup(arena, *token + 1, (size_t)(second - *token) - 1));
        LIST_ADD(*out, arena_strdup(arena, second ? second + 1 : *token));
    }
}

void term_add_path(struct buf *out, const struct term *term)
{
    bool starts_here = text_starts_with(term->value, "./");
    path_add_folded(out, term->value + starts_here);
}

bool term_names_ref(const struct term *term, const char *value, const char *url)
{
    const char *wanted = term->value + (*term->value == '#');
    if (strchr(wanted, '/'))
        return text_ends_with(url, wanted);
    /* A number is itself alone, and a hash is any of its lengths. */
    if (strlen(value) < SHORTEST_STORED_HASH)
        return strcmp(value, wanted) == 0;
    return strlen(wanted) >= SHORTEST_TYPED_HASH && strncasecmp(value, wanted, MIN(strlen(value), strlen(wanted))) == 0;
}

static bool take_first(void *context, size_t term, struct span span)
{
    (void)term;
    *(struct span *)context = span;
    return false;
}

struct span term_find(const struct term *term, const char *text)
{
    struct term wanted = *term;
    wanted.negated = false;
    struct span first = {0};
    if (text)
        pattern_scan(&(struct pattern){.terms = {&wanted, 1, 1}}, text, strlen(text), take_first, &first);
    return first;
}

bool term_is_in(const struct term *term, const char *text)
{
    return term_find(term, text).end > 0;
}

bool term_may_be_id(const struct term *term)
{
    return strlen(term->value) >= SHORTEST_TYPED_ID;
}

bool term_starts_id(const struct term *term, const char *id)
{
    return term_may_be_id(term) && strncasecmp(id, term->value, strlen(term->value)) == 0;
}
