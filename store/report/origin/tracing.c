#include "store/report/origin/tracing.h"

#include "store/journal/folder_memory.h"
#include "store/query/repositories.h"
#include "store/record/worktrees.h"
#include "store/util/file.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define LONGEST_WAIT_FOR_COMMIT_MS (90 * DAY_MS)

enum {
    MOST_LOGS_READ = 300
};

const char *const BASIS_NAMES[] = {"inferred", "recorded", "bound", NULL};

static void recall_checkout(struct tracing *tracing)
{
    struct checkout *checkout = tracing->checkout;
    struct git_folder here;
    if (!query_describe_folder(tracing->query, checkout->root, &checkout->arena, &here))
        return;
    checkout->repository = here.repository;
    struct folder_memory memory;
    folder_memory_load(query_settings(tracing->query), &memory);
    LIST_EACH (const struct folder_fact, fact, memory.facts)
        if (fact->main && text_equal(fact->main, here.main))
            map_add(&tracing->former_roots, hash_text(fact->root));
    folder_memory_release(&memory);
}

bool tracing_begin(struct tracing *tracing, struct query *query, struct checkout *checkout, const struct strings *paths,
                   struct error *err)
{
    *tracing = (struct tracing){.query = query, .checkout = checkout};
    query_hold(query);
    if (checkout && checkout->in_git)
        recall_checkout(tracing);
    return query_commit_links(query, &tracing->log, err) && query_changes(query, paths, &tracing->log, err);
}

void tracing_release(struct tracing *tracing)
{
    if (tracing->query)
        query_let_go(tracing->query);
    change_log_release(&tracing->log);
    map_release(&tracing->diffs_read);
    map_release(&tracing->origin_places);
    map_release(&tracing->former_roots);
}

/* The folder that is left of the changed file's path without `path`, or NULL if it ends otherwise. */
static char *root_of(const struct change *change, const char *path)
{
    size_t whole = strlen(change->path), length = strlen(path);
    bool windows = path_is_windows(change->path);
    if (whole <= length)
        return NULL;
    const char *tail = change->path + whole - length - 1;
    for (size_t i = 0; i <= length; i++)
        if ((windows && tail[i] == '\\' ? '/' : tail[i]) != (i ? path[i - 1] : '/'))
            return NULL;
    return xstrndup(change->path, whole - length - 1);
}

static bool is_among(const char *folder, const struct strings *folders)
{
    if (strings_contain(folders, folder))
        return true;
    char *real = realpath(folder, NULL);
    bool found = real && strings_contain(folders, real);
    free(real);
    return found;
}

/* Another clone, or a worktree that is gone, beside or inside the main one. */
static bool is_another_root(const struct checkout *checkout, const struct session *session, const char *root)
{
    const char *below = path_below(root, text_or(session->git_root, session->cwd));
    if (!below || !checkout->in_git || (*below && session->git_root))
        return false;
    if (session->repository)
        return text_equal(session->repository, checkout->repository) && (session->git_root || !file_exists(root));
    return text_starts_with(root, checkout->worktrees.items[0]) && !file_exists(root);
}

/* Whichever folder the session ran in, as when it entered a worktree later. */
static bool is_former_worktree(const struct tracing *tracing, const char *root, const struct worktree *worktree)
{
    if (map_get(&tracing->former_roots, hash_text(root), NULL) && !file_exists(root))
        return true;
    char *main = xstrndup(root, MIN(worktree->main_length, strlen(root)));
    bool found = *main && strlen(root) == worktree->root_length && is_among(main, &tracing->checkout->worktrees);
    free(main);
    return found;
}

bool tracing_is_of_file(struct tracing *tracing, const struct change *change, const char *path)
{
    const struct session *session = change->at.session;
    char *root = root_of(change, path);
    if (!root)
        return false;
    struct worktree worktree;
    bool is_subfolder = worktree_of_path(change->path, session->branch, &worktree) &&
                        strlen(root) > worktree.root_length && !text_equal(root, session->git_root);
    bool found = is_among(root, &tracing->checkout->worktrees) || is_former_worktree(tracing, root, &worktree) ||
                 (!is_subfolder && is_another_root(tracing->checkout, session, root));
    free(root);
    return found;
}

bool tracing_is_in_worktree(const struct tracing *tracing, const struct change *change, const char *path)
{
    char *root = root_of(change, path);
    bool found = root && !change->at.session->device &&
                 is_among(root, &(struct strings){.items = &tracing->checkout->root, .count = 1});
    free(root);
    return found;
}

bool change_precedes(const struct change *change, int64_t authored_ms, int64_t committed_ms)
{
    return commit_can_hold(MAX(authored_ms, committed_ms), change->at.time_ms) &&
           change->at.time_ms >= MIN(authored_ms, committed_ms) - LONGEST_WAIT_FOR_COMMIT_MS;
}

struct dated {
    int64_t time_ms, index;
};

static int compare_newest_first(const void *a, const void *b)
{
    const struct dated *left = a, *right = b;
    return left->time_ms != right->time_ms ? COMPARE(right->time_ms, left->time_ms)
                                           : COMPARE(right->index, left->index);
}

