/* The standup. It is drawn from the index at once, then again with what git and gh add. */
#include "store/report/standup/standup_text.h"
#include "store/util/number.h"
#include "store/util/text.h"
#include "ui/views/reports/period.h"

#include <inttypes.h>
#include <string.h>

enum {
    INDENT = 2,
    LABEL_CELLS = 9,
    WIDEST = 116, /* further right, a repository no longer reads as its title's */
};

/* What a row belongs to. */
enum {
    ROW_OF_NOTHING,
    ROW_OF_ITEM,
    ROW_OF_CLOSING,
};

struct standup_state {
    struct period period;
    struct standup standup;
    bool loaded, unfolded;
    enum standup_format format;
    struct map left_out;
    char *failure, *gh_notice;
};

struct standup_job {
    struct standup_request request;
    struct standup standup;
};

static int64_t default_since(const struct view *view)
{
    return standup_default_since(view_filter(view).until_ms, time_now());
}

static bool run_job(void *data, struct query *query, struct error *err)
{
    struct standup_job *job = data;
    return standup_build(query, &job->request, &job->standup, err);
}

static void release_job(void *data)
{
    standup_release(&((struct standup_job *)data)->standup);
}

static void take_standup(struct view *view, void *data, const struct error *err);
static void take_gh_answers(struct view *view, void *data, const struct error *err);

static const struct job_ops READ = {LANE_REPORT, sizeof(struct standup_job), run_job, take_standup, release_job};
static const struct job_ops ASK_GH = {LANE_SLOW, sizeof(struct standup_job), run_job, take_gh_answers, release_job};

static void take_standup(struct view *view, void *data, const struct error *err)
{
    struct standup_state *state = view->state;
    struct standup_job *job = data;
    standup_release(&state->standup);
    state->standup = job->standup;
    job->standup = (struct standup){0};
    state->loaded = true;
    xreplace(&state->failure, err ? err->message : NULL);
    view_invalidate(view);

    struct standup_job next = {.request = job->request};
    if (err || !state->standup.items.count)
        return;
    next.request.depth = job->request.depth == ASK_NOBODY ? ASK_GIT : ASK_GIT_AND_GH;
    if (job->request.depth == ASK_NOBODY)
        view_start_job(view, &READ, &next);
    else if (state->standup.gh_could_add && !state->gh_notice && !view_job_pending(view, &ASK_GH))
        view_start_job(view, &ASK_GH, &next);
}

static void load(struct view *view)
{
    struct standup_state *state = view->state;
    struct standup_request request = {.filter = period_filter(&state->period, view, default_since(view)),
                                      .now_ms = time_now(),
                                      /* Once a report shows, one without git's word would only make it flicker. */
                                      .depth = state->standup.items.count ? ASK_GIT : ASK_NOBODY};
    request.filter.since_ms = MAX(request.filter.since_ms, 1);

    view_start_job(view, &READ, &(struct standup_job){.request = request});
}

/* The window may have changed meanwhile, so the answers are taken from the cache by a new report. After a failure gh is
 * left alone until the view is entered again. */
static void take_gh_answers(struct view *view, void *data, const struct error *err)
{
    struct standup_state *state = view->state;
    const struct standup *standup = &((struct standup_job *)data)->standup;
    xreplace(&state->gh_notice, err ? err->message : standup->pr_notice);
    load(view);
}

static void lead_to(struct rows *rows, struct standup_place place)
{
    rows->target.session_id = place.session_id;
    rows->target.turn = place.turn;
    rows->rest = REST_HERE;
}

static struct standup_style style_of(const struct standup_state *state)
{
    return (struct standup_style){.format = state->format, .left_out = &state->left_out};
}

static bool is_left_out(const struct standup_state *state, uint64_t key)
{
    struct standup_style style = style_of(state);
    return standup_leaves_out(&style, key);
}

static void begin_item(struct rows *rows, const struct standup *standup, const struct standup_item *item)
{
    rows->target = (struct target){.kind = ROW_OF_ITEM, .item = (int)(item - standup->items.items)};
    lead_to(rows, item->start);
}

/* What was left out keeps one row, to be taken back from. */
static void add_left_out(struct rows *rows, const char *text, int indent, int width)
{
    struct line *line = rows_add(rows), mark = {0};
    line_pad(line, indent);
    line_add(line, ROLE_MUTED, text);
    line_add(&mark, ROLE_WARNING, "left out");
    line_justify(line, &mark, width);
}

static void add_heading(struct rows *rows, unsigned style, const char *heading, size_t count)
{
    rows_add_gap(rows);
    rows->target = (struct target){0};
    rows->rest = REST_NEVER;
    struct line *line = rows_add(rows);
    line_add(line, style | STYLE_BOLD, heading);
    line_printf(line, ROLE_MUTED, "  %zu", count);
}

