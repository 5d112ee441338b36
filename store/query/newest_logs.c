#include "store/query/newest_logs.h"

#include "store/util/path.h"

bool query_newest_logs(struct query *query, struct log_choice choice, struct arena *arena, struct strings *out,
                       struct error *err)
{
    static const char LOGS[] =
        "SELECT file.value ->> 'path'"
        " FROM session s INDEXED BY session_by_time"
        " CROSS JOIN unit_detail d ON d.key = s.key"
        " CROSS JOIN json_each(d.files, '$.files') file"
        " WHERE s.updated_ms >= ?1 AND s.source = ?2 AND s.device IS NULL AND NOT s.archived"
        "  AND file.value ->> 'role' = ?3"
        " ORDER BY s.updated_ms DESC";
    struct stmt rows = query_prepare(query, LOGS);
    stmt_bind_values(&rows, VALUES(choice.since_ms, choice.source, choice.role));
    for (int found = 0; found < choice.most && stmt_next(&rows);) {
        if (choice.home && !path_below(choice.home, stmt_text(&rows, 0)))
            continue;
        LIST_ADD(*out, stmt_copy(&rows, 0, arena));
        found++;
    }
    return stmt_finish(&rows, err);
}
