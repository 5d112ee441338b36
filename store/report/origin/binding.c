#include "store/report/origin/tracing.h"

#include "store/record/git_names.h"
#include "store/util/json.h"
#include "store/util/text.h"

static struct mark make_mark(const char *session_id, const struct commit *commit, enum mark_kind kind, bool manual,
                             struct arena *arena)
{
    struct mark mark = {
        .session_id = arena_strdup(arena, session_id), .kind = (int)kind, .value = arena_strdup(arena, commit->hash)};
    if (kind != MARK_BOUND)
        return mark;
    struct buf detail = {0};
    json_begin_object(&detail, NULL);
    json_put_text(&detail, "message", commit->message);
    json_put_time(&detail, "committed_at", commit->committed_ms);
    json_put_text(&detail, "author_name", commit->author_name);
    json_put_text(&detail, "author_email", commit->author_email);
    json_begin_array(&detail, "changed_files");
    for (size_t i = 0; i < commit->file_count; i++)
        json_put_text(&detail, NULL, commit->files[i].path);
    json_end_array(&detail);
    json_put_bool(&detail, "manual", manual);
    json_end_object(&detail);
    mark.detail = arena_take(arena, &detail);
    return mark;
}

bool binding_make(const struct session *session, const char *folder, const char *revision, enum mark_kind kind,
                  struct arena *arena, struct mark *out, struct error *err)
{
    const char *folders[] = {folder, session_local_folder(session)};
    bool found = false, explained = false;
    for (size_t i = 0; !found && i < COUNT_OF(folders); i++) {
        if (!folders[i])
            continue;
        struct checkout checkout;
        struct commit commit;
        checkout_open(folders[i], NULL, &checkout);
        found = checkout_read_commit(&checkout, revision, &commit, explained ? NULL : err);
        explained |= checkout.in_git;
        if (found)
            *out = make_mark(session->id, &commit, kind, true, arena);
        checkout_release(&checkout);
    }
    /* A commit that a rebase dropped can still be disowned. */
    if (!found && kind == MARK_UNBOUND && git_is_commit_hash(revision)) {
        *out = make_mark(session->id, &(struct commit){.hash = revision}, kind, true, arena);
        return true;
    }
    return found ||
           (!folders[0] && !folders[1] && error_set(err, ERROR_MISSING, "the session has no folder on this machine"));
}

/* True if this commit is the file's first since the change. */
static bool was_waiting(const struct file_commits *log, const struct contribution *contribution, const char *hash)
{
    const char *path = contribution->file->old_path;
    for (size_t i = file_commits_after(log, path, contribution->change->at.time_ms);
         i < log->count && text_equal(log->items[i].path, path); i++)
        if (!text_equal(log->items[i].hash, hash))
            return false;
    return true;
}

static bool bind_contributors(struct tracing *tracing, const struct commit *commit,
                              const struct contributions *contributions, struct history *out, struct error *err)
{
    int64_t earliest = commit->committed_ms;
    LIST_EACH (const struct contribution, each, *contributions)
        earliest = MIN(earliest, each->change->at.time_ms);
    struct file_commits log = {0};
    struct map bound = {0};
    bool ok = !contributions->count || checkout_read_log(tracing->checkout, earliest, &log, err);
    for (size_t i = 0; ok && i < contributions->count; i++) {
        const struct contribution *each = &contributions->items[i];
        const struct session *top = each->change->at.top;
        bool here = tracing_is_in_worktree(tracing, each->change, each->file->path) ||
                    tracing_is_in_worktree(tracing, each->change, each->file->old_path);
        if (here && (each->held || was_waiting(&log, each, commit->hash)) && map_add(&bound, (uint64_t)top->key))
            LIST_ADD(out->marks, make_mark(top->id, commit, MARK_BOUND, false, &out->arena));
    }
    map_release(&bound);
    LIST_RELEASE(log);
    return ok;
}

bool bindings_for_new_commit(struct query *query, const char *folder, struct history *out, struct error *err)
{
    struct checkout checkout;
    struct commit commit;
    struct tracing tracing = {0};
    struct contributions contributions = {0};
    checkout_open(folder, query_cancel_flag(query), &checkout);
    bool ok = checkout_read_commit(&checkout, "HEAD", &commit, err) &&
              tracing_begin_commit(&tracing, query, &checkout, &commit, &contributions, err) &&
              bind_contributors(&tracing, &commit, &contributions, out, err);
    LIST_RELEASE(contributions);
    tracing_release(&tracing);
    checkout_release(&checkout);
    return ok;
}
