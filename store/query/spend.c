#include "store/query/spend.h"

#include "store/schema/row_id.h"
#include "store/schema/spend_pack.h"

static const char MADE_PRS[] =
    "SELECT coalesce(s.parent_id, s.id), s.repository, s.branch, r.value, r.url,"
    " max(r.time_ms, coalesce(t.end_ms, 0)) AS made_ms"
    " FROM ref r"
    " CROSS JOIN session s ON s.key = {row_session(r.id)}"
    " LEFT JOIN turn t ON t.id = {row_id(s.key, {ROW_TURN}, r.turn)}"
    " WHERE r.type = {REF_PR} AND r.made"
    " ORDER BY made_ms, r.value";

static void hand_over(const struct stmt *pack, const struct family *family, const struct session *member,
                      const struct filter *filter, usage_handler *handler, void *context)
{
    struct spend_pack_reader reader = {.at = stmt_blob(pack, 0)};
    const char *logged_costs = member->logged_costs ? member->logged_costs : family->head->logged_costs;
    reader.left = stmt_length(pack, 0);
    while (spend_pack_next(&reader))
        if (filter_covers(filter, reader.usage.time_ms))
            handler(context, family, &reader.usage, logged_costs);
}

bool query_spend(struct query *query, const struct family_list *families, const struct filter *filter,
                 usage_handler *handler, void *context, struct numbers *silent, struct error *err)
{
    struct stmt rows = query_prepare(query, "SELECT usage FROM spend_pack WHERE id BETWEEN ?1 AND ?2");
    LIST_EACH (const struct family, family, *families) {
        bool any = false;
        for (size_t i = 0; i < family->member_count; i++) {
            stmt_bind_values(&rows, VALUES(row_first(family->members[i]->key), row_last(family->members[i]->key)));
            for (; stmt_next(&rows); any = true)
                hand_over(&rows, family, family->members[i], filter, handler, context);
        }
        if (!any)
            LIST_ADD(*silent, family - families->items);
    }
    return stmt_finish(&rows, err);
}

bool query_made_prs(struct query *query, struct arena *arena, struct made_prs *out, struct error *err)
{
    struct stmt rows = query_prepare(query, MADE_PRS);
    while (stmt_next(&rows))
        LIST_ADD(*out,
                 (struct made_pr){stmt_copy(&rows, 0, arena), stmt_copy(&rows, 1, arena), stmt_copy(&rows, 2, arena),
                                  stmt_copy(&rows, 3, arena), stmt_copy(&rows, 4, arena), stmt_int(&rows, 5)});
    return stmt_finish(&rows, err);
}
