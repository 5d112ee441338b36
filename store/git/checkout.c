#include "store/git/checkout.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

enum {
    GIT_PATIENCE_MS = 60 * 1000
};

bool checkout_run(struct checkout *checkout, const char *const args[], struct buf *out, struct error *err)
{
    struct process git = {.cancel = checkout->cancel, .timeout_ms = GIT_PATIENCE_MS};
    bool ok = git_run(checkout->root, args, &git, err);
    if (ok && git.status != 0) {
        char *cause = text_line(buf_text(&git.errors), 300);
        ok = error_set(err, ERROR_FAILED, "git failed in %s: %s", checkout->root, cause);
        free(cause);
    }
    buf_add(out, git.out.data, git.out.length);
    process_release(&git);
    return ok;
}

static void list_worktrees(struct checkout *checkout)
{
    struct buf list = {0};
    checkout_run(checkout, (const char *const[]){"worktree", "list", "--porcelain", NULL}, &list, NULL);
    const char *rest = list.data, *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        const char *path = text_after(line, "worktree ");
        if (path)
            LIST_ADD(checkout->worktrees, arena_strndup(&checkout->arena, path, length - (size_t)(path - line)));
    }
    buf_release(&list);
}

void checkout_open(const char *folder, const atomic_bool *cancel, struct checkout *out)
{
    *out = (struct checkout){.cancel = cancel};
    folder = text_or(folder, ".");
    folder = text_or(arena_adopt(&out->arena, realpath(folder, NULL)), folder);
    struct git_folder found = {0};
    out->in_git = git_describe_folder(folder, &out->arena, &found) && found.root;
    out->root = out->in_git ? found.root : arena_strdup(&out->arena, folder);
    out->repository = found.repository;
    out->refusal = found.refusal;
    if (out->in_git)
        list_worktrees(out);
    if (!strings_contain(&out->worktrees, out->root))
        LIST_ADD(out->worktrees, out->root);
}

void checkout_release(struct checkout *checkout)
{
    LIST_RELEASE(checkout->worktrees);
    arena_release(&checkout->arena);
}

/* Steps through output whose fields end in NUL. Past the end they are "". */
static const char *next_field(struct checkout *checkout, const struct buf *output, size_t *at)
{
    const char *field = *at < output->length ? output->data + *at : "";
    *at += strlen(field) + 1;
    return arena_strdup(&checkout->arena, field);
}

static bool read_files(struct checkout *checkout, struct commit *commit, struct error *err)
{
    struct buf output = {0};
    LIST(struct commit_file) files = {0};
    bool ok = checkout_run(checkout,
                           (const char *const[]){"log", "-1", "-m", "--first-parent", "--root", "--no-show-signature",
                                                 "-M", "--name-status", "-z", "--format=", commit->hash, "--", NULL},
                           &output, err);
    for (size_t at = 0; ok && at < output.length;) {
        const char *status = next_field(checkout, &output, &at), *old_path = next_field(checkout, &output, &at);
        const char *path = strpbrk(status, "RC") ? next_field(checkout, &output, &at) : old_path;
        LIST_ADD(files, (struct commit_file){path, old_path});
    }
    commit->files = arena_alloc(&checkout->arena, files.count * sizeof *files.items);
    LIST_EACH (struct commit_file, file, files)
        commit->files[commit->file_count++] = *file;
    LIST_RELEASE(files);
    buf_release(&output);
    return ok;
}

