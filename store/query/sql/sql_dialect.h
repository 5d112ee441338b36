/* The DuckDB idioms that people write for Copilot's cloud store, on SQLite. */
#pragma once

#include "store/query/sql/sql.h"

#define SQL_CLOUD_ADVICE "run the query in the cloud dialect (--dialect cloud)"

/* Adds SQLite's spelling of the query, which needs the functions below and has yet to pass the guard. */
bool sql_cloud_rewrite(const char *sql, struct buf *out, struct error *err);
void sql_cloud_define_functions(sqlite3 *db);

/* The first thing in the query that only the cloud dialect knows, or NULL. */
const char *sql_cloud_idiom(const char *sql);
/* A warning for a query that runs but was evidently meant for the other dialect, or NULL. */
const char *sql_dialect_note(const char *sql, enum sql_dialect dialect);
