/* SQLite, with failures that stick: after one, later steps on the statement do nothing, and one check at the end tells.
 */
#pragma once

#include "store/util/arena.h"
#include "store/util/db_value.h"
#include "store/util/error.h"

#include <sqlite3.h>

/* Opens one of our own databases, creating it with mode 0600 under SQLITE_OPEN_CREATE. One thread uses it at a time.
 * It knows the `instant` collation and iso_time(ms). */
sqlite3 *db_open(const char *path, int flags, struct error *err);
/* The same for one that can be built again: damage to it is ERROR_INDEX_CORRUPT, not ERROR_CORRUPT. */
sqlite3 *db_open_index(const char *path, const char *vfs, int flags, struct error *err);
bool db_exec(sqlite3 *db, const char *sql, struct error *err);
/* Sets `err` from the connection's last failure, naming its file, and returns false. */
bool db_error(sqlite3 *db, struct error *err);
/* The first column of the first row, or 0 if there is none. */
bool db_read_int(sqlite3 *db, const char *sql, int64_t *out, struct error *err);

struct stmt {
    sqlite3 *db;
    sqlite3_stmt *handle;
    int failure;   /* an SQLite result code */
    char *message; /* what SQLite said then */
};

struct stmt stmt_prepare(sqlite3 *db, const char *sql);
/* Text and blobs are not copied: they must live until the statement is reset or finished. NULL binds NULL. */
void stmt_bind_text(struct stmt *stmt, const char *name, const char *text);
void stmt_bind_blob(struct stmt *stmt, const char *name, const void *bytes, size_t length);
void stmt_bind_int(struct stmt *stmt, const char *name, int64_t number);
/* Resets the statement, and binds its parameters in order to VALUES(…). */
void stmt_bind_values(struct stmt *stmt, const struct db_value *values);
void stmt_bind_at(struct stmt *stmt, int position, const struct db_value *value);
bool stmt_next(struct stmt *stmt);
/* Makes the statement ready to run again. A failure stays. */
void stmt_reset(struct stmt *stmt);
/* Steps to the end and resets. */
void stmt_run(struct stmt *stmt);
bool stmt_check(const struct stmt *stmt, struct error *err);
bool stmt_finish(struct stmt *stmt, struct error *err);

bool stmt_is_null(const struct stmt *stmt, int column);
int64_t stmt_int(const struct stmt *stmt, int column);
int64_t stmt_int_or(const struct stmt *stmt, int column, int64_t if_null);
double stmt_double(const struct stmt *stmt, int column);
const char *stmt_text(const struct stmt *stmt, int column); /* NULL for NULL; valid until the next step */
const void *stmt_blob(const struct stmt *stmt, int column);
size_t stmt_length(const struct stmt *stmt, int column); /* of the text or blob just read */
char *stmt_copy(const struct stmt *stmt, int column, struct arena *arena);

/* SQLite counts its memory under one lock for all threads, and only a heap limit needs that. Call it before any
 * database is opened. */
void db_count_memory(bool wanted);
