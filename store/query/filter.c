#include "store/query/filter.h"

#include "store/util/text.h"

#include <string.h>
#include <strings.h>

static bool repository_matches(const struct filter *filter, const char *repository)
{
    if (!repository)
        return strcasecmp(filter->repository, "other") == 0;
    return filter->exact_repository ? strcasecmp(filter->repository, repository) == 0
                                    : text_contains_folded(repository, filter->repository);
}

static bool starts_name(const char *name, const char *start)
{
    return strncasecmp(text_or(name, ""), start, strlen(start)) == 0;
}

bool filter_check_agent(const struct filter *filter, struct error *err)
{
    struct buf names = {0};
    struct agent agent;
    bool known = !filter->agent;
    for (size_t i = 0; !known && agent_at(i, &agent); i++) {
        known = starts_name(agent.source, filter->agent);
        buf_printf(&names, "%s%s", i ? ", " : "", agent.source);
    }
    if (!known)
        error_set(err, ERROR_USAGE, "unknown agent '%s' (%s)", filter->agent, buf_text(&names));
    buf_release(&names);
    return known;
}

bool filter_accepts(const struct filter *filter, const struct session *session)
{
    if ((filter->since_ms && session->updated_ms < filter->since_ms) ||
        (filter->until_ms && (!session->created_ms || session->created_ms >= filter->until_ms)))
        return false;
    return (!filter->repository || repository_matches(filter, session->repository)) &&
           (!filter->branch || (session->branch && text_contains_folded(session->branch, filter->branch))) &&
           (!filter->agent || starts_name(session->source, filter->agent)) &&
           (!filter->device || text_contains_folded(text_or(session->device, "local"), filter->device));
}

bool filter_narrows(const struct filter *filter)
{
    return filter->repository || filter->branch || filter->agent || filter->device || filter->since_ms ||
           filter->until_ms;
}

bool filter_covers(const struct filter *filter, int64_t time_ms)
{
    return (!filter->since_ms || time_ms >= filter->since_ms) &&
           (!filter->until_ms || (time_ms && time_ms < filter->until_ms));
}
