#include "store/query/spend.h"

#include "store/util/row_id.h"

static const char SPEND[] =
    "SELECT time_ms, model, flags, coalesce(requests, -1), coalesce(input, -1),"
    " coalesce(cache_read, -1), coalesce(cache_write, -1), cache_write_1h,"
    " coalesce(output, -1), web_searches, nano_aiu, premium_requests"
    " FROM spend WHERE id BETWEEN ?1 AND ?2";

static const char MADE_PRS[] =
    "SELECT coalesce(s.parent_id, s.id), s.repository, s.branch, r.value, r.url,"
    " max(r.time_ms, coalesce(t.end_ms, 0)) AS made_ms"
    " FROM ref r"
    " CROSS JOIN session s ON s.key = r.id >> 28"
    " LEFT JOIN turn t ON t.id = (s.key << 28) + :first_turn + r.turn"
    " WHERE r.type = :pr AND r.made"
    " ORDER BY made_ms, r.value";

static struct usage usage_from_row(const struct stmt *row, int64_t time_ms)
{
    int flags = (int)stmt_int(row, 2);
    return (struct usage){
        .turn = NO_TURN,
        .time_ms = time_ms,
        .model = stmt_text(row, 1),
        .flags = flags,
        .requests = stmt_int(row, 3),
        .input = stmt_int(row, 4),
        .cache_read = stmt_int(row, 5),
        .cache_write = stmt_int(row, 6),
        .cache_write_1h = stmt_int(row, 7),
        .output = stmt_int(row, 8),
        .web_searches = stmt_int(row, 9),
        .nano_aiu = flags & USAGE_BILLED ? stmt_int(row, 10) : 0,
        .premium_requests = flags & USAGE_PREMIUM ? stmt_double(row, 11) : 0,
    };
}

bool query_spend(struct query *query, const struct family_list *families, const struct filter *filter,
                 usage_handler *handler, void *context, struct numbers *silent, struct error *err)
{
    struct stmt rows = query_prepare(query, SPEND);
    LIST_EACH (const struct family, family, *families) {
        bool any = false;
        for (size_t i = 0; i < family->member_count; i++) {
            stmt_bind_all(&rows, "ll", row_first(family->members[i]->key), row_last(family->members[i]->key));
            for (; stmt_next(&rows); any = true) {
                int64_t time_ms = stmt_int(&rows, 0);
                if (!filter_covers(filter, time_ms))
                    continue;
                struct usage usage = usage_from_row(&rows, time_ms);
                handler(context, family, &usage);
            }
        }
        if (!any)
            LIST_ADD(*silent, family - families->items);
    }
    return stmt_finish(&rows, err);
}

bool query_made_prs(struct query *query, struct arena *arena, struct made_prs *out, struct error *err)
{
    struct stmt rows = query_prepare(query, MADE_PRS);
    stmt_bind_int(&rows, ":first_turn", row_id(0, ROW_TURN, 0));
    stmt_bind_int(&rows, ":pr", REF_PR);
    while (stmt_next(&rows))
        LIST_ADD(*out,
                 (struct made_pr){stmt_copy(&rows, 0, arena), stmt_copy(&rows, 1, arena), stmt_copy(&rows, 2, arena),
                                  stmt_copy(&rows, 3, arena), stmt_copy(&rows, 4, arena), stmt_int(&rows, 5)});
    return stmt_finish(&rows, err);
}
