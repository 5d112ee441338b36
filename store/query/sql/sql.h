/* SQL that a user or an agent wrote: one read of the public tables, within limits. */
#pragma once

#include "store/query/query.h"

enum {
    SQL_TEXT_LIMIT = 100 * 1024,
    SQL_TIME_LIMIT_MS = 10000,
    SQL_MEMORY_LIMIT = 256 * 1024 * 1024,
    SQL_TEMPORARY_FILE_LIMIT = 1024 * 1024 * 1024,
};

enum sql_dialect {
    DIALECT_SQLITE,
    DIALECT_CLOUD,
};

struct sql_value {
    int type; /* SQLITE_NULL, _INTEGER, _FLOAT, _TEXT or _BLOB */
    int64_t integer;
    double real;
    const char *text; /* of any type: "NULL", digits, or a blob in hex. Terminated, but it may hold NULs or bad UTF-8 */
    size_t length;
};

/* The values are borrowed for the call. Returning false ends the query, which is no error. */
typedef bool sql_row_handler(void *context, const struct sql_value *values, size_t count);

struct sql_request {
    const char *text;
    enum sql_dialect dialect;
    size_t most_rows;     /* 0: all */
    size_t longest_value; /* bytes of text to keep; 0: all */
    bool mask_quotes;     /* snippet() and highlight() mask credentials, which they would otherwise cut apart */
    int time_limit_ms;    /* 0: SQL_TIME_LIMIT_MS */
    const atomic_bool *cancel;
    sql_row_handler *on_columns, *on_row; /* the first gets the names, once */
    void *context;
};

/* Runs it on the index, which must exist, in a child process: nothing else can stop one slow function or cap SQLite's
 * memory for one query. ERROR_USAGE is a refusal and ERROR_LIMIT a limit reached. Rows may have come before a failure.
 */
bool sql_run(const struct sql_request *request, struct error *err);
/* That child's side, on standard input and output. It changes the limits of the whole process. */
bool sql_serve(const struct settings *settings, struct error *err);
/* What the child does, here and without limits of time or memory. After DIALECT_CLOUD, the connection's LIKE is that
 * dialect's. */
bool sql_execute(struct query *query, const struct sql_request *request, struct error *err);

struct public_table {
    const char *name;
    struct strings columns;
};

struct public_tables {
    struct arena arena;
    struct public_table *items;
    size_t count, capacity;
};

/* Release `out` even after a failure. */
bool query_public_tables(struct query *query, struct public_tables *out, struct error *err);
void public_tables_release(struct public_tables *tables);

struct sql_example {
    const char *title, *text;
};

extern const struct sql_example SQL_EXAMPLES[]; /* ends with a NULL title */
/* A query for the first rows of a public table. */
NEVER_NULL char *sql_sample_of_table(const char *name);
/* Makes 'now' in SQL the instant that the rest of daybook takes it for. Call before any database is opened. */
void sql_use_our_clock(void);
