#include "store/report/diff/patch.h"

#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    LARGEST_LINE_NUMBER = 1000 * 1000 * 1000
};

void patch_begin_hunk(struct patch *patch, int64_t old_start, int64_t new_start)
{
    size_t at = patch->lines.count;
    LIST_ADD(patch->hunks, (struct hunk){.old_start = old_start, .new_start = new_start, .first = at, .end = at});
}

void patch_add_line(struct patch *patch, struct patch_line line)
{
    LIST_ADD(patch->lines, line);
    struct hunk *hunk = LIST_LAST(patch->hunks);
    hunk->end++;
    hunk->old_count += line.sign != '+';
    hunk->new_count += line.sign != '-';
}

/* Reads "12" or "12,3" after the prefix, and moves past it. */
static int64_t read_start(const char **text, const char *prefix)
{
    const char *digits = text_after(*text, prefix);
    if (!digits || !isdigit((unsigned char)*digits))
        return UNKNOWN;
    int64_t start = strtoll(digits, NULL, 10);
    *text = digits + strspn(digits, "0123456789,");
    return start <= LARGEST_LINE_NUMBER ? MAX(start, 1) : UNKNOWN;
}

/* An empty side is numbered by the line before it, except by clients that write 1 for an empty file. */
static void number_empty_sides(struct patch *patch)
{
    int64_t growth = 0;
    LIST_EACH (struct hunk, hunk, patch->hunks) {
        if (hunk->old_start == UNKNOWN)
            continue;
        if (!hunk->old_count)
            hunk->old_start = MAX(hunk->new_start - growth, 1);
        else if (!hunk->new_count)
            hunk->new_start = MAX(hunk->old_start + growth, 1);
        growth += hunk->new_count - hunk->old_count;
    }
}

struct patch patch_of_touch(const struct touch *touch, struct arena *arena)
{
    struct patch patch = {.creates = touch->kind == TOUCH_CREATE, .deletes = touch->kind == TOUCH_DELETE};
    bool is_whole_file = patch.creates || patch.deletes, starts_hunk = true;
    int64_t old_start = is_whole_file ? 1 : UNKNOWN, new_start = old_start;
    const char *rest = touch->diff, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        if (*line == '@' && !is_whole_file) {
            old_start = read_start(&line, "@@ -");
            new_start = read_start(&line, " +");
            if (old_start == UNKNOWN || new_start == UNKNOWN)
                old_start = new_start = UNKNOWN;
            starts_hunk = true;
            continue;
        }
        if (!length || !strchr(" +-", *line) || (patch.creates && *line != '+') || (patch.deletes && *line != '-'))
            continue;
        if (starts_hunk)
            patch_begin_hunk(&patch, old_start, new_start);
        starts_hunk = false;
        patch_add_line(&patch, (struct patch_line){arena_strndup(arena, line + 1, length - 1), *line, touch->turn});
    }
    number_empty_sides(&patch);
    return patch;
}

void patch_drop_idle_hunks(struct patch *patch)
{
    size_t kept = 0;
    LIST_EACH (const struct hunk, hunk, patch->hunks) {
        int64_t lines = (int64_t)(hunk->end - hunk->first);
        if (hunk->old_count != lines || hunk->new_count != lines)
            patch->hunks.items[kept++] = *hunk;
    }
    patch->hunks.count = kept;
}

int64_t patch_count(const struct patch *patch, char sign)
{
    int64_t count = 0;
    LIST_EACH (const struct patch_line, line, patch->lines)
        count += line->sign == sign;
    return count;
}

void patch_hunk_turns(const struct patch *patch, const struct hunk *hunk, struct numbers *out)
{
    for (size_t i = hunk->first; i < hunk->end; i++) {
        const struct patch_line *line = &patch->lines.items[i];
        bool skipped = line->sign == ' ' || line->turn == NO_TURN;
        LIST_EACH (const int64_t, turn, *out)
            skipped = skipped || *turn == line->turn;
        if (!skipped)
            LIST_ADD(*out, line->turn);
    }
    LIST_SORT(*out, compare_numbers);
}

void patch_release(struct patch *patch)
{
    LIST_RELEASE(patch->lines);
    LIST_RELEASE(patch->hunks);
}
