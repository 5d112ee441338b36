/* Lets one SELECT or WITH statement through. The text checks give the helpful message, and the engine decides.
 * A refusal is ERROR_USAGE. */
#pragma once

#include "store/query/query.h"

bool sql_guard_size(const char *text, size_t length, struct error *err);
bool sql_guard_text(const char *sql, struct error *err);
/* Prepares it on `db`, the query's public connection, if SQLite finds it to be one statement that only reads. Else
 * NULL. */
sqlite3_stmt *sql_guard_prepare(struct query *query, sqlite3 *db, const char *sql, struct error *err);
/* Explains why preparing or stepping failed, as a refusal, a limit or an SQL error, and returns false. */
bool sql_guard_explain(struct query *query, sqlite3 *db, struct error *err);
