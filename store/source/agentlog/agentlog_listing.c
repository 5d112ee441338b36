/* Lists the records of an AgentLog database or export, each with a stamp that changes when it does. AgentLog moves no
 * time when a tag or note changes, so the stamp is a hash of all of the record's rows. */
#include "store/source/agentlog/agentlog.h"

#include "store/source/kit/roster.h"
#include "store/util/jsonl.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    NEWEST_KNOWN_VERSION = 10
};

const char *const AGENTLOG_TABLES[] = {"agent_sessions",  "traces",         "spans", "session_commits",
                                       "commit_bindings", "schema_version", NULL};

/* What goes into an entry's text: see agentlog.h. */
struct record_place {
    const char *claude_session;
    bool is_trace;
    int64_t offset; /* UNKNOWN in a database */
    struct strings commits;
};

struct record_list {
    struct roster *roster;
    LIST(struct record_place) places; /* one for each of its entries */
    struct arena arena;
};

/* Of two records with one id, the first holds. */
static void add_record(struct record_list *records, const struct entry *entry, struct record_place place)
{
    if (roster_find(records->roster, entry->key))
        return;
    struct entry *added = roster_add(records->roster, entry->key, entry->time_ms);
    if (!added)
        return;
    added->stamp = entry->stamp;
    place.claude_session = arena_strdup(&records->arena, text_or(place.claude_session, NULL));
    LIST_ADD(records->places, place);
}

static void add_place(struct buf *out, const char *id, const struct record_place *place)
{
    json_begin_object(out, NULL);
    json_put_text(out, "id", id);
    if (place->is_trace)
        json_put_bool(out, "trace", true);
    if (place->offset != UNKNOWN)
        json_put_int(out, "offset", place->offset);
    if (place->commits.count)
        json_put_strings(out, "commits", &place->commits);
    if (place->claude_session)
        json_put_text(out, "claude", place->claude_session);
    json_end_object(out);
}

static int by_time(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    return x->time_ms != y->time_ms ? COMPARE(x->time_ms, y->time_ms) : strcmp(x->key, y->key);
}

/* Gives the entries their text and their order, and releases the list. */
static void finish_records(struct record_list *records)
{
    struct container *container = records->roster->container;
    for (size_t i = 0; i < records->places.count; i++) {
        struct entry *entry = &container->entries.items[i];
        struct buf text = {0};
        add_place(&text, entry->key, &records->places.items[i]);
        entry->text = arena_take(&records->roster->discovery->arena, &text);
        entry->stamp = hash_mix(entry->stamp, hash_text(entry->text));
        LIST_RELEASE(records->places.items[i].commits);
    }
    LIST_SORT(container->entries, by_time);
    LIST_RELEASE(records->places);
    arena_release(&records->arena);
}

/* Makes the row part of the record of this id, if there is one. */
static void attach(struct record_list *records, const char *id, const struct stmt *row, const char *commit)
{
    struct entry *entry = roster_find(records->roster, id);
    if (!entry || !records->places.items)
        return;
    entry->stamp = hash_mix(entry->stamp, foreign_db_hash_row(row));
    struct strings *commits = &records->places.items[entry - records->roster->container->entries.items].commits;
    if (commit && !strings_contain(commits, commit))
        LIST_ADD(*commits, arena_strdup(&records->arena, commit));
}

static struct entry entry_of_row(struct record_list *records, const struct stmt *row)
{
    return (struct entry){foreign_db_text(row, 0, &records->arena), foreign_db_hash_row(row), foreign_db_time(row, 1),
                          NULL};
}

static void list_session(struct record_list *records, const struct stmt *row)
{
    cJSON *metadata = json_parse(stmt_text(row, 2), NULL);
    struct entry entry = entry_of_row(records, row);
    add_record(records, &entry, (struct record_place){json_text(metadata, "claudeSessionId"), .offset = UNKNOWN});
    if (text_or(stmt_text(row, 3), NULL))
        attach(records, entry.key, row, stmt_text(row, 3));
    cJSON_Delete(metadata);
}

