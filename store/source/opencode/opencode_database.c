/* opencode.db. 1.x has `session`, `message` and `part`; 2.x has `session_v2` and `session_message`, and copies the
 * older rows into them under the same ids. Columns are probed, so any version reads. */
#include "store/source/opencode/opencode.h"

#include "store/source/kit/roster.h"
#include "store/util/text.h"

#define SESSION_COLUMNS                                                                                                \
    "id, time_updated, time_created, parent_id, fork_session_id, directory, title, agent, version, revert"

#define NEWEST_COLUMNS "id, time_updated"

enum session_column {
    COLUMN_ID,
    COLUMN_UPDATED,
    COLUMN_CREATED,
    COLUMN_PARENT,
    COLUMN_FORKED_FROM,
    COLUMN_DIRECTORY,
    COLUMN_TITLE,
    COLUMN_AGENT,
    COLUMN_VERSION,
    COLUMN_REVERT,
};

enum {
    TYPICAL_SESSION_BYTES = 64 * 1024
};

/* All that may be read. The same file has the user's sign-in tokens and the secrets of shared sessions. */
static const char *const TABLES[] = {"session",         "session_v2",     "message", "part",
                                     "session_message", "event_sequence", NULL};

/* Parts are most of the rows, so where the client's index allows it, they are not even counted. Only the last ones of
 * a message are ever deleted without it. */
static struct stmt newest_parts(sqlite3 *db)
{
    static const char BY_INDEX[] =
        "SELECT session.id, part.id, part.time_updated FROM session"
        " CROSS JOIN part ON part.rowid ="
        "     (SELECT max(rowid) FROM part INDEXED BY part_session_idx WHERE session_id = session.id)";
    struct stmt rows = stmt_prepare(db, BY_INDEX);
    if (stmt_check(&rows, NULL))
        return rows;
    stmt_finish(&rows, NULL);
    return roster_newest_rows(db, "part", NEWEST_COLUMNS);
}

/* The file reaches gigabytes, nearly all of it in `data` columns, so a stamp is made without them. A session's own time
 * lags behind its rows, and an undo deletes rows; but the count and the newest row of each table tell of both. Newer
 * versions also count every write to a session in event_sequence, which tells of a change to an older row. */
static bool list_sessions(struct roster *roster, sqlite3 *db, struct error *err)
{
    if (!foreign_db_has_column(db, "session", "id") && !foreign_db_has_column(db, "session_v2", "id"))
        return roster_without_sessions(roster, db, "session", err);
    return roster_add_rows(roster, foreign_db_select(db, SESSION_COLUMNS, "session_v2", ""), err) &&
           roster_add_rows(roster, foreign_db_select(db, SESSION_COLUMNS, "session", ""), err) &&
           roster_stamp_rows(roster, foreign_db_select(db, "aggregate_id, seq", "event_sequence", ""), err) &&
           roster_stamp_rows(roster, roster_newest_rows(db, "session_message", NEWEST_COLUMNS), err) &&
           roster_stamp_rows(roster, roster_newest_rows(db, "message", NEWEST_COLUMNS), err) &&
           roster_stamp_rows(roster, newest_parts(db), err);
}

static bool list_database(struct discovery *discovery, struct container *container, struct error *err)
{
    return roster_of_database(discovery, container, TABLES, list_sessions, err);
}

void opencode_discover_database(struct discovery *discovery, const char *path, const char *client)
{
    const struct container *database = discovery_container(discovery, path, "opencode", list_database);
    if (!database)
        return;
    LIST_EACH (const struct entry, entry, database->entries) {
        struct unit_file file = {database->path, OPENCODE_DATABASE, entry->stamp, TYPICAL_SESSION_BYTES, client};
        if (!discovery_find_own(discovery, entry->key))
            discovery_add(discovery, entry->key, &file, entry->time_ms);
    }
}

struct row_source {
    struct opencode_walk *walk;
    const char *path, *session_id;
    sqlite3 *db;
    struct arena message_arena, part_arena;
};

/* Of a row that begins with its id and its `data`. The tree takes the place of what the arena had. NULL, and reported,
 * if it is broken. */
static const cJSON *parse_row(struct row_source *source, const struct stmt *row, const char *table, struct arena *arena)
{
    arena_clear(arena);
    const char *text = text_or(stmt_text(row, 1), "");
    size_t length = stmt_length(row, 1);
    struct error cause = {.message = "not a JSON object"};
    const cJSON *data = NULL;
    if (length > JSON_RECORD_LIMIT)
        error_set(&cause, ERROR_LIMIT, "larger than %d MB", JSON_RECORD_LIMIT >> 20);
    else
        data = json_parse_into(arena, arena_strndup(arena, text, length), length, &cause);
    if (cJSON_IsObject(data))
        return data;
    reading_problem(source->walk->reading, source->path, 0, "%s %s: %s", table,
                    text_or(foreign_db_text(row, 0, arena), "without an id"), cause.message);
    return NULL;
}

static void take_parts(struct row_source *source, struct stmt *parts, const char *message_id)
{
    stmt_reset(parts);
    stmt_bind_text(parts, ":message", message_id);
    while (stmt_next(parts)) {
        const cJSON *part = parse_row(source, parts, "part", &source->part_arena);
        if (part)
            opencode_take_part(source->walk, part);
    }
}

