#include "ui/views/session/reader.h"

#include "store/util/text.h"

enum {
    LEAST_RADIUS = 4,
    ROWS_PER_SHORT_TURN = 4,
    ROWS_ABOVE_MATCH = 3
};

struct page_job {
    struct session_reader *reader;
    struct reader_page page;
};

static void add_turn_rule(const struct session_reader *reader, int turn, int width, struct line *line)
{
    const struct session_cost *cost = reader->cost;
    struct line right = {0};
    if (text_equal(cost->session.id, reader->page.session_id) && turn >= 0 && (size_t)turn < cost->turns.count) {
        const struct cost_sum *sum = &cost->turns.items[turn].sum;
        if (sum->billed || sum->estimated)
            line_printf(&right, ROLE_COST, " %s", cost_sum_text(sum).text);
        else if (sum->unpriced)
            line_add(&right, ROLE_MUTED, " cost unknown");
    }
    line_add(line, ROLE_TEXT, " ");
    line_repeat(line, ROLE_BORDER, "─", width - line->cells - right.cells);
    line_append(line, &right);
    line_release(&right);
}

static void format_row(void *context, size_t index, int width, struct row *out)
{
    const struct session_reader *reader = context;
    const struct row *row = &reader->page.rows.items[index];
    *out = (struct row){.target = row->target, .rest = row->rest};
    line_append(&out->line, &row->line);
    if (row->target.kind == PIECE_HEADING && row->rest == REST_HERE)
        add_turn_rule(reader, row->target.turn, width, &out->line);
}

void reader_init(struct session_reader *reader, struct view *view, const struct session_cost *cost)
{
    *reader = (struct session_reader){.view = view, .cost = cost, .call = NO_CALL};
    reader->pane = (struct pane){.format_row = format_row, .context = reader, .prose = true};
}

int reader_turn(const struct session_reader *reader)
{
    return MAX(pane_target(&reader->pane).turn, 0);
}

const struct call *reader_call(const struct session_reader *reader)
{
    struct target target = pane_target(&reader->pane);
    if (target.kind == PIECE_CALL || target.kind == PIECE_OUTPUT)
        LIST_EACH (const struct call, call, reader->page.history.calls)
            if (call->number == target.item)
                return call;
    return NULL;
}

static bool is_same_piece(const struct target *a, const struct target *b)
{
    return a->turn == b->turn && a->kind == b->kind && a->item == b->item;
}

static size_t first_row_of(const struct rows *rows, int turn)
{
    size_t index = 0;
    while (turn > 0 && index + 1 < rows->count && rows->items[index].target.turn < turn)
        index++;
    return index;
}

/* The row of `fresh` that shows what this row of `old` does. */
static size_t same_place(const struct rows *old, size_t index, const struct rows *fresh)
{
    if (index >= old->count)
        return 0;
    const struct target *target = &old->items[index].target;
    size_t offset = 0, start = first_row_of(fresh, target->turn);
    while (offset < index && is_same_piece(&old->items[index - offset - 1].target, target))
        offset++;
    for (size_t at = start; at < fresh->count; at++)
        if (is_same_piece(&fresh->items[at].target, target)) {
            while (offset-- && at + 1 < fresh->count && is_same_piece(&fresh->items[at + 1].target, target))
                at++;
            return at;
        }
    return start;
}

static bool select_match(struct session_reader *reader, size_t from, int direction)
{
    const struct rows *rows = &reader->page.rows;
    for (size_t index = from; index < rows->count; index += (size_t)direction)
        if (line_has_match(&rows->items[index].line)) {
            bool shows = index >= reader->pane.top && index + 1 < reader->pane.top + (size_t)reader->pane.area.height;
            pane_reveal(&reader->pane, index, shows ? (int)(index - reader->pane.top) : ROWS_ABOVE_MATCH);
            return true;
        }
    return false;
}

static size_t matched_bytes(const struct line *line)
{
    size_t bytes = 0, start = 0;
    LIST_EACH (const struct stretch, stretch, line->stretches) {
        if (stretch->style == ROLE_MATCH)
            bytes += stretch->end - start;
        start = stretch->end;
    }
    return bytes;
}

