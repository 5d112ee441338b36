/* What a piece of work is called. */
#include "store/report/standup/standup_work.h"

#include "store/util/text.h"

static int changes_of(const struct work *work)
{
    LIST_EACH (const struct pr_event, pr, work->prs)
        if (pr->in_window)
            return WEIGHT_PR;
    if (work->commits.count)
        return WEIGHT_COMMITS;
    return work->edits.count ? WEIGHT_EDITS : WEIGHT_NONE;
}

/* Of the sessions with such a title, the one that did most, and then the latest. NULL if there is none. */
static const struct work *work_titled(const struct standup_piece *piece, enum title_origin origin)
{
    const struct work *best = NULL;
    LIST_EACH (const struct work *const, work, piece->works)
        if ((*work)->title_origin == origin && (!best || changes_of(*work) > changes_of(best)))
            best = *work;
    return best;
}

/* Off a branch of its own, several pull requests have nothing in common that one's title could name. */
static const char *pr_title(const struct standup_piece *piece)
{
    const char *title = NULL;
    if (piece->on_own_branch || piece->item.prs.count == 1)
        LIST_EACH (const struct standup_pr, entry, piece->item.prs)
            title = text_is_blank(entry->pr.title) ? title : entry->pr.title;
    return title;
}

/* A question asked on the branch afterwards does not name what was done there. */
static bool speaks_for(const struct standup_piece *piece, const struct work *work)
{
    return work && (changes_of(work) || !(piece->last_commit || piece->edited_files));
}

static const char *choose_title(const struct standup_piece *piece)
{
    const struct work *named = work_titled(piece, TITLE_BY_USER), *titled = work_titled(piece, TITLE_BY_CLIENT);
    if (named)
        return named->session->title;
    if (pr_title(piece))
        return pr_title(piece);
    if (speaks_for(piece, titled))
        return titled->session->title;
    if (piece->first_subject)
        return piece->first_subject;
    const struct work *prompted = work_titled(piece, TITLE_FROM_PROMPT);
    return (prompted ? prompted : piece->works.items[0])->session->title;
}

void piece_choose_title(struct standup_piece *piece, struct arena *arena)
{
    piece->item.title = arena_strdup(arena, choose_title(piece));
}
