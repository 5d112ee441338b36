#include "store/source/kit/roster.h"

#include "store/util/text.h"

#include <string.h>

struct entry *roster_find(const struct roster *roster, const char *id)
{
    int64_t index;
    if (!id || !map_get(&roster->entry_by_id, hash_text(id), &index))
        return NULL;
    return &roster->container->entries.items[index];
}

struct entry *roster_add(struct roster *roster, const char *id, int64_t time_ms)
{
    if (text_is_blank(id))
        return NULL;
    struct container *container = roster->container;
    size_t index = (size_t)*map_at(&roster->entry_by_id, hash_text(id), (int64_t)container->entries.count);
    if (index == container->entries.count)
        container_add(roster->discovery, container, &(struct entry){.key = id, .time_ms = time_ms});
    return &container->entries.items[index];
}

void roster_release(struct roster *roster)
{
    map_release(&roster->entry_by_id);
}

struct roster_request {
    struct roster roster;
    database_lister *list;
};

static bool run_lister(sqlite3 *db, void *context, struct error *err)
{
    struct roster_request *request = context;
    return request->list(&request->roster, db, err);
}

bool roster_of_database(struct discovery *discovery, struct container *container, const char *const tables[],
                        database_lister *list, struct error *err)
{
    struct roster_request request = {{.discovery = discovery, .container = container}, list};
    bool ok = foreign_db_read(container->path, tables, run_lister, &request, err);
    roster_release(&request.roster);
    return ok;
}

static void stamp(struct entry *entry, const struct stmt *row)
{
    if (entry)
        entry->stamp = hash_mix(entry->stamp, foreign_db_hash_row(row));
}

bool roster_add_rows(struct roster *roster, struct stmt rows, struct error *err)
{
    while (stmt_next(&rows))
        stamp(roster_add(roster, stmt_text(&rows, 0), foreign_db_time(&rows, 1)), &rows);
    return stmt_finish(&rows, err);
}

bool roster_stamp_rows(struct roster *roster, struct stmt rows, struct error *err)
{
    while (stmt_next(&rows))
        stamp(roster_find(roster, stmt_text(&rows, 0)), &rows);
    return stmt_finish(&rows, err);
}

struct stmt roster_newest_rows(sqlite3 *db, const char *table, const char *columns)
{
    static const char COUNT_AND_NEWEST[] =
        "SELECT owner, NULL, total, %s"
        " FROM (SELECT session_id AS owner, count(*) AS total, max(rowid) AS last"
        "       FROM %s GROUP BY session_id)"
        " CROSS JOIN %s AS newest ON newest.rowid = last";
    if (!foreign_db_has_column(db, table, "session_id"))
        return stmt_prepare(db, "SELECT NULL WHERE 0");
    char *wanted = text_equal(columns, "*") ? xstrdup("newest.*") : foreign_db_columns(db, columns, table);
    char *sql = xformat(COUNT_AND_NEWEST, wanted, table, table);
    struct stmt rows = stmt_prepare(db, sql);
    free(sql);
    free(wanted);
    return rows;
}

bool roster_without_sessions(struct roster *roster, sqlite3 *db, const char *table, struct error *err)
{
    int64_t tables;
    if (!db_read_int(db, "SELECT count(*) FROM sqlite_master", &tables, err))
        return false;
    return !tables || error_set(err, ERROR_CORRUPT, "%s has no table of sessions (%s); its format may have changed",
                                roster->container->path, table);
}