static bool select_match_in_call(struct session_reader *reader, int call)
{
    const struct rows *rows = &reader->page.rows;
    size_t best = 0, most = 0;
    for (size_t index = 0; index < rows->count; index++) {
        const struct row *row = &rows->items[index];
        if (row->target.kind == PIECE_OUTPUT && row->target.item == call && matched_bytes(&row->line) > most) {
            most = matched_bytes(&row->line);
            best = index;
        }
    }
    return most && select_match(reader, best, 1);
}

static void reach_goal(struct session_reader *reader)
{
    const struct reader_page *page = &reader->page;
    size_t start = first_row_of(&page->rows, page->turn);
    pane_reveal(&reader->pane, page->goal == GOAL_END ? page->rows.count : start, 0);
    if (page->goal == GOAL_MATCH && select_match_in_call(reader, page->call))
        return;
    if (page->goal == GOAL_MATCH || page->goal == GOAL_NEXT_MATCH)
        select_match(reader, start, 1);
    else if (page->goal == GOAL_PREVIOUS_MATCH)
        select_match(reader, first_row_of(&page->rows, page->turn + 1), -1);
}

static void show_failure(struct reader_page *page, const struct error *err)
{
    rows_release(&page->rows);
    rows_add_text(&page->rows, ROLE_ERROR, err->message, 0, page->width);
}

static void size_pane(struct pane *pane, const struct reader_page *page)
{
    size_t rows_per_turn = page->rows.count / (size_t)MAX(page->end - page->first, 1);
    pane->count = page->rows.count;
    pane->unread_above = rows_per_turn * (size_t)page->first;
    pane->unread_below = rows_per_turn * (size_t)MAX(page->history.session.turn_count - page->end, 0);
}

static bool is_at_end(const struct session_reader *reader)
{
    const struct reader_page *page = &reader->page;
    for (size_t index = reader->pane.cursor + 1; index < page->rows.count; index++)
        if (page->rows.items[index].rest == REST_HERE)
            return false;
    return page->end >= page->history.session.turn_count;
}

static size_t rows_of_last_turn(const struct reader_page *page)
{
    return page->rows.count - first_row_of(&page->rows, page->end - 1);
}

static bool has_grown(const struct reader_page *old, const struct reader_page *fresh)
{
    return text_equal(old->session_id, fresh->session_id) &&
           (fresh->history.session.turn_count > old->history.session.turn_count ||
            rows_of_last_turn(fresh) > rows_of_last_turn(old));
}

static void take_page(struct view *view, void *data, const struct error *err)
{
    struct page_job *job = data;
    struct session_reader *reader = job->reader;
    reader->goal = GOAL_KEEP;
    if (job->page.no_match) {
        view_say(view, "No match in this session's turns");
        reader_reload(reader);
        return;
    }
    if (err)
        show_failure(&job->page, err);
    /* Some clients, such as VS Code, give no sign of running but that their log grows. */
    bool grew = reader->may_have_grown && has_grown(&reader->page, &job->page);
    reader->may_have_grown = false;
    if (job->page.goal == GOAL_KEEP && (reader->follows || grew) && is_at_end(reader)) {
        job->page.goal = GOAL_END;
        /* More turns came than a page holds. */
        if (!err && job->page.end < job->page.history.session.turn_count) {
            reader->goal = GOAL_END;
            reader_reload(reader);
            return;
        }
    }
    size_t cursor = same_place(&reader->page.rows, reader->pane.cursor, &job->page.rows);
    int above = (int)(reader->pane.cursor - reader->pane.top);
    /* A pane that shows the session's start goes on doing so, for a new note to be seen. */
    if (!reader->pane.top && !reader->page.first)
        above = (int)cursor;
    reader_page_release(&reader->page);
    reader->page = job->page;
    job->page = (struct reader_page){0};
    size_pane(&reader->pane, &reader->page);
    if (reader->page.goal == GOAL_KEEP)
        pane_reveal(&reader->pane, cursor, above);
    else
        reach_goal(reader);
}

static bool read_page(void *data, struct query *query, struct error *err)
{
    return reader_page_read(&((struct page_job *)data)->page, query, err);
}

static void release_page(void *data)
{
    reader_page_release(&((struct page_job *)data)->page);
}

