#include "store/report/origin/edit_match.h"

#include "store/record/history.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    TELLING_WEIGHT = 12, /* more than `return false;` has */
    LEAST_FRAGMENT_WEIGHT = 4,
    REACH = 8,       /* neighbours compared on each side */
    MOST_PLACES = 64 /* tried for a line, besides the one that follows the last match */
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static struct match_line measure(const char *text, size_t length, struct arena *arena)
{
    struct match_line line = {.same = UNKNOWN};
    struct buf dense = {0};
    for (size_t i = length >= 3 && text_starts_with(text, BYTE_ORDER_MARK) ? 3 : 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte > ' ')
            buf_putc(&dense, text[i]);
        line.weight += byte >= 0x80 || isalnum(byte);
    }
    line.hash = hash_text(dense.data);
    line.dense = arena_take(arena, &dense);
    return line;
}

void match_text_add_line(struct match_text *text, const char *line, size_t length, bool changed)
{
    LIST_ADD(text->lines, measure(line, length, &text->arena));
    LIST_LAST(text->lines)->changed = changed;
}

void match_text_add_diff(struct match_text *text, const char *diff, enum diff_side side)
{
    bool starts_hunk = true;
    const char *line;
    for (size_t length; text_next_line(&diff, &line, &length);) {
        starts_hunk |= *line == '@';
        if (length && (*line == ' ' || *line == (char)side)) {
            match_text_add_line(text, line + 1, length - 1, *line != ' ');
            LIST_LAST(text->lines)->starts_hunk = starts_hunk;
            starts_hunk = false;
        }
    }
}

void match_text_release(struct match_text *text)
{
    LIST_RELEASE(text->lines);
    map_release(&text->first_with_hash);
    arena_release(&text->arena);
}

static void chain_equal_lines(struct match_text *text)
{
    for (size_t i = text->first_with_hash.count ? 0 : text->lines.count; i-- > 0;) {
        int64_t *first = map_at(&text->first_with_hash, text->lines.items[i].hash, UNKNOWN);
        text->lines.items[i].same = *first;
        *first = (int64_t)i;
    }
}

/* A client that replaces a whole block lists the lines that it kept as both removed and added. */
static void read_edit(struct match_text *edit, const char *diff, enum diff_side side)
{
    struct match_text other = {0};
    struct map kept = {0};
    match_text_add_diff(&other, diff, side == SIDE_AFTER ? SIDE_BEFORE : SIDE_AFTER);
    LIST_EACH (struct match_line, line, other.lines)
        *map_at(&kept, line->hash, 0) += line->changed;
    match_text_add_diff(edit, diff, side);
    LIST_EACH (struct match_line, line, edit->lines)
        line->changed = line->changed && (*map_at(&kept, line->hash, 0))-- <= 0;
    map_release(&kept);
    match_text_release(&other);
}

/* A replacement of text may begin or end inside a line. It then stands for the one line that has it. */
static void widen_fragment(struct match_line *fragment, const struct match_text *text)
{
    if (fragment->weight < LEAST_FRAGMENT_WEIGHT || map_get(&text->first_with_hash, fragment->hash, NULL))
        return;
    uint64_t hash = 0;
    int holders = 0;
    LIST_EACH (const struct match_line, line, text->lines)
        if (strstr(line->dense, fragment->dense)) {
            hash = line->hash;
            holders++;
        }
    if (holders == 1)
        fragment->hash = hash;
}

struct fit {
    int weight, changed_weight; /* of the line and the neighbours that agree */
    int lines;
    bool whole_hunk;
};

static void fit_add(struct fit *fit, const struct match_line *line)
{
    fit->weight += line->weight;
    fit->changed_weight += line->changed ? line->weight : 0;
    fit->lines++;
}

static struct fit fit_at(const struct match_text *edit, size_t from, const struct match_text *text, size_t to)
{
    const struct match_line *mine = edit->lines.items, *theirs = text->lines.items;
    struct fit fit = {0};
    fit_add(&fit, &mine[from]);
    size_t up = 0, down = 1;
    for (;
         up < REACH && up < to && !mine[from - up].starts_hunk && mine[from - up - 1].hash == theirs[to - up - 1].hash;
         up++)
        fit_add(&fit, &mine[from - up - 1]);
    for (; down <= REACH && from + down < edit->lines.count && to + down < text->lines.count &&
           !mine[from + down].starts_hunk && mine[from + down].hash == theirs[to + down].hash;
         down++)
        fit_add(&fit, &mine[from + down]);
    fit.whole_hunk = mine[from - up].starts_hunk && (from + down == edit->lines.count || mine[from + down].starts_hunk);
    return fit;
}

static bool is_better(struct fit fit, struct fit best)
{
    return fit.weight != best.weight ? fit.weight > best.weight : fit.lines > best.lines;
}

/* `expected` is tried first, and wins a tie. */
static struct fit best_fit(const struct match_text *edit, size_t from, const struct match_text *text, size_t expected,
                           size_t *place, int *places)
{
    uint64_t hash = edit->lines.items[from].hash;
    struct fit best = {0};
    if (expected < text->lines.count && text->lines.items[expected].hash == hash)
        best = fit_at(edit, from, text, *place = expected);
    int64_t to = UNKNOWN;
    map_get(&text->first_with_hash, hash, &to);
    for (*places = 0; to != UNKNOWN && *places < MOST_PLACES; to = text->lines.items[to].same, ++*places) {
        struct fit fit = fit_at(edit, from, text, (size_t)to);
        if (is_better(fit, best)) {
            best = fit;
            *place = (size_t)to;
        }
    }
    return best;
}

void edit_match(struct match_text *text, const char *diff, enum diff_side side, struct line_matches *out)
{
    struct match_text edit = {0};
    read_edit(&edit, diff, side);
    chain_equal_lines(text);
    bool is_replacement = edit.lines.count && *diff != '@' && *diff != '+';
    if (is_replacement) {
        widen_fragment(edit.lines.items, text);
        widen_fragment(LIST_LAST(edit.lines), text);
    }
    out->count = 0;
    size_t expected = SIZE_MAX;
    for (size_t from = 0; from < edit.lines.count; from++) {
        const struct match_line *line = &edit.lines.items[from];
        size_t place = 0;
        int places;
        struct fit fit = best_fit(&edit, from, text, expected, &place, &places);
        expected = fit.lines ? place + 1 : SIZE_MAX;
        bool telling = fit.weight >= TELLING_WEIGHT && (fit.changed_weight > 0 || fit.whole_hunk);
        bool all_there_is = fit.whole_hunk && fit.changed_weight > 0 && places == 1;
        if (line->changed && (telling || all_there_is))
            LIST_ADD(*out, (struct line_match){place, fit.whole_hunk || fit.weight > line->weight});
    }
    match_text_release(&edit);
}
