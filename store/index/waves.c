#include "store/index/waves.h"

#include <string.h>

/* Adds the subagents that the index knows of these sessions, at any depth. */
static void add_descendants(struct index *index, struct map *ids)
{
    for (size_t known = 0; known != ids->count;) {
        known = ids->count;
        struct stmt *row = index_select(index, "SELECT id, parent_id FROM unit WHERE parent_id NOT NULL", NO_VALUES);
        while (index_next(index, row))
            if (map_get(ids, hash_text(stmt_text(row, 1)), NULL))
                map_add(ids, hash_text(stmt_text(row, 0)));
    }
}

/* Some ids go on from their parent's, which saves reading the log only to learn that it must wait. */
static bool is_known_to_wait(const struct index *index, const struct read_task *task)
{
    const char *id = task->unit->id, *colon = strchr(id, ':');
    if (!colon || !task->to_archive)
        return false;
    char *parent_id = xformat("%.*s", (int)(colon - id), id);
    bool waits = map_get(&index->unjudged, hash_text(parent_id), NULL);
    free(parent_id);
    return waits;
}

/* Keeps the order otherwise. Gives the number of those that do not wait. */
static size_t put_waiting_last(struct waves *waves)
{
    LIST(struct read_task) waiting = {0};
    size_t ahead = 0;
    for (size_t i = 0; i < waves->count; i++)
        if (waves->left[i].waits)
            LIST_ADD(waiting, waves->left[i]);
        else
            waves->left[ahead++] = waves->left[i];
    for (size_t i = 0; i < waiting.count; i++)
        waves->left[ahead + i] = waiting.items[i];
    LIST_RELEASE(waiting);
    return ahead;
}

struct read_tasks wave_begin(struct index *index, struct waves *waves)
{
    if (!config_find(index->settings, "history", "exclude"))
        return (struct read_tasks){.items = waves->left, .count = waves->count};
    for (size_t i = 0; !waves->is_stuck && i < waves->count; i++)
        map_add(&index->unjudged, hash_text(waves->left[i].unit->id));
    add_descendants(index, &index->unjudged);
    add_descendants(index, &index->excluded);
    for (size_t i = 0; i < waves->count; i++)
        waves->left[i].waits = is_known_to_wait(index, &waves->left[i]);
    return (struct read_tasks){.items = waves->left, .count = put_waiting_last(waves)};
}

void wave_end(struct index *index, struct waves *waves)
{
    size_t done = put_waiting_last(waves);
    for (size_t i = 0; i < done; i++)
        if (waves->left[i].withheld == WITHHELD_EXCLUDED)
            map_add(&index->excluded, hash_text(waves->left[i].unit->id));
    map_release(&index->unjudged);
    *waves = (struct waves){waves->left + done, waves->count - done, .is_stuck = !done};
}
