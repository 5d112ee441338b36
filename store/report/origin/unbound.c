#include "store/report/origin/tracing.h"

#include "store/record/worktrees.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    COMMITS_TRIED = 3,      /* of a file, after a change to it */
    MOST_PATCHES_READ = 200 /* after which any later commit of the file is taken to hold the change */
};

enum standing {
    UNTOUCHED,
    WAITING,
    COMMITTED,
};

struct repository {
    struct checkout checkout;
    struct file_commits log;
};

struct survey {
    struct tracing tracing;
    struct map standings; /* by the key of each listed session */
    int64_t earliest_ms;
    LIST(struct repository *) repositories;
    struct map repository_by_folder;
    struct map session_by_repository; /* of the log's sessions, one whose folder is here */
    int patches_read;
};

/* For a session whose own folder is gone or not to be trusted, another checkout of its repository has the commits. */
static const char *choose_folder(struct survey *survey, const struct session *session)
{
    const char *own = session_local_folder(session);
    if (!session->repository || file_is_folder(own))
        return own;
    const struct change_log *log = &survey->tracing.log;
    int64_t *chosen = map_at(&survey->session_by_repository, hash_text(session->repository), 0);
    for (; *chosen < (int64_t)log->sessions.count; ++*chosen) {
        const struct session *other = log->sessions.items[*chosen];
        if (text_equal(other->repository, session->repository) && file_is_folder(session_local_folder(other)))
            return session_local_folder(other);
    }
    return NULL;
}

/* `*out` is NULL where there is no checkout to ask. */
static bool find_repository(struct survey *survey, const char *folder, struct repository **out, struct error *err)
{
    int64_t *place = map_at(&survey->repository_by_folder, hash_text(folder), (int64_t)survey->repositories.count);
    bool ok = true;
    if (*place == (int64_t)survey->repositories.count) {
        struct repository *repository = xcalloc(1, sizeof *repository);
        LIST_ADD(survey->repositories, repository);
        if (folder && file_is_folder(folder))
            checkout_open(folder, query_cancel_flag(survey->tracing.query), &repository->checkout);
        git_note_refusal(repository->checkout.refusal);
        ok = !repository->checkout.in_git ||
             checkout_read_log(&repository->checkout, survey->earliest_ms, &repository->log, err);
    }
    *out = survey->repositories.items[*place]->checkout.in_git ? survey->repositories.items[*place] : NULL;
    return ok;
}

/* A file in a submodule, or in any repository within this one, is committed there. Moves both to the innermost. */
static bool descend(struct survey *survey, struct repository **repository, const char **path, struct error *err)
{
    struct checkout *outer = &(*repository)->checkout;
    for (size_t end = strlen(*path); end-- > 0;) {
        if ((*path)[end] != '/')
            continue;
        char *marker = xformat("%s/%.*s/.git", outer->root, (int)end, *path);
        char *folder = file_exists(marker) ? path_folder(marker) : NULL;
        struct repository *inner = NULL;
        bool ok = !folder || find_repository(survey, folder, &inner, err);
        free(folder);
        free(marker);
        if (inner && !text_equal(inner->checkout.root, outer->root)) {
            *repository = inner;
            *path += end + 1;
            return ok;
        }
        if (!ok)
            return false;
    }
    return true;
}

static bool commit_holds(struct survey *survey, struct repository *repository, const struct file_commit *commit,
                         int64_t index, bool *holds, struct error *err)
{
    const struct change *change = &survey->tracing.log.changes.items[index];
    *holds = true;
    if (survey->patches_read >= MOST_PATCHES_READ)
        return true;
    if (!tracing_read_diffs(&survey->tracing, &(struct numbers){.items = &index, .count = 1}, err))
        return false;
    if (!change->diff)
        return true;
    survey->patches_read++;
    struct file_patch patch;
    bool ok = file_patch_read(&repository->checkout, commit->hash, &(struct commit_file){commit->path, commit->path},
                              &patch, err);
    *holds = file_patch_holds(&patch, change->diff);
    file_patch_release(&patch);
    return ok;
}

static bool judge_change(struct survey *survey, int64_t index, int64_t *standing, struct error *err)
{
    const struct change *change = &survey->tracing.log.changes.items[index];
    const struct session *session = change->at.session;
    const char *path = path_in_repository(session, change->path);
    struct repository *repository;
    if (!path || !(session->git_root || session->repository))
        return true;
    if (!find_repository(survey, choose_folder(survey, session), &repository, err))
        return false;
    *standing = WAITING;
    if (!repository)
        return true;
    if (path_below(repository->checkout.root, change->path))
        path = path_in_repository(&(struct session){.git_root = repository->checkout.root, .branch = session->branch},
                                  change->path);
    if (!descend(survey, &repository, &path, err))
        return false;
    const struct file_commits *log = &repository->log;
    size_t first = file_commits_after(log, path, change->at.time_ms);
    bool holds = false;
    for (size_t i = first; !holds && i < MIN(log->count, first + COMMITS_TRIED); i++)
        if (text_equal(log->items[i].path, path) &&
            change_log_link(&survey->tracing.log, change->at.top, log->items[i].hash) != LINK_UNBOUND &&
            !commit_holds(survey, repository, &log->items[i], index, &holds, err))
            return false;
    *standing = holds ? COMMITTED : WAITING;
    return true;
}

static bool judge_sessions(struct survey *survey, const struct session_list *list, struct error *err)
{
    const struct change_log *log = &survey->tracing.log;
    LIST_EACH (const struct session, session, *list)
        map_put(&survey->standings, (uint64_t)session->key, UNTOUCHED);
    LIST_EACH (const struct commit_link, link, log->links)
        if (change_log_link(log, link->at.top, link->hash) != LINK_UNBOUND)
            map_put(&survey->standings, (uint64_t)link->at.top->key, COMMITTED);
    struct numbers changes = {0};
    for (size_t i = 0; i < log->changes.count; i++) {
        int64_t standing = COMMITTED;
        map_get(&survey->standings, (uint64_t)log->changes.items[i].at.top->key, &standing);
        if (standing != COMMITTED) {
            LIST_ADD(changes, (int64_t)i);
            survey->earliest_ms = MIN(survey->earliest_ms, log->changes.items[i].at.time_ms);
        }
    }
    change_log_sort_newest_first(log, &changes);
    bool ok = true;
    for (size_t i = 0; ok && i < changes.count; i++) {
        int64_t *standing = map_at(&survey->standings, (uint64_t)log->changes.items[changes.items[i]].at.top->key, 0);
        ok = *standing == COMMITTED || judge_change(survey, changes.items[i], standing, err);
    }
    LIST_RELEASE(changes);
    return ok;
}

bool sessions_keep_unbound(struct query *query, struct session_list *list, struct error *err)
{
    struct survey survey = {.earliest_ms = INT64_MAX};
    bool ok = tracing_begin(&survey.tracing, query, NULL, NULL, err) && judge_sessions(&survey, list, err);
    size_t kept = 0;
    LIST_EACH (struct session, session, *list)
        if (*map_at(&survey.standings, (uint64_t)session->key, UNTOUCHED) == WAITING)
            list->items[kept++] = *session;
    list->count = kept;
    LIST_EACH (struct repository *, repository, survey.repositories) {
        LIST_RELEASE((*repository)->log);
        checkout_release(&(*repository)->checkout);
        free(*repository);
    }
    LIST_RELEASE(survey.repositories);
    map_release(&survey.repository_by_folder);
    map_release(&survey.session_by_repository);
    map_release(&survey.standings);
    tracing_release(&survey.tracing);
    return ok;
}
