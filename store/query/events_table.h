/* The public table `events`, in front of the view `event_rows` of public_tables.sql.
 *
 * That view is a UNION ALL, and SQLite builds the whole of one before it joins it in an aggregate or an outer join, or
 * matches it against a subquery. A virtual table is instead told which session is wanted, and asks the view for that.
 */
#pragma once

#include "store/util/db.h"
#include "store/util/map.h"

/* Some joins meet a session thousands of times, and have it read again each time. For those the view is quicker, as
 * SQLite copies it once. So while `is_limited`, the table fails once it has given too many rows a second time. */
struct events_patience {
    bool is_limited, ran_out;
    int64_t rows_reread;
    struct map asked; /* hashes of the questions so far */
};

/* Replaces the table with a plain view. */
extern const char EVENTS_AS_VIEW[];

/* Defines the module `events_by_session`. Its arguments declare the columns, of which the view has the same. */
bool events_table_register(sqlite3 *db, struct events_patience *patience, struct error *err);
