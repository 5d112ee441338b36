/* What the files behind secrets.h share. Each matcher looks at one place in the text. It returns the secret's end, or
 * NULL, and moves `start` if the secret begins elsewhere. */
#pragma once

#include "store/util/text.h"

#include <string.h>

/* In bytes. A shape that has not shown itself within LOOK_AHEAD is none, which keeps the search linear. */
enum {
    LOOK_AHEAD = 256,
    SHORTEST_SETTING = 8
};

/* By what a vendor's tokens start with, end with or hold. `floor` is the end of the secret before. */
const char *match_token(const char *text, const char *at);
const char *match_token_by_inside(const char *floor, const char *at, const char **start);
/* `at` is just after a word, which may name a secret that follows. */
const char *match_setting(const char *text, const char *at, const char **start);
/* `at` is the dash of an option such as curl's -u. */
const char *match_option(const char *text, const char *at, const char **start);

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static inline bool is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

static inline bool is_alphanumeric(char byte)
{
    return is_lower(byte) || is_digit(byte) || is_upper(byte);
}

static inline bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static inline bool is_among(char byte, const char *punctuation)
{
    return is_alphanumeric(byte) || is_one_of(byte, punctuation);
}

/* A report is masked after it was written as Markdown. */
static inline bool is_markdown_escape(const char *at)
{
    return *at == '\\' && is_one_of(at[1], "*_~&");
}

static inline size_t run_length(const char *at, const char *punctuation, size_t limit)
{
    size_t length = 0;
    while (length < limit && is_among(at[length + is_markdown_escape(at + length)], punctuation))
        length++;
    return length;
}

static inline size_t count_of(const char *at, size_t length, bool (*is_wanted)(char))
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += is_wanted(at[i]);
    return count;
}

static inline bool has_letters_and_digits(const char *at, size_t length)
{
    size_t digits = count_of(at, length, is_digit);
    return digits && digits < count_of(at, length, is_alphanumeric);
}

static inline bool looks_random(const char *at, size_t length)
{
    return has_letters_and_digits(at, length) || count_of(at, length, is_upper) * 4 >= length;
}

/* Titles and long arguments are cut, and the start of a secret is one too. */
static inline bool is_cut(const char *at)
{
    return text_starts_with(at + (*at == '\n'), ELLIPSIS) || text_starts_with(at, "...");
}

static inline bool begins_word(const char *text, const char *at)
{
    bool after_escape = at - text >= 2 && at[-2] == '\\', after_percent = at - text >= 3 && at[-3] == '%';
    return at == text || !is_alphanumeric(at[-1]) || after_escape || after_percent;
}
