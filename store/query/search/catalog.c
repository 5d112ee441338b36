#include "store/query/search/catalog.h"

#include "store/util/text.h"

#include <string.h>

#define CATALOG_COLUMNS                                                                                                \
    "SELECT key, slot, updated_ms, created_ms, turn_count, unlisted + 2 * archived + 4 * starred, id,"                 \
    " parent_id, title, repository, branch, source, agent_name, device FROM session"

struct loaded {
    struct catalog_entry entry;
    int64_t slot;
    uint64_t parent;
};

struct loader {
    struct catalog *catalog;
    LIST(struct loaded) rows;
    struct map names; /* to their place in `shared` */
    struct strings shared;
};

/* Few names serve thousands of rows, and equal ones get one pointer. */
static const char *shared_text(struct loader *loader, const struct stmt *row, int column, size_t *number)
{
    const char *text = stmt_text(row, column);
    if (!text)
        return NULL;
    size_t at = (size_t)*map_at(&loader->names, hash_text(text), (int64_t)loader->shared.count);
    if (at == loader->shared.count)
        LIST_ADD(loader->shared, arena_strdup(&loader->catalog->arena, text));
    if (number)
        *number = at + 1;
    return loader->shared.items[at];
}

static void take_row(struct loader *loader, const struct stmt *row)
{
    struct arena *arena = &loader->catalog->arena;
    int64_t flags = stmt_int(row, 5);
    const char *parent_id = stmt_text(row, 7);
    struct loaded loaded = {.slot = stmt_int(row, 1), .parent = parent_id ? hash_text(parent_id) : 0};
    loaded.entry.row = (struct session_row){.key = stmt_int(row, 0),
                                            .updated_ms = stmt_int(row, 2),
                                            .created_ms = stmt_int(row, 3),
                                            .turn_count = (int)stmt_int(row, 4),
                                            .unlisted = flags & 1,
                                            .archived = flags & 2,
                                            .starred = flags & 4,
                                            .is_subagent = parent_id != NULL,
                                            .id = stmt_copy(row, 6, arena),
                                            .title = stmt_copy(row, 8, arena),
                                            .repository = shared_text(loader, row, 9, &loaded.entry.group),
                                            .branch = shared_text(loader, row, 10, NULL),
                                            .source = shared_text(loader, row, 11, NULL),
                                            .agent_name = shared_text(loader, row, 12, NULL),
                                            .device = shared_text(loader, row, 13, NULL)};
    if (loaded.entry.row.id && loaded.entry.row.title)
        LIST_ADD(loader->rows, loaded);
}

static int by_newest(const void *left, const void *right)
{
    const struct session_row *a = &(*(struct loaded *const *)left)->entry.row,
                             *b = &(*(struct loaded *const *)right)->entry.row;
    return a->updated_ms != b->updated_ms ? COMPARE(b->updated_ms, a->updated_ms) : strcmp(a->id, b->id);
}

static void add_subagent(struct session_row *parent, struct session_row *subagent)
{
    const struct session_row **place = &parent->first_subagent;
    while (*place && (*place)->created_ms < subagent->created_ms)
        place = &((struct session_row *)*place)->next_subagent;
    subagent->next_subagent = *place;
    *place = subagent;
}

static void arrange(struct loader *loader)
{
    struct catalog *catalog = loader->catalog;
    size_t count = loader->rows.count;
    struct loaded **order = xcalloc(count, sizeof *order);
    struct map parents = {0};
    for (size_t i = 0; i < count; i++)
        order[i] = &loader->rows.items[i];
    list_sort(order, count, sizeof *order, by_newest);
    catalog->entries.items = xcalloc(count, sizeof *catalog->entries.items);
    catalog->entries.count = catalog->entries.capacity = count;
    for (size_t i = 0; i < count; i++) {
        catalog->entries.items[i] = order[i]->entry;
        catalog->entries.items[i].family = i;
        map_put(&catalog->by_key, (uint64_t)order[i]->entry.row.key, (int64_t)i);
        map_put(&catalog->by_slot, (uint64_t)order[i]->slot, (int64_t)i);
        if (!order[i]->parent)
            map_put(&parents, hash_text(order[i]->entry.row.id), (int64_t)i);
    }
    for (size_t i = 0; i < count; i++) {
        int64_t parent;
        if (order[i]->parent && map_get(&parents, order[i]->parent, &parent)) {
            catalog->entries.items[i].family = (size_t)parent;
            add_subagent(&catalog->entries.items[parent].row, &catalog->entries.items[i].row);
        }
    }
    catalog->group_count = loader->shared.count + 1;
    map_release(&parents);
    free(order);
}

struct catalog *catalog_load(struct query *query, const char *keys, struct error *err)
{
    static const char FAMILIES[] =
        "WITH top AS MATERIALIZED (SELECT coalesce(parent_id, s.id) FROM json_each(:keys) k JOIN session s ON s.key = "
        "k.value) " CATALOG_COLUMNS " WHERE id IN top OR parent_id IN top";
    struct loader loader = {.catalog = xcalloc(1, sizeof *loader.catalog)};
    atomic_init(&loader.catalog->holders, 1);
    struct stmt rows = query_prepare(query, keys ? FAMILIES : CATALOG_COLUMNS);
    if (keys)
        stmt_bind_text(&rows, ":keys", keys);
    while (stmt_next(&rows))
        take_row(&loader, &rows);
    bool ok = stmt_finish(&rows, err);
    if (ok)
        arrange(&loader);
    else
        catalog_let_go(loader.catalog);
    LIST_RELEASE(loader.rows);
    LIST_RELEASE(loader.shared);
    map_release(&loader.names);
    return ok ? loader.catalog : NULL;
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
    map_release(&catalog->by_key);
    map_release(&catalog->by_slot);
    arena_release(&catalog->arena);
    free(catalog);
}

bool catalog_lists(const struct session_row *row)
{
    return !row->is_subagent && !row->unlisted && row->turn_count > 0;
}
