#include "store/report/origin/tracing.h"

#include "store/record/git_names.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

static bool could_be_in(struct tracing *tracing, const struct change *change, const struct commit *commit,
                        const struct commit_file *file)
{
    enum link_kind link = change_log_link(&tracing->log, change->at.top, commit->hash);
    bool in_time = link == LINK_NONE ? change_precedes(change, commit->authored_ms, commit->committed_ms)
                                     : commit_can_hold(commit->committed_ms, change->at.time_ms);
    return in_time && link != LINK_UNBOUND &&
           (tracing_is_of_file(tracing, change, file->path) || tracing_is_of_file(tracing, change, file->old_path));
}

static bool add_contributions(struct tracing *tracing, const struct commit *commit, const struct commit_file *file,
                              struct contributions *out, struct error *err)
{
    struct numbers changes = {0};
    const char *names[] = {path_name(file->path), path_name(file->old_path)};
    for (int n = 0; n < (text_equal(names[0], names[1]) ? 1 : 2); n++) {
        int64_t i = UNKNOWN;
        map_get(&tracing->log.last_by_name, hash_text(names[n]), &i);
        for (; i != UNKNOWN; i = tracing->log.changes.items[i].namesake)
            if (could_be_in(tracing, &tracing->log.changes.items[i], commit, file))
                LIST_ADD(changes, i);
    }
    struct file_patch patch = {0};
    bool ok = !changes.count || (tracing_read_diffs(tracing, &changes, err) &&
                                 file_patch_read(tracing->checkout, commit->hash, file, &patch, err));
    for (size_t i = 0; ok && i < changes.count; i++) {
        const struct change *change = &tracing->log.changes.items[changes.items[i]];
        LIST_ADD(*out, (struct contribution){change, file, change->diff && file_patch_holds(&patch, change->diff)});
    }
    file_patch_release(&patch);
    LIST_RELEASE(changes);
    return ok;
}

bool tracing_begin_commit(struct tracing *tracing, struct query *query, struct checkout *checkout,
                          const struct commit *commit, struct contributions *out, struct error *err)
{
    struct strings paths = {0};
    for (size_t i = 0; i < commit->file_count; i++) {
        LIST_ADD(paths, commit->files[i].path);
        LIST_ADD(paths, commit->files[i].old_path);
    }
    bool ok = tracing_begin(tracing, query, checkout, &paths, err);
    for (size_t i = 0; ok && i < commit->file_count; i++)
        ok = add_contributions(tracing, commit, &commit->files[i], out, err);
    LIST_RELEASE(paths);
    return ok;
}

/* With a session behind the commit that wrote these lines, another that tried the same is not behind it too. */
static bool is_outdone(const struct tracing *tracing, const struct contributions *all, const struct contribution *mine,
                       const char *hash)
{
    LIST_EACH (const struct contribution, other, *all)
        if (other->file == mine->file && text_equal(other->change->diff, mine->change->diff) &&
            change_log_link(&tracing->log, other->change->at.top, hash) != LINK_NONE)
            return true;
    return false;
}

static bool add_edits(struct tracing *tracing, const struct contributions *contributions, struct commit_report *out,
                      struct error *err)
{
    LIST_EACH (const struct contribution, each, *contributions) {
        enum link_kind link = change_log_link(&tracing->log, each->change->at.top, out->commit.hash);
        bool counts = link == LINK_NONE ? each->held && !is_outdone(tracing, contributions, each, out->commit.hash)
                                        : each->held || tracing_lacks_diff(tracing, each->change);
        int index;
        if (!counts)
            continue;
        if (!tracing_origin(tracing, &each->change->at, link, &out->origins, &index, err))
            return false;
        struct strings *files = &out->origins.items[index].files;
        if (!files->count || *LIST_LAST(*files) != each->file->path)
            LIST_ADD(*files, each->file->path);
    }
    return true;
}

static bool has_origin_in(const struct origins *origins, const struct session *session)
{
    LIST_EACH (const struct origin, origin, *origins)
        if (text_equal(origin->session_id, session->id))
            return true;
    return false;
}

/* The turn that made the commit; and for a bound session with nothing else to show, its last turn before it. */
static bool add_links(struct tracing *tracing, enum link_kind kind, struct commit_report *out, struct error *err)
{
    const char *hash = out->commit.hash;
    for (const struct commit_link *link = NULL; (link = change_log_next_link(&tracing->log, hash, link));) {
        enum link_kind strongest = change_log_link(&tracing->log, link->at.top, hash);
        int index;
        if (link->kind != kind || strongest == LINK_UNBOUND ||
            (kind == LINK_BOUND && has_origin_in(&out->origins, link->at.top)))
            continue;
        if (!tracing_origin(tracing, &link->at, strongest, &out->origins, &index, err))
            return false;
        out->origins.items[index].committed |= kind == LINK_RECORDED;
    }
    return true;
}

static int compare_origins(const void *a, const void *b)
{
    const struct origin *left = a, *right = b;
    if (left->basis != right->basis)
        return COMPARE(right->basis, left->basis);
    if (left->time_ms != right->time_ms)
        return COMPARE(left->time_ms, right->time_ms);
    int order = strcmp(left->session_id, right->session_id);
    return order ? order : COMPARE(left->turn, right->turn);
}

bool commit_build(struct query *query, const char *folder, const char *revision, struct commit_report *out,
                  struct error *err)
{
    *out = (struct commit_report){0};
    checkout_open(folder, query_cancel_flag(query), &out->checkout);
    struct error unread = {0};
    if (!checkout_read_commit(&out->checkout, revision, &out->commit, &unread)) {
        if (unread.kind != ERROR_MISSING || !git_is_commit_hash(revision))
            return error_set(err, unread.kind, "%s", unread.message);
        out->commit.hash = arena_strdup(&out->checkout.arena, revision);
    }
    struct tracing tracing;
    struct contributions contributions = {0};
    bool ok = tracing_begin_commit(&tracing, query, &out->checkout, &out->commit, &contributions, err) &&
              add_edits(&tracing, &contributions, out, err) && add_links(&tracing, LINK_RECORDED, out, err) &&
              add_links(&tracing, LINK_BOUND, out, err);
    LIST_SORT(out->origins, compare_origins);
    out->caveat = unread.kind ? arena_printf(&out->checkout.arena, "Edits were not compared: %s.", unread.message)
                              : tracing_caveat(&tracing);
    LIST_RELEASE(contributions);
    tracing_release(&tracing);
    return ok && (!unread.kind || out->origins.count || error_set(err, unread.kind, "%s", unread.message));
}

void commit_report_release(struct commit_report *report)
{
    origins_release(&report->origins);
    checkout_release(&report->checkout);
}
