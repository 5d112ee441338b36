#include "store/schema/index_db.h"

#include "store/schema/checked_pages.h"
#include "store/schema/tokenizer.h"

sqlite3 *index_db_open(const char *path, int flags, struct error *err)
{
    sqlite3 *db = db_open_index(path, checked_pages_vfs(), flags, err);
    if (!db || tokenizer_register(db))
        return db;
    if (sqlite3_errcode(db) == SQLITE_ERROR)
        error_set(err, ERROR_FAILED, "this SQLite was built without FTS5");
    else
        db_error(db, err);
    sqlite3_close(db);
    return NULL;
}
