#include "ui/views/diff/diff_rows.h"

#include "store/util/map.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    LONGEST_LINE_SHOWN = 2000, /* in characters */
    WIDEST_LIST = 72,
};

static bool is_folded(const struct diff_rows *rows, const struct file_diff *file)
{
    return rows->all_folded != folds_toggled(&rows->folds, hash_text(file->path));
}

static void add_hunk(struct diff_rows *rows, struct diff_row row)
{
    struct numbers turns = {0};
    patch_hunk_turns(row.patch, row.hunk, &turns);
    int hunk_turn = turns.count ? (int)*LIST_LAST(turns) : NO_TURN;
    LIST_RELEASE(turns);
    row.turn = hunk_turn;
    LIST_ADD(*rows, row);

    int64_t number = row.hunk->new_start;
    row.kind = DIFF_ROW_LINE;
    for (size_t i = row.hunk->first; i < row.hunk->end; i++) {
        row.line = &row.patch->lines.items[i];
        row.turn = row.line->sign == ' ' ? hunk_turn : row.line->turn;
        row.number = row.line->sign == '-' ? UNKNOWN : number;
        LIST_ADD(*rows, row);
        if (row.number == UNKNOWN)
            continue;
        rows->number_cells = MAX(rows->number_cells, (int)strlen(number_plain(row.number).text));
        number++;
    }
}

static void add_file(struct diff_rows *rows, const struct file_diff *file)
{
    struct diff_row row = {.kind = DIFF_ROW_FILE, .turn = file->turn, .file = file};
    if (rows->count && (LIST_LAST(*rows)->kind != DIFF_ROW_FILE || !is_folded(rows, file)))
        LIST_ADD(*rows, (struct diff_row){.kind = DIFF_ROW_GAP, .file = file});
    LIST_ADD(*rows, row);
    if (is_folded(rows, file))
        return;
    row.kind = DIFF_ROW_REMARK;
    if (!file_diff_is_complete(file) || file->patches.count != 1)
        LIST_ADD(*rows, row);
    LIST_EACH (const struct patch, patch, file->patches)
        LIST_EACH (const struct hunk, hunk, patch->hunks)
            add_hunk(rows, (struct diff_row){.kind = DIFF_ROW_HUNK, .file = file, .patch = patch, .hunk = hunk});
}

void diff_rows_build(struct diff_rows *rows, const struct session_diff *diff)
{
    rows->diff = diff;
    rows->count = 0;
    rows->number_cells = 1;
    /* One file needs no list, and folded files are one. */
    if (diff->files.count > 1 && !rows->all_folded)
        LIST_EACH (const struct file_diff, file, diff->files)
            LIST_ADD(*rows, (struct diff_row){.kind = DIFF_ROW_LISTED_FILE, .turn = file->turn, .file = file});
    LIST_EACH (const struct file_diff, file, diff->files)
        add_file(rows, file);
}

void diff_add_counts(struct line *line, int64_t added, int64_t removed)
{
    if (added == UNKNOWN) {
        line_add(line, ROLE_MUTED, "lines not known");
        return;
    }
    line_printf(line, added ? ROLE_ADDED : ROLE_MUTED, "+%s", number_grouped(added).text);
    line_printf(line, removed ? ROLE_REMOVED : ROLE_MUTED, " -%s", number_grouped(removed).text);
}

/* The name gives way at its start. */
static void add_file_line(struct line *line, const struct file_diff *file, unsigned style, int width)
{
    static const struct {
        const char *letter;
        enum role role;
    } FATES[] = {[FATE_MODIFIED] = {"M ", ROLE_WARNING},
                 [FATE_CREATED] = {"A ", ROLE_ADDED},
                 [FATE_DELETED] = {"D ", ROLE_REMOVED},
                 [FATE_TEMPORARY] = {"T ", ROLE_MUTED}};
    struct line name = {0}, right = {0};
    if (file->by_shell || file->by_commit)
        line_add(&right, ROLE_MUTED, file->by_shell ? "shell · " : "commit · ");
    diff_add_counts(&right, file->added, file->removed);
    line_add(line, FATES[file->fate].role | STYLE_BOLD, FATES[file->fate].letter);
    line_add(&name, style, file->name);
    int excess = line->cells + name.cells + right.cells + 1 - width;
    line_add(line, ROLE_MUTED, excess > 0 ? ELLIPSIS : "");
    line_add_window(line, &name, excess > 0 ? excess + 1 : 0, name.cells);
    line_release(&name);
    line_justify(line, &right, width);
}

static void add_hunk_line(struct line *line, const struct diff_rows *rows, const struct diff_row *row, int width)
{
    struct buf text = {0};
    if (row->file->patches.count > 1)
        buf_printf(&text, "step %d · ", (int)(row->patch - row->file->patches.items) + 1);
    hunk_add_origin(&text, rows->diff, row->patch, row->hunk);
    line_repeat(line, ROLE_MUTED, "─", rows->number_cells + 1);
    line_add(line, ROLE_TEXT, " ");
    line_add_clipped(line, ROLE_ACCENT, buf_text(&text), width - line->cells);
    buf_release(&text);
}

static void add_code_line(struct line *line, const struct diff_rows *rows, const struct diff_row *row)
{
    const char *text = row->line->text;
    char sign[] = {row->line->sign, '\0'};
    enum role role = role_of_diff_line(sign);
    line_add_column(line, ROLE_MUTED, row->number == UNKNOWN ? "" : number_plain(row->number).text,
                    -rows->number_cells);
    line_printf(line, role, " %s", sign);
    size_t shown = text_prefix_bytes(text, LONGEST_LINE_SHOWN);
    line_add_bytes(line, role, text, shown);
    line_add(line, ROLE_MUTED, text[shown] ? ELLIPSIS : "");
}

void diff_rows_format(void *context, size_t index, int width, struct row *out)
{
    const struct diff_rows *rows = context;
    const struct diff_row *row = &rows->items[index];
    struct buf remark = {0};
    out->target = (struct target){.session_id = rows->diff->outline.session.id, .turn = row->turn};
    switch (row->kind) {
    case DIFF_ROW_GAP:
        out->rest = REST_NEVER;
        break;
    case DIFF_ROW_LISTED_FILE:
        add_file_line(&out->line, row->file, ROLE_TEXT, MIN(width, WIDEST_LIST));
        break;
    case DIFF_ROW_FILE:
        line_add(&out->line, ROLE_MUTED, is_folded(rows, row->file) ? "▸ " : "▾ ");
        add_file_line(&out->line, row->file, ROLE_TITLE, MIN(width, WIDEST_LIST));
        break;
    case DIFF_ROW_REMARK:
        out->rest = REST_ABOVE;
        file_diff_add_remark(&remark, row->file);
        line_printf(&out->line, ROLE_MUTED | STYLE_ITALIC, "  %s", buf_text(&remark));
        buf_release(&remark);
        break;
    case DIFF_ROW_HUNK:
        add_hunk_line(&out->line, rows, row, width);
        break;
    case DIFF_ROW_LINE:
        add_code_line(&out->line, rows, row);
        break;
    }
}

void diff_rows_release(struct diff_rows *rows)
{
    LIST_RELEASE(*rows);
    folds_release(&rows->folds);
}
