#include "store/index/documents.h"

enum {
    WORD_ROW_BYTES = 1024 * 1024,
    DEAD_BYTES_TOLERATED = 16 * 1024 * 1024
};

static const char DOCUMENTS[] = "SELECT id, content FROM document WHERE id BETWEEN ?1 AND ?2";
static const char ADD_WORDS[] = "INSERT INTO word_index (rowid, text) VALUES (?1, ?2)";

/* One session's text on its way into word_index. Row 0 is its label, which alone is ever deleted. */
struct words {
    int64_t session_key, words_key, rows, bytes;
    struct buf text;
};

static int64_t words_key_of(struct index *index, int64_t session_key)
{
    return index_number(index, "SELECT words_key FROM session WHERE key = ?1", "l", session_key);
}

static void write_word_row(struct index *index, struct words *words)
{
    if (!words->text.length)
        return;
    index_write(index, ADD_WORDS, "lt", words->words_key << WORD_ROW_SHIFT | ++words->rows, words->text.data);
    words->bytes += (int64_t)words->text.length;
    buf_truncate(&words->text, 0);
}

static void finish_words(struct index *index, struct words *words)
{
    write_word_row(index, words);
    if (words->bytes)
        index_write(index, "UPDATE session SET word_rows = ?2, word_bytes = word_bytes + ?3 WHERE key = ?1", "lll",
                    words->session_key, words->rows, words->bytes);
    buf_release(&words->text);
}

static struct words begin_words(struct index *index, int64_t session_key)
{
    return (struct words){.session_key = session_key,
                          .words_key = words_key_of(index, session_key),
                          .rows =
                              index_number(index, "SELECT word_rows FROM session WHERE key = ?1", "l", session_key)};
}

static void take_in(struct index *index, struct words *words, struct row_range range, bool words_only)
{
    struct stmt *documents = index_select(index, DOCUMENTS, "ll", range.first, range.last);
    while (index_next(index, documents)) {
        int64_t id = stmt_int(documents, 0);
        const char *content = stmt_text(documents, 1);
        if (!words_only)
            index_write(index, "INSERT INTO search_index (rowid, content) VALUES (?1, ?2)", "lt", id, content);
        if (row_kind_of(id) == ROW_LABEL) {
            index_write(index, ADD_WORDS, "lt", words->words_key << WORD_ROW_SHIFT, content);
            continue;
        }
        buf_add(&words->text, content, stmt_length(documents, 1));
        buf_putc(&words->text, '\n');
        if (words->text.length > WORD_ROW_BYTES)
            write_word_row(index, words);
    }
}

static int by_first(const void *a, const void *b)
{
    return COMPARE(((const struct row_range *)a)->first, ((const struct row_range *)b)->first);
}

void documents_flush(struct index *index)
{
    LIST_SORT(index->unindexed, by_first);
    struct words words = {0};
    int64_t done = -1;
    LIST_EACH (struct row_range, range, index->unindexed) {
        if (row_session(range->first) != words.session_key) {
            finish_words(index, &words);
            words = begin_words(index, row_session(range->first));
        }
        if (range->last > done)
            take_in(index, &words, (struct row_range){MAX(range->first, done + 1), range->last}, false);
        done = MAX(done, range->last);
    }
    finish_words(index, &words);
    index->unindexed.count = 0;
}

void documents_add(struct index *index, int64_t first, int64_t last)
{
    struct row_range *previous = index->unindexed.count ? LIST_LAST(index->unindexed) : NULL;
    if (previous && previous->last + 1 == first && row_session(previous->last) == row_session(first))
        previous->last = last;
    else
        LIST_ADD(index->unindexed, (struct row_range){first, last});
}

static bool awaits_flush(const struct index *index, int64_t first, int64_t last)
{
    LIST_EACH (const struct row_range, range, index->unindexed)
        if (range->first <= last && range->last >= first)
            return true;
    return false;
}

void documents_remove(struct index *index, int64_t first, int64_t last)
{
    if (awaits_flush(index, first, last))
        documents_flush(index);
    int64_t words_key = row_kind_of(first) == ROW_LABEL ? words_key_of(index, row_session(first)) : 0;
    struct stmt *documents = index_select(index, DOCUMENTS, "ll", first, last);
    while (index_next(index, documents)) {
        int64_t id = stmt_int(documents, 0);
        index_write(index, "INSERT INTO search_index (search_index, rowid, content) VALUES ('delete', ?1, ?2)", "lt",
                    id, stmt_text(documents, 1));
        if (row_kind_of(id) == ROW_LABEL)
            index_write(index, "INSERT INTO word_index (word_index, rowid, text) VALUES ('delete', ?1, ?2)", "lt",
                        words_key << WORD_ROW_SHIFT, stmt_text(documents, 1));
    }
}

int64_t documents_new_words_key(struct index *index)
{
    int64_t key = index_meta(index, "next_words_key");
    index_set_meta(index, "next_words_key", key + 1);
    return key;
}

void documents_abandon_words(struct index *index, int64_t session_key)
{
    int64_t bytes = index_number(index, "SELECT word_bytes FROM session WHERE key = ?1", "l", session_key);
    index_set_meta(index, "dead_words", index_meta(index, "dead_words") + bytes);
}

void documents_compact_words(struct index *index, bool always)
{
    int64_t dead = index_meta(index, "dead_words");
    if (!always &&
        (dead < DEAD_BYTES_TOLERATED || dead < index_number(index, "SELECT sum(word_bytes) FROM session", "")))
        return;
    documents_flush(index);
    index_script(index,
                 "INSERT INTO word_index (word_index) VALUES ('delete-all');"
                 "UPDATE session SET word_rows = 0, word_bytes = 0");
    index_set_meta(index, "dead_words", 0);
    struct numbers keys = {0};
    for (struct stmt *sessions = index_select(index, "SELECT key FROM session ORDER BY words_key", "");
         index_next(index, sessions);)
        LIST_ADD(keys, stmt_int(sessions, 0));
    LIST_EACH (const int64_t, key, keys) {
        struct words words = begin_words(index, *key);
        take_in(index, &words, (struct row_range){row_first(*key), row_last(*key)}, true);
        finish_words(index, &words);
    }
    LIST_RELEASE(keys);
}
