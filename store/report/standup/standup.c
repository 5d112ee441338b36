#include "store/report/standup/standup.h"

#include "store/git/rewrites.h"
#include "store/report/standup/standup_work.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MONDAY = 1
};

/* A repository as this machine has it. */
struct local_repository {
    struct default_branch branch;
    struct landing_questions commits, edits;
    struct hash_lists maybe_rewritten;
};

struct builder {
    struct query *query;
    struct roll_call roll;
    struct standup_request request;
    struct standup *standup;
    struct family_list families;
    LIST(struct work) works; /* newest first */
    LIST(struct local_repository) checkouts;
    struct map checkout_by_repository;
    LIST(struct standup_piece) pieces;
};

int64_t standup_default_since(int64_t until_ms, int64_t now_ms)
{
    int64_t last_ms = until_ms ? until_ms - 1 : now_ms;
    if (time_local_weekday(last_ms) == MONDAY)
        return time_local_day(last_ms, -3);
    return (until_ms ? until_ms : now_ms) - DAY_MS;
}

static int compare_works(const void *left, const void *right)
{
    const struct work *a = left, *b = right;
    return a->last_ms != b->last_ms ? COMPARE(b->last_ms, a->last_ms) : strcmp(a->id, b->id);
}

static bool read_works(struct builder *builder, struct error *err)
{
    bool ok = query_families(builder->query, &builder->request.filter, &builder->families, err);
    for (size_t i = 0; ok && i < builder->families.count; i++) {
        const struct family *family = &builder->families.items[i];
        if (family->head->unlisted || family->head->parent_id)
            continue;
        struct work work;
        ok = work_read(builder->query, family, &builder->request, &builder->roll, &builder->standup->arena, &work, err);
        if (work.session)
            LIST_ADD(builder->works, work);
    }
    LIST_SORT(builder->works, compare_works);
    return ok && (builder->works.count || query_last_turn_before(builder->query, &builder->request.filter,
                                                                 &builder->standup->last_active_ms, err));
}

static struct local_repository *checkout_of(const struct builder *builder, const char *repository)
{
    int64_t at;
    bool found = repository && map_get(&builder->checkout_by_repository, hash_text(repository), &at);
    return found ? &builder->checkouts.items[at] : NULL;
}

/* Worktrees share their branches, so any one of a repository's that is still there will do. */
static void find_checkouts(struct builder *builder)
{
    LIST_EACH (const struct work, work, builder->works) {
        const struct session *session = work->session;
        const char *folder = session_local_folder(session);
        if (!session->repository || !folder || checkout_of(builder, session->repository) || !file_is_folder(folder))
            continue;
        map_put(&builder->checkout_by_repository, hash_text(session->repository), (int64_t)builder->checkouts.count);
        LIST_ADD(builder->checkouts,
                 (struct local_repository){.branch = default_branch_find(folder, query_cancel_flag(builder->query),
                                                                         &builder->standup->arena)});
    }
}

static struct standup_piece new_piece(const struct builder *builder, const char *repository, const char *branch)
{
    const struct local_repository *checkout = checkout_of(builder, repository);
    struct standup_piece piece = {.default_branch = checkout ? checkout->branch.name : NULL,
                                  .folder = checkout ? checkout->branch.folder : NULL};
    piece.on_own_branch = repository && branch_names_work(branch) && !text_equal(branch, piece.default_branch);
    return piece;
}

/* The session that a line of forks started from. */
static const char *origin_of(const struct builder *builder, const struct map *work_by_id, const struct session *session)
{
    int64_t at;
    for (size_t steps = 0; session->forked_from && steps < builder->works.count; steps++) {
        if (!map_get(work_by_id, hash_text(session->forked_from), &at))
            return session->forked_from;
        session = builder->works.items[at].session;
    }
    return session->id;
}