static bool take_messages(struct row_source *source, bool *found, struct error *err)
{
    struct stmt messages = foreign_db_select(source->db, "id, data, session_id, time_created", "message",
                                             "WHERE session_id = :id ORDER BY time_created, id");
    struct stmt parts =
        foreign_db_select(source->db, "id, data, message_id", "part", "WHERE message_id = :message ORDER BY id");
    stmt_bind_text(&messages, ":id", source->session_id);
    while (!reading_is_cancelled(source->walk->reading) && stmt_next(&messages)) {
        *found = true;
        const cJSON *message = parse_row(source, &messages, "message", &source->message_arena);
        if (!message || !opencode_begin_message(source->walk, stmt_text(&messages, 0), message))
            continue;
        take_parts(source, &parts, stmt_text(&messages, 0));
        opencode_end_message(source->walk);
    }
    bool ok = stmt_finish(&parts, err);
    return stmt_finish(&messages, ok ? err : NULL) && ok;
}

static bool take_typed_messages(struct row_source *source, struct error *err)
{
    struct stmt rows = foreign_db_select(source->db, "id, data, type, session_id, seq", "session_message",
                                         "WHERE session_id = :id ORDER BY seq");
    stmt_bind_text(&rows, ":id", source->session_id);
    while (!reading_is_cancelled(source->walk->reading) && stmt_next(&rows)) {
        const cJSON *message = parse_row(source, &rows, "session_message", &source->message_arena);
        if (message)
            opencode_take_typed_message(source->walk, stmt_text(&rows, 0),
                                        foreign_db_text(&rows, 2, &source->message_arena), message);
    }
    return stmt_finish(&rows, err);
}

static bool take_session(struct row_source *source, const char *table, bool *found, struct error *err)
{
    struct stmt row = foreign_db_select(source->db, SESSION_COLUMNS, table, "WHERE id = :id");
    stmt_bind_text(&row, ":id", source->session_id);
    *found = stmt_next(&row);
    if (*found) {
        struct arena *arena = &source->message_arena;
        cJSON *revert = json_parse(stmt_text(&row, COLUMN_REVERT), NULL);
        opencode_take_session(source->walk, &(struct opencode_session){
                                                .parent_id = foreign_db_text(&row, COLUMN_PARENT, arena),
                                                .forked_from = foreign_db_text(&row, COLUMN_FORKED_FROM, arena),
                                                .directory = foreign_db_text(&row, COLUMN_DIRECTORY, arena),
                                                .title = foreign_db_text(&row, COLUMN_TITLE, arena),
                                                .agent = foreign_db_text(&row, COLUMN_AGENT, arena),
                                                .version = foreign_db_text(&row, COLUMN_VERSION, arena),
                                                .revert = revert,
                                                .created_ms = foreign_db_time(&row, COLUMN_CREATED),
                                            });
        cJSON_Delete(revert);
    }
    return stmt_finish(&row, err);
}

/* 1.x does not say what a fork was made from. But a copy keeps its time to the millisecond, so the origin is the
 * session of the same project that has the last copied message and was there by then. */
static void find_origin_of_fork(struct row_source *source)
{
    static const char OWNERS[] =
        "SELECT origin.id FROM session AS origin"
        " WHERE origin.project_id = (SELECT project_id FROM session WHERE id = :id)"
        "   AND origin.time_created <= :time"
        "   AND EXISTS (SELECT 1 FROM message WHERE session_id = origin.id AND time_created = :time)"
        " LIMIT 2";
    struct opencode_walk *walk = source->walk;
    struct stmt rows = stmt_prepare(source->db, OWNERS);
    stmt_bind_text(&rows, ":id", source->session_id);
    stmt_bind_int(&rows, ":time", walk->last_copy_ms);
    const char *origin = stmt_next(&rows) ? foreign_db_text(&rows, 0, &source->message_arena) : NULL;
    if (origin && !stmt_next(&rows))
        recorder_set_once(walk->recorder, &recorder_session(walk->recorder)->forked_from, origin);
    stmt_finish(&rows, NULL);
}

static bool take_rows(sqlite3 *db, void *context, struct error *err)
{
    struct row_source *source = context;
    source->db = db;
    bool found, has_messages = false;
    if (!take_session(source, "session_v2", &found, err))
        return false;
    if (found)
        return take_typed_messages(source, err);
    if (!take_session(source, "session", &found, err))
        return false;
    if (!found)
        return error_set(err, ERROR_MISSING, "%s no longer has %s", source->path, source->session_id);
    if (!take_messages(source, &has_messages, err))
        return false;
    if (source->walk->last_copy_ms)
        find_origin_of_fork(source);
    /* Builds between the two wrote typed messages for sessions of the older table. */
    return has_messages || take_typed_messages(source, err);
}

bool opencode_read_database(struct opencode_walk *walk, const char *path, struct error *err)
{
    struct row_source source = {.walk = walk, .path = path, .session_id = walk->reading->unit->id};
    bool ok = foreign_db_read(path, TABLES, take_rows, &source, err);
    arena_release(&source.message_arena);
    arena_release(&source.part_arena);
    return ok && (!reading_is_cancelled(walk->reading) || error_set(err, ERROR_CANCELLED, "cancelled"));
}