bool checkout_read_commit(struct checkout *checkout, const char *revision, struct commit *out, struct error *err)
{
    *out = (struct commit){0};
    if (checkout->refusal)
        return error_set(err, ERROR_FAILED, "%s", checkout->refusal);
    if (!checkout->in_git)
        return error_set(err, ERROR_MISSING, "%s is not in a git repository, or git is not installed", checkout->root);
    /* In two steps, since a suffix would become part of a revision such as ":/fix". */
    const char *name = revision;
    for (int step = 0; name && step < 2; step++)
        name = git_line(checkout->root,
                        (const char *const[]){"rev-parse", "--verify", "--quiet", "--end-of-options",
                                              step ? arena_printf(&checkout->arena, "%s^{commit}", name) : name, NULL},
                        &checkout->arena);
    if (!name || *name == '^')
        return error_set(err, ERROR_MISSING, "%s has no commit %s", checkout->root, revision);
    struct buf output = {0};
    bool ok = checkout_run(checkout,
                           (const char *const[]){"log", "-1", "--no-show-signature",
                                                 "--format=%an%x00%ae%x00%at%x00%ct%x00%B", name, "--", NULL},
                           &output, err);
    while (output.length && output.data[output.length - 1] == '\n')
        buf_truncate(&output, output.length - 1);
    size_t at = 0;
    out->hash = name;
    out->author_name = next_field(checkout, &output, &at);
    out->author_email = next_field(checkout, &output, &at);
    out->authored_ms = time_parse(next_field(checkout, &output, &at));
    out->committed_ms = time_parse(next_field(checkout, &output, &at));
    out->message = next_field(checkout, &output, &at);
    buf_release(&output);
    return ok && read_files(checkout, out, err);
}

bool checkout_read_patch(struct checkout *checkout, const char *hash, const struct commit_file *file, struct buf *out,
                         struct error *err)
{
    struct buf output = {0};
    bool ok = checkout_run(checkout,
                           (const char *const[]){"--literal-pathspecs", "show", "-m", "--first-parent", "--root", "-M",
                                                 "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature",
                                                 "--ignore-all-space", "--unified=9999999", "--format=", hash, "--",
                                                 file->old_path, file->path, NULL},
                           &output, err);
    const char *hunk = strstr(buf_text(&output), "\n@@ ");
    if (ok && hunk)
        buf_puts(out, strchr(hunk + 1, '\n'));
    buf_release(&output);
    return ok;
}

static int compare_file_commits(const void *a, const void *b)
{
    const struct file_commit *left = a, *right = b;
    int order = strcmp(left->path, right->path);
    return order ? order : COMPARE(left->committed_ms, right->committed_ms);
}

bool checkout_read_log(struct checkout *checkout, int64_t since_ms, struct file_commits *out, struct error *err)
{
    const char *since = arena_printf(&checkout->arena, "--since=%s", time_iso(MAX(since_ms - SECOND_MS, 0)).text);
    struct buf output = {0};
    /* Tools save uncommitted work as commits too, under refs or branches of their own, and so does the stash. Without
     * any ref, --all is the HEAD of each worktree. */
    bool ok = checkout_run(checkout,
                           NAMES("log", "--exclude=refs/*", "--all", "--exclude=entire/*", "--exclude=gitbutler/*",
                                 "--branches", "--exclude=*/entire/*", "--remotes", "--tags", since, "--root",
                                 "--no-renames", "--no-show-signature", "--name-only", "-z", "--format=/%ct %H"),
                           &output, err);
    struct file_commit commit = {0};
    for (size_t at = 0; ok && at < output.length;) {
        const char *field = next_field(checkout, &output, &at);
        if (*field == '/') { /* which no path starts with */
            char *hash;
            commit.committed_ms = time_from_number(strtod(field + 1, &hash));
            commit.hash = text_skip_space(hash);
        } else if (commit.hash) {
            commit.path = field + (*field == '\n');
            LIST_ADD(*out, commit);
        }
    }
    LIST_SORT(*out, compare_file_commits);
    buf_release(&output);
    return ok;
}

bool commit_can_hold(int64_t committed_ms, int64_t edit_ms)
{
    return edit_ms < committed_ms + SECOND_MS;
}

size_t file_commits_after(const struct file_commits *log, const char *path, int64_t time_ms)
{
    size_t low = 0, high = log->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(log->items[middle].path, path);
        if (order < 0 || (order == 0 && !commit_can_hold(log->items[middle].committed_ms, time_ms)))
            low = middle + 1;
        else
            high = middle;
    }
    return low < log->count && strcmp(log->items[low].path, path) == 0 ? low : log->count;
}
