#include "ui/views/diff/diff_view.h"

#include "store/util/map.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/diff/diff_rows.h"

struct diff_page {
    char *session_id;
    struct session_diff diff;
    struct diff_rows rows;
    struct error failure;
    bool loaded;
    /* Where it opens. */
    int first_turn;
    char *first_path;
};

struct diff_job {
    char *session_id;
    struct session_diff diff;
};

static const struct diff_row *row_under_cursor(const struct view *view)
{
    const struct diff_page *page = view->state;
    return view->pane.cursor < page->rows.count ? &page->rows.items[view->pane.cursor] : NULL;
}

static void build_rows(struct view *view)
{
    struct diff_page *page = view->state;
    diff_rows_build(&page->rows, &page->diff);
    view->pane.count = page->rows.count;
}

static size_t place_of_file(const struct diff_page *page, const char *path)
{
    for (size_t i = 0; i < page->rows.count; i++)
        if (page->rows.items[i].kind == DIFF_ROW_FILE && text_equal(page->rows.items[i].file->path, path))
            return i;
    return 0;
}

static size_t place_of_turn(const struct diff_page *page, int turn)
{
    for (size_t i = 0; turn != NO_TURN && i < page->rows.count; i++)
        if (page->rows.items[i].kind >= DIFF_ROW_HUNK && page->rows.items[i].turn == turn)
            return i;
    return 0;
}

static bool read_diff(void *data, struct query *query, struct error *err)
{
    struct diff_job *job = data;
    return session_diff_build(query, job->session_id, NULL, &job->diff, err);
}

static void take_diff(struct view *view, void *data, const struct error *err)
{
    struct diff_page *page = view->state;
    struct diff_job *job = data;
    struct session_diff before = page->diff;
    page->diff = job->diff;
    job->diff = before;
    page->failure = err ? *err : (struct error){0};
    build_rows(view);

    if (!page->loaded && page->first_path)
        pane_reveal(&view->pane, place_of_file(page, page->first_path), 0);
    else if (!page->loaded)
        pane_reveal(&view->pane, place_of_turn(page, page->first_turn), 2);
    if (!page->loaded && page->diff.notices.count)
        view_say(view, "%s", page->diff.notices.items[0]);
    page->loaded = true;
}

static void release_job(void *data)
{
    struct diff_job *job = data;
    free(job->session_id);
    session_diff_release(&job->diff);
}

static void load(struct view *view)
{
    static const struct job_ops READ = {LANE_REPORT, sizeof(struct diff_job), read_diff, take_diff, release_job};
    const struct diff_page *page = view->state;
    view_start_job(view, &READ, &(struct diff_job){.session_id = xstrdup(page->session_id)});
}

static struct box make_box(const struct view *view, int width)
{
    const struct diff_page *page = view->state;
    const struct session_diff *diff = &page->diff;
    struct box box = {.focused = true};
    if (diff->files.count) {
        bool counted = false;
        LIST_EACH (const struct file_diff, file, diff->files)
            counted = counted || file->added != UNKNOWN;
        line_printf(&box.note, ROLE_MUTED, "%s · ", number_of((int64_t)diff->files.count, "file").text);
        diff_add_counts(&box.note, counted ? diff->added : UNKNOWN, diff->removed);
    }
    line_add(&box.title, ROLE_FOCUS | STYLE_BOLD, "Diff");
    line_add_fact(&box.title, ROLE_FOCUS | STYLE_BOLD, diff->outline.session.title);
    line_clip(&box.title, MAX(width - box.note.cells - 9, 4));
    /* Its heading may have scrolled away. */
    const struct diff_row *row = row_under_cursor(view);
    if (row && row->kind >= DIFF_ROW_HUNK)
        line_add(&box.footnote, ROLE_MUTED, row->file->name);
    return box;
}

static void draw(struct view *view, struct rect area)
{
    const struct diff_page *page = view->state;
    struct box box = make_box(view, area.width);
    struct rect inside = view_draw_box(area, &box), text = rect_inset(inside, 1, 0);
    view_draw_pane(view, &view->pane, inside);
    if (page->rows.count)
        return;
    struct rows rows = {0};
    if (page->failure.kind)
        rows_add_text(&rows, ROLE_ERROR, page->failure.message, 0, text.width);
    else if (page->loaded)
        rows_add_text(&rows, ROLE_MUTED, "This session changed no file, as far as its log says.", 0, text.width);
    else
        rows_add_text(&rows, ROLE_MUTED, "Reading the log…", 0, text.width);
    canvas_put_rows(text, &rows);
}

