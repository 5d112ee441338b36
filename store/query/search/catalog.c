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

struct loaded_session {
    struct session_row row;
    struct catalog_entry entry;
    int64_t slot;
    uint64_t parent; /* its id's hash, or 0 */
};

struct catalog_loader {
    struct catalog *catalog;
    LIST(struct loaded_session) loaded;
    struct loaded_session **in_order;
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

static void take_row(struct catalog_loader *loader, const struct stmt *stored)
{
    struct catalog *catalog = loader->catalog;
    const char *parent_id = stmt_text(stored, PARENT_ID);
    struct catalog_entry entry = {.repository = name_number(loader, stmt_text(stored, REPOSITORY)),
                                  .branch = name_number(loader, stmt_text(stored, BRANCH)),
                                  .prose_bytes = (float)stmt_int(stored, PROSE_BYTES)};
    struct session_row row = {.key = stmt_int(stored, KEY),
                              .updated_ms = stmt_int(stored, UPDATED_MS),
                              .created_ms = stmt_int(stored, CREATED_MS),
                              .turn_count = (int)stmt_int(stored, TURN_COUNT),
                              .unlisted = stmt_int(stored, UNLISTED),
                              .archived = stmt_int(stored, ARCHIVED),
                              .starred = stmt_int(stored, STARRED),
                              .is_subagent = parent_id != NULL,
                              .id = stmt_copy(stored, ID, &catalog->arena),
                              .title = stmt_copy(stored, TITLE, &catalog->arena),
                              .repository = catalog->names.items[entry.repository],
                              .branch = catalog->names.items[entry.branch]};
    if (!row.id || !row.title)
        return;
    row.id_hash = hash_text(row.id);
    row.source = shared_name(loader, stmt_text(stored, SOURCE));
    row.agent_name = shared_name(loader, stmt_text(stored, AGENT_NAME));
    row.device = shared_name(loader, stmt_text(stored, DEVICE));
    entry.title_bytes = (uint16_t)strnlen(row.title, UINT16_MAX);
    entry.listed = !row.is_subagent && !row.unlisted && row.turn_count > 0;
    LIST_ADD(loader->loaded,
             (struct loaded_session){row, entry, stmt_int(stored, SLOT), parent_id ? hash_text(parent_id) : 0});
}

static int by_newest(const void *left, const void *right)
{
    const struct session_row *a = &(*(struct loaded_session *const *)left)->row;
    const struct session_row *b = &(*(struct loaded_session *const *)right)->row;
    if (a->updated_ms != b->updated_ms)
        return COMPARE(b->updated_ms, a->updated_ms);
    return strcmp(a->id, b->id);
}

static void put_in_order(struct catalog_loader *loader)
{
    struct catalog *catalog = loader->catalog;
    size_t count = loader->loaded.count;
    loader->in_order = xcalloc(count, sizeof *loader->in_order);
    for (size_t i = 0; i < count; i++) {
        struct loaded_session *session = loader->in_order[i] = &loader->loaded.items[i];
        catalog->by_key.count = MAX(catalog->by_key.count, (size_t)session->row.key + 1);
        catalog->by_slot.count = MAX(catalog->by_slot.count, (size_t)session->slot + 1);
    }
    list_sort(loader->in_order, count, sizeof *loader->in_order, by_newest);
    catalog->by_key.counted_from_one = xcalloc(catalog->by_key.count, sizeof(uint32_t));
    catalog->by_slot.counted_from_one = xcalloc(catalog->by_slot.count, sizeof(uint32_t));
    catalog->rows = xcalloc(count, sizeof *catalog->rows);
    for (uint32_t i = 0; i < count; i++) {
        struct loaded_session *session = loader->in_order[i];
        session->entry.family = i;
        LIST_ADD(catalog->entries, session->entry);
        catalog->rows[i] = session->row;
        catalog->by_key.counted_from_one[session->row.key] = i + 1;
        catalog->by_slot.counted_from_one[session->slot] = i + 1;
    }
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
    struct session_row *rows = loader->catalog->rows;
    struct map parents = {0};
    for (size_t i = 0; i < loader->loaded.count; i++)
        if (!loader->in_order[i]->parent)
            map_put(&parents, rows[i].id_hash, (int64_t)i);
    for (size_t i = 0; i < loader->loaded.count; i++) {
        int64_t parent;
        if (!loader->in_order[i]->parent || !map_get(&parents, loader->in_order[i]->parent, &parent))
            continue;
        entries[i].family = (uint32_t)parent;
        entries[parent].prose_bytes += entries[i].prose_bytes;
        add_subagent(&rows[parent], &rows[i]);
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
    free(loader.in_order);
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
    free(catalog->rows);
    free(catalog->by_key.counted_from_one);
    free(catalog->by_slot.counted_from_one);
    arena_release(&catalog->arena);
    free(catalog);
}
