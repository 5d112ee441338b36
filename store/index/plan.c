#include "store/index/plan.h"

#include "store/archive/folder.h"
#include "store/index/claims.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

struct stored {
    int64_t key, signature, base_signature, archive_stamp, withheld;
};

struct kept_place {
    const struct source *source;
    const char *path;
    int64_t sessions;
};

struct kept_places {
    struct kept_place *items;
    size_t count, capacity;
};

static uint64_t hash_of_exclusions(const struct settings *settings)
{
    uint64_t hash = 0;
    LIST_EACH (const struct config_entry, entry, settings->config)
        if (text_equal(entry->section, "history") && text_equal(entry->key, "exclude"))
            hash = hash_mix(hash, hash_text(entry->value));
    return hash;
}

static void sign(struct read_task *task, uint64_t exclusions)
{
    const struct source *source = task->unit->source;
    uint64_t base = hash_mix(hash_text(source_name(source)) + exclusions,
                             (uint64_t)(source->version + RECORDER_VERSION) * 2 + task->to_archive),
             rest = 0;
    LIST_EACH (const struct unit_file, file, task->unit->files) {
        uint64_t content = file->text ? hash_mix(file->stamp, hash_text(file->text)) : file->stamp;
        bool resumable = source->resumable_roles >> file->role & 1;
        base =
            hash_mix(hash_bytes(file->path, strlen(file->path), base + (uint64_t)file->role), resumable ? 0 : content);
        rest = hash_mix(rest, content);
        task->size += file->size;
    }
    task->base_signature = (int64_t)(base | 1);
    task->signature = (int64_t)(hash_mix(base, rest) | 1);
}

static void load_cursor(struct index *index, struct read_task *task, struct arena *arena)
{
    struct stmt *row = index_select(index, "SELECT state FROM unit_detail WHERE key = ?1", VALUES(task->key));
    while (index_next(index, row))
        task->state = stmt_copy(row, 0, arena);
    row = index_select(index, "SELECT hashes FROM seen WHERE id BETWEEN ?1 AND ?2",
                       VALUES(row_first(task->key), row_last(task->key)));
    while (index_next(index, row)) {
        const void *hashes = stmt_blob(row, 0);
        buf_add(&task->seen, hashes, stmt_length(row, 0));
    }
}

/* A session whose file cannot be reached for the moment is not deleted. */
static bool keep_if_unreachable(struct index *index, struct discovery *discovery, int64_t key, struct kept_places *kept)
{
    struct unit unit = {0};
    const char *place = NULL;
    struct stmt *row = index_select(index, "SELECT files FROM unit_detail WHERE key = ?1", VALUES(key));
    while (index_next(index, row))
        if (unit_from_json(&unit, "", stmt_text(row, 0), &discovery->arena))
            LIST_EACH (const struct unit_file, file, unit.files)
                place = place ? place : discovery_unreachable_above(discovery, file->path);
    size_t at = 0;
    while (at < kept->count && kept->items[at].path != place)
        at++;
    if (place && at == kept->count)
        LIST_ADD(*kept, (struct kept_place){unit.source, place, 0});
    if (place)
        kept->items[at].sessions += index_number(index, "SELECT count(*) FROM session WHERE key = ?1", VALUES(key));
    unit_release(&unit);
    return place != NULL;
}

static void match_stored(struct index *index, struct discovery *discovery, struct stored *stored, struct absent *absent)
{
    struct kept_places kept = {0};
    struct stmt *row =
        index_select(index, "SELECT id, key, signature, base_signature, archive_stamp, withheld FROM unit", NO_VALUES);
    while (index_next(index, row)) {
        const struct unit *unit = discovery_find(discovery, stmt_text(row, 0));
        if (unit)
            stored[unit - discovery->units.items] = (struct stored){
                stmt_int(row, 1), stmt_int(row, 2), stmt_int(row, 3), stmt_int_or(row, 4, UNKNOWN), stmt_int(row, 5)};
        if (unit || !absent)
            continue;
        LIST_ADD(absent->not_found, stmt_int(row, 1));
        if (!keep_if_unreachable(index, discovery, stmt_int(row, 1), &kept))
            LIST_ADD(absent->gone, stmt_int(row, 1));
    }
    LIST_EACH (const struct kept_place, place, kept) {
        discovery->source = place->source;
        discovery_problem(discovery, place->path,
                          "out of reach; kept %s from before (`daybook reindex --force` drops what is gone for good)",
                          number_of(place->sessions, "session").text);
    }
    LIST_RELEASE(kept);
}

static int by_newest(const void *left, const void *right)
{
    const struct unit *a = ((const struct read_task *)left)->unit, *b = ((const struct read_task *)right)->unit;
    return a->newest_ms != b->newest_ms ? COMPARE(b->newest_ms, a->newest_ms) : strcmp(a->id, b->id);
}

void plan_read_tasks(struct index *index, struct discovery *discovery, const struct map *failed,
                     struct read_tasks *tasks, struct absent *absent)
{
    struct stored *all_stored = xcalloc(discovery->units.count, sizeof *all_stored);
    match_stored(index, discovery, all_stored, absent);
    uint64_t exclusions = hash_of_exclusions(index->settings);
    bool to_archive = false;
    map_release(&index->excluded);
    for (size_t i = 0; i < discovery->units.count; i++) {
        const struct unit *unit = &discovery->units.items[i];
        const struct stored *stored = &all_stored[i];
        if (i == 0 || unit->source != unit[-1].source)
            to_archive = archive_wants(index->settings, source_name(unit->source));
        struct read_task task = {.unit = unit, .key = stored->key, .to_archive = to_archive};
        sign(&task, exclusions);
        if (stored->withheld == WITHHELD_EXCLUDED && stored->signature && stored->base_signature == task.base_signature)
            map_add(&index->excluded, hash_text(unit->id));
        /* The archive is written without fsync, and files get deleted and damaged: the stamp tells. */
        bool is_kept = stored->key && stored->archive_stamp != UNKNOWN;
        bool is_as_written = is_kept && to_archive && archive_stamp(index->settings, unit->id) == stored->archive_stamp;
        bool must_write = is_kept && to_archive && !is_as_written;
        if ((stored->signature == task.signature && !must_write) || map_get(failed, i, NULL))
            continue;
        task.archive_in_doubt = must_write || (is_kept && unit->source->holds_copies);
        if (stored->base_signature == task.base_signature && (!to_archive || (is_as_written && stored->archive_stamp)))
            load_cursor(index, &task, &tasks->arena);
        if (task.key)
            task.lost_to = claims_lost(index, task.key, &task.lost, &tasks->arena);
        LIST_ADD(*tasks, task);
    }
    LIST_SORT(*tasks, by_newest);
    free(all_stored);
}

void read_tasks_release(struct read_tasks *tasks)
{
    LIST_EACH (struct read_task, task, *tasks) {
        buf_release(&task->seen);
        map_release(&task->lost);
    }
    LIST_RELEASE(*tasks);
    arena_release(&tasks->arena);
}
