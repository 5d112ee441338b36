/* A commit, as git shows it. */
#include "store/git/git.h"
#include "store/util/text.h"
#include "ui/views/pages/pages.h"

#include <string.h>

enum {
    LONGEST_SHOWN = 2 * 1000 * 1000
};

struct commit_job {
    char *folder, *hash;
    struct buf text;
    struct rows rows;
};

static bool take_output(void *context, const char *bytes, size_t length)
{
    struct buf *text = context;
    buf_add(text, bytes, length);
    return text->length < LONGEST_SHOWN;
}

static void lay_out(const char *text, struct rows *rows)
{
    bool in_diff = false, in_file_heading = false;
    const char *start;
    for (size_t length; text_next_line(&text, &start, &length);) {
        in_file_heading = text_starts_with(start, "diff --") || (in_file_heading && *start != '@');
        in_diff |= in_file_heading;
        unsigned style = in_file_heading ? ROLE_TITLE
                         : in_diff       ? role_of_diff_line(start)
                         : rows->count   ? ROLE_TEXT
                                         : ROLE_WARNING;
        line_add_bytes(rows_add(rows), style, start, length);
    }
}

static bool read_commit(void *data, struct query *query, struct error *err)
{
    struct commit_job *job = data;
    const char *const args[] = {"show",   "--no-color", "--no-ext-diff",   "--no-textconv",    "--no-show-signature",
                                "--stat", "--patch",    "--format=medium", "--end-of-options", job->hash,
                                "--",     NULL};
    struct process git = {.cancel = query_cancel_flag(query), .on_output = take_output, .context = &job->text};
    bool ok = git_run(job->folder, args, &git, err) &&
              (job->text.length ||
               error_set(err, ERROR_MISSING, "git finds no commit %s in %s", job->hash,
                         text_equal(job->folder, ".") ? "the folder that daybook was started in" : job->folder));
    process_release(&git);
    lay_out(buf_text(&job->text), &job->rows);
    if (job->text.length >= LONGEST_SHOWN)
        line_add(rows_add(&job->rows), ROLE_WARNING, "… The rest is too long to show here.");
    return ok;
}

static bool act(struct view *view, enum action action)
{
    if (action == ACTION_COPY)
        view_copy(view, "the hash", *(char **)view->state);
    return action == ACTION_COPY;
}

static void close_view(struct view *view)
{
    free(*(char **)view->state);
}

static void show_commit(struct view *view, void *data, const struct error *err)
{
    static const struct view_ops COMMIT_VIEW = {.name = "Commit",
                                                .scopes = SCOPE_PAGE,
                                                .state_size = sizeof(char *),
                                                .hints = PAGE_HINTS,
                                                .act = act,
                                                .close = close_view};
    struct commit_job *job = data;
    if (err) {
        view_complain(view, err);
        return;
    }
    struct view *page = view_push(view, &COMMIT_VIEW);
    *(char **)page->state = xstrdup(job->hash);
    page->pane = (struct pane){.rows = job->rows, .prose = true, .wide = true};
    job->rows = (struct rows){0};
}

static void release_job(void *data)
{
    struct commit_job *job = data;
    free(job->folder);
    free(job->hash);
    buf_release(&job->text);
    rows_release(&job->rows);
}

void commit_page_open(struct view *view, const char *folder, const char *hash)
{
    static const struct job_ops READ = {LANE_REPORT, sizeof(struct commit_job), read_commit, show_commit, release_job};
    if (!folder)
        view_say(view, "The session names no folder in which to look for the commit");
    else if (hash[strspn(hash, "0123456789abcdefABCDEF")])
        view_say(view, "%s is not a commit's hash", hash);
    else
        view_start_job(view, &READ, &(struct commit_job){.folder = xstrdup(folder), .hash = xstrdup(hash)});
}
