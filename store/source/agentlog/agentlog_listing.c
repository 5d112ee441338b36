/* Lists the records of an AgentLog database or export, each with a stamp that changes when it does. AgentLog moves no
 * time when a tag or note changes, so the stamp is a hash of all of the record's rows. */
#include "store/source/agentlog/agentlog.h"

#include "store/source/kit/foreign_db.h"
#include "store/util/jsonl.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    NEWEST_KNOWN_VERSION = 10
};

struct listed {
    const char *id, *claude_session;
    bool is_trace;
    uint64_t stamp;
    int64_t time_ms, offset; /* UNKNOWN in a database */
    struct strings commits;
};

struct listing {
    struct arena arena;
    LIST(struct listed) records;
    struct map by_id;
    int64_t version;
    struct error damage; /* the first, where the rest could be read */
};

static struct listed *add_listed(struct listing *listing, struct listed record, const cJSON *metadata)
{
    if (!record.id || map_get(&listing->by_id, hash_text(record.id), NULL))
        return NULL;
    map_put(&listing->by_id, hash_text(record.id), (int64_t)listing->records.count);
    record.claude_session = arena_strdup(&listing->arena, text_or(json_text(metadata, "claudeSessionId"), NULL));
    LIST_ADD(listing->records, record);
    return LIST_LAST(listing->records);
}

static int by_time(const void *a, const void *b)
{
    const struct listed *x = a, *y = b;
    return x->time_ms != y->time_ms ? COMPARE(x->time_ms, y->time_ms) : strcmp(x->id, y->id);
}

static void hand_over(struct listing *listing, struct discovery *discovery, struct container *container)
{
    struct buf place = {0};
    LIST_SORT(listing->records, by_time);
    LIST_EACH (struct listed, record, listing->records) {
        buf_truncate(&place, 0);
        json_begin_object(&place, NULL);
        json_put_text(&place, "id", record->id);
        if (record->is_trace)
            json_put_bool(&place, "trace", true);
        if (record->offset != UNKNOWN)
            json_put_int(&place, "offset", record->offset);
        if (record->commits.count)
            json_put_strings(&place, "commits", &record->commits);
        if (record->claude_session)
            json_put_text(&place, "claude", record->claude_session);
        json_end_object(&place);
        container_add(
            discovery, container,
            &(struct entry){record->id, hash_mix(record->stamp, hash_text(place.data)), record->time_ms, place.data});
    }
    buf_release(&place);
}

static void listing_release(struct listing *listing)
{
    LIST_EACH (struct listed, record, listing->records)
        LIST_RELEASE(record->commits);
    LIST_RELEASE(listing->records);
    map_release(&listing->by_id);
    arena_release(&listing->arena);
}

static uint64_t hash_row(const struct stmt *row)
{
    uint64_t hash = 0;
    for (int column = 0; column < sqlite3_column_count(row->handle); column++) {
        const char *text = stmt_text(row, column);
        hash = text ? hash_bytes(text, stmt_length(row, column), hash) : hash_mix(hash, 1);
    }
    return hash;
}

/* Makes the row part of the record of this id, if there is one. */
static void attach(struct listing *listing, const char *id, uint64_t row_hash, const char *commit)
{
    int64_t index;
    if (!id || !map_get(&listing->by_id, hash_text(id), &index))
        return;
    struct listed *record = &listing->records.items[index];
    record->stamp = hash_mix(record->stamp, row_hash);
    if (commit && !strings_contain(&record->commits, commit))
        LIST_ADD(record->commits, arena_strdup(&listing->arena, commit));
}

static struct listed listed_of_row(struct listing *listing, const struct stmt *row)
{
    return (struct listed){.id = foreign_db_text(row, 0, &listing->arena),
                           .stamp = hash_row(row),
                           .time_ms = foreign_db_time(row, 1),
                           .offset = UNKNOWN};
}

static void list_session(struct listing *listing, const struct stmt *row)
{
    cJSON *metadata = json_parse(stmt_text(row, 2), NULL);
    struct listed *record = add_listed(listing, listed_of_row(listing, row), metadata);
    if (record && text_or(stmt_text(row, 3), NULL))
        attach(listing, record->id, 0, stmt_text(row, 3));
    cJSON_Delete(metadata);
}

static void list_trace(struct listing *listing, const struct stmt *row)
{
    struct listed record = listed_of_row(listing, row);
    record.is_trace = true;
    add_listed(listing, record, NULL);
}

static void list_span(struct listing *listing, const struct stmt *row)
{
    uint64_t hash = hash_row(row);
    attach(listing, stmt_text(row, 0), hash, NULL);
}

static void list_session_commit(struct listing *listing, const struct stmt *row)
{
    uint64_t hash = hash_row(row);
    attach(listing, stmt_text(row, 0), hash, stmt_text(row, 1));
}

