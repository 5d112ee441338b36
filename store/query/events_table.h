/* The public table `events`, in front of the view `event_rows` of public_tables.sql.
 *
 * That view is a UNION ALL, and SQLite builds the whole of one before it joins it in an aggregate or an outer join, or
 * matches it against a subquery. A virtual table is instead told which session is wanted, and asks the view for that.
 */
#pragma once

#include "store/query/event_answers.h"

/* What the table knows of the statement that runs. Its owner empties it between statements. */
struct events_memory {
    struct event_answers answers;
    /* SQLite tests a condition such as `date(timestamp) = …` on a view once for each event, and on this table each time
     * that a join meets the event. So while `may_give_up`, the table fails once it has repeated too many rows. */
    bool may_give_up, gave_up;
    int64_t rows_repeated;
};

/* Replaces the table with a plain view. */
extern const char EVENTS_AS_VIEW[];

/* Defines the module `events_by_session`. Its arguments declare the columns, of which the view has the same. */
bool events_table_register(sqlite3 *db, struct events_memory *memory, struct error *err);
