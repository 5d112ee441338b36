#include "store/query/search/catalog.h"

#include "store/util/text.h"

#include <string.h>

#define SELECT_ENTRIES                                                                                                 \
    "SELECT key, slot, updated_ms, created_ms, turn_count, unlisted, archived, starred, prose_bytes, id, parent_id,"   \
    " title, repository, branch, source, agent_name, device FROM session"

enum catalog_column {
    KEY,
    SLOT,
    UPDATED_MS,
    CREATED_MS,
    TURN_COUNT,
    UNLISTED,
    ARCHIVED,
    STARRED,
    PROSE_BYTES,
    ID,
    PARENT_ID,
    TITLE,
    REPOSITORY,
    BRANCH,
    SOURCE,
    AGENT_NAME,
    DEVICE,
};

/* What is needed of an entry only until all are in order. */
struct loaded_entry {
    int64_t updated_ms, slot;
    const char *id;
    uint64_t parent; /* its id's hash, or 0 */
    size_t place;    /* as it was loaded */
};

struct catalog_loader {
    struct catalog *catalog;
    LIST(struct loaded_entry) loaded;
    struct map place_by_name;
};

/* Few names serve thousands of rows, and equal ones get one pointer. */
static uint32_t name_number(struct catalog_loader *loader, const char *name)
{
    if (!name)
        return NO_NAME;
    struct catalog *catalog = loader->catalog;
    size_t place = (size_t)*map_at(&loader->place_by_name, hash_text(name), (int64_t)catalog->names.count);
    if (place == catalog->names.count)
        LIST_ADD(catalog->names, arena_strdup(&catalog->arena, name));
    return (uint32_t)place;
}

static const char *shared_name(struct catalog_loader *loader, const char *name)
{
    uint32_t number = name_number(loader, name);
    return loader->catalog->names.items[number];
}

static void take_row(struct catalog_loader *loader, const struct stmt *row)
{
    struct catalog *catalog = loader->catalog;
    const char *parent_id = stmt_text(row, PARENT_ID);
    struct catalog_entry entry = {.repository = name_number(loader, stmt_text(row, REPOSITORY)),
                                  .branch = name_number(loader, stmt_text(row, BRANCH)),
                                  .prose_bytes = (float)stmt_int(row, PROSE_BYTES)};
    entry.row = (struct session_row){.key = stmt_int(row, KEY),
                                     .updated_ms = stmt_int(row, UPDATED_MS),
                                     .created_ms = stmt_int(row, CREATED_MS),
                                     .turn_count = (int)stmt_int(row, TURN_COUNT),
                                     .unlisted = stmt_int(row, UNLISTED),
                                     .archived = stmt_int(row, ARCHIVED),
                                     .starred = stmt_int(row, STARRED),
                                     .is_subagent = parent_id != NULL,
                                     .id = stmt_copy(row, ID, &catalog->arena),
                                     .title = stmt_copy(row, TITLE, &catalog->arena),
                                     .repository = catalog->names.items[entry.repository],
                                     .branch = catalog->names.items[entry.branch]};
    entry.row.source = shared_name(loader, stmt_text(row, SOURCE));
    entry.row.agent_name = shared_name(loader, stmt_text(row, AGENT_NAME));
    entry.row.device = shared_name(loader, stmt_text(row, DEVICE));
    if (!entry.row.id || !entry.row.title)
        return;
    LIST_ADD(loader->loaded, (struct loaded_entry){entry.row.updated_ms, stmt_int(row, SLOT), entry.row.id,
                                                   parent_id ? hash_text(parent_id) : 0, catalog->entries.count});
    LIST_ADD(catalog->entries, entry);
}

static int by_newest(const void *left, const void *right)
{
    const struct loaded_entry *a = left, *b = right;
    if (a->updated_ms != b->updated_ms)
        return COMPARE(b->updated_ms, a->updated_ms);
    return strcmp(a->id, b->id);
}

