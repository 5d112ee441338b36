/* The tags, with how many sessions have each. */
#include "store/query/tags.h"
#include "store/util/number.h"
#include "ui/views/pages/pages.h"

enum {
    TAG_COLUMN = 28,
    COUNT_COLUMN = 14
};

struct tags_job {
    struct filter filter;
    struct tag_counts counts;
};

static bool read_tags(void *data, struct query *query, struct error *err)
{
    struct tags_job *job = data;
    return query_tag_counts(query, &job->filter, &job->counts, err);
}

static void take_tags(struct view *view, void *data, const struct error *err)
{
    struct tag_counts *shown = view->state, *fresh = &((struct tags_job *)data)->counts, before = *shown;
    *shown = *fresh;
    *fresh = before;
    if (err)
        view_complain(view, err);
    view_invalidate(view);
}

static void release_tags(void *data)
{
    tag_counts_release(&((struct tags_job *)data)->counts);
}

static const struct job_ops READ = {LANE_REPORT, sizeof(struct tags_job), read_tags, take_tags, release_tags};

static void load(struct view *view)
{
    view_start_job(view, &READ, &(struct tags_job){.filter = view_filter(view)});
}

static void layout(struct view *view, struct rows *rows, int width)
{
    const struct tag_counts *counts = view->state;
    int tag_cells = MIN(TAG_COLUMN, width / 2);
    LIST_EACH (const struct tag_count, count, *counts) {
        rows->target.text = count->tag;
        struct line *line = rows_add(rows);
        line_add(line, ROLE_TAG, "#");
        line_add_column(line, ROLE_TAG, count->tag, tag_cells);
        line_add_column(line, ROLE_TEXT, number_of(count->sessions, "session").text, COUNT_COLUMN);
        line_add_bar(line, ROLE_CHART, (double)count->sessions / (double)MAX(counts->items[0].sessions, 1),
                     MIN(width - line->cells, TAG_COLUMN));
    }
    rows->rest = REST_NEVER;
    if (!counts->count && !view_job_pending(view, &READ))
        line_printf(rows_add(rows), ROLE_MUTED, "No tags yet. Press %s on a session to tag it.",
                    view_key(view, ACTION_TAG).text);
}

static bool act(struct view *view, enum action action)
{
    const char *tag = pane_target(&view->pane).text;
    if (action == ACTION_COPY) {
        view_copy(view, "the tag", tag);
    } else if (action == ACTION_OPEN && tag) {
        struct buf search = {0};
        pattern_add_filter(&search, "tag", tag);
        view_search_sessions(view, buf_text(&search));
        buf_release(&search);
    } else {
        return false;
    }
    return true;
}

static void close_view(struct view *view)
{
    tag_counts_release(view->state);
}

static const struct hint HINTS[] = {{ACTION_BACK, "back"}, {ACTION_OPEN, "its sessions"}, {ACTION_SEARCH, "find"}, {0}};

const struct view_ops tags_view = {.name = "Tags",
                                   .scopes = SCOPE_PAGE,
                                   .state_size = sizeof(struct tag_counts),
                                   .hints = HINTS,
                                   .load = load,
                                   .layout = layout,
                                   .act = act,
                                   .close = close_view};