/* One piece for each branch of its own. Anywhere else, only a session and its forks belong together. */
static void gather_pieces(struct builder *builder)
{
    struct arena *arena = &builder->standup->arena;
    struct map work_by_id = {0}, branch_holders = {0}, piece_by_key = {0};
    LIST_EACH (const struct work, work, builder->works)
        map_put(&work_by_id, hash_text(work->id), work - builder->works.items);
    LIST_EACH (const struct work, work, builder->works)
        if (work->branch && !work->session->branch)
            map_at(&branch_holders, hash_text(origin_of(builder, &work_by_id, work->session)),
                   work - builder->works.items);
    LIST_EACH (const struct work, work, builder->works) {
        const char *repository = work->session->repository, *branch = work->branch;
        uint64_t origin = hash_text(origin_of(builder, &work_by_id, work->session));
        /* Where the client logs no branch, one fork's commit tells it for all. */
        int64_t holder;
        if (!branch && map_get(&branch_holders, origin, &holder))
            branch = builder->works.items[holder].branch;
        struct standup_piece piece = new_piece(builder, repository, branch);
        uint64_t key = hash_mix(hash_text(repository), hash_text(branch));
        piece.item.key = piece.on_own_branch ? key : hash_mix(key, origin);
        size_t at = (size_t)*map_at(&piece_by_key, piece.item.key, (int64_t)builder->pieces.count);
        if (at >= builder->pieces.count) {
            piece.item.repository = arena_strdup(arena, repository);
            piece.item.branch = arena_strdup(arena, branch);
            LIST_ADD(builder->pieces, piece);
        }
        LIST_ADD(builder->pieces.items[at].works, work);
    }
    map_release(&work_by_id);
    map_release(&branch_holders);
    map_release(&piece_by_key);
}

static void ask_git(struct builder *builder)
{
    LIST_EACH (struct standup_piece, piece, builder->pieces) {
        struct local_repository *checkout = checkout_of(builder, piece->item.repository);
        if (checkout && piece->item.commits.count > 1)
            LIST_ADD(checkout->maybe_rewritten, &piece->item.commits);
        if (checkout && piece->last_commit)
            LIST_ADD(checkout->commits, (struct landing_question){piece->last_commit->name, 0, &piece->commit_landing});
        /* On another branch, a later change to the same file in the default one would be somebody else's. */
        if (checkout && !piece->on_own_branch && piece_has_later_edits(piece) && piece->last_edit->time_ms)
            LIST_ADD(checkout->edits, (struct landing_question){piece->last_edit->name, piece->last_edit->time_ms,
                                                                &piece->edit_landing});
    }
    LIST_EACH (struct local_repository, checkout, builder->checkouts) {
        default_branch_find_commits(&checkout->branch, &checkout->commits);
        default_branch_find_edits(&checkout->branch, &checkout->edits);
        rewrites_drop_old(checkout->branch.folder, &checkout->maybe_rewritten, checkout->branch.cancel);
        LIST_RELEASE(checkout->maybe_rewritten);
        LIST_RELEASE(checkout->commits);
        LIST_RELEASE(checkout->edits);
    }
}

static void find_prs(struct builder *builder)
{
    struct standup *standup = builder->standup;
    const struct settings *settings = query_settings(builder->query);
    struct pr_cache *cache = pr_cache_open(settings);
    struct pr_evidence evidence = {.cache = cache};
    LIST_EACH (const struct work, work, builder->works)
        pr_evidence_add(&evidence, work, &standup->arena);
    LIST_EACH (struct standup_piece, piece, builder->pieces)
        piece_find_prs(piece, &evidence, &standup->arena);
    if (pr_cache_is_behind(cache) && builder->request.depth == ASK_GIT_AND_GH) {
        standup->pr_notice = arena_strdup(&standup->arena, pr_cache_update(cache, query_cancel_flag(builder->query)));
        LIST_EACH (struct standup_piece, piece, builder->pieces)
            piece_find_prs(piece, &evidence, &standup->arena);
    } else {
        standup->gh_could_add = pr_cache_is_behind(cache) && !settings->offline;
    }
    pr_evidence_release(&evidence);
}

