#include "store/index/search_tables.h"

#include "store/index/bulk_shelves.h"
#include "store/index/word_list.h"
#include "store/index/word_starts.h"
#include "store/schema/path_list.h"
#include "store/schema/word_start.h"
#include "store/util/text.h"

static int64_t slot_of(struct index *index, int64_t key)
{
    return index_number(index, "SELECT slot FROM session WHERE key = ?1", VALUES(key));
}

static void add_words(struct index *index, int64_t slot, const struct gathered_words *set)
{
    LIST_EACH (const struct listed_word, word, set->words)
        word_starts_add(index, slot, set->text.data + word->start, word->length);
    word_list_add(index, set);
}

void search_tables_add_text(struct index *index, int64_t key, const char *text)
{
    struct gathered_words set = {0};
    gather_words_of_text(&set, text);
    add_words(index, slot_of(index, key), &set);
    gathered_words_release(&set);
}

static void add_stored_documents(struct index *index, int64_t key)
{
    struct stmt *documents = index_select(index, "SELECT content FROM document WHERE id BETWEEN ?1 AND ?2",
                                          VALUES(row_first(key), row_last(key)));
    while (index_next(index, documents))
        search_tables_add_text(index, key, stmt_text(documents, 0));
}

void search_tables_renew_words(struct index *index, int64_t key)
{
    index_write(index, "UPDATE session SET slot = ?2 WHERE key = ?1", VALUES(key, word_starts_new_slot(index)));
    add_stored_documents(index, key);
}

static uint64_t start_of(const struct gathered_words *set, const struct listed_word *word)
{
    return hash_mix(word_start_bytes(set->text.data + word->start, word->length), word->length <= WORD_START_BYTES);
}

void search_tables_replace_text(struct index *index, int64_t key, const char *before, const char *now)
{
    struct gathered_words lost = {0}, gained = {0};
    struct map starts = {0};
    gather_words_of_text(&lost, before);
    gather_words_of_text(&gained, now);
    LIST_EACH (const struct listed_word, word, gained.words)
        map_add(&starts, start_of(&gained, word));
    bool has_all = true;
    LIST_EACH (const struct listed_word, word, lost.words)
        has_all &= map_get(&starts, start_of(&lost, word), NULL);
    if (!has_all)
        search_tables_renew_words(index, key);
    map_release(&starts);
    gathered_words_release(&lost);
    gathered_words_release(&gained);
}

void search_tables_rebuild_words(struct index *index)
{
    word_starts_clear(index);
    word_list_clear(index);
    struct stmt *keys = index_select(index, "SELECT key FROM session ORDER BY key", NO_VALUES);
    while (index_next(index, keys))
        add_stored_documents(index, stmt_int(keys, 0));
}

static void write_paths(struct index *index, int64_t key)
{
    struct arena arena = {0};
    struct strings paths = {0};
    struct buf text = {0};
    struct stmt *files =
        index_select(index, "SELECT path FROM file WHERE id BETWEEN ?1 AND ?2", VALUES(row_first(key), row_last(key)));
    while (index_next(index, files)) {
        path_add_folded(&text, stmt_text(files, 0));
        LIST_ADD(paths, arena_strdup(&arena, buf_text(&text)));
        buf_truncate(&text, 0);
    }
    path_list_pack(&text, &paths);
    index_write(index, "INSERT OR REPLACE INTO path_list VALUES (?1, ?2)", VALUES(key, buf_text(&text)));
    buf_release(&text);
    LIST_RELEASE(paths);
    arena_release(&arena);
}

void search_tables_write(struct index *index, int64_t key, const struct history *batch, const struct gathered *gathered)
{
    static const char ADD_PROSE[] = "UPDATE session SET prose_bytes = prose_bytes + ?2 WHERE key = ?1";
    if (!index_number(index, "SELECT 1 FROM session WHERE key = ?1", VALUES(key)))
        return;
    add_words(index, slot_of(index, key), &gathered->words);
    index_write(index, ADD_PROSE, VALUES(key, gathered->prose_bytes));
    if (batch->rewound || batch->touches.count)
        write_paths(index, key);
    LIST_EACH (const struct bulk_stretch, stretch, gathered->stretches)
        bulk_shelves_add(index, key, stretch);
}

void search_tables_delete(struct index *index, int64_t key)
{
    index_write(index, "DELETE FROM path_list WHERE key = ?1", VALUES(key));
    bulk_shelves_remove(index, key);
}

void search_tables_flush(struct index *index)
{
    word_starts_flush(index);
    word_list_flush(index);
    bulk_shelves_flush(index);
}

void search_tables_release(struct index *index)
{
    LIST_RELEASE(index->starts.keys);
    map_release(&index->starts.slots_by_key);
    map_release(&index->words.met);
    buf_release(&index->words.lines);
    bulk_shelves_release(index);
}