static const struct job_ops READ_PAGE = {LANE_READER, sizeof(struct page_job), read_page, take_page, release_page};

static int radius_of(const struct session_reader *reader)
{
    return MAX(reader->pane.area.height / ROWS_PER_SHORT_TURN, LEAST_RADIUS) * 2;
}

static bool is_running(const struct session_reader *reader)
{
    return roll_call_find(view_roll_call(reader->view), reader->session_id) != NULL;
}

void reader_reload(struct session_reader *reader)
{
    /* It has no width until it has been placed. */
    if (!reader->session_id || !reader->pane.area.width)
        return;
    reader->width = pane_width(&reader->pane);
    struct reader_page page = {.session_id = xstrdup(reader->session_id),
                               .sought = xstrdup(text_or(reader->find, reader->search)),
                               .seeks_all = reader->find != NULL,
                               .goal = reader->goal,
                               .turn = reader->goal == GOAL_KEEP ? reader_turn(reader) : reader->turn,
                               .call = reader->call,
                               .radius = radius_of(reader),
                               .width = reader->width,
                               .raw = reader->raw,
                               .is_running = is_running(reader),
                               .folds = folds_copy(&reader->folds)};
    view_start_job(reader->view, &READ_PAGE, &(struct page_job){reader, page});
}

void reader_catch_up(struct session_reader *reader)
{
    reader->may_have_grown = true;
    reader_reload(reader);
}

static void go(struct session_reader *reader, enum goal goal, int turn)
{
    reader->goal = goal;
    reader->turn = turn;
    reader_reload(reader);
}

void reader_show(struct session_reader *reader, const char *session_id, int turn, const char *search)
{
    bool same_session = text_equal(session_id, reader->session_id);
    xreplace(&reader->session_id, session_id);
    xreplace(&reader->search, search);
    xreplace(&reader->find, NULL);
    reader->call = NO_CALL;
    if (!same_session) {
        folds_release(&reader->folds);
        reader->follows = is_running(reader);
    }
    if (!session_id) {
        view_cancel_job(reader->view, &READ_PAGE);
        reader_page_release(&reader->page);
        pane_release(&reader->pane);
    } else if (same_session && turn == NO_TURN) {
        reader_reload(reader);
    } else if (reader->follows && turn == NO_TURN) {
        go(reader, GOAL_END, 0);
    } else {
        go(reader, search && turn != NO_TURN ? GOAL_MATCH : GOAL_TURN, MAX(turn, 0));
    }
}

void reader_show_call(struct session_reader *reader, int call)
{
    reader->call = call;
    go(reader, GOAL_MATCH, reader->turn);
}

void reader_update(struct session_reader *reader)
{
    const struct reader_page *page = &reader->page;
    /* The session may have been opened a moment before it was seen to run. */
    if (!reader->follows && is_running(reader)) {
        reader->follows = true;
        if (!view_is_touched(reader->view) && !reader->search)
            go(reader, GOAL_END, 0);
    }
    int turn = reader_turn(reader), near = page->radius / 2;
    bool at_edge = (page->first > 0 && turn < page->first + near) ||
                   (page->end < page->history.session.turn_count && turn >= page->end - near);
    bool is_outdated = page->session_id && page->is_running != is_running(reader);
    if (reader->width != pane_width(&reader->pane) ||
        ((is_outdated || (at_edge && turn != page->turn)) && !view_job_pending(reader->view, &READ_PAGE)))
        reader_reload(reader);
}

void reader_find(struct session_reader *reader, const char *text)
{
    xreplace(&reader->find, text_is_blank(text) ? NULL : text);
    go(reader, reader->find ? GOAL_NEXT_MATCH : GOAL_KEEP, reader_turn(reader));
}

static void step_turn(struct session_reader *reader, int direction)
{
    const struct reader_page *page = &reader->page;
    bool waiting = reader->goal == GOAL_TURN;
    int turn = waiting ? reader->turn : reader_turn(reader);
    bool at_start = waiting || reader->pane.cursor <= first_row_of(&page->rows, turn) ||
                    pane_target(&reader->pane).kind == PIECE_HEADING;
    turn = MAX(turn + (direction > 0 || at_start ? direction : 0), 0);
    if (!waiting && turn >= page->history.session.turn_count)
        pane_move(&reader->pane, ACTION_BOTTOM);
    else if (!waiting && turn >= page->first && turn < page->end)
        pane_reveal(&reader->pane, first_row_of(&page->rows, turn), 0);
    else
        go(reader, GOAL_TURN, turn);
}