static void add_loose_ends(struct standup *standup, struct standup_piece *piece)
{
    piece->item.first_loose_end = standup->loose_ends.count;
    LIST_EACH (const struct work *const, work, piece->works) {
        struct ending ending = piece_ending(piece, *work, &standup->arena);
        if (ending.kind >= ENDING_ERROR)
            LIST_ADD(standup->loose_ends, (struct loose_end){(*work)->id, ending});
    }
    piece->item.loose_end_count = standup->loose_ends.count - piece->item.first_loose_end;
}

static enum standup_weight weight_of(const struct standup_piece *piece)
{
    if (piece->item.prs.count)
        return WEIGHT_PR;
    if (piece->last_commit)
        return WEIGHT_COMMITS;
    if (piece->edited_files || piece->opened_issues)
        return WEIGHT_EDITS;
    bool is_ongoing = ending_is_ongoing(piece->works.items[0]->ending.kind);
    return piece->item.loose_end_count || is_ongoing ? WEIGHT_LOOSE_END : WEIGHT_NONE;
}

static int compare_items(const void *left, const void *right)
{
    const struct standup_item *a = left, *b = right;
    if (!a->weight != !b->weight)
        return COMPARE(b->weight, a->weight);
    if (a->done != b->done)
        return COMPARE(b->done, a->done);
    if (!a->repository != !b->repository)
        return COMPARE(!a->repository, !b->repository);
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    return a->updated_ms != b->updated_ms ? COMPARE(b->updated_ms, a->updated_ms)
                                          : strcmp(a->start.session_id, b->start.session_id);
}

static void report(struct builder *builder)
{
    struct standup *standup = builder->standup;
    if (builder->request.depth != ASK_NOBODY)
        find_checkouts(builder);
    gather_pieces(builder);
    LIST_EACH (struct standup_piece, piece, builder->pieces)
        piece_summarize(piece);
    ask_git(builder);
    find_prs(builder);
    LIST_EACH (struct standup_piece, piece, builder->pieces) {
        piece_judge(piece, &standup->arena);
        if (!piece->item.done)
            add_loose_ends(standup, piece);
        piece_choose_title(piece, &standup->arena);
        piece_find_issues(piece, &standup->arena);
        piece->item.weight = weight_of(piece);
        piece->item.lacks_pr =
            piece->on_own_branch && piece->item.weight == WEIGHT_COMMITS && piece->commit_landing != LANDED;
        standup->listed += piece->item.weight != WEIGHT_NONE;
        LIST_ADD(standup->items, piece->item);
        LIST_RELEASE(piece->works);
    }
    LIST_SORT(standup->items, compare_items);
}

bool standup_build(struct query *query, const struct standup_request *request, struct standup *out, struct error *err)
{
    struct builder builder = {.query = query, .request = *request, .standup = out};
    struct filter *filter = &builder.request.filter;
    if (!filter->since_ms)
        filter->since_ms = standup_default_since(filter->until_ms, request->now_ms);
    *out = (struct standup){.since_ms = filter->since_ms, .until_ms = filter->until_ms, .now_ms = request->now_ms};
    query_hold(query);
    bool ok = roll_call_take(query, 0, &builder.roll, err) && read_works(&builder, err);
    query_let_go(query);
    if (ok)
        report(&builder);
    LIST_EACH (struct work, work, builder.works)
        work_release(work);
    LIST_RELEASE(builder.works);
    roll_call_release(&builder.roll);
    LIST_RELEASE(builder.checkouts);
    LIST_RELEASE(builder.pieces);
    map_release(&builder.checkout_by_repository);
    family_list_release(&builder.families);
    const atomic_bool *cancel = query_cancel_flag(query);
    return ok && (!cancel || !*cancel || error_set(err, ERROR_CANCELLED, "cancelled"));
}

void standup_release(struct standup *standup)
{
    LIST_EACH (struct standup_item, item, standup->items) {
        LIST_RELEASE(item->sessions);
        LIST_RELEASE(item->commits);
        LIST_RELEASE(item->key_files);
        LIST_RELEASE(item->inferred_files);
        LIST_RELEASE(item->prs);
        LIST_RELEASE(item->issues);
    }
    LIST_RELEASE(standup->items);
    LIST_RELEASE(standup->loose_ends);
    arena_release(&standup->arena);
    *standup = (struct standup){0};
}
