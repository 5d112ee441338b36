#include "store/query/mark_origin.h"

bool query_mark_is_foreign(struct query *query, const struct mark *mark, bool *is_foreign, struct error *err)
{
    /* The journal's marks belong to no unit. */
    struct stmt found = query_prepare(query,
                                      "SELECT 1 FROM mark"
                                      " WHERE session_id = :id AND kind = :kind AND value = :value AND unit <> 0");
    stmt_bind_text(&found, ":id", mark->session_id);
    stmt_bind_int(&found, ":kind", mark->kind);
    stmt_bind_text(&found, ":value", mark->value);
    *is_foreign = stmt_next(&found);
    return stmt_finish(&found, err);
}
