/* How the table `events` answers a query's conditions. A plan's text is the statement to run on the view, and its
 * number is a route. Conditions only spare the view work: SQLite still checks every row that comes back. */
#pragma once

#include "store/query/value_index.h"

struct event_column {
    const char *name;
    enum value_kind kind;
};

struct event_columns {
    struct event_column *items;
    size_t count, capacity;
};

/* A join asks again for each outer row. SQLite makes no index over a virtual table, so the table must do that itself.
 * Any other route is a column to index; the value to find in it comes after those of the statement. */
enum {
    ROUTE_DIRECT = -1
};

int events_plan(const struct event_columns *columns, sqlite3_index_info *plan);
