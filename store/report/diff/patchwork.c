#include "store/report/diff/patchwork.h"

/* Copies scraps from before an edit to after it, from top to bottom. */
struct overlay {
    const struct scraps *before;
    size_t next;
    int64_t used_of_gap; /* lines already taken from the gap at `next` */
    int64_t passed;      /* lines of the file before the edit, or UNKNOWN after a gap of unknown size */
    bool is_whole;
    struct scraps after;
};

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
    if (!scrap_is_gap(scrap) || scrap->gap_lines == UNKNOWN) {
        LIST_ADD(overlay->after, *scrap);
        count_passed(overlay, scrap_is_gap(scrap) ? UNKNOWN : !scrap_is_removed(scrap));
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

/* Takes a line that the edit says was there. One that lay in a gap is known from now on. */
static bool take_old_line(struct overlay *overlay, struct patch_line line)
{
    while (!is_at_end(overlay) && scrap_is_removed(&overlay->before->items[overlay->next]))
        pass_scrap(overlay, 1);
    if (is_at_end(overlay)) {
        LIST_ADD(overlay->after, (struct scrap){.line = line});
        count_passed(overlay, 1);
        return !overlay->is_whole;
    }
    pass_scrap(overlay, 1);
    struct scrap *scrap = LIST_LAST(overlay->after);
    if (scrap_is_gap(scrap)) {
        bool is_one_line = scrap->gap_lines == 1;
        *scrap = (struct scrap){.line = line};
        return is_one_line;
    }
    if (!scrap_text_is_same(scrap->line.text, line.text))
        return false;
    if (line.sign == '-' && scrap->line.sign == '+')
        overlay->after.count--;
    else if (line.sign == '-')
        scrap->line = (struct patch_line){scrap->line.text, '-', line.turn};
    return true;
}

static bool lay_lines(struct overlay *overlay, const struct patch *edit, const struct hunk *hunk)
{
    for (size_t i = hunk->first; i < hunk->end; i++) {
        struct patch_line line = edit->lines.items[i];
        if (line.sign == '+')
            LIST_ADD(overlay->after, (struct scrap){.line = line});
        else if (!take_old_line(overlay, line))
            return false;
    }
    return true;
}

/* If all went well, what the overlay made takes the place of `scraps`. */
static bool finish_overlay(struct overlay *overlay, struct scraps *scraps, bool ok)
{
    if (!ok) {
        LIST_RELEASE(overlay->after);
        return false;
    }
    while (!is_at_end(overlay))
        pass_scrap(overlay, INT64_MAX);
    LIST_RELEASE(*scraps);
    *scraps = overlay->after;
    return true;
}

static bool lay_in_order(struct patchwork *work, const struct patch *edit)
{
    struct overlay overlay = {.before = &work->scraps, .is_whole = work->is_whole};
    bool ok = true;
    LIST_EACH (const struct hunk, hunk, edit->hunks) {
        bool placed = hunk->old_start != UNKNOWN && pass_to_line(&overlay, hunk->old_start);
        /* The first edit has nothing to disagree with. */
        if (!placed && work->edits == 0) {
            add_gap(&overlay.after, UNKNOWN);
            overlay.passed = UNKNOWN;
            placed = true;
        }
        ok = ok && placed && lay_lines(&overlay, edit, hunk);
    }
    return finish_overlay(&overlay, &work->scraps, ok);
}

static bool lay_by_text(struct patchwork *work, const struct patch *edit)
{
    struct scraps scraps = {0};
    LIST_EACH (const struct scrap, scrap, work->scraps)
        LIST_ADD(scraps, *scrap);
    size_t place = 0;
    LIST_EACH (const struct hunk, hunk, edit->hunks) {
        if (!scraps_place_hunk(&scraps, edit, hunk, &place)) {
            LIST_RELEASE(scraps);
            return false;
        }
        struct overlay overlay = {.before = &scraps, .is_whole = work->is_whole};
        while (overlay.next < place)
            pass_scrap(&overlay, INT64_MAX);
        bool ok = lay_lines(&overlay, edit, hunk);
        place = overlay.after.count;
        finish_overlay(&overlay, &scraps, ok);
    }
    LIST_RELEASE(work->scraps);
    work->scraps = scraps;
    return true;
}

static bool lay_edit(struct patchwork *work, const struct patch *edit)
{
    bool has_numbers = edit->hunks.count && edit->hunks.items[0].old_start != UNKNOWN;
    return has_numbers || work->edits == 0 ? lay_in_order(work, edit) : lay_by_text(work, edit);
}

static void remove_every_line(struct scraps *scraps, int turn)
{
    size_t kept = 0;
    LIST_EACH (struct scrap, scrap, *scraps) {
        if (scrap->line.sign == ' ')
            scrap->line = (struct patch_line){scrap->line.text, '-', turn};
        if (scrap_is_removed(scrap))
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