static void list_binding(struct listing *listing, const struct stmt *row)
{
    uint64_t hash = hash_row(row);
    for (int column = 1; column <= 2; column++) {
        cJSON *id, *ids = json_parse(stmt_text(row, column), NULL);
        cJSON_ArrayForEach (id, ids)
            attach(listing, cJSON_GetStringValue(id), hash, stmt_text(row, 0));
        cJSON_Delete(ids);
    }
}

static bool list_tables(sqlite3 *db, void *context, struct error *err)
{
    static const struct {
        const char *name, *columns;
        void (*list)(struct listing *listing, const struct stmt *row);
    } TABLES[] = {
        {"agent_sessions", "id, created_at, metadata, commit_hash, " AGENTLOG_SESSION_COLUMNS, list_session},
        {"traces", "id, created_at, " AGENTLOG_TRACE_COLUMNS, list_trace},
        {"spans", "trace_id, " AGENTLOG_SPAN_COLUMNS, list_span},
        {"session_commits", "session_id, commit_hash, transcript_length", list_session_commit},
        {"commit_bindings", "commit_hash, session_ids, trace_ids, " AGENTLOG_BINDING_COLUMNS, list_binding},
    };
    struct listing *listing = context;
    if (!foreign_db_has_column(db, "agent_sessions", "id") && !foreign_db_has_column(db, "traces", "id"))
        return error_set(err, ERROR_FAILED, "it has neither of AgentLog's tables agent_sessions and traces");
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        struct stmt rows = foreign_db_select(db, TABLES[i].columns, TABLES[i].name, "");
        while (stmt_next(&rows))
            TABLES[i].list(listing, &rows);
        stmt_finish(&rows, listing->damage.kind ? NULL : &listing->damage);
    }
    if (foreign_db_has_column(db, "schema_version", "version"))
        db_read_int(db, "SELECT max(version) FROM schema_version", &listing->version, NULL);
    return true;
}

bool agentlog_list_database(struct discovery *discovery, struct container *container, struct error *err)
{
    struct listing listing = {0};
    bool ok = foreign_db_read(container->path, list_tables, &listing, err);
    if (ok)
        hand_over(&listing, discovery, container);
    if (listing.version > NEWEST_KNOWN_VERSION)
        container_warn(discovery, container, "schema version %lld is newer than %d; only what that had was read",
                       (long long)listing.version, NEWEST_KNOWN_VERSION);
    if (ok && listing.damage.kind)
        ok = error_set(err, listing.damage.kind, "%s", listing.damage.message);
    listing_release(&listing);
    return ok;
}

static void list_line(struct listing *listing, const struct jsonl_record *line)
{
    struct buf json = {0};
    json_put_value(&json, NULL, line->value, SIZE_MAX);
    struct listed record = {.id = arena_strdup(&listing->arena, json_text(line->value, "id")),
                            .stamp = hash_text(json.data),
                            .time_ms = json_time(line->value, "createdAt"),
                            .offset = line->offset};
    add_listed(listing, record, json_get(line->value, "metadata"));
    buf_release(&json);
}

static bool is_exported_session(const cJSON *line)
{
    return !text_is_blank(json_text(line, "id")) && json_get(line, "prompt");
}

bool agentlog_list_export(struct discovery *discovery, struct container *container, struct error *err)
{
    struct jsonl *file = jsonl_open(container->path, (struct jsonl_place){0}, err);
    if (!file)
        return false;
    struct listing listing = {0};
    char *first_fault = NULL;
    int64_t faults = 0;
    for (struct jsonl_record line; jsonl_next(file, &line);) {
        bool is_session = is_exported_session(line.value);
        if (is_session)
            list_line(&listing, &line);
        if ((line.fault || !is_session) && !faults++)
            first_fault = xformat("line %lld: %s", (long long)line.line,
                                  text_or(line.fault, "not a session of an AgentLog export"));
    }
    if (faults)
        container_warn(discovery, container, "%s (%s skipped)", first_fault, number_of(faults, "line").text);
    hand_over(&listing, discovery, container);
    listing_release(&listing);
    free(first_fault);
    return jsonl_close(file, err);
}

bool agentlog_list_possible_export(struct discovery *discovery, struct container *container, struct error *err)
{
    struct jsonl *file = jsonl_open(container->path, (struct jsonl_place){0}, err);
    if (!file)
        return false;
    struct jsonl_record line = {0};
    bool has_record = false;
    while (!has_record && jsonl_next(file, &line))
        has_record = line.value != NULL;
    bool is_export = has_record && is_exported_session(line.value);
    return jsonl_close(file, err) && (!is_export || agentlog_list_export(discovery, container, err));
}