static void add_title(struct rows *rows, const char *title, const char *repository, const char *branch, int width)
{
    struct line *line = rows_add(rows), where = {0};
    line_add(line, ROLE_TITLE, title);
    line_add(&where, repository ? ROLE_REPOSITORY : ROLE_MUTED, text_or(repository, "Other"));
    line_add_fact(&where, ROLE_BRANCH, branch);
    line_clip(&where, MAX(width / 2, width - line->cells - 1));
    line_justify(line, &where, width);
}

static struct line labelled(const char *label)
{
    struct line line = {0};
    line_pad(&line, INDENT);
    line_add_column(&line, ROLE_MUTED, label, LABEL_CELLS);
    return line;
}

static void add_prs(struct rows *rows, const struct standup_item *item, int width)
{
    static const unsigned STYLES[] = {[PR_UNKNOWN] = ROLE_MUTED,
                                      [PR_OPEN] = ROLE_GOOD,
                                      [PR_DRAFT] = ROLE_WARNING,
                                      [PR_MERGED] = ROLE_BRANCH,
                                      [PR_CLOSED] = ROLE_ERROR};
    LIST_EACH (const struct standup_pr, entry, item->prs) {
        const struct pull_request *pr = &entry->pr;
        struct line line = labelled("PR");
        line_printf(&line, ROLE_TEXT, "#%" PRId64 " ", pr->number);
        line_add(&line, STYLES[pr->state], pr->state == PR_UNKNOWN ? "state unknown" : PR_STATE_NAMES[pr->state]);
        line_add_fact(&line, ROLE_MUTED, pr->url);
        lead_to(rows, entry->place);
        rows_wrap(rows, &line, INDENT + LABEL_CELLS, width);
    }
}

static void add_issues(struct rows *rows, const struct standup_item *item, int width)
{
    LIST_EACH (const struct standup_issue, issue, item->issues) {
        struct line line = labelled("Issue");
        line_printf(&line, ROLE_TEXT, "#%" PRId64, issue->number);
        line_add_fact(&line, ROLE_MUTED, issue->url);
        lead_to(rows, issue->place);
        rows_wrap(rows, &line, INDENT + LABEL_CELLS, width);
    }
}

static void add_item(struct rows *rows, const struct standup_item *item, int64_t now_ms, int width)
{
    add_title(rows, item->title, item->repository, item->branch, width);

    struct line status = {0}, when = {0};
    line_pad(&status, INDENT);
    line_add(&status, item->done ? ROLE_GOOD : ROLE_WARNING, item->status);
    line_add(&when, ROLE_MUTED, item->lacks_pr ? "No PR found" : NULL);
    line_add_fact(&when, ROLE_MUTED,
                  item->sessions.count > 1 ? number_of((int64_t)item->sessions.count, "session").text : NULL);
    line_add_fact(&when, ROLE_MUTED, time_age(item->updated_ms, now_ms).text);
    line_clip(&when, MAX(width - status.cells - 2, 0));
    line_justify(&status, &when, width);
    rows->rest = REST_ABOVE;
    *rows_add(rows) = status;

    struct line reason = labelled("Why");
    line_add(&reason, ROLE_TEXT, item->reason);
    lead_to(rows, item->evidence);
    rows_wrap(rows, &reason, INDENT + LABEL_CELLS, width);
    if (item->key_files.count) {
        struct line files = labelled("Files");
        for (size_t i = 0; i < item->key_files.count; i++) {
            line_printf(&files, ROLE_TEXT, "%s%s", i ? ", " : "", item->key_files.items[i]);
            if (strings_contain(&item->inferred_files, item->key_files.items[i]))
                line_add(&files, ROLE_MUTED, " (inferred)");
        }
        lead_to(rows, item->edits);
        rows_wrap(rows, &files, INDENT + LABEL_CELLS, width);
    }
    add_prs(rows, item, width);
    add_issues(rows, item, width);
}

static void add_loose_end(struct rows *rows, const struct standup_item *item, const struct loose_end *end, int width)
{
    struct arena scratch = {0};
    lead_to(rows, (struct standup_place){end->session_id, end->ending.turn});
    add_title(rows, item->title, item->repository, NULL, width);
    struct line line = {0};
    line_pad(&line, INDENT);
    line_add(&line, end->ending.kind <= ENDING_TESTS_FAILING ? ROLE_ERROR : ROLE_WARNING,
             loose_end_label(&end->ending, &scratch));
    line_add_fact(&line, ROLE_TEXT, end->ending.detail);
    rows->rest = REST_ABOVE;
    rows_wrap(rows, &line, INDENT, width);
    arena_release(&scratch);
}

