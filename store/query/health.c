#include "store/query/health.h"

#include "store/record/agents.h"
#include "store/util/text.h"

bool query_health(struct query *query, struct health *out, struct error *err)
{
    static const char COUNTS[] =
        "SELECT source, sum(parent_id IS NULL AND turn_count > 0 AND NOT unlisted), sum(parent_id IS NOT NULL OR "
        "unlisted),"
        " sum(parent_id IS NULL AND turn_count = 0 AND NOT unlisted), sum(archived AND parent_id IS NULL)"
        " FROM session GROUP BY source";
    static const char PROBLEMS[] =
        "SELECT source, path, cause, line, sum(records) FROM problem GROUP BY source, path, line, cause"
        " ORDER BY source, path, line = 0, line";
    static const char UNKNOWN_NAMES[] =
        "SELECT source, kind, name, sum(count) FROM unknown_name GROUP BY 1, 2, 3 ORDER BY 1, 2 DESC, 4 DESC, 3";
    static const char WITHHELD[] =
        "SELECT count(*) FROM unit WHERE withheld IN ({WITHHELD_HIDDEN}, {WITHHELD_EXCLUDED}) AND parent_id IS NULL";
    *out = (struct health){0};
    struct arena *arena = &out->arena;
    query_hold(query);
    struct stmt roots = query_prepare(query, "SELECT source, path, state FROM root ORDER BY rowid");
    struct stmt counts = query_prepare(query, COUNTS), problems = query_prepare(query, PROBLEMS);
    struct stmt unknown = query_prepare(query, UNKNOWN_NAMES);
    while (stmt_next(&roots))
        LIST_ADD(out->roots, (struct health_root){stmt_copy(&roots, 0, arena), stmt_copy(&roots, 1, arena),
                                                  stmt_copy(&roots, 2, arena)});
    while (stmt_next(&counts))
        LIST_ADD(out->counts, (struct health_count){stmt_copy(&counts, 0, arena), stmt_int(&counts, 1),
                                                    stmt_int(&counts, 2), stmt_int(&counts, 3), stmt_int(&counts, 4)});
    while (stmt_next(&problems))
        LIST_ADD(out->problems, (struct health_problem){stmt_copy(&problems, 0, arena), stmt_copy(&problems, 1, arena),
                                                        stmt_copy(&problems, 2, arena), stmt_int(&problems, 3),
                                                        stmt_int(&problems, 4)});
    while (stmt_next(&unknown))
        LIST_ADD(out->unknown, (struct health_unknown){stmt_copy(&unknown, 0, arena), stmt_copy(&unknown, 1, arena),
                                                       stmt_copy(&unknown, 2, arena), stmt_int(&unknown, 3)});
    struct stmt withheld = query_prepare(query, WITHHELD);
    out->withheld = stmt_next(&withheld) ? stmt_int(&withheld, 0) : 0;
    struct stmt *all[] = {&roots, &counts, &problems, &unknown, &withheld};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        ok &= stmt_finish(all[i], err);
    query_let_go(query);
    return ok;
}

bool health_has_agent(const struct health *health, const struct settings *settings, const char *source)
{
    LIST_EACH (const struct health_root, root, health->roots)
        if (text_equal(root->source, source) && !text_equal(root->state, "not found"))
            return true;
    LIST_EACH (const struct health_count, count, health->counts)
        if (text_equal(count->source, source))
            return true;
    LIST_EACH (const struct health_problem, problem, health->problems)
        if (text_equal(problem->source, source))
            return true;
    const char *variable = agent_of(source).home_variable;
    return config_find(settings, "sources", source) || (variable && text_or(getenv(variable), NULL));
}

void health_release(struct health *health)
{
    LIST_RELEASE(health->roots);
    LIST_RELEASE(health->counts);
    LIST_RELEASE(health->problems);
    LIST_RELEASE(health->unknown);
    arena_release(&health->arena);
}

bool query_skipped_count(struct query *query, int64_t *out, struct error *err)
{
    struct stmt total = query_prepare(query, "SELECT sum(records) FROM problem");
    *out = stmt_next(&total) ? stmt_int(&total, 0) : 0;
    return stmt_finish(&total, err);
}
