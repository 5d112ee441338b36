#include "store/index/word_starts.h"

#include "store/schema/word_start.h"

enum {
    SPARE_SLOTS = 1024
};

static int64_t key_of(uint32_t bytes, bool whole)
{
    return (int64_t)whole << 32 | bytes;
}

static void add_entry(struct pending_starts *pending, struct word_start entry, bool whole)
{
    int64_t key = key_of(entry.bytes, whole);
    int64_t *slots = map_at(&pending->slots_by_key, (uint64_t)key, 0);
    if (!*slots)
        LIST_ADD(pending->keys, key);
    *slots |= entry.slots;
}

static struct word_start entry_of(const struct pending_starts *pending, int64_t key)
{
    int64_t slots = 0;
    map_get(&pending->slots_by_key, (uint64_t)key, &slots);
    return (struct word_start){(uint32_t)key, (uint32_t)slots};
}

void word_starts_add(struct index *index, int64_t slot, const char *word, size_t length)
{
    if (slot / SLOTS_PER_BLOCK != index->starts.block)
        word_starts_flush(index);
    index->starts.block = slot / SLOTS_PER_BLOCK;
    struct word_start entry = {word_start_bytes(word, length), UINT32_C(1) << slot % SLOTS_PER_BLOCK};
    add_entry(&index->starts, entry, length <= WORD_START_BYTES);
}

/* Here it is done once for each distinct start, and not for each word. */
static void add_shorter_starts(struct pending_starts *pending)
{
    for (size_t i = 0, count = pending->keys.count; i < count; i++) {
        struct word_start entry = entry_of(pending, pending->keys.items[i]);
        for (uint32_t kept = UINT32_MAX; kept; kept >>= 8)
            add_entry(pending, (struct word_start){entry.bytes & kept, entry.slots}, false);
    }
}

/* Takes the row's entries out of what is pending, into a copy of it. True if they add to it. */
static bool merge_stored_row(struct index *index, int row, struct buf *out)
{
    struct pending_starts *pending = &index->starts;
    struct stmt *stored =
        index_select(index, "SELECT entries FROM word_start WHERE id = ?1", VALUES(word_start_id(row, pending->block)));
    bool changed = false;
    while (index_next(index, stored)) {
        const void *entries = stmt_blob(stored, 0);
        for (size_t at = 0, size = stmt_length(stored, 0); at + sizeof(struct word_start) <= size;
             at += sizeof(struct word_start)) {
            struct word_start entry = word_start_at(entries, at);
            int64_t key = key_of(entry.bytes, row >= ROWS_OF_STARTS);
            uint32_t more = entry_of(pending, key).slots;
            if (more)
                map_put(&pending->slots_by_key, (uint64_t)key, 0);
            changed |= (more & ~entry.slots) != 0;
            entry.slots |= more;
            buf_add(out, &entry, sizeof entry);
        }
    }
    return changed;
}

void word_starts_flush(struct index *index)
{
    struct pending_starts *pending = &index->starts;
    struct {
        struct buf entries;
        bool read, changed;
    } rows[ROWS_PER_BLOCK] = {0};
    add_shorter_starts(pending);
    LIST_EACH (const int64_t, key, pending->keys) {
        int row = word_start_row((uint32_t)*key, *key >> 32);
        if (!rows[row].read)
            rows[row].changed = merge_stored_row(index, row, &rows[row].entries);
        rows[row].read = true;
        struct word_start entry = entry_of(pending, *key);
        if (entry.slots)
            buf_add(&rows[row].entries, &entry, sizeof entry);
        rows[row].changed |= entry.slots != 0;
    }
    for (int row = 0; row < ROWS_PER_BLOCK; row++) {
        if (rows[row].changed)
            index_write(
                index, "INSERT OR REPLACE INTO word_start (id, entries) VALUES (?1, ?2)",
                VALUES(word_start_id(row, pending->block), db_blob(rows[row].entries.data, rows[row].entries.length)));
        buf_release(&rows[row].entries);
    }
    LIST_RELEASE(pending->keys);
    map_release(&pending->slots_by_key);
}

int64_t word_starts_new_slot(struct index *index)
{
    int64_t slot = index_meta(index, "slots_taken");
    index_set_meta(index, "slots_taken", slot + 1);
    if (!slot)
        index_set_meta(index, "has_held_text", 1);
    return slot;
}

bool word_starts_are_sparse(struct index *index)
{
    return index_meta(index, "slots_taken") >
           SPARE_SLOTS + 2 * index_number(index, "SELECT count(*) FROM session", NO_VALUES);
}

void word_starts_clear(struct index *index)
{
    word_starts_flush(index);
    index_script(index,
                 "DELETE FROM word_start;"
                 "UPDATE session SET slot = n.slot"
                 " FROM (SELECT key, row_number() OVER (ORDER BY key) - 1 AS slot FROM session) n"
                 " WHERE n.key = session.key;"
                 "UPDATE meta SET value = (SELECT count(*) FROM session) WHERE name = 'slots_taken'");
}
