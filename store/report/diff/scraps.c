/* A hunk without line numbers is placed by its old lines, in one of three ways:
 *
 * 1. They are all among the known lines, once.
 * 2. They match known lines up to the edge of a gap, once, and among those is a line that an earlier edit added. The
 * rest of them lie in that gap.
 * 3. They hold nothing that an earlier edit added. Then the hunk is about another part of the file, and goes last.
 *
 * The last two would make line numbers wrong, so they are only for a file that has none. */
#include "store/report/diff/scraps.h"

#include <ctype.h>
#include <string.h>

/* Some clients apply an edit whose indentation differs from the file, and log it as it was given. */
bool scrap_text_is_same(const char *a, const char *b)
{
    return strcmp(a + strspn(a, " \t"), b + strspn(b, " \t")) == 0;
}

/* A blank line or a brace could be anywhere. */
static bool is_telling(const char *text)
{
    for (; *text; text++)
        if ((*text & 0x80) || isalnum((unsigned char)*text))
            return true;
    return false;
}

/* A hunk's context and removed lines. */
struct old_lines {
    struct patch_line *items;
    size_t count, capacity;
};

/* The old lines from `first` up to `end` lie on the scraps from `start` up to `stop`. */
struct overlap {
    size_t first, end, start, stop;
    bool has_added_line;
};

/* Compares until the lines or the known scraps run out. */
static bool overlaps(const struct scraps *scraps, const struct old_lines *old, size_t first, size_t start,
                     struct overlap *out)
{
    *out = (struct overlap){.first = first, .end = first, .start = start, .stop = start};
    for (; out->end < old->count && out->stop < scraps->count; out->stop++) {
        const struct scrap *scrap = &scraps->items[out->stop];
        if (scrap_is_gap(scrap))
            break;
        if (scrap_is_removed(scrap))
            continue;
        if (!scrap_text_is_same(scrap->line.text, old->items[out->end++].text))
            return false;
        out->has_added_line = out->has_added_line || (scrap->line.sign == '+' && is_telling(scrap->line.text));
    }
    return out->end > first;
}

static int count_whole_matches(const struct scraps *scraps, const struct old_lines *old, size_t from, size_t *place)
{
    int count = 0;
    for (size_t at = from; at < scraps->count && count < 2; at++) {
        struct overlap overlap;
        if (!scrap_is_removed(&scraps->items[at]) && overlaps(scraps, old, 0, at, &overlap) &&
            overlap.end == old->count) {
            *place = at;
            count++;
        }
    }
    return count;
}

static bool find_overhang(const struct scraps *scraps, const struct old_lines *old, struct overlap *out)
{
    int count = 0;
    for (size_t at = 1; at < scraps->count; at++) {
        bool follows_gap = scrap_is_gap(&scraps->items[at - 1]);
        if (!follows_gap && scrap_is_removed(&scraps->items[at]))
            continue;
        for (size_t first = 0; first < (follows_gap ? old->count : 1); first++) {
            struct overlap overlap;
            if (overlaps(scraps, old, first, at, &overlap) && overlap.has_added_line) {
                *out = overlap;
                count++;
            }
        }
    }
    return count == 1;
}

/* Whether a line outside the overlap may be one that was added, or part of one: some clients log only that. */
static bool may_meet_added_lines(const struct scraps *scraps, const struct old_lines *old, struct overlap overlap)
{
    for (size_t i = 0; i < old->count; i++) {
        if ((i >= overlap.first && i < overlap.end) || !is_telling(old->items[i].text))
            continue;
        /* Next to an overlap, which fixes the place, context may repeat anything. */
        if (overlap.has_added_line && old->items[i].sign == ' ')
            continue;
        const char *text = old->items[i].text + strspn(old->items[i].text, " \t");
        bool may_be_part = i == 0 || i + 1 == old->count;
        LIST_EACH (const struct scrap, scrap, *scraps)
            if (scrap->line.sign == '+' &&
                (may_be_part ? strstr(scrap->line.text, text) != NULL : scrap_text_is_same(scrap->line.text, text)))
                return true;
    }
    return false;
}

static void add_known(struct scraps *scraps, const struct old_lines *old, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        LIST_ADD(*scraps, (struct scrap){.line = {old->items[i].text, ' ', NO_TURN}});
}

/* Adds the old lines that lie before and after the overlap. */
static void widen(struct scraps *scraps, const struct old_lines *old, struct overlap overlap)
{
    struct scraps wider = {0};
    for (size_t at = 0; at <= scraps->count; at++) {
        if (at == overlap.start)
            add_known(&wider, old, 0, overlap.first);
        if (at == overlap.stop)
            add_known(&wider, old, overlap.end, old->count);
        if (at < scraps->count)
            LIST_ADD(wider, scraps->items[at]);
    }
    LIST_RELEASE(*scraps);
    *scraps = wider;
}

static bool place_old_lines(struct scraps *scraps, const struct old_lines *old, size_t *place)
{
    int matches = count_whole_matches(scraps, old, *place, place);
    if (!matches)
        matches = count_whole_matches(scraps, old, 0, place);
    bool has_numbers = !scraps->count || scraps->items[0].gap_lines != UNKNOWN;
    if (matches || has_numbers)
        return matches == 1;

    struct overlap overlap;
    bool overhangs = find_overhang(scraps, old, &overlap);
    if (!overhangs)
        overlap = (struct overlap){.start = scraps->count + 1, .stop = scraps->count + 1};
    if (may_meet_added_lines(scraps, old, overlap))
        return false;
    if (!overhangs)
        LIST_ADD(*scraps, (struct scrap){.gap_lines = UNKNOWN});
    widen(scraps, old, overlap);
    *place = overlap.start;
    return true;
}

bool scraps_place_hunk(struct scraps *scraps, const struct patch *edit, const struct hunk *hunk, size_t *place)
{
    struct old_lines old = {0};
    for (size_t i = hunk->first; i < hunk->end; i++)
        if (edit->lines.items[i].sign != '+')
            LIST_ADD(old, edit->lines.items[i]);
    bool placed = place_old_lines(scraps, &old, place);
    LIST_RELEASE(old);
    return placed;
}
