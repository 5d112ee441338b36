/* The standup as text to paste. */
#pragma once

#include "store/report/standup/standup.h"
#include "store/util/map.h"

enum standup_format {
    STANDUP_FULL,
    STANDUP_SHORT,
    STANDUP_SLACK,
    STANDUP_FORMAT_COUNT,
};

#define STANDUP_FORMAT_CHOICES "full|short|slack"
extern const char *const STANDUP_FORMAT_NAMES[];

/* That of the config, else STANDUP_FULL, which `out` also is after a failure. */
bool standup_default_format(const struct settings *settings, enum standup_format *out, struct error *err);

/* The key that stands for the closing line, as an item's does for the item. */
#define STANDUP_CLOSING_KEY UINT64_C(1)

struct standup_style {
    enum standup_format format;
    const struct map *left_out; /* a value other than 0 under each key to leave out; may be NULL */
    bool for_agent;             /* who passes parameters, not options */
};

bool standup_leaves_out(const struct standup_style *style, uint64_t key);
void standup_add_text(const struct standup *standup, const struct standup_style *style, struct buf *out);

struct standup_line {
    const char *text;
    const struct standup_item *item; /* NULL for a repository's heading */
};

struct standup_lines {
    struct standup_line *items;
    size_t count, capacity;
};

/* What the short and Slack formats have between the heading and the closing line. The arena owns the text. */
void standup_short_lines(const struct standup *standup, const struct standup_style *style, struct arena *arena,
                         struct standup_lines *out);
/* The full format's. */
void standup_add_full_items(const struct standup *standup, const struct standup_style *style, struct buf *out);

/* ---- Plain words that the formats and the view share. ---- */

/* "Standup for the week of 2026-12-14" */
const char *standup_heading(const struct standup *standup, struct arena *arena);
/* "8 other sessions changed nothing" */
const char *standup_closing_words(const struct standup *standup, struct arena *arena);
/* Names the window, and the last day with work before it. */
const char *standup_empty_message(const struct standup *standup, struct arena *arena);
const char *loose_end_label(const struct ending *ending, struct arena *arena);
