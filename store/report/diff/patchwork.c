#include "store/report/diff/patchwork.h"

#include "store/source/kit/diff.h"
#include "store/util/text.h"

#include <string.h>

enum {
    CONTEXT_LINES = 3
};

/* ---- Laying an edit over what is known. ---- */

/* Copies scraps from before an edit to after it, from top to bottom. */
struct overlay {
    const struct scraps *before;
    size_t next;
    int64_t used_of_gap; /* lines already taken from the gap at `next` */
    int64_t passed;      /* lines of the file before the edit, or UNKNOWN after a gap of unknown size */
    bool is_whole;
    struct scraps after;
};

static bool is_gap(const struct scrap *scrap)
{
    return !scrap->line.text;
}

static bool is_removed(const struct scrap *scrap)
{
    return scrap->line.sign == '-';
}

/* Clients match loosely, and Claude Code logs the tabs at a line's start as spaces. */
static bool is_same_line(const char *a, const char *b)
{
    return strcmp(a + strspn(a, " \t"), b + strspn(b, " \t")) == 0;
}

static void add_gap(struct scraps *scraps, int64_t lines)
{
    if (lines)
        LIST_ADD(*scraps, (struct scrap){.gap_lines = lines});
}

static void count_passed(struct overlay *overlay, int64_t lines)
{
    overlay->passed = overlay->passed == UNKNOWN || lines == UNKNOWN ? UNKNOWN : overlay->passed + lines;
}

/* Copies the next scrap, or of a gap at most `most` lines. */
static void pass_scrap(struct overlay *overlay, int64_t most)
{
    const struct scrap *scrap = &overlay->before->items[overlay->next];
    if (!is_gap(scrap) || scrap->gap_lines == UNKNOWN) {
        LIST_ADD(overlay->after, *scrap);
        count_passed(overlay, is_gap(scrap) ? UNKNOWN : !is_removed(scrap));
        overlay->next++;
        return;
    }
    int64_t lines = MIN(scrap->gap_lines - overlay->used_of_gap, most);
    add_gap(&overlay->after, lines);
    count_passed(overlay, lines);
    overlay->used_of_gap += lines;
    if (overlay->used_of_gap == scrap->gap_lines) {
        overlay->used_of_gap = 0;
        overlay->next++;
    }
}

static bool is_at_end(const struct overlay *overlay)
{
    return overlay->next == overlay->before->count;
}

static bool pass_to_line(struct overlay *overlay, int64_t number)
{
    while (overlay->passed != UNKNOWN && overlay->passed < number - 1 && !is_at_end(overlay))
        pass_scrap(overlay, number - 1 - overlay->passed);
    if (overlay->passed == UNKNOWN || overlay->passed > number - 1)
        return false;
    int64_t missing = number - 1 - overlay->passed;
    add_gap(&overlay->after, missing);
    overlay->passed += missing;
    return !missing || !overlay->is_whole;
}

static bool has_old_lines_at(const struct scraps *scraps, size_t at, const struct patch *edit, const struct hunk *hunk)
{
    for (size_t i = hunk->first; i < hunk->end; i++) {
        const struct patch_line *line = &edit->lines.items[i];
        if (line->sign == '+')
            continue;
        while (at < scraps->count && is_removed(&scraps->items[at]))
            at++;
        if (at == scraps->count || is_gap(&scraps->items[at]) || !is_same_line(scraps->items[at].line.text, line->text))
            return false;
        at++;
    }
    return true;
}

static bool pass_to_old_lines(struct overlay *overlay, const struct patch *edit, const struct hunk *hunk)
{
    const struct scraps *before = overlay->before;
    size_t place = 0, places = 0;
    for (size_t at = overlay->next; at < before->count && places < 2; at++)
        if (!is_removed(&before->items[at]) && has_old_lines_at(before, at, edit, hunk)) {
            place = at;
            places++;
        }
    if (places != 1 || !hunk->old_count)
        return false;
    while (overlay->next < place)
        pass_scrap(overlay, INT64_MAX);
    return true;
}

/* Takes a line that the edit says was there. One that lay in a gap is known from now on. */
static bool take_old_line(struct overlay *overlay, struct patch_line line)
{
    while (!is_at_end(overlay) && is_removed(&overlay->before->items[overlay->next]))
        pass_scrap(overlay, 1);
    if (is_at_end(overlay)) {
        LIST_ADD(overlay->after, (struct scrap){.line = line});
        count_passed(overlay, 1);
        return !overlay->is_whole;
    }
    pass_scrap(overlay, 1);
    struct scrap *scrap = LIST_LAST(overlay->after);
    if (is_gap(scrap)) {
        bool is_one_line = scrap->gap_lines == 1;
        *scrap = (struct scrap){.line = line};
        return is_one_line;
    }
    if (!is_same_line(scrap->line.text, line.text))
        return false;
    if (line.sign == '-' && scrap->line.sign == '+')
        overlay->after.count--;
    else if (line.sign == '-')
        scrap->line = (struct patch_line){scrap->line.text, '-', line.turn};
    return true;
}

static bool lay_hunk(struct overlay *overlay, const struct patch *edit, const struct hunk *hunk, bool is_first_edit)
{
    bool placed = true;
    if (hunk->old_start != UNKNOWN)
        placed = pass_to_line(overlay, hunk->old_start);
    else if (!is_first_edit)
        placed = pass_to_old_lines(overlay, edit, hunk);
    /* The first edit has nothing to disagree with. */
    if (is_first_edit && (!placed || hunk->old_start == UNKNOWN)) {
        add_gap(&overlay->after, UNKNOWN);
        overlay->passed = UNKNOWN;
        placed = true;
    }
    for (size_t i = hunk->first; placed && i < hunk->end; i++) {
        struct patch_line line = edit->lines.items[i];
        if (line.sign == '+')
            LIST_ADD(overlay->after, (struct scrap){.line = line});
        else
            placed = take_old_line(overlay, line);
    }
    return placed;
}

