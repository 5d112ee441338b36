/* The public table `events`, in front of the view `event_rows` of public_tables.sql.
 *
 * That view is a UNION ALL, and SQLite builds the whole of one before it joins it in an aggregate or an outer join, or
 * matches it against a subquery. A virtual table is instead told which session is wanted, and asks the view for that.
 */
#pragma once

#include "store/util/db.h"

/* Defines the module `events_by_session`. Its arguments declare the columns, of which the view has the same. */
bool events_table_register(sqlite3 *db, struct error *err);
