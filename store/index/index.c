#include "store/index/index.h"

#include "store/index/documents.h"
#include "store/index/search_tables.h"
#include "store/schema/columns.h"
#include "store/schema/index_db.h"
#include "store/schema/sql_names.h"

enum {
    STEPS_BETWEEN_CANCEL_CHECKS = 4000
};

static int is_cancelled(void *context)
{
    const struct index *index = context;
    return index->cancel && atomic_load(index->cancel);
}

bool index_open(struct index *index, struct error *err)
{
    bool is_prepared = index_prepare(index->settings, err); /* first, as it may add to what is known of folders */
    folders_init(&index->folders, index->settings);
    if (!is_prepared || !(index->db = index_db_open(index->settings->index_path, SQLITE_OPEN_READWRITE, err)))
        return false;
    sqlite3_progress_handler(index->db, STEPS_BETWEEN_CANCEL_CHECKS, is_cancelled, index);
    return db_exec(index->db,
                   "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -24000; PRAGMA secure_delete = OFF;"
                   " PRAGMA journal_size_limit = 4000000",
                   err);
}

void index_close(struct index *index)
{
    LIST_EACH (struct stmt *, stmt, index->statements) {
        stmt_finish(*stmt, NULL);
        free(*stmt);
    }
    sqlite3_close(index->db);
    LIST_RELEASE(index->statements);
    LIST_RELEASE(index->unindexed);
    search_tables_release(index);
    map_release(&index->statement_by_sql);
    map_release(&index->hidden);
    map_release(&index->excluded);
    ref_finder_release(&index->refs);
    folders_release(&index->folders);
    history_release(&index->journal);
}

bool index_failed(struct index *index)
{
    if (!index->failure.kind && is_cancelled(index))
        error_set(&index->failure, ERROR_CANCELLED, "cancelled");
    return index->failure.kind != ERROR_NONE;
}

static struct stmt *prepared(struct index *index, const char *sql)
{
    size_t at = (size_t)*map_at(&index->statement_by_sql, (uintptr_t)sql, (int64_t)index->statements.count);
    if (at == index->statements.count) {
        struct stmt *stmt = xmalloc(sizeof *stmt);
        *stmt = stmt_prepare_named(index->db, sql);
        LIST_ADD(index->statements, stmt);
    }
    return index->statements.items[at];
}

struct stmt *index_select(struct index *index, const char *sql, const struct db_value *values)
{
    struct stmt *stmt = prepared(index, sql);
    stmt_bind_values(stmt, values);
    return stmt;
}

bool index_next(struct index *index, struct stmt *stmt)
{
    /* After a full disk SQLite has rolled back, and a further write would be committed by itself. */
    if (!index_failed(index)) {
        if (stmt_next(stmt))
            return true;
        stmt_check(stmt, &index->failure);
    }
    stmt_reset(stmt);
    return false;
}

int64_t index_number(struct index *index, const char *sql, const struct db_value *values)
{
    struct stmt *stmt = index_select(index, sql, values);
    int64_t number = index_next(index, stmt) ? stmt_int(stmt, 0) : 0;
    stmt_reset(stmt);
    return number;
}

static void begin(struct index *index)
{
    if (!index->in_transaction && !index_failed(index))
        index->in_transaction = db_exec(index->db, "BEGIN IMMEDIATE", &index->failure);
}

static void run(struct index *index, struct stmt *stmt)
{
    begin(index);
    while (index_next(index, stmt)) {
    }
}

void index_write(struct index *index, const char *sql, const struct db_value *values)
{
    run(index, index_select(index, sql, values));
}

void index_write_record(struct index *index, const char *sql, const struct field *fields, const void *record,
                        const struct db_value *more)
{
    struct stmt *stmt = prepared(index, sql);
    columns_bind(stmt, fields, record, more);
    run(index, stmt);
}

void index_script(struct index *index, const char *sql)
{
    begin(index);
    if (!index_failed(index))
        db_exec_named(index->db, sql, &index->failure);
}

void index_commit(struct index *index)
{
    if (!index->in_transaction)
        return;
    documents_flush(index);
    search_tables_flush(index);
    index_write(index, "UPDATE meta SET value = value + 1 WHERE name = 'generation'", NO_VALUES);
    LIST_EACH (struct stmt *, stmt, index->statements)
        stmt_reset(*stmt);
    index_script(index, "COMMIT");
    index->in_transaction = false;
    index->changed |= !index_failed(index);
}

int64_t index_meta(struct index *index, const char *name)
{
    return index_number(index, "SELECT value FROM meta WHERE name = ?1", VALUES(name));
}

void index_set_meta(struct index *index, const char *name, int64_t value)
{
    if (index_meta(index, name) != value)
        index_write(index, "UPDATE meta SET value = ?2 WHERE name = ?1", VALUES(name, value));
}

bool index_is_hidden(const struct index *index, const char *id, const char *parent_id)
{
    return index->hidden.count && (map_get(&index->hidden, hash_text(id), NULL) ||
                                   (parent_id && map_get(&index->hidden, hash_text(parent_id), NULL)));
}
