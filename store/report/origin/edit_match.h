/* Finds the lines that a recorded edit wrote or removed in a version of a file. White space never counts. */
#pragma once

#include "store/util/arena.h"
#include "store/util/map.h"

struct match_line {
    const char *dense; /* without white space */
    uint64_t hash;
    int weight;   /* letters and digits */
    bool changed; /* in a diff: it is not context */
    bool starts_hunk;
    int64_t same; /* the next line with this hash, or UNKNOWN */
};

/* Zeroed is empty. */
struct match_text {
    struct arena arena;
    LIST(struct match_line) lines;
    struct map first_with_hash;
};

enum diff_side {
    SIDE_AFTER = '+',
    SIDE_BEFORE = '-',
};

void match_text_add_line(struct match_text *text, const char *line, size_t length, bool changed);
void match_text_add_diff(struct match_text *text, const char *diff, enum diff_side side);
void match_text_release(struct match_text *text);

struct line_match {
    size_t line; /* in the text */
    bool firm;   /* with the lines around it, and not just alike by itself */
};

struct line_matches {
    struct line_match *items;
    size_t count, capacity;
};

/* Replaces `out` with the one best place of each line that the edit changed on that side. A line that says little, such
 * as a brace, is found only by its neighbours. */
void edit_match(struct match_text *text, const char *diff, enum diff_side side, struct line_matches *out);
