/* The search grammar, and matching it against text. Nothing typed is a syntax error. */
#pragma once

#include "store/util/arena.h"
#include "store/util/error.h"

enum {
    PATTERN_LIMIT = 1000
}; /* characters */

enum term_field {
    TERM_TEXT,
    TERM_REPO,
    TERM_BRANCH,
    TERM_AGENT,
    TERM_DEVICE,
    TERM_FILE,
    TERM_REF,
    TERM_TAG,
    TERM_IS, /* starred, archived, running, waiting */
    TERM_SINCE,
    TERM_UNTIL,
};

struct term {
    enum term_field field;
    const char *value;     /* as typed, without quotes */
    int64_t time_ms;       /* since and until */
    struct strings tokens; /* text: what must stand at consecutive positions; an arena owns the list */
    bool quoted;
    bool prefix; /* the last token may go on */
    bool negated;
    bool or_previous; /* it and the term before it are alternatives */
};

/* All of its terms must hold, but for alternatives. It never changes, so threads may share it. */
struct pattern {
    struct arena arena;
    LIST(struct term) terms;
};

/* Fails only past PATTERN_LIMIT. */
bool pattern_parse(const char *text, int64_t now_ms, struct pattern *out, struct error *err);
/* Text that stands for `field:value` whatever the value holds. */
void pattern_add_filter(struct buf *out, const char *field, const char *value);
/* True if it has text to look for, and not only filters and exclusions. */
bool pattern_has_text(const struct pattern *pattern);
/* True if it has a filter, an exclusion or a quote, which near hits must meet too. */
bool pattern_binds(const struct pattern *pattern);
void pattern_release(struct pattern *pattern);

/* True for text to look for, and not for a filter or an exclusion. */
bool term_is_wanted_text(const struct term *term);

enum word_spacing {
    WORDS_IN_A_ROW, /* as in quotes */
    WORDS_JOINED,   /* with no space between, as in a path */
};

/* A text term for folded words, with all its text in the arena. */
struct term term_of_words(const char *const *words, size_t count, enum word_spacing spacing, struct arena *arena);
/* A text term as typed, without the punctuation at its ends. */
const char *term_bare_text(const struct term *term, struct arena *arena);

struct span {
    size_t start, end; /* bytes */
};

struct spans {
    struct span *items;
    size_t count, capacity;
};

/* Adds the places where any of its wanted text terms stands, in order and not overlapping, up to `most`. */
void pattern_find(const struct pattern *pattern, const char *text, size_t length, size_t most, struct spans *out);
bool pattern_is_in(const struct pattern *pattern, const char *text);

/* `term` is a place in the pattern. Return false to stop. */
typedef bool sighting_handler(void *context, size_t term, struct span span);
/* Hands over each place where a wanted text term stands, in the order of their last words. They may overlap. */
void pattern_scan(const struct pattern *pattern, const char *text, size_t length, sighting_handler *handler,
                  void *context);