static void step_match(struct session_reader *reader, int direction)
{
    if (!reader->find && !reader->search)
        view_say(reader->view, "Press %s to search first", view_key(reader->view, ACTION_SEARCH).text);
    else if (!select_match(reader, reader->pane.cursor + (size_t)direction, direction))
        go(reader, direction > 0 ? GOAL_NEXT_MATCH : GOAL_PREVIOUS_MATCH,
           direction > 0 ? reader->page.end : reader->page.first - 1);
}

bool reader_jump(struct session_reader *reader, enum action action)
{
    if (action == ACTION_NEXT_TURN || action == ACTION_PREVIOUS_TURN) {
        step_turn(reader, action == ACTION_NEXT_TURN ? 1 : -1);
    } else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH) {
        step_match(reader, action == ACTION_NEXT_MATCH ? 1 : -1);
    } else if (action == ACTION_RAW) {
        reader->raw = !reader->raw;
        view_say(reader->view, reader->raw ? "Showing replies as they were written" : "Showing replies rendered");
        reader_reload(reader);
    } else {
        return false;
    }
    return true;
}

/* Folding takes away the rows below a piece's first, so the cursor goes up to that. */
static void toggle(struct session_reader *reader, enum piece piece, int item)
{
    const struct rows *rows = &reader->page.rows;
    size_t index = 0;
    while (index < rows->count &&
           (rows->items[index].target.kind != (int)piece || rows->items[index].target.item != item))
        index++;
    if (index == rows->count)
        return;
    pane_select(&reader->pane, index);
    reader->may_have_grown = false; /* the rows of what unfolds are no news */
    folds_toggle(&reader->folds, transcript_fold_key(piece, item));
    reader_reload(reader);
}

static void copy(struct session_reader *reader, const struct target *target)
{
    static const char *const NAMES[] = {[PIECE_NONE] = "",
                                        [PIECE_NOTE] = "the note",
                                        [PIECE_HEADING] = "the prompt",
                                        [PIECE_PROMPT] = "the prompt",
                                        [PIECE_REPLY] = "the reply",
                                        [PIECE_CODE] = "the code",
                                        [PIECE_OUTPUT] = "this part of the tool call",
                                        [PIECE_RUN] = "",
                                        [PIECE_CALL] = "the command or path",
                                        [PIECE_THOUGHT] = "the reasoning",
                                        [PIECE_CHECKPOINT] = "the checkpoint"};
    view_copy(reader->view, NAMES[target->kind], target->text);
}

bool reader_act(struct session_reader *reader, enum action action)
{
    struct target target = pane_target(&reader->pane);
    bool folds = action == ACTION_OPEN || action == ACTION_FOLD;
    if (folds && target.kind >= PIECE_OUTPUT)
        toggle(reader, target.kind == PIECE_OUTPUT ? PIECE_CALL : (enum piece)target.kind, target.item);
    else if (action == ACTION_FOLD)
        pane_move(&reader->pane, ACTION_PAGE_DOWN);
    else if (action == ACTION_FOLD_ALL)
        toggle(reader, PIECE_HEADING, reader_turn(reader));
    else if (action == ACTION_COPY)
        copy(reader, &target);
    else if (action == ACTION_TOP && (reader->page.first > 0 || reader->goal != GOAL_KEEP))
        go(reader, GOAL_TURN, 0);
    else if (action == ACTION_BOTTOM &&
             (reader->page.end < reader->page.history.session.turn_count || reader->goal != GOAL_KEEP))
        go(reader, GOAL_END, 0);
    else if (action == ACTION_BACK && reader->find)
        reader_find(reader, NULL);
    else
        return false;
    return true;
}

void reader_release(struct session_reader *reader)
{
    reader_page_release(&reader->page);
    folds_release(&reader->folds);
    free(reader->session_id);
    free(reader->search);
    free(reader->find);
}