static void add_nothing(struct view *view, struct rows *rows, int width)
{
    const struct standup_state *state = view->state;
    struct arena scratch = {0};
    rows->rest = REST_NEVER;
    rows_add(rows);
    if (state->failure)
        rows_add_text(rows, ROLE_ERROR, state->failure, 1, width);
    else
        rows_add_text(rows, ROLE_TITLE, standup_empty_message(&state->standup, &scratch), 1, width);
    if (state->standup.last_active_ms)
        line_printf(rows_add(rows), ROLE_MUTED, " Press %s to show it.", view_key(view, ACTION_WIDEN).text);
    arena_release(&scratch);
}

static void add_loose_ends(struct rows *rows, const struct standup_state *state, int width)
{
    const struct standup *standup = &state->standup;
    size_t count = 0;
    LIST_EACH (const struct standup_item, item, standup->items)
        count += is_left_out(state, item->key) ? 0 : item->loose_end_count;
    if (count)
        add_heading(rows, ROLE_ERROR, "! Loose ends", count);
    LIST_EACH (const struct standup_item, item, standup->items)
        for (size_t i = 0; i < item->loose_end_count && !is_left_out(state, item->key); i++) {
            rows_add_gap(rows);
            begin_item(rows, standup, item);
            add_loose_end(rows, item, &standup->loose_ends.items[item->first_loose_end + i], width);
        }
}

static void add_full_items(struct rows *rows, const struct standup_state *state, int width)
{
    const struct standup *standup = &state->standup;
    size_t done = 0;
    while (done < standup->listed && standup->items.items[done].done)
        done++;
    for (size_t i = 0; i < standup->listed; i++) {
        const struct standup_item *item = &standup->items.items[i];
        if (i == done)
            add_heading(rows, ROLE_WARNING, "● In Progress", standup->listed - done);
        else if (i == 0)
            add_heading(rows, ROLE_GOOD, "✓ Done", done);
        rows_add_gap(rows);
        begin_item(rows, standup, item);
        if (is_left_out(state, item->key))
            add_left_out(rows, item->title, 0, width);
        else
            add_item(rows, item, standup->now_ms, width);
    }
    add_loose_ends(rows, state, width);
}

/* Each as it will be copied. */
static void add_short_items(struct rows *rows, const struct standup_state *state, int width)
{
    struct arena scratch = {0};
    struct standup_lines lines = {0};
    standup_short_lines(&state->standup, &(struct standup_style){.format = state->format}, &scratch, &lines);
    LIST_EACH (const struct standup_line, entry, lines) {
        if (!entry->item) {
            rows->target = (struct target){0};
            rows->rest = REST_NEVER;
            line_add(rows_add(rows), ROLE_REPOSITORY | STYLE_BOLD, entry->text);
            continue;
        }
        begin_item(rows, &state->standup, entry->item);
        int indent = (int)strspn(entry->text, " ") + INDENT;
        if (is_left_out(state, entry->item->key)) {
            add_left_out(rows, entry->item->title, indent, width);
            continue;
        }
        struct line line = {0};
        line_add(&line, ROLE_TEXT, entry->text);
        rows_wrap(rows, &line, indent, width);
    }
    LIST_RELEASE(lines);
    arena_release(&scratch);
}

static void add_closing(struct view *view, struct rows *rows, int width)
{
    const struct standup_state *state = view->state;
    const struct standup *standup = &state->standup;
    struct arena scratch = {0};
    const char *words = standup_closing_words(standup, &scratch);
    /* With nothing else to show, there is no need to fold. */
    bool unfolded = state->unfolded != !standup->listed;
    rows_add_gap(rows);
    rows->target = (struct target){.kind = ROW_OF_CLOSING};
    rows->rest = REST_HERE;
    const char *heading = arena_printf(&scratch, "%s %s", unfolded ? "▾" : "▸", words);
    if (is_left_out(state, STANDUP_CLOSING_KEY))
        add_left_out(rows, heading, 0, width);
    else
        line_add(rows_add(rows), ROLE_MUTED, heading);
    for (size_t i = standup->listed; unfolded && i < standup->items.count; i++) {
        const struct standup_item *item = &standup->items.items[i];
        lead_to(rows, item->start);
        add_title(rows, arena_printf(&scratch, "  %s", item->title), item->repository, item->branch, width);
    }
    arena_release(&scratch);
}

