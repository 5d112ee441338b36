/* Every session that touched one file. */
#include "store/query/sessions.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "ui/views/pages/pages.h"
#include "ui/widgets/badges.h"

struct file_page {
    char *path;
    struct session_list sessions;
    LIST(struct session_file) uses; /* one for each session */
};

static void release_page(void *data)
{
    struct file_page *page = data;
    free(page->path);
    session_list_release(&page->sessions);
    LIST_RELEASE(page->uses);
}

static bool read_page(void *data, struct query *query, struct error *err)
{
    struct file_page *page = data;
    bool ok = query_sessions_of_file(query, page->path, &page->sessions, err);
    LIST_EACH (const struct session, session, page->sessions) {
        struct file_list files = {0};
        ok = ok && query_files(query, session, &files, err);
        LIST_ADD(page->uses, (struct session_file){.turn = NO_TURN});
        LIST_EACH (const struct session_file, file, files)
            if (text_equal(file->path, page->path))
                *LIST_LAST(page->uses) =
                    (struct session_file){NULL, file->turn, file->reads, file->edits, file->inferred};
        file_list_release(&files);
    }
    return ok;
}

static void take_page(struct view *view, void *data, const struct error *err)
{
    struct file_page *shown = view->state, *fresh = data, before = *shown;
    if (err) {
        view_complain(view, err);
        return;
    }
    *shown = *fresh;
    *fresh = before;
    view->pane.count = shown->sessions.count;
    line_release(&view->note);
    line_add(&view->note, ROLE_MUTED, number_of((int64_t)shown->sessions.count, "session").text);
}

static void load(struct view *view)
{
    static const struct job_ops READ = {LANE_REPORT, sizeof(struct file_page), read_page, take_page, release_page};
    view_start_job(view, &READ, &(struct file_page){.path = xstrdup(((struct file_page *)view->state)->path)});
}

static void format_row(void *context, size_t index, int width, struct row *out)
{
    const struct file_page *page = context;
    const struct session *session = &page->sessions.items[index];
    const struct session_file *use = &page->uses.items[index];
    out->target = (struct target){.session_id = session->id, .turn = use->turn};
    struct line right = {0};
    line_add_column(&out->line, ROLE_MUTED, time_age(session->updated_ms, time_now()).text, -3);
    if (use->inferred)
        line_add(&out->line, ROLE_WARNING, "  ~  ");
    else
        line_add(&out->line, use->edits ? ROLE_WARNING | STYLE_BOLD : ROLE_MUTED, use->edits ? "  M  " : "  R  ");
    line_add(&out->line, ROLE_TEXT, session->title);
    if (width >= 60 && session->branch) {
        line_add_clipped(&right, ROLE_BRANCH, session->branch, width / 4);
        line_add(&right, ROLE_MUTED, " · ");
    }
    session_add_badges(&right, session->source, session->device, session->archived);
    line_justify(&out->line, &right, width);
}

static void close_view(struct view *view)
{
    release_page(view->state);
}

void file_page_open(struct view *view, const char *path)
{
    static const struct hint HINTS[] = {{ACTION_BACK, "back"}, {ACTION_OPEN, "read"}, {ACTION_COPY, "copy id"}, {0}};
    static const struct view_ops FILE_VIEW = {.name = "File",
                                              .scopes = SCOPE_PAGE,
                                              .state_size = sizeof(struct file_page),
                                              .hints = HINTS,
                                              .load = load,
                                              .close = close_view};
    struct view *page = view_push(view, &FILE_VIEW);
    ((struct file_page *)page->state)->path = xstrdup(path);
    page->pane = (struct pane){.format_row = format_row, .context = page->state};
    line_printf(&page->title, ROLE_FOCUS | STYLE_BOLD, "Sessions that touched %s", path_name(path));
}
