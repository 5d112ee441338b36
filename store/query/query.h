/* The one way to read history: a read-only connection with the authorizer installed. One thread uses it at a time. */
#pragma once

#include "store/config/settings.h"
#include "store/util/db.h"

#include <stdatomic.h>

struct query;

/* The index must exist (index_prepare). The settings must outlive the query. */
struct query *query_open(const struct settings *settings, struct error *err);
void query_close(struct query *query);
const struct settings *query_settings(const struct query *query);
/* While `*cancel` is set, from any thread, reads stop with ERROR_CANCELLED. NULL turns that off. */
void query_set_cancel(struct query *query, const atomic_bool *cancel);
const atomic_bool *query_cancel_flag(const struct query *query);

/* Between these, every read sees the index as it was at the first. They nest. */
void query_hold(struct query *query);
void query_let_go(struct query *query);
/* Whether the file that it was opened on has since been deleted or replaced. */
bool query_index_is_gone(const struct query *query);
/* Changes whenever the index does. */
int64_t query_generation(struct query *query);

/* ---- For the files of store/query. ---- */

/* A statement on the private tables of store/schema/schema.sql. It may use the names of sql_names.h. */
struct stmt query_prepare(struct query *query, const char *sql);
/* The same for a constant `sql` that runs too often to be prepared each time. Reset it after use; never finish it. */
struct stmt *query_kept_statement(struct query *query, const char *sql);
/* For a read in store/schema, while the query is held. */
sqlite3 *query_connection(struct query *query);
/* Creates the views of public_tables.sql on this connection, which typed reads do without, and gives the connection.
 * Ask for it anew before each statement, and never during one: `events` then forgets what it has read.
 * It is for typed SQL from then on, and can no longer search. */
sqlite3 *query_public_connection(struct query *query, struct error *err);
/* As sqlite3_step, for a statement on that connection. Until its first row it can be begun anew, and it is if that
 * gets it a better plan (events_table.h). */
int query_first_step(struct query *query, sqlite3_stmt *statement);
/* Counts what the authorizer denied since the last call, to tell a refusal from an SQL error. */
int query_take_denials(struct query *query);
/* The price table with the config's additions, loaded at first use. NULL if the config's prices have a mistake. */
const struct prices *query_prices(struct query *query, struct error *err);
/* For FTS5's own tokenizers. NULL on failure. */
fts5_api *query_fts_api(struct query *query);

struct query_cache {
    void *contents;
    void (*free)(void *contents);
};

/* Where the search keeps what it has worked out, until query_close. */
struct query_cache *query_search_cache(struct query *query);
