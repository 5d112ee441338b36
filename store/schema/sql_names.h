/* Names from C in the SQL that we write for the index, in .c and .sql files alike. Each stands in braces:
 *
 *   {MARK_TAG} {CALL_OK} {ROW_TURN}   a constant: any value of the enumerations in history.h, or a row of CONSTANTS
 *   {REF_TYPE_NAMES(r.type)}          the name of an enumerated value
 *   {row_session(t.id)}               as in row_id.h, and so are row_first, row_last, row_kind_of, row_number, row_id
 *   {row_is_of(t.id, s.key)}          the condition that joins a record to its session
 *   {columns(CALL_FIELDS)}            what columns_read takes; {columns(SESSION_FIELDS, s)} names their table
 *   {inserted(CALL_FIELDS)}           the columns that columns_bind has values for…
 *   {parameters(CALL_FIELDS)}         …and a `?` for each
 *   {public_columns(SESSION_FIELDS)}  the columns of the public table
 *
 * They become plain SQL before SQLite sees them, so views may use them, and the planner knows their values.
 * What a user or an agent wrote never comes through here. */
#pragma once

#include "store/util/db.h"

/* Braces that hold no known name stay, for SQLite to refuse unless they are in a string. The caller frees it. */
NEVER_NULL char *sql_with_names(const char *sql);
/* As stmt_prepare and db_exec. */
struct stmt stmt_prepare_named(sqlite3 *db, const char *sql);
bool db_exec_named(sqlite3 *db, const char *sql, struct error *err);
