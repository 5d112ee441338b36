/* The one door to another program's SQLite database. It leaves the file, and the folder around it, as they were,
 * and makes no copy. Such a file may hold sign-in tokens, so SQLite refuses every table that the caller did not name.
 */
#pragma once

#include "store/util/db.h"

typedef bool foreign_db_reader(sqlite3 *db, void *context, struct error *err);

/* Runs `reader` on one consistent view of the database. ERROR_BUSY if it is locked, or changed under a read that could
 * take no lock: what the reader got is then not to be used. While the file stays the same, a thread's next call reuses
 * the connection, so reading thousands of sessions opens it once. `tables` ends with NULL. */
bool foreign_db_read(const char *path, const char *const tables[], foreign_db_reader *reader, void *context,
                     struct error *err);
/* Closes this thread's kept connection. */
void foreign_db_close(void);

bool foreign_db_has_column(sqlite3 *db, const char *table, const char *column);
/* `columns`, which are names joined by ", ", with NULL in place of each that this version of the schema lacks. */
NEVER_NULL char *foreign_db_columns(sqlite3 *db, const char *columns, const char *table);
/* Prepares `SELECT columns FROM table rest`, with the columns likewise. If the table is missing it yields no rows,
 * provided that `rest` names only these columns. */
struct stmt foreign_db_select(sqlite3 *db, const char *columns, const char *table, const char *rest);
/* The column as valid UTF-8, or NULL. */
const char *foreign_db_text(const struct stmt *stmt, int column, struct arena *arena);
int64_t foreign_db_time(const struct stmt *stmt, int column);
uint64_t foreign_db_hash_row(const struct stmt *stmt);