static bool lay_edit(struct patchwork *work, const struct patch *edit)
{
    struct overlay overlay = {.before = &work->scraps, .is_whole = work->is_whole};
    LIST_EACH (const struct hunk, hunk, edit->hunks)
        if (!lay_hunk(&overlay, edit, hunk, work->edits == 0)) {
            LIST_RELEASE(overlay.after);
            return false;
        }
    while (!is_at_end(&overlay))
        pass_scrap(&overlay, INT64_MAX);
    LIST_RELEASE(work->scraps);
    work->scraps = overlay.after;
    return true;
}

static void remove_every_line(struct scraps *scraps, int turn)
{
    size_t kept = 0;
    LIST_EACH (struct scrap, scrap, *scraps) {
        if (scrap->line.sign == ' ')
            scrap->line = (struct patch_line){scrap->line.text, '-', turn};
        if (is_removed(scrap))
            scraps->items[kept++] = *scrap;
    }
    scraps->count = kept;
}

/* Creating and deleting replace the whole file, so they join only where all of it is known. */
static bool lay_whole_file(struct patchwork *work, const struct patch *edit, int turn)
{
    bool is_first_edit = work->edits == 0;
    if (!is_first_edit && !work->is_whole)
        return false;
    remove_every_line(&work->scraps, turn);
    if (is_first_edit || edit->creates)
        LIST_EACH (const struct patch_line, line, edit->lines)
            LIST_ADD(work->scraps, (struct scrap){.line = *line});
    if (is_first_edit)
        work->created = edit->creates;
    work->deleted = edit->deletes;
    work->is_whole = true;
    return true;
}

bool patchwork_add(struct patchwork *work, const struct patch *edit, int turn)
{
    bool fits =
        edit->creates || edit->deletes ? lay_whole_file(work, edit, turn) : !work->deleted && lay_edit(work, edit);
    work->edits += fits;
    return fits;
}

/* ---- From scraps to hunks. ---- */

static bool is_changed(const struct scrap *scrap)
{
    return scrap->line.sign == '+' || scrap->line.sign == '-';
}

static const struct scrap *next_with_sign(const struct scrap **from, char sign)
{
    while ((*from)->line.sign != sign)
        ++*from;
    return (*from)++;
}

/* One edit may put back what another took out, so the two sides of a run of changes are compared afresh. */
static void add_net_run(struct scraps *out, const struct scrap *run, size_t count)
{
    struct buf old = {0}, new = {0}, diff = {0};
    for (size_t i = 0; i < count; i++)
        buf_printf(is_removed(&run[i]) ? &old : &new, "%s\n", run[i].line.text);
    diff_of_replacement(&diff, old.data, new.data);
    const struct scrap *next_old = run, *next_new = run;
    const char *rest = diff.data, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        if (*line == ' ')
            next_with_sign(&next_new, '+');
        struct scrap scrap = *line == '+' ? *next_with_sign(&next_new, '+') : *next_with_sign(&next_old, '-');
        scrap.line.sign = *line;
        LIST_ADD(*out, scrap);
    }
    buf_release(&old);
    buf_release(&new);
    buf_release(&diff);
}

static struct scraps net_scraps(const struct scraps *scraps)
{
    struct scraps net = {0};
    for (size_t at = 0; at < scraps->count;) {
        size_t end = at;
        while (end < scraps->count && is_changed(&scraps->items[end]))
            end++;
        if (end > at)
            add_net_run(&net, &scraps->items[at], end - at);
        else
            LIST_ADD(net, scraps->items[end++]);
        at = end;
    }
    return net;
}

static bool sees_change(const struct scraps *scraps, size_t from, int direction)
{
    size_t at = from;
    for (int distance = 0; distance <= CONTEXT_LINES && at < scraps->count && !is_gap(&scraps->items[at]); distance++) {
        if (is_changed(&scraps->items[at]))
            return true;
        at += (size_t)direction;
    }
    return false;
}

static int64_t line_after(int64_t number, const struct scrap *scrap, char absent_sign)
{
    if (number == UNKNOWN || scrap->gap_lines == UNKNOWN)
        return UNKNOWN;
    return number + (is_gap(scrap) ? scrap->gap_lines : scrap->line.sign != absent_sign);
}

struct patch patchwork_finish(struct patchwork *work)
{
    struct patch patch = {.creates = work->created, .deletes = work->deleted};
    struct scraps net = net_scraps(&work->scraps);
    int64_t old_number = 1, new_number = 1;
    bool in_hunk = false;
    for (size_t at = 0; at < net.count; at++) {
        const struct scrap *scrap = &net.items[at];
        /* Without numbers, every line of context may be needed to find the place. */
        bool unnumbered_line = old_number == UNKNOWN && !is_gap(scrap);
        bool shown = unnumbered_line || sees_change(&net, at, 1) || sees_change(&net, at, -1);
        if (shown && !in_hunk)
            patch_begin_hunk(&patch, old_number, new_number);
        if (shown)
            patch_add_line(&patch, scrap->line);
        in_hunk = shown;
        old_number = line_after(old_number, scrap, '+');
        new_number = line_after(new_number, scrap, '-');
    }
    patch_drop_idle_hunks(&patch);
    LIST_RELEASE(net);
    LIST_RELEASE(work->scraps);
    *work = (struct patchwork){0};
    return patch;
}
