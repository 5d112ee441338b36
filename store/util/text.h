/* The one place that validates, cleans, folds, measures and cuts text. Every function takes NULL as "". */
#pragma once

#include "store/util/buf.h"

#define ELLIPSIS "…"
/* A list of strings that ends with NULL. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline const char *text_or(const char *text, const char *otherwise)
{
    return text && *text ? text : otherwise;
}

bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* What follows `prefix`, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
bool text_is_one_of(const char *text, const char *const choices[]); /* `choices` ends with NULL */
bool text_is_blank(const char *text);
bool text_is_ascii(const char *text, size_t length);
const char *text_skip_space(const char *text);
/* True if all of the text is one decimal integer. */
bool text_to_int(const char *text, int64_t *out);
/* Steps through lines: `while (text_next_line(&rest, &line, &length))`. The line excludes its LF or CRLF. */
bool text_next_line(const char **rest, const char **line, size_t *length);

/* Reads one character from at most `length` (at least 1) bytes and returns its size. A bad byte is U+FFFD, size 1. */
size_t text_decode(const char *text, size_t length, int32_t *character);
void text_add_character(struct buf *out, int32_t character);
/* The start of the character that the byte at `offset` belongs to: where it is safe to cut. */
size_t text_floor(const char *text, size_t offset);
size_t text_characters(const char *text);
/* Bytes in the first `count` characters. */
size_t text_prefix_bytes(const char *text, size_t count);

bool text_is_valid(const char *text, size_t length);
/* Adds the text with each byte that is not UTF-8, and each NUL, replaced by U+FFFD. */
void text_add_valid(struct buf *out, const char *text, size_t length);
/* Adds the text without case or accents, for comparing. */
void text_add_folded(struct buf *out, const char *text, size_t length);
bool text_contains_folded(const char *text, const char *part);
int text_longest_run(const char *text, char byte);

enum base64_form {
    BASE64_PADDED,
    BASE64_URL, /* with - and _, and no padding */
};
void text_add_base64(struct buf *out, const char *text, enum base64_form form);

/* Adds text that is safe for a terminal. LF and tab stay, CR becomes LF, and other controls become visible (␛). */
void text_add_clean(struct buf *out, const char *text, size_t length);
/* Adds clean text on one line: runs of white space become one space, and past `limit` characters it ends in "…". */
void text_add_line(struct buf *out, const char *text, size_t limit);
NEVER_NULL char *text_line(const char *text, size_t limit);

/* Terminal cells, by wcwidth as curses counts them. Needs text_use_utf8(). */
int text_character_width(int32_t character);
int text_width(const char *text, size_t length);
/* Bytes of the longest start that fits in `cells`, ending between graphemes. `used` may be NULL. */
size_t text_fit(const char *text, size_t length, int cells, int *used);
/* Adds the text on one line within `cells`, and returns the cells that it took. */
int text_add_clipped(struct buf *out, const char *text, int cells);
/* Selects a UTF-8 LC_CTYPE. False if the user's locale names another encoding, so that only ASCII is safe to draw. */
bool text_use_utf8(void);
