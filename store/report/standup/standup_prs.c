/* Which pull requests a piece of work has: those that its sessions made, and its branch's. */
#include "store/report/standup/standup_work.h"

#include "store/util/text.h"

static uint64_t key_of_pr(int64_t number, const char *url, const char *repository, struct arena *arena)
{
    return hash_mix(hash_text(text_or(pr_repository_of_url(url, arena), repository)), (uint64_t)number);
}

void pr_evidence_add(struct pr_evidence *evidence, const struct work *work, struct arena *arena)
{
    LIST_EACH (const struct logged_merge, merge, work->merges) {
        int64_t number;
        if (!text_to_int(merge->number, &number))
            continue;
        map_put(&evidence->merge_by_pr, key_of_pr(number, merge->url, work->session->repository, arena),
                (int64_t)evidence->merges.count);
        LIST_ADD(evidence->merges, merge);
    }
}

void pr_evidence_release(struct pr_evidence *evidence)
{
    pr_cache_close(evidence->cache);
    map_release(&evidence->merge_by_pr);
    LIST_RELEASE(evidence->merges);
}

/* Only what gh said after the merge overrules the log. */
static void apply_merges(struct standup_piece *piece, const struct pr_evidence *evidence, struct arena *arena)
{
    LIST_EACH (struct standup_pr, entry, piece->item.prs) {
        struct pull_request *pr = &entry->pr;
        int64_t at;
        if (!map_get(&evidence->merge_by_pr, key_of_pr(pr->number, pr->url, piece->item.repository, arena), &at))
            continue;
        const struct logged_merge *merge = evidence->merges.items[at];
        if (pr->state != PR_UNKNOWN && (pr->state == PR_MERGED || pr->asked_ms > merge->time_ms))
            continue;
        pr->state = PR_MERGED;
        pr->closed_ms = merge->time_ms;
        pr->url = text_or(pr->url, merge->url);
        entry->place = merge->place;
    }
}

static void add_pr(struct standup_piece *piece, struct pull_request pr, struct standup_place place, struct arena *arena)
{
    pr.url = arena_strdup(arena, pr.url);
    pr.title = arena_strdup(arena, pr.title);
    LIST_EACH (struct standup_pr, known, piece->item.prs) {
        const char *one = pr_repository_of_url(known->pr.url, arena), *other = pr_repository_of_url(pr.url, arena);
        if (known->pr.number == pr.number && (!one || !other || text_equal(one, other))) {
            pr.title = text_or(pr.title, known->pr.title);
            known->pr = known->pr.state == PR_UNKNOWN && pr.url ? pr : known->pr;
            known->pr.title = text_or(known->pr.title, pr.title);
            return;
        }
    }
    LIST_ADD(piece->item.prs, (struct standup_pr){pr, place});
}

static void add_made_pr(struct standup_piece *piece, const struct pr_event *made, struct pr_cache *cache,
                        struct arena *arena)
{
    struct pr_question question = {
        .repository = made->url ? pr_repository_of_url(made->url, arena) : piece->item.repository,
        .folder = piece->folder,
    };
    if (!text_to_int(made->event.name, &question.number) || question.number <= 0)
        return;
    const struct pull_request *known = pr_cache_find(cache, &question);
    struct pull_request pr = known ? *known : (struct pull_request){.number = question.number};
    pr.url = text_or(pr.url, made->url);
    pr.title = text_or(pr.title, made->event.title);
    add_pr(piece, pr, made->event.place, arena);
}

/* A name such as `fix` is used again and again: a pull request that ended before this work began is another's. */
static void add_branch_pr(struct standup_piece *piece, struct pr_cache *cache, struct arena *arena)
{
    const struct pull_request *pr = pr_cache_find(cache, &(struct pr_question){.repository = piece->item.repository,
                                                                               .branch = piece->item.branch,
                                                                               .folder = piece->folder});
    int64_t began_ms = INT64_MAX;
    LIST_EACH (const struct work *const, work, piece->works)
        began_ms = MIN(began_ms, (*work)->session->created_ms);
    if (pr && (pr_is_open(pr) || !pr->closed_ms || pr->closed_ms >= began_ms))
        add_pr(piece, *pr, piece->item.start, arena);
}

static int compare_prs(const void *left, const void *right)
{
    const struct standup_pr *a = left, *b = right;
    return COMPARE(a->pr.number, b->pr.number);
}

void piece_find_prs(struct standup_piece *piece, struct pr_evidence *evidence, struct arena *arena)
{
    struct pr_cache *cache = evidence->cache;
    const struct pr_event *newest = NULL;
    piece->item.prs.count = 0;
    LIST_EACH (const struct work *const, work, piece->works)
        LIST_EACH (const struct pr_event, made, (*work)->prs) {
            newest = !newest || made->event.time_ms >= newest->event.time_ms ? made : newest;
            if (made->in_window)
                add_made_pr(piece, made, cache, arena);
        }
    /* Of those from before the window, only the last can be what the work went on with. */
    if (newest && !piece->item.prs.count)
        add_made_pr(piece, newest, cache, arena);
    if (piece->on_own_branch)
        add_branch_pr(piece, cache, arena);
    apply_merges(piece, evidence, arena);
    LIST_SORT(piece->item.prs, compare_prs);
}