static void list_trace(struct record_list *records, const struct stmt *row)
{
    struct entry entry = entry_of_row(records, row);
    add_record(records, &entry, (struct record_place){.is_trace = true, .offset = UNKNOWN});
}

static void list_span(struct record_list *records, const struct stmt *row)
{
    attach(records, stmt_text(row, 0), row, NULL);
}

static void list_session_commit(struct record_list *records, const struct stmt *row)
{
    attach(records, stmt_text(row, 0), row, stmt_text(row, 1));
}

static void list_binding(struct record_list *records, const struct stmt *row)
{
    for (int column = 1; column <= 2; column++) {
        cJSON *id, *ids = json_parse(stmt_text(row, column), NULL);
        cJSON_ArrayForEach (id, ids)
            attach(records, cJSON_GetStringValue(id), row, stmt_text(row, 0));
        cJSON_Delete(ids);
    }
}

static void warn_of_newer_version(struct roster *roster, sqlite3 *db)
{
    int64_t version = 0;
    if (foreign_db_has_column(db, "schema_version", "version"))
        db_read_int(db, "SELECT max(version) FROM schema_version", &version, NULL);
    if (version > NEWEST_KNOWN_VERSION)
        container_warn(roster->discovery, roster->container,
                       "schema version %lld is newer than %d; only what that had was read", (long long)version,
                       NEWEST_KNOWN_VERSION);
}

/* A damaged table fails the listing, but the records of the others are still given. */
static bool list_tables(struct roster *roster, sqlite3 *db, struct error *err)
{
    static const struct {
        const char *name, *columns;
        void (*list)(struct record_list *records, const struct stmt *row);
    } TABLES[] = {
        {"agent_sessions", "id, created_at, metadata, commit_hash, " AGENTLOG_SESSION_COLUMNS, list_session},
        {"traces", "id, created_at, " AGENTLOG_TRACE_COLUMNS, list_trace},
        {"spans", "trace_id, " AGENTLOG_SPAN_COLUMNS, list_span},
        {"session_commits", "session_id, commit_hash, transcript_length", list_session_commit},
        {"commit_bindings", "commit_hash, session_ids, trace_ids, " AGENTLOG_BINDING_COLUMNS, list_binding},
    };
    if (!foreign_db_has_column(db, "agent_sessions", "id") && !foreign_db_has_column(db, "traces", "id"))
        return error_set(err, ERROR_FAILED, "it has neither of AgentLog's tables agent_sessions and traces");
    struct record_list records = {.roster = roster};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        struct stmt rows = foreign_db_select(db, TABLES[i].columns, TABLES[i].name, "");
        while (stmt_next(&rows))
            TABLES[i].list(&records, &rows);
        ok &= stmt_finish(&rows, ok ? err : NULL);
    }
    finish_records(&records);
    warn_of_newer_version(roster, db);
    return ok;
}

bool agentlog_list_database(struct discovery *discovery, struct container *container, struct error *err)
{
    return roster_of_database(discovery, container, AGENTLOG_TABLES, list_tables, err);
}

static void list_line(struct record_list *records, const struct jsonl_record *line)
{
    struct buf json = {0};
    json_put_value(&json, NULL, line->value, SIZE_MAX);
    struct entry entry = {json_text(line->value, "id"), hash_text(json.data), json_time(line->value, "createdAt"),
                          NULL};
    add_record(records, &entry,
               (struct record_place){json_text(line->value, "metadata.claudeSessionId"), .offset = line->offset});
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
    struct roster roster = {.discovery = discovery, .container = container};
    struct record_list records = {.roster = &roster};
    char *first_fault = NULL;
    int64_t faults = 0;
    for (struct jsonl_record line; jsonl_next(file, &line);) {
        bool is_session = is_exported_session(line.value);
        if (is_session)
            list_line(&records, &line);
        if ((line.fault || !is_session) && !faults++)
            first_fault = xformat("line %lld: %s", (long long)line.line,
                                  text_or(line.fault, "not a session of an AgentLog export"));
    }
    if (faults)
        container_warn(discovery, container, "%s (%s skipped)", first_fault, number_of(faults, "line").text);
    finish_records(&records);
    roster_release(&roster);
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
