#include "store/index/journal_copy.h"

#include "store/archive/folder.h"
#include "store/index/labels.h"
#include "store/index/search_tables.h"
#include "store/index/units.h"
#include "store/journal/journal.h"

enum purge_step {
    PURGE_NONE,
    PURGE_REWRITE,
    PURGE_EMPTY_LOG,
    PURGE_VACUUM,
};

static void apply_hiding(struct index *index)
{
    struct numbers to_hide = {0}, to_read = {0};
    struct stmt *units = index_select(index, "SELECT key, id, parent_id, withheld FROM unit", NO_VALUES);
    while (index_next(index, units)) {
        bool hidden = index_is_hidden(index, stmt_text(units, 1), stmt_text(units, 2));
        int64_t withheld = stmt_int(units, 3);
        if (hidden && withheld != WITHHELD_HIDDEN) {
            LIST_ADD(to_hide, stmt_int(units, 0));
            archive_remove(index->settings, stmt_text(units, 1));
        } else if (!hidden && (withheld == WITHHELD_HIDDEN || withheld == WITHHELD_MARKS_ONLY)) {
            LIST_ADD(to_read, stmt_int(units, 0));
        }
    }
    if (to_hide.count)
        archive_tidy(index->settings);
    LIST_EACH (const int64_t, key, to_hide)
        unit_withhold(index, *key, WITHHELD_HIDDEN);
    LIST_EACH (const int64_t, key, to_read)
        index_write(index, "UPDATE unit SET signature = 0, base_signature = 0 WHERE key = ?1", VALUES(*key));
    /* Listings may hold titles and prompts, which are left out as they are saved. */
    index_script(index, "UPDATE container SET stamp = 0");
    LIST_RELEASE(to_hide);
    LIST_RELEASE(to_read);
}

/* Counts every subagent of a hidden session as hidden, and so theirs. True if the index still shows one of them. */
static bool inherit_hiding(struct index *index)
{
    bool is_any_shown = false;
    for (size_t known = 0; known != index->hidden.count;) {
        known = index->hidden.count;
        struct stmt *units =
            index_select(index, "SELECT id, parent_id, withheld FROM unit WHERE parent_id NOT NULL", NO_VALUES);
        while (index_next(index, units))
            if (index_is_hidden(index, stmt_text(units, 0), stmt_text(units, 1))) {
                map_add(&index->hidden, hash_text(stmt_text(units, 0)));
                is_any_shown |= stmt_int(units, 2) != WITHHELD_HIDDEN;
            }
    }
    return is_any_shown;
}

static void hide_and_plan_purge(struct index *index)
{
    apply_hiding(index);
    if (index->hidden.count && index_meta(index, "has_held_text"))
        index_set_meta(index, "purge_due", PURGE_REWRITE);
}

void journal_hide_descendants(struct index *index)
{
    if (inherit_hiding(index))
        hide_and_plan_purge(index);
}

void journal_copy_in(struct index *index)
{
    /* Without the journal there is no telling what is hidden, so nothing is indexed. */
    if (index_failed(index) || !journal_read_marks(index->settings, &index->journal, &index->failure))
        return;
    uint64_t all = 0, hidden = 0;
    LIST_EACH (const struct mark, mark, index->journal.marks) {
        uint64_t id = hash_text(mark->session_id);
        all = hash_mix(hash_mix(all, id + (uint64_t)mark->kind),
                       hash_mix(hash_text(mark->value), hash_text(mark->detail)));
        if (mark->kind == MARK_HIDDEN && map_add(&index->hidden, id))
            hidden += id;
    }
    if (inherit_hiding(index) || index_meta(index, "hidden") != (int64_t)hidden) {
        hide_and_plan_purge(index);
        index_set_meta(index, "hidden", (int64_t)hidden);
    }
    if (index_meta(index, "journal") != (int64_t)all) {
        marks_write(index, 0, &index->journal, true);
        index_set_meta(index, "journal", (int64_t)all);
    }
}

void journal_purge_anyway(struct index *index)
{
    index_set_meta(index, "purge_due", PURGE_REWRITE);
}

void journal_purge_emptied(struct index *index)
{
    if (index_meta(index, "has_held_text"))
        index_set_meta(index, "purge_due", PURGE_VACUUM);
}

void journal_purge_hidden(struct index *index)
{
    int64_t step = index_meta(index, "purge_due");
    if (step == PURGE_REWRITE) {
        /* Deleted words stay in FTS5's segments until those are merged, and deleted rows in free pages. */
        search_tables_rebuild_words(index);
        index_script(index, "INSERT INTO search_index (search_index) VALUES ('optimize')");
    }
    if (step == PURGE_REWRITE || step == PURGE_VACUUM) {
        index_commit(index);
        if (!index_failed(index))
            db_exec(index->db, "VACUUM", &index->failure);
        index_set_meta(index, "purge_due", PURGE_EMPTY_LOG);
    }
    index_commit(index);
    if (step != PURGE_NONE && !index_failed(index) &&
        sqlite3_wal_checkpoint_v2(index->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) == SQLITE_OK)
        index_set_meta(index, "purge_due", PURGE_NONE);
}
