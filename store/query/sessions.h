/* Typed reads of sessions and their records. */
#pragma once

#include "store/query/filter.h"
#include "store/query/query.h"
#include "store/schema/columns.h"
#include "store/schema/history_rows.h"

struct session_list {
    struct arena arena;
    struct session *items;
    size_t count, capacity;
};

/* Each adds to the list, newest first. */
bool query_sessions(struct query *query, const struct filter *filter, struct session_list *out, struct error *err);
bool query_subagents(struct query *query, const char *parent_id, struct session_list *out, struct error *err);
/* Those that read or changed the file, subagents included. */
bool query_sessions_of_file(struct query *query, const char *path, struct session_list *out, struct error *err);
void session_list_release(struct session_list *list);

/* By its id, or a prefix of just one. ERROR_MISSING if there is none; ERROR_USAGE, naming some, if there are several.
 */
bool query_find_session(struct query *query, const char *id, struct arena *arena, struct session *out,
                        struct error *err);

/* The session, found as by query_find_session, with the chosen parts at DETAIL_INDEX, each in order. Its subagents
 * are sessions of their own. Release `out` even after a failure. */
bool query_history(struct query *query, const char *id, unsigned parts, struct history *out, struct error *err);
/* The same for the turns from `first` up to `end`. A `first` of 0 or less includes records of no turn. */
bool query_history_page(struct query *query, const char *id, unsigned parts, int first, int end, struct history *out,
                        struct error *err);

struct session_file {
    const char *path;
    int turn; /* of its first touch */
    int reads, edits;
    bool inferred; /* all that is known of its edits comes from shell commands and commits */
};

struct file_list {
    struct arena arena;
    struct session_file *items;
    size_t count, capacity;
};

/* The files of a session and its subagents: most edited first, then most read. */
bool query_files(struct query *query, const struct session *session, struct file_list *out, struct error *err);
void file_list_release(struct file_list *list);

/* For other typed reads: `SELECT " SESSION_COLUMNS " FROM session s` gives what session_from_row takes. */
#define SESSION_COLUMNS "{columns(SESSION_FIELDS, s)}"
#define SESSION_COLUMN_COUNT columns_count(SESSION_FIELDS)
struct session session_from_row(const struct stmt *row, struct arena *arena);
