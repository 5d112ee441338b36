/* AgentLog: its database, and the JSONL exports that people keep beside it or name in the config. */
#include "store/source/agentlog/agentlog.h"

#include "store/archive/archive_name.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

struct search {
    struct discovery *discovery;
    struct strings databases, exports;
    struct strings neighbours;    /* of databases: JSONL files that may be exports */
    struct map records;           /* their ids, since an export repeats the database */
    struct strings first_replies; /* the ids of the units that gather a Claude Code session's rows… */
    struct map first_reply_of;    /* …by that session's id */
};

static void add_database(struct search *search, const char *path)
{
    const char *folder = arena_adopt(&search->discovery->arena, path_folder(path));
    struct strings names = {0};
    LIST_ADD(search->databases, path);
    discovery_list(search->discovery, folder, &names);
    /* Backwards, since of two exports with dates in their names the later one holds. */
    for (size_t i = names.count; i-- > 0;)
        if (text_ends_with(names.items[i], ".jsonl"))
            LIST_ADD(search->neighbours, discovery_path(search->discovery, folder, names.items[i]));
    LIST_RELEASE(names);
}

/* A folder like ~/.agentlog, a database or an export. */
static void add_place(struct search *search, const char *path)
{
    struct discovery *discovery = search->discovery;
    if (!file_exists(path) || file_is_folder(path)) {
        if (discovery_root(discovery, path))
            add_database(search, discovery_path(discovery, path, "agentlog.db"));
        return;
    }
    discovery_root(discovery, arena_adopt(&discovery->arena, path_folder(path)));
    if (text_ends_with(path, ".jsonl"))
        LIST_ADD(search->exports, path);
    else
        add_database(search, path);
}

/* Claude Code's Stop hook makes a row for each reply. Together they are one session, under the first row's id. */
static const char *unit_of_reply(struct search *search, const char *row, const char *claude_session)
{
    size_t first =
        (size_t)*map_at(&search->first_reply_of, hash_text(claude_session), (int64_t)search->first_replies.count);
    if (first == search->first_replies.count)
        LIST_ADD(search->first_replies, row);
    return search->first_replies.items[first];
}

static bool has_own_record(const struct discovery *discovery, const char *claude_session)
{
    char *archived = archive_path(discovery->settings->archive_folder, claude_session);
    bool found = discovery_find(discovery, claude_session) || file_exists(archived);
    free(archived);
    return found;
}

static void add_record(struct search *search, const char *path, const struct entry *entry)
{
    struct unit_file file = {path, AGENTLOG_RECORD, entry->stamp, 0, entry->text};
    cJSON *place = strstr(text_or(entry->text, ""), "\"claude\"") ? json_parse(entry->text, NULL) : NULL;
    const char *claude_session = json_text(place, "claude");
    if (claude_session && has_own_record(search->discovery, claude_session)) {
        file.role = AGENTLOG_DUPLICATE;
        file.stamp = hash_mix(file.stamp, AGENTLOG_DUPLICATE);
    }
    discovery_add(search->discovery, claude_session ? unit_of_reply(search, entry->key, claude_session) : entry->key,
                  &file, entry->time_ms);
    cJSON_Delete(place);
}

static void add_records(struct search *search, const struct strings *paths, const char *kind, container_lister *list)
{
    for (size_t i = 0; i < paths->count; i++) {
        const struct container *container = discovery_container(search->discovery, paths->items[i], kind, list);
        if (!container)
            continue;
        LIST_EACH (const struct entry, entry, container->entries)
            if (map_add(&search->records, hash_text(entry->key)))
                add_record(search, container->path, entry);
    }
}

static void discover(struct discovery *discovery)
{
    struct search search = {.discovery = discovery};
    struct strings places = {0};
    discovery_places(discovery, &places);
    for (size_t i = 0; i < places.count; i++)
        add_place(&search, places.items[i]);
    add_records(&search, &search.databases, "database", agentlog_list_database);
    add_records(&search, &search.exports, "export", agentlog_list_export);
    add_records(&search, &search.neighbours, "neighbour", agentlog_list_possible_export);
    LIST_RELEASE(places);
    LIST_RELEASE(search.neighbours);
    LIST_RELEASE(search.databases);
    LIST_RELEASE(search.exports);
    LIST_RELEASE(search.first_replies);
    map_release(&search.records);
    map_release(&search.first_reply_of);
}

const struct source agentlog_source = {
    .agent = &agentlog_agent,
    .version = 1,
    .discover = discover,
    .read = agentlog_read,
};
