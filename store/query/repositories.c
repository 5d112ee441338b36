#include "store/query/repositories.h"

#include "store/journal/folder_memory.h"

bool query_describe_folder(struct query *query, const char *folder, struct arena *arena, struct git_folder *out)
{
    if (!git_describe_folder(folder, arena, out))
        return false;
    struct folder_fact fact = {folder, out->root, out->repository, out->main, .origin = out->origin};
    struct stmt row = query_prepare(query,
                                    "SELECT settled FROM place"
                                    " WHERE checkout = :checkout"
                                    "  OR (:checkout IS NULL AND settled = :repository COLLATE NOCASE)"
                                    " LIMIT 1");
    stmt_bind_text(&row, ":checkout", folder_fact_checkout(&fact));
    stmt_bind_text(&row, ":repository", out->repository);
    if (out->repository && stmt_next(&row))
        out->repository = stmt_copy(&row, 0, arena);
    stmt_finish(&row, NULL);
    return true;
}
