/* Lists the sessions of a file that holds many, each with a stamp that changes when its rows do. Only sessions whose
 * stamp changed are read again, so a stamp should cost far less than the rows that it stands for. */
#pragma once

#include "store/source/kit/discovery.h"
#include "store/source/kit/foreign_db.h"

/* Set the first two, and release it. The entries go to the container. */
struct roster {
    struct discovery *discovery;
    struct container *container;
    struct map entry_by_id;
};

/* The entry of this id, which is made if it is new. NULL for a blank id. Valid until the next is made. */
struct entry *roster_add(struct roster *roster, const char *id, int64_t time_ms);
/* NULL if there is none. */
struct entry *roster_find(const struct roster *roster, const char *id);
void roster_release(struct roster *roster);

typedef bool database_lister(struct roster *roster, sqlite3 *db, struct error *err);
/* The body of a container_lister for a database, of which `list` can read only `tables`. */
bool roster_of_database(struct discovery *discovery, struct container *container, const char *const tables[],
                        database_lister *list, struct error *err);

/* These finish `rows`, whose columns are a session's id, a time or NULL, and anything else. Each row is mixed into its
 * session's stamp. The first makes an entry for a new id, where the second passes over the row. */
bool roster_add_rows(struct roster *roster, struct stmt rows, struct error *err);
bool roster_stamp_rows(struct roster *roster, struct stmt rows, struct error *err);
/* Such rows for a table with a session_id: for each session, how many it has and these `columns` of the one added last
 * ("*" is all). A client adds rows and fills in the newest, so that tells of a change, from an index and one row. */
struct stmt roster_newest_rows(sqlite3 *db, const char *table, const char *columns);
/* For a database that lacks its `table` of sessions. It is no fault while the client is still creating the file. */
bool roster_without_sessions(struct roster *roster, sqlite3 *db, const char *table, struct error *err);