void change_log_sort_newest_first(const struct change_log *log, struct numbers *changes)
{
    LIST(struct dated) dated = {0};
    LIST_EACH (int64_t, index, *changes)
        LIST_ADD(dated, (struct dated){log->changes.items[*index].at.time_ms, *index});
    LIST_SORT(dated, compare_newest_first);
    for (size_t i = 0; i < dated.count; i++)
        changes->items[i] = dated.items[i].index;
    LIST_RELEASE(dated);
}

bool tracing_read_diffs(struct tracing *tracing, struct numbers *changes, struct error *err)
{
    change_log_sort_newest_first(&tracing->log, changes);
    const struct change *all = tracing->log.changes.items;
    LIST_EACH (int64_t, index, *changes) {
        size_t first = (size_t)*index;
        uint64_t key = (uint64_t)all[first].at.session->key;
        if (map_get(&tracing->diffs_read, key, NULL))
            continue;
        bool affordable = tracing->diffs_read.count < MOST_LOGS_READ;
        map_put(&tracing->diffs_read, key, affordable);
        tracing->sessions_unread += !affordable;
        while (first > 0 && all[first - 1].at.session == all[*index].at.session)
            first--;
        if (affordable && !query_change_diffs(tracing->query, &tracing->log, first, err))
            return false;
    }
    return true;
}

bool tracing_lacks_diff(const struct tracing *tracing, const struct change *change)
{
    int64_t read = false;
    return !change->diff && !change->inferred &&
           map_get(&tracing->diffs_read, (uint64_t)change->at.session->key, &read) && read;
}

const char *tracing_caveat(struct tracing *tracing)
{
    if (!tracing->sessions_unread)
        return NULL;
    return arena_printf(&tracing->checkout->arena, "The edits of the newest %d sessions were compared, and not of %s.",
                        MOST_LOGS_READ, number_of((int64_t)tracing->sessions_unread, "older one").text);
}

bool tracing_origin(struct tracing *tracing, const struct moment *at, enum link_kind link, struct origins *origins,
                    int *index, struct error *err)
{
    struct arena *arena = &tracing->checkout->arena;
    uint64_t seed = hash_mix((uint64_t)at->session->key, link);
    uint64_t moment_key = hash_mix(hash_mix(seed, (uint64_t)at->turn), (uint64_t)at->time_ms);
    int64_t place;
    if (!map_get(&tracing->origin_places, moment_key, &place)) {
        struct turn turn;
        if (!query_turn_at(tracing->query, at, arena, &turn, err))
            return false;
        uint64_t turn_key = hash_mix(hash_mix(hash_text(at->top->id), link), (uint64_t)turn.index);
        place = *map_at(&tracing->origin_places, turn_key, (int64_t)origins->count);
        map_put(&tracing->origin_places, moment_key, place);
        if (place == (int64_t)origins->count)
            LIST_ADD(*origins, (struct origin){
                                   .session_id = arena_strdup(arena, at->top->id),
                                   .title = arena_strdup(arena, at->top->title),
                                   .source = arena_strdup(arena, at->top->source),
                                   .turn = turn.index,
                                   .time_ms = turn.time_ms,
                                   .prompt = turn.prompt,
                                   .basis = link == LINK_BOUND      ? BASIS_BOUND
                                            : link == LINK_RECORDED ? BASIS_RECORDED
                                                                    : BASIS_INFERRED,
                               });
    }
    *index = (int)place;
    return true;
}

void origins_release(struct origins *origins)
{
    LIST_EACH (struct origin, origin, *origins)
        LIST_RELEASE(origin->files);
    LIST_RELEASE(*origins);
}

bool file_patch_read(struct checkout *checkout, const char *hash, const struct commit_file *file,
                     struct file_patch *out, struct error *err)
{
    *out = (struct file_patch){0};
    struct buf diff = {0};
    bool ok = checkout_read_patch(checkout, hash, file, &diff, err);
    match_text_add_diff(&out->before, diff.data, SIDE_BEFORE);
    match_text_add_diff(&out->after, diff.data, SIDE_AFTER);
    buf_release(&diff);
    return ok;
}

bool file_patch_holds(struct file_patch *patch, const char *diff)
{
    bool writes = *diff == '+' || strstr(diff, "\n+"), held = false;
    struct match_text *text = writes ? &patch->after : &patch->before;
    struct line_matches matches = {0};
    edit_match(text, diff, writes ? SIDE_AFTER : SIDE_BEFORE, &matches);
    LIST_EACH (struct line_match, match, matches) {
        const struct match_line *line = &text->lines.items[match->line];
        /* Which of two braces or blank lines is the new one is git's guess. */
        held |= line->changed && (line->weight > 0 || matches.count == 1);
    }
    LIST_RELEASE(matches);
    return held;
}

void file_patch_release(struct file_patch *patch)
{
    match_text_release(&patch->before);
    match_text_release(&patch->after);
}
