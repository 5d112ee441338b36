#include "store/index/survey.h"

#include "store/util/text.h"

#include <string.h>

void survey_recall(struct index *index, struct discovery *discovery)
{
    static const char ENTRIES[] =
        "SELECT entry_key, stamp, time_ms, text FROM container_entry WHERE id BETWEEN ?1 AND ?2";
    struct arena *arena = &discovery->arena;
    for (struct stmt *roots = index_select(index, "SELECT path, identity FROM root", NO_VALUES);
         index_next(index, roots);)
        map_put(&discovery->earlier_roots, hash_text(stmt_text(roots, 0)), stmt_int(roots, 1));
    struct stmt *row = index_select(index, "SELECT key, path, kind, stamp, warning FROM container", NO_VALUES);
    while (index_next(index, row)) {
        struct container *container = arena_alloc(arena, sizeof *container);
        container->path = stmt_copy(row, 1, arena);
        container->kind = stmt_copy(row, 2, arena);
        container->stamp = (uint64_t)stmt_int(row, 3);
        container->warning = stmt_copy(row, 4, arena);
        LIST_ADD(discovery->containers, container);
        struct stmt *entries =
            index_select(index, ENTRIES, VALUES(row_first(stmt_int(row, 0)), row_last(stmt_int(row, 0))));
        while (index_next(index, entries))
            LIST_ADD(container->entries, (struct entry){stmt_copy(entries, 0, arena), (uint64_t)stmt_int(entries, 1),
                                                        stmt_int(entries, 2), stmt_copy(entries, 3, arena)});
    }
}

static bool names_hidden_session(const struct index *index, const char *text)
{
    LIST_EACH (const struct mark, mark, index->journal.marks)
        if (mark->kind == MARK_HIDDEN && strstr(text, mark->session_id))
            return true;
    return false;
}

static void save_container(struct index *index, const struct container *container)
{
    /* An entry that is as it was leaves its page clean, so a live database costs few writes. */
    static const char SAVE_ENTRY[] =
        "INSERT INTO container_entry (id, entry_key, stamp, time_ms, text) VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO "
        "UPDATE"
        " SET entry_key = ?2, stamp = ?3, time_ms = ?4, text = ?5";
    int64_t key = index_number(index, "SELECT key FROM container WHERE path = ?1 AND kind = ?2",
                               VALUES(container->path, container->kind));
    key = key ? key : index_number(index, "SELECT max(key) FROM container", NO_VALUES) + 1;
    int64_t id = row_first(key);
    bool of_requests = text_equal(container->kind, "requests");
    for (size_t i = 0; container->used && i < container->entries.count; i++) {
        const struct entry *entry = &container->entries.items[i];
        if (!of_requests || !names_hidden_session(index, entry->key))
            index_write(index, SAVE_ENTRY,
                        VALUES(id++, entry->key, (int64_t)entry->stamp, entry->time_ms,
                               index_is_hidden(index, entry->key, NULL) ? NULL : entry->text));
    }
    index_write(index, "DELETE FROM container_entry WHERE id BETWEEN ?1 AND ?2", VALUES(id, row_last(key)));
    if (container->used)
        index_write(index,
                    "INSERT OR REPLACE INTO container (key, path, kind, stamp, warning) VALUES (?1, ?2, ?3, ?4, ?5)",
                    VALUES(key, container->path, container->kind, (int64_t)container->stamp, container->warning));
    else
        index_write(index, "DELETE FROM container WHERE key = ?1", VALUES(key));
}

void survey_save_containers(struct index *index, const struct discovery *discovery)
{
    LIST_EACH (struct container *const, container, discovery->containers)
        if ((*container)->changed ||
            (!(*container)->used && !discovery_unreachable_above(discovery, (*container)->path)))
            save_container(index, *container);
}

bool survey_save_findings(struct index *index, const struct discovery *discovery)
{
    uint64_t hash = 1;
    LIST_EACH (const struct root, root, discovery->roots)
        hash = hash_mix(hash_mix(hash, root->identity), hash_text(root->path) + hash_text(root->state));
    LIST_EACH (const struct discovery_problem, problem, discovery->problems)
        hash = hash_mix(hash, hash_text(problem->path) + hash_text(problem->cause));
    if (index_meta(index, "survey") == (int64_t)hash)
        return false;
    index_set_meta(index, "survey", (int64_t)hash);
    index_script(index, "DELETE FROM root; DELETE FROM problem WHERE unit = 0");
    LIST_EACH (const struct root, root, discovery->roots)
        index_write(index, "INSERT INTO root (source, path, state, identity) VALUES (?1, ?2, ?3, ?4)",
                    VALUES(root->source, root->path, root->state, (int64_t)root->identity));
    LIST_EACH (const struct discovery_problem, problem, discovery->problems)
        index_write(index,
                    "INSERT OR IGNORE INTO problem (unit, source, path, line, cause, records, lasting) VALUES (0, ?1, "
                    "?2, 0, ?3, 1, 0)",
                    VALUES(problem->source, problem->path, problem->cause));
    return true;
}