static void layout(struct view *view, struct rows *rows, int width)
{
    const struct standup_state *state = view->state;
    const struct standup *standup = &state->standup;
    line_release(&view->note);
    line_add_clipped(&view->note, ROLE_MUTED, view_job_pending(view, &ASK_GH) ? "asking gh" ELLIPSIS : state->gh_notice,
                     width / 2);
    line_add_fact(&view->note, ROLE_ACCENT, state->format == STANDUP_FULL ? NULL : STANDUP_FORMAT_NAMES[state->format]);
    line_add_fact(&view->note, ROLE_ACCENT, period_name(&state->period, view, default_since(view)).text);
    if (state->loaded && !standup->items.count)
        add_nothing(view, rows, MIN(width, WIDEST));
    else if (state->format == STANDUP_FULL)
        add_full_items(rows, state, MIN(width, WIDEST));
    else
        add_short_items(rows, state, width);
    if (standup->listed < standup->items.count)
        add_closing(view, rows, MIN(width, WIDEST));
}

static void copy(struct view *view)
{
    static const char *const NAMES_OF_COPIES[] = {[STANDUP_FULL] = "the standup",
                                                  [STANDUP_SHORT] = "the short standup",
                                                  [STANDUP_SLACK] = "the standup for Slack"};
    const struct standup_state *state = view->state;
    struct standup_style style = style_of(state);
    struct buf text = {0};
    if (state->loaded && !state->failure)
        standup_add_text(&state->standup, &style, &text);
    view_copy(view, NAMES_OF_COPIES[state->format], buf_text(&text));
    buf_release(&text);
}

/* Lays the rows out anew, with the cursor on the first of what it was on. */
static void lay_out_around(struct view *view, struct target target)
{
    struct rows *rows = &view->pane.rows;
    rows_release(rows);
    layout(view, rows, pane_width(&view->pane));
    LIST_EACH (const struct row, row, *rows)
        if (row->rest == REST_HERE && row->target.kind == target.kind && row->target.item == target.item) {
            pane_select(&view->pane, (size_t)(row - rows->items));
            return;
        }
}

static void leave_out(struct view *view, struct target target)
{
    struct standup_state *state = view->state;
    if (target.kind == ROW_OF_NOTHING)
        return;
    uint64_t key = target.kind == ROW_OF_ITEM ? state->standup.items.items[target.item].key : STANDUP_CLOSING_KEY;
    map_put(&state->left_out, key, !is_left_out(state, key));
}

/* Widens an empty standup as far as the last day with work. */
static void show_last_day(struct view *view)
{
    struct standup_state *state = view->state;
    int64_t end_ms = period_start(&state->period, view, 0);
    state->period.days = (int)((end_ms - time_local_day(state->standup.last_active_ms, 0) + DAY_MS - 1) / DAY_MS);
    state->standup.last_active_ms = 0;
    load(view);
}

static bool act(struct view *view, enum action action)
{
    struct standup_state *state = view->state;
    struct target target = pane_target(&view->pane);
    bool is_on_closing = target.kind == ROW_OF_CLOSING && !target.session_id;
    if (action == ACTION_COPY) {
        copy(view);
        return true;
    }
    if (action == ACTION_WIDEN && state->standup.last_active_ms) {
        show_last_day(view);
        return true;
    }
    if (action == ACTION_FORMAT)
        state->format = (enum standup_format)((state->format + 1) % STANDUP_FORMAT_COUNT);
    else if (action == ACTION_LEAVE_OUT)
        leave_out(view, target);
    else if (action == ACTION_FOLD || (action == ACTION_OPEN && is_on_closing))
        state->unfolded = !state->unfolded;
    else
        return period_act(&state->period, view, default_since(view), action);
    lay_out_around(view, target);
    return true;
}

/* Time has passed, and a branch may have been merged, since it last showed. */
static void enter(struct view *view)
{
    struct standup_state *state = view->state;
    xreplace(&state->gh_notice, NULL);
    struct error err;
    if (state->loaded)
        load(view);
    else if (!standup_default_format(view_settings(view), &state->format, &err))
        view_complain(view, &err);
}

static void close_view(struct view *view)
{
    struct standup_state *state = view->state;
    standup_release(&state->standup);
    map_release(&state->left_out);
    free(state->failure);
    free(state->gh_notice);
}

const struct view_ops standup_view = {
    .name = "Standup",
    .scopes = SCOPE_STANDUP,
    .state_size = sizeof(struct standup_state),
    .hints = (const struct hint[]){{ACTION_COPY, "copy"},
                                   {ACTION_FORMAT, "format"},
                                   {ACTION_LEAVE_OUT, "leave out"},
                                   {ACTION_OPEN, "open"},
                                   {ACTION_WIDEN, "wider"},
                                   {ACTION_NARROW, "narrower"},
                                   {ACTION_AGENT, "agent"},
                                   {ACTION_HERE, "this repo"},
                                   {0}},
    .enter = enter,
    .load = load,
    .layout = layout,
    .act = act,
    .close = close_view,
};
