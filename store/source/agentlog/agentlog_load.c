/* Fetches one AgentLog record, and gives it the same shape whether it is in a database or an export. */
#include "store/source/agentlog/agentlog.h"

#include "store/source/kit/foreign_db.h"
#include "store/util/jsonl.h"
#include "store/util/text.h"

#include <ctype.h>

struct load {
    const cJSON *place;
    cJSON *record;
};

static void add_column(cJSON *object, const struct stmt *row, int column)
{
    static const char *const JSON_COLUMNS[] = {"transcript", "affected_files", "tags", "token_usage",
                                               "payload",    "changed_files",  NULL};
    struct arena arena = {0};
    const char *name = sqlite3_column_name(row->handle, column), *text = foreign_db_text(row, column, &arena);
    struct buf key = {0};
    for (const char *at = text_or(name, ""); *at; at++)
        if (*at != '_')
            buf_putc(&key, (char)(key.length && at[-1] == '_' ? toupper((unsigned char)*at) : *at));
    cJSON *value = !text ? NULL : text_is_one_of(name, JSON_COLUMNS) ? json_parse(text, NULL) : NULL;
    /* JSON that does not parse stays text, which the reader reports. */
    if (!text_is_blank(text))
        cJSON_AddItemToObject(object, buf_text(&key), value ? value : cJSON_CreateString(text));
    buf_release(&key);
    arena_release(&arena);
}

static void add_columns(cJSON *object, const struct stmt *row)
{
    for (int column = 0; column < sqlite3_column_count(row->handle); column++)
        add_column(object, row, column);
}

static cJSON *add_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(array, object))
        out_of_memory();
    return object;
}

static bool load_spans(sqlite3 *db, const char *id, cJSON *spans, struct error *err)
{
    if (!foreign_db_has_column(db, "spans", "trace_id"))
        return true;
    struct stmt rows =
        foreign_db_select(db, AGENTLOG_SPAN_COLUMNS, "spans", "WHERE trace_id = :id ORDER BY created_at, rowid");
    stmt_bind_text(&rows, ":id", id);
    while (stmt_next(&rows))
        add_columns(add_object(spans), &rows);
    return stmt_finish(&rows, err);
}

static bool load_binding(sqlite3 *db, const char *id, const char *commit, cJSON *binding, struct error *err)
{
    cJSON_AddStringToObject(binding, "commitHash", text_or(commit, ""));
    struct stmt details = foreign_db_select(db, AGENTLOG_BINDING_COLUMNS ", commit_hash", "commit_bindings",
                                            "WHERE commit_hash = :commit");
    stmt_bind_text(&details, ":commit", commit);
    if (stmt_next(&details))
        add_columns(binding, &details);
    if (!stmt_finish(&details, err))
        return false;
    struct stmt link = foreign_db_select(db, "transcript_length, session_id, commit_hash", "session_commits",
                                         "WHERE session_id = :id AND commit_hash = :commit");
    stmt_bind_text(&link, ":id", id);
    stmt_bind_text(&link, ":commit", commit);
    if (stmt_next(&link))
        add_column(binding, &link, 0);
    return stmt_finish(&link, err);
}

static bool load_rows(sqlite3 *db, void *context, struct error *err)
{
    struct load *load = context;
    const char *id = json_text(load->place, "id");
    bool is_trace = json_true(load->place, "trace");
    struct stmt row =
        is_trace
            ? foreign_db_select(db, "id, created_at, " AGENTLOG_TRACE_COLUMNS, "traces", "WHERE id = :id")
            : foreign_db_select(db, "id, created_at, " AGENTLOG_SESSION_COLUMNS, "agent_sessions", "WHERE id = :id");
    stmt_bind_text(&row, ":id", id);
    bool found = stmt_next(&row);
    if (found)
        add_columns(load->record, &row);
    bool ok = stmt_finish(&row, err) && (found || error_set(err, ERROR_MISSING, "AgentLog no longer has %s", id));
    if (ok && is_trace)
        ok = load_spans(db, id, cJSON_AddArrayToObject(load->record, "spans"), err);
    cJSON *bindings = cJSON_AddArrayToObject(load->record, "bindings");
    const cJSON *commit, *commits = json_array(load->place, "commits");
    cJSON_ArrayForEach (commit, commits)
        ok = ok && load_binding(db, id, cJSON_GetStringValue(commit), add_object(bindings), err);
    return ok;
}

static cJSON *load_line(const char *path, const cJSON *place, struct error *err)
{
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){.offset = json_int(place, "offset", 0)}, err);
    if (!file)
        return NULL;
    struct jsonl_record line;
    bool found = jsonl_next(file, &line) && text_equal(json_text(line.value, "id"), json_text(place, "id"));
    cJSON *record = found ? cJSON_Duplicate(line.value, true) : NULL;
    if (jsonl_close(file, err) && !record)
        error_set(err, ERROR_BUSY, "%s: it was written to while it was read", path);
    return record;
}

cJSON *agentlog_load(const char *path, const cJSON *place, struct error *err)
{
    if (json_get(place, "offset"))
        return load_line(path, place, err);
    struct load load = {place, cJSON_CreateObject()};
    if (foreign_db_read(path, AGENTLOG_TABLES, load_rows, &load, err))
        return load.record;
    cJSON_Delete(load.record);
    return NULL;
}