static void put_in_order(struct catalog_loader *loader)
{
    struct catalog *catalog = loader->catalog;
    LIST_SORT(loader->loaded, by_newest);
    struct catalog_entry *ordered = xcalloc(loader->loaded.count, sizeof *ordered);
    for (size_t i = 0; i < loader->loaded.count; i++) {
        ordered[i] = catalog->entries.items[loader->loaded.items[i].place];
        ordered[i].family = (uint32_t)i;
        map_put(&catalog->by_key, (uint64_t)ordered[i].row.key, (int64_t)i);
        map_put(&catalog->by_slot, (uint64_t)loader->loaded.items[i].slot, (int64_t)i);
    }
    free(catalog->entries.items);
    catalog->entries.items = ordered;
    catalog->entries.capacity = catalog->entries.count;
}

static void add_subagent(struct session_row *parent, struct session_row *subagent)
{
    const struct session_row **place = &parent->first_subagent;
    while (*place && (*place)->created_ms < subagent->created_ms)
        place = &((struct session_row *)*place)->next_subagent;
    subagent->next_subagent = *place;
    *place = subagent;
}

static void join_families(struct catalog_loader *loader)
{
    struct catalog_entry *entries = loader->catalog->entries.items;
    struct map parents = {0};
    for (size_t i = 0; i < loader->loaded.count; i++)
        if (!loader->loaded.items[i].parent)
            map_put(&parents, hash_text(entries[i].row.id), (int64_t)i);
    for (size_t i = 0; i < loader->loaded.count; i++) {
        int64_t parent;
        if (!loader->loaded.items[i].parent || !map_get(&parents, loader->loaded.items[i].parent, &parent))
            continue;
        entries[i].family = (uint32_t)parent;
        entries[parent].prose_bytes += entries[i].prose_bytes;
        add_subagent(&entries[parent].row, &entries[i].row);
    }
    map_release(&parents);
}

static void measure_families(struct catalog *catalog)
{
    double bytes = 0;
    for (size_t i = 0; i < catalog->entries.count; i++) {
        const struct catalog_entry *entry = &catalog->entries.items[i];
        if (entry->family == i && entry->prose_bytes > 0) {
            catalog->family_count++;
            bytes += entry->prose_bytes;
        }
    }
    catalog->mean_prose_bytes = catalog->family_count ? (float)(bytes / (double)catalog->family_count) : 1;
}

struct catalog *catalog_load(struct query *query, const char *keys, struct error *err)
{
    static const char FAMILIES[] =
        "WITH top AS MATERIALIZED ("
        " SELECT coalesce(parent_id, s.id) FROM json_each(:keys) k JOIN session s ON s.key = k.value) " SELECT_ENTRIES
        " WHERE id IN top OR parent_id IN top";
    struct catalog *catalog = xcalloc(1, sizeof *catalog);
    struct catalog_loader loader = {.catalog = catalog};
    atomic_init(&catalog->holders, 1);
    LIST_ADD(catalog->names, NULL);
    struct stmt rows = query_prepare(query, keys ? FAMILIES : SELECT_ENTRIES);
    if (keys)
        stmt_bind_text(&rows, ":keys", keys);
    while (stmt_next(&rows))
        take_row(&loader, &rows);
    if (stmt_finish(&rows, err)) {
        put_in_order(&loader);
        join_families(&loader);
        measure_families(catalog);
    } else {
        catalog_let_go(catalog);
        catalog = NULL;
    }
    LIST_RELEASE(loader.loaded);
    map_release(&loader.place_by_name);
    return catalog;
}

struct catalog *catalog_hold(struct catalog *catalog)
{
    atomic_fetch_add(&catalog->holders, 1);
    return catalog;
}

void catalog_let_go(struct catalog *catalog)
{
    if (!catalog || atomic_fetch_sub(&catalog->holders, 1) > 1)
        return;
    LIST_RELEASE(catalog->entries);
    LIST_RELEASE(catalog->names);
    map_release(&catalog->by_key);
    map_release(&catalog->by_slot);
    arena_release(&catalog->arena);
    free(catalog);
}

bool catalog_lists(const struct session_row *row)
{
    return !row->is_subagent && !row->unlisted && row->turn_count > 0;
}

size_t catalog_place(const struct catalog *catalog, const struct session_row *row)
{
    return (size_t)((const struct catalog_entry *)row - catalog->entries.items);
}
