/* AgentLog: its database, and the JSONL exports that people keep beside it or name in the config. */
#include "store/source/agentlog/agentlog.h"

#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

struct agentlog_finds {
    struct discovery *discovery;
    struct strings databases, exports;
    struct strings neighbours;    /* of databases: JSONL files that may be exports */
    struct map records;           /* their ids, since an export repeats the database */
    struct strings first_replies; /* the ids of the units that gather a Claude Code session's rows… */
    struct map first_reply_of;    /* …by that session's id */
};

static void add_database(struct agentlog_finds *finds, const char *path)
{
    const char *folder = arena_adopt(&finds->discovery->arena, path_folder(path));
    struct strings names = {0};
    LIST_ADD(finds->databases, path);
    discovery_list(finds->discovery, folder, &names);
    /* Backwards, since of two exports with dates in their names the later one holds. */
    for (size_t i = names.count; i-- > 0;)
        if (text_ends_with(names.items[i], ".jsonl"))
            LIST_ADD(finds->neighbours, discovery_path(finds->discovery, folder, names.items[i]));
    LIST_RELEASE(names);
}

/* A folder like ~/.agentlog, a database or an export. */
static void add_place(struct agentlog_finds *finds, const char *path)
{
    struct discovery *discovery = finds->discovery;
    if (!file_exists(path) || file_is_folder(path)) {
        if (discovery_root(discovery, path))
            add_database(finds, discovery_path(discovery, path, "agentlog.db"));
        return;
    }
    discovery_root(discovery, arena_adopt(&discovery->arena, path_folder(path)));
    if (text_ends_with(path, ".jsonl"))
        LIST_ADD(finds->exports, path);
    else
        add_database(finds, path);
}

/* Claude Code's Stop hook makes a row for each reply. Together they are one session, under the first row's id. */
static const char *unit_of_reply(struct agentlog_finds *finds, const char *row, const char *claude_session)
{
    size_t first =
        (size_t)*map_at(&finds->first_reply_of, hash_text(claude_session), (int64_t)finds->first_replies.count);
    if (first == finds->first_replies.count)
        LIST_ADD(finds->first_replies, row);
    return finds->first_replies.items[first];
}

static bool has_own_record(const struct discovery *discovery, const char *claude_session)
{
    return discovery_find(discovery, claude_session) ||
           (discovery->is_archived && discovery->is_archived(discovery->settings, claude_session));
}

static void add_record(struct agentlog_finds *finds, const char *path, const struct entry *entry)
{
    struct unit_file file = {path, AGENTLOG_RECORD, entry->stamp, 0, entry->text};
    cJSON *place = strstr(text_or(entry->text, ""), "\"claude\"") ? json_parse(entry->text, NULL) : NULL;
    const char *claude_session = json_text(place, "claude");
    if (claude_session && has_own_record(finds->discovery, claude_session)) {
        file.role = AGENTLOG_DUPLICATE;
        file.stamp = hash_mix(file.stamp, AGENTLOG_DUPLICATE);
    }
    discovery_add(finds->discovery, claude_session ? unit_of_reply(finds, entry->key, claude_session) : entry->key,
                  &file, entry->time_ms);
    cJSON_Delete(place);
}

static void add_records(struct agentlog_finds *finds, const struct strings *paths, const char *kind,
                        container_lister *list)
{
    for (size_t i = 0; i < paths->count; i++) {
        const struct container *container = discovery_container(finds->discovery, paths->items[i], kind, list);
        if (!container)
            continue;
        LIST_EACH (const struct entry, entry, container->entries)
            if (map_add(&finds->records, hash_text(entry->key)))
                add_record(finds, container->path, entry);
    }
}

static void discover(struct discovery *discovery)
{
    struct agentlog_finds finds = {.discovery = discovery};
    struct strings places = {0};
    discovery_places(discovery, &places);
    for (size_t i = 0; i < places.count; i++)
        add_place(&finds, places.items[i]);
    add_records(&finds, &finds.databases, "database", agentlog_list_database);
    add_records(&finds, &finds.exports, "export", agentlog_list_export);
    add_records(&finds, &finds.neighbours, "neighbour", agentlog_list_possible_export);
    LIST_RELEASE(places);
    LIST_RELEASE(finds.neighbours);
    LIST_RELEASE(finds.databases);
    LIST_RELEASE(finds.exports);
    LIST_RELEASE(finds.first_replies);
    map_release(&finds.records);
    map_release(&finds.first_reply_of);
}

const struct source agentlog_source = {
    .agent = &agentlog_agent,
    .version = 1,
    .discover = discover,
    .read = agentlog_read,
};