static void step_to(struct view *view, enum diff_row_kind kind, int direction)
{
    const struct diff_rows *rows = &((const struct diff_page *)view->state)->rows;
    for (size_t at = view->pane.cursor + (size_t)direction; at < rows->count; at += (size_t)direction)
        if (rows->items[at].kind == kind) {
            pane_reveal(&view->pane, at, kind == DIFF_ROW_HUNK ? 2 : 0);
            return;
        }
}

static void fold(struct view *view, const struct file_diff *file, bool all)
{
    struct diff_page *page = view->state;
    if (all) {
        folds_release(&page->rows.folds);
        page->rows.all_folded = !page->rows.all_folded;
    } else {
        folds_toggle(&page->rows.folds, hash_text(file->path));
    }
    build_rows(view);
    pane_select(&view->pane, place_of_file(page, file->path));
}

static void copy(struct view *view, const struct diff_row *row)
{
    const struct session_diff *diff = &((const struct diff_page *)view->state)->diff;
    struct buf text = {0};
    const char *what = "the hunk";
    if (row->hunk) {
        hunk_write(diff, row->patch, row->hunk, diff_sink_into(&text));
    } else if (row->kind == DIFF_ROW_LISTED_FILE) {
        session_diff_write(diff, diff_sink_into(&text));
        what = "the whole diff";
    } else {
        file_diff_write(diff, row->file, diff_sink_into(&text));
        what = "the file's diff";
    }
    view_copy(view, what, text.data);
    buf_release(&text);
}

static bool act(struct view *view, enum action action)
{
    const struct diff_row *row = row_under_cursor(view);
    if (!row)
        return false;
    if (action == ACTION_OPEN && row->kind == DIFF_ROW_LISTED_FILE)
        pane_reveal(&view->pane, place_of_file(view->state, row->file->path), 0);
    else if (action == ACTION_NEXT_TURN || action == ACTION_PREVIOUS_TURN)
        step_to(view, DIFF_ROW_HUNK, action == ACTION_NEXT_TURN ? 1 : -1);
    else if (action == ACTION_NEXT_TAB || action == ACTION_PREVIOUS_TAB)
        step_to(view, DIFF_ROW_FILE, action == ACTION_NEXT_TAB ? 1 : -1);
    else if (action == ACTION_FOLD || action == ACTION_FOLD_ALL)
        fold(view, row->file, action == ACTION_FOLD_ALL);
    else if (action == ACTION_COPY)
        copy(view, row);
    else
        return false;
    return true;
}

static const struct hint *current_hints(const struct view *view)
{
    static const struct hint IN_LIST[] = {{ACTION_BACK, "back"},         {ACTION_OPEN, "go to file"},
                                          {ACTION_NEXT_TURN, "hunk"},    {ACTION_NEXT_TAB, "file"},
                                          {ACTION_COPY, "copy all"},     {ACTION_SEARCH, "find"},
                                          {ACTION_FOLD_ALL, "fold all"}, {0}};
    static const struct hint IN_FILE[] = {
        {ACTION_BACK, "back"}, {ACTION_OPEN, "its prompt"}, {ACTION_NEXT_TURN, "hunk"}, {ACTION_NEXT_TAB, "file"},
        {ACTION_COPY, "copy"}, {ACTION_SEARCH, "find"},     {ACTION_FOLD, "fold"},      {0}};
    static const struct hint EMPTY[] = {{ACTION_BACK, "back"}, {0}};
    const struct diff_row *row = row_under_cursor(view);
    if (!row)
        return EMPTY;
    return row->kind == DIFF_ROW_LISTED_FILE ? IN_LIST : IN_FILE;
}

static void open_view(struct view *view, const char *session_id, int turn)
{
    struct diff_page *page = view->state;
    page->session_id = xstrdup(session_id);
    page->first_turn = turn;
    view->pane = (struct pane){.format_row = diff_rows_format, .context = &page->rows, .prose = true, .wide = true};
}

static void close_view(struct view *view)
{
    struct diff_page *page = view->state;
    diff_rows_release(&page->rows);
    session_diff_release(&page->diff);
    free(page->session_id);
    free(page->first_path);
}

const struct view_ops diff_view = {
    .name = "Diff",
    .scopes = SCOPE_SESSION,
    .state_size = sizeof(struct diff_page),
    .current_hints = current_hints,
    .open = open_view,
    .load = load,
    .draw = draw,
    .act = act,
    .close = close_view,
};

void diff_view_open(struct view *view, const char *session_id, int turn, const char *path)
{
    struct view *opened = view_push(view, &diff_view);
    open_view(opened, session_id, turn);
    ((struct diff_page *)opened->state)->first_path = xstrdup(path);
}
