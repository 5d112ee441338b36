/* From what was typed to terms. */
#include "store/query/search/pattern.h"

#include "store/record/tag.h"
#include "store/schema/tokenizer.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

static const char *const FIELD_NAMES[] = {
    [TERM_REPO] = "repo:",   [TERM_BRANCH] = "branch:", [TERM_AGENT] = "agent:", [TERM_DEVICE] = "device:",
    [TERM_FILE] = "file:",   [TERM_REF] = "ref:",       [TERM_TAG] = "tag:",     [TERM_IS] = "is:",
    [TERM_SINCE] = "since:", [TERM_UNTIL] = "until:",
};

struct typed_words {
    struct arena *arena;
    struct strings words;
    size_t start, end; /* of them all in the text */
};

static bool add_word(void *context, const struct token *token)
{
    struct typed_words *typed = context;
    if (!typed->words.count)
        typed->start = token->start;
    typed->end = token->end;
    LIST_ADD(typed->words, arena_strndup(typed->arena, token->text, token->length));
    return true;
}

static struct typed_words words_of(const char *text, struct arena *arena)
{
    struct typed_words typed = {.arena = arena};
    tokenize(text, strlen(text), TOKENS_WORDS, add_word, &typed);
    return typed;
}

/* Words with no space between them are found by their pairs. */
static struct strings tokens_of(const char *const *words, size_t count, enum word_spacing spacing, struct arena *arena)
{
    bool as_pairs = spacing == WORDS_JOINED && count > 1;
    struct strings tokens = {.items = arena_alloc(arena, (count + 1) * sizeof *tokens.items)};
    for (size_t i = 0; i + as_pairs < count; i++) {
        if (as_pairs)
            tokens.items[i] = arena_printf(arena, "%c%s%c%s", TOKEN_PAIR_MARK, words[i], TOKEN_PAIR_MARK, words[i + 1]);
        else
            tokens.items[i] = arena_strdup(arena, words[i]);
        tokens.count++;
    }
    return tokens;
}

struct term term_of_words(const char *const *words, size_t count, enum word_spacing spacing, struct arena *arena)
{
    struct buf value = {0};
    for (size_t i = 0; i < count; i++)
        buf_join(&value, spacing == WORDS_IN_A_ROW ? " " : "", words[i]);
    return (struct term){.value = arena_take(arena, &value), .tokens = tokens_of(words, count, spacing, arena)};
}

const char *term_bare_text(const struct term *term, struct arena *arena)
{
    struct typed_words typed = words_of(term->value, arena);
    LIST_RELEASE(typed.words);
    return arena_strndup(arena, term->value + typed.start, typed.end - typed.start);
}

static void make_tokens(struct term *term, struct arena *arena)
{
    struct typed_words typed = words_of(term->value, arena);
    term->tokens = tokens_of(typed.words.items, typed.words.count, term->quoted ? WORDS_IN_A_ROW : WORDS_JOINED, arena);
    term->prefix = !term->quoted && !term->negated && !term->value[typed.end];
    LIST_RELEASE(typed.words);
}

static enum term_field take_field(const char **text)
{
    for (enum term_field field = TERM_REPO; field <= TERM_UNTIL; field++)
        if (strncasecmp(*text, FIELD_NAMES[field], strlen(FIELD_NAMES[field])) == 0) {
            *text += strlen(FIELD_NAMES[field]);
            return field;
        }
    return TERM_TEXT;
}

/* False for what asks for nothing, or not yet: punctuation, `repo:`, `since:2`. */
static bool take_term(const char **text, int64_t now_ms, struct arena *arena, struct term *term)
{
    /* A --flag is something to look for. */
    *term = (struct term){.negated = (*text)[0] == '-' && (*text)[1] != '-'};
    *text += term->negated;
    term->field = take_field(text);
    const char *close = **text == '"' ? strchr(*text + 1, '"') : NULL;
    *text += **text == '"';
    size_t length = close ? (size_t)(close - *text) : strcspn(*text, SPACES);
    term->value = arena_strndup(arena, *text, length);
    term->quoted = close != NULL;
    *text += length + term->quoted;
    if (term->field == TERM_SINCE || term->field == TERM_UNTIL)
        return time_parse_bound(term->value, now_ms, term->field == TERM_SINCE ? TIME_START : TIME_END, &term->time_ms);
    if (term->field == TERM_TAG)
        term->value = tag_name(term->value);
    if (term->field != TERM_TEXT)
        return length > 0;
    make_tokens(term, arena);
    return term->tokens.count > 0;
}

/* Input methods type wide spaces, and editors curl quotes. */
static const char *with_plain_separators(const char *text, struct arena *arena)
{
    struct buf plain = {0};
    for (size_t at = 0, length = strlen(text); at < length;) {
        int32_t character;
        at += text_decode(text + at, length - at, &character);
        if (character < ' ' || character == 0xa0 || character == 0x3000 || (character >= 0x2000 && character <= 0x200a))
            character = ' ';
        else if (character == 0x201c || character == 0x201d)
            character = '"';
        text_add_character(&plain, character);
    }
    return arena_take(arena, &plain);
}

bool pattern_parse(const char *text, int64_t now_ms, struct pattern *out, struct error *err)
{
    *out = (struct pattern){0};
    if (text && text[text_prefix_bytes(text, PATTERN_LIMIT)])
        return error_set(err, ERROR_USAGE, "the search text is longer than the limit of 1,000 characters");
    text = with_plain_separators(text_or(text, ""), &out->arena);
    for (bool or_due = false; *(text += strspn(text, SPACES));) {
        struct term term;
        if (out->terms.count && strcspn(text, SPACES) == 2 && text_starts_with(text, "OR")) {
            or_due = true;
            text += 2;
        } else if (take_term(&text, now_ms, &out->arena, &term)) {
            term.or_previous = or_due;
            or_due = false;
            LIST_ADD(out->terms, term);
        }
    }
    bool is_last_word = true;
    for (size_t i = out->terms.count; i-- > 0;) {
        struct term *term = &out->terms.items[i];
        term->prefix &= is_last_word;
        is_last_word &= !term_is_wanted_text(term);
    }
    return true;
}

void pattern_add_filter(struct buf *out, const char *field, const char *value)
{
    /* Filters match parts, so what comes before a quote stands for the whole. */
    int length = (int)strcspn(value, "\"");
    const char *quote = strcspn(value, SPACES) < (size_t)length ? "\"" : "";
    buf_printf(out, "%s:%s%.*s%s", field, quote, length, value, quote);
}

bool term_is_wanted_text(const struct term *term)
{
    return term->field == TERM_TEXT && !term->negated;
}

bool pattern_has_text(const struct pattern *pattern)
{
    LIST_EACH (const struct term, term, pattern->terms)
        if (term_is_wanted_text(term))
            return true;
    return false;
}

bool pattern_binds(const struct pattern *pattern)
{
    LIST_EACH (const struct term, term, pattern->terms)
        if (!term_is_wanted_text(term) || term->quoted)
            return true;
    return false;
}

void pattern_release(struct pattern *pattern)
{
    LIST_RELEASE(pattern->terms);
    arena_release(&pattern->arena);
}
