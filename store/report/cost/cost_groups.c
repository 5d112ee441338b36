#include "store/report/cost/cost_groups.h"

#include "store/git/default_branch.h"
#include "store/git/pull_request.h"
#include "store/util/text.h"

#include <string.h>

static const char *const KEYLESS_LABELS[COST_KEY_COUNT] = {
    [BY_DAY] = "Undated",  [BY_WEEK] = "Undated", [BY_MONTH] = "Undated",       [BY_REPO] = "Other",
    [BY_BRANCH] = "Other", [BY_PR] = "No PR",     [BY_MODEL] = "Unknown model",
};

/* `label` may be NULL, for the key itself. */
static size_t row_of(struct cost_groups *groups, const char *key, const char *label)
{
    size_t row = (size_t)*map_at(&groups->row_by_key, hash_text(key), (int64_t)groups->rows.count);
    if (row == groups->rows.count) {
        key = arena_strdup(groups->arena, text_or(key, NULL));
        label = label ? arena_strdup(groups->arena, label) : text_or(key, KEYLESS_LABELS[groups->by]);
        LIST_ADD(groups->rows, (struct cost_row){.key = key, .label = label, .sum = COST_SUM_EMPTY, .number = row});
        LIST_ADD(groups->last_counted, NULL);
    }
    return row;
}

int64_t cost_period_start(enum cost_key by, int64_t time_ms, int later)
{
    if (by == BY_MONTH)
        return time_local_month(time_ms, later);
    return by == BY_WEEK ? time_local_week(time_ms, later) : time_local_day(time_ms, later);
}

static struct cost_period new_period(struct cost_groups *groups, int64_t time_ms)
{
    struct cost_period period = {cost_period_start(groups->by, time_ms, 0), cost_period_start(groups->by, time_ms, 1),
                                 0};
    /* 0 would read as no time at all. */
    struct short_text key = time_local(period.start_ms + 1, groups->by == BY_MONTH ? "%Y-%m" : "%Y-%m-%d");
    period.row = row_of(groups, key.text, NULL);
    groups->rows.items[period.row].start_ms = period.start_ms;
    groups->rows.items[period.row].end_ms = period.end_ms;
    return period;
}

static size_t period_row(struct cost_groups *groups, int64_t time_ms)
{
    if (!time_ms)
        return row_of(groups, NULL, NULL);
    if (time_ms >= groups->period.start_ms && time_ms < groups->period.end_ms)
        return groups->period.row;
    size_t low = 0, high = groups->periods.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (groups->periods.items[middle].end_ms <= time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == groups->periods.count || time_ms < groups->periods.items[low].start_ms) {
        struct cost_period period = new_period(groups, time_ms);
        LIST_ADD(groups->periods, period);
        struct cost_period *place = &groups->periods.items[low];
        memmove(place + 1, place, (groups->periods.count - 1 - low) * sizeof *place);
        *place = period;
    }
    groups->period = groups->periods.items[low];
    return groups->period.row;
}

/* All work on a feature branch goes toward its pull requests. Elsewhere only the session that made one does. */
static uint64_t pr_scope(const char *session_id, const char *repository, const char *branch)
{
    return repository && branch_names_work(branch) ? hash_mix(hash_text(repository), hash_text(branch))
                                                   : hash_text(session_id);
}

static size_t row_of_pr(struct cost_groups *groups, const struct made_pr *pr)
{
    struct arena scratch = {0};
    const char *repository = text_or(pr_repository_of_url(pr->url, &scratch), text_or(pr->repository, ""));
    size_t row = row_of(groups, arena_printf(&scratch, "%s#%s", repository, pr->number), NULL);
    arena_release(&scratch);
    return row;
}

/* The next pull request that was made, or after the last of them that one. */
static size_t pr_row(struct cost_groups *groups, int64_t time_ms)
{
    int64_t at = groups->session_pr;
    if (at < 0)
        return row_of(groups, NULL, NULL);
    for (int64_t earlier;
         (earlier = groups->earlier_pr.items[at]) >= 0 && groups->prs.items[earlier].time_ms >= time_ms;)
        at = earlier;
    int64_t *row = map_at(&groups->row_by_pr, (uint64_t)at, -1);
    if (*row < 0)
        *row = (int64_t)row_of_pr(groups, &groups->prs.items[at]);
    return (size_t)*row;
}

static size_t branch_row(struct cost_groups *groups, const struct session *session)
{
    struct buf key = {0};
    buf_puts(&key, session->repository);
    if (text_or(session->branch, NULL))
        buf_join(&key, ":", session->branch);
    size_t row = row_of(groups, key.data, NULL);
    buf_release(&key);
    return row;
}

static void enter_session(struct cost_groups *groups, const struct session *session)
{
    groups->session = session;
    groups->session_pr = -1;
    if (groups->by == BY_REPO)
        groups->session_row = row_of(groups, session->repository, NULL);
    else if (groups->by == BY_BRANCH)
        groups->session_row = branch_row(groups, session);
    else if (groups->by == BY_AGENT)
        groups->session_row = row_of(groups, session->source, agent_of(session->source).name);
    else if (groups->by == BY_SESSION)
        groups->session_row = row_of(groups, session->id, session->title);
    else if (groups->by == BY_PR)
        map_get(&groups->newest_pr_by_scope, pr_scope(session->id, session->repository, session->branch),
                &groups->session_pr);
}

/* The clients' several spellings of one model share a row. */
static size_t model_row(struct cost_groups *groups, const char *model)
{
    const struct price *price = prices_find(groups->prices, model);
    return row_of(groups, price ? price->model : model, NULL);
}

struct cost_row *cost_groups_row(struct cost_groups *groups, const struct session *session, const struct usage *usage)
{
    if (session != groups->session)
        enter_session(groups, session);
    size_t row = groups->by <= BY_MONTH   ? period_row(groups, usage->time_ms)
                 : groups->by == BY_PR    ? pr_row(groups, usage->time_ms)
                 : groups->by == BY_MODEL ? model_row(groups, usage->model)
                                          : groups->session_row;
    groups->rows.items[row].sessions += groups->last_counted.items[row] != session;
    groups->last_counted.items[row] = session;
    return &groups->rows.items[row];
}

bool cost_groups_prepare(struct cost_groups *groups, struct query *query, struct error *err)
{
    if (groups->by == BY_PR && !query_made_prs(query, groups->arena, &groups->prs, err))
        return false;
    for (size_t i = 0; i < groups->prs.count; i++) {
        const struct made_pr *pr = &groups->prs.items[i];
        int64_t *newest = map_at(&groups->newest_pr_by_scope, pr_scope(pr->session_id, pr->repository, pr->branch), -1);
        LIST_ADD(groups->earlier_pr, *newest);
        *newest = (int64_t)i;
    }
    return true;
}

struct cost_rows cost_groups_take_rows(struct cost_groups *groups)
{
    struct cost_rows rows = groups->rows;
    groups->rows = (struct cost_rows){0};
    return rows;
}

void cost_groups_release(struct cost_groups *groups)
{
    LIST_RELEASE(groups->rows);
    map_release(&groups->row_by_key);
    LIST_RELEASE(groups->last_counted);
    LIST_RELEASE(groups->periods);
    LIST_RELEASE(groups->prs);
    map_release(&groups->newest_pr_by_scope);
    map_release(&groups->row_by_pr);
    LIST_RELEASE(groups->earlier_pr);
}
