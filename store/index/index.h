/* The index while a refresh has it: the connection, and what the files of this folder share.
 * The first failure sticks: every later statement does nothing, and the refresh reports it at its end. */
#pragma once

#include "store/index/folders.h"
#include "store/index/refresh.h"
#include "store/record/fields.h"
#include "store/schema/row_id.h"
#include "store/schema/withheld.h"
#include "store/util/db.h"
#include "store/util/map.h"

struct row_range {
    int64_t first, last;
};

/* The starts of words in one block of sessions, on their way into word_start. */
struct pending_starts {
    int64_t block;
    struct numbers keys;
    struct map slots_by_key;
};

/* Words on their way into the word list. */
struct pending_words {
    struct map met;   /* in this refresh, so that the table is asked once about each */
    struct buf lines; /* those that were new to it */
};

struct index {
    const struct settings *settings;
    const atomic_bool *cancel;
    sqlite3 *db;
    struct error failure;
    LIST(struct stmt *) statements;
    struct map statement_by_sql;
    bool in_transaction, changed;

    struct history journal;           /* its marks */
    struct map hidden;                /* ids */
    struct map excluded;              /* ids that were so before this wave, by the rules as they still are */
    struct map unjudged;              /* ids that may turn out so in this wave or a later one */
    LIST(struct row_range) unindexed; /* documents that the search tables do not have yet */
    struct pending_starts starts;
    struct pending_words words;
    struct shelf *open_shelf;        /* takes new filters of bulk */
    struct numbers shelves_to_sweep; /* of filters whose sessions are gone */
    struct ref_finder refs;          /* those of one session, kept from one of its batches to the next */
    int64_t refs_key;
    struct folders folders;
};

bool index_open(struct index *index, struct error *err);
void index_close(struct index *index);
bool index_failed(struct index *index); /* or was cancelled */

/* `sql` must be a constant: it is prepared once. It may use the names of sql_names.h. */
struct stmt *index_select(struct index *index, const char *sql, const struct db_value *values);
bool index_next(struct index *index, struct stmt *stmt);
/* The first column of the first row, or 0. */
int64_t index_number(struct index *index, const char *sql, const struct db_value *values);
/* Each opens the transaction if need be. */
void index_write(struct index *index, const char *sql, const struct db_value *values);
/* For a statement whose first parameters are {parameters(fields)}. `more` is for the rest. */
void index_write_record(struct index *index, const char *sql, const struct field *fields, const void *record,
                        const struct db_value *more);
void index_script(struct index *index, const char *sql);
void index_commit(struct index *index);

int64_t index_meta(struct index *index, const char *name);
void index_set_meta(struct index *index, const char *name, int64_t value);
bool index_is_hidden(const struct index *index, const char *id, const char *parent_id);
