#include "store/index/word_list.h"

#include "store/schema/tokenizer.h"

#include <string.h>

enum {
    SHORTEST_LISTED = 3, /* bytes */
    WORDS_AHEAD = 12,
    FULL_PAGE_BYTES = 32 * 1024,
    MOST_REMEMBERED = 700000 /* words, which take 16 MB */
};

static void add_new_word(struct index *index, const char *word, size_t length)
{
    struct pending_words *pending = &index->words;
    char text[TOKEN_LONGEST_WORD + 1] = {0};
    memcpy(text, word, length);
    index_write(index, "INSERT OR IGNORE INTO word VALUES (?1)", VALUES((const char *)text));
    if (!sqlite3_changes(index->db))
        return;
    buf_add(&pending->lines, word, length);
    buf_putc(&pending->lines, '\n');
    if (pending->lines.length >= FULL_PAGE_BYTES)
        word_list_flush(index);
}

void word_list_add(struct index *index, const struct gathered_words *set)
{
    struct map *met = &index->words.met;
    for (size_t i = 0; i < set->words.count; i++) {
        const struct listed_word *word = &set->words.items[i];
        if (i + WORDS_AHEAD < set->words.count)
            map_prefetch(met, word[WORDS_AHEAD].hash);
        if (word->length < SHORTEST_LISTED || word->length > TOKEN_LONGEST_WORD || !map_add(met, word->hash))
            continue;
        if (met->count > MOST_REMEMBERED)
            map_release(met);
        add_new_word(index, set->text.data + word->start, word->length);
    }
}

void word_list_flush(struct index *index)
{
    static const char APPEND[] =
        "UPDATE word_page SET words = words || ?1 WHERE id = (SELECT max(id) FROM word_page) AND length(words) < ?2";
    struct buf *lines = &index->words.lines;
    if (!lines->length)
        return;
    index_write(index, APPEND, VALUES(buf_text(lines), FULL_PAGE_BYTES));
    if (!sqlite3_changes(index->db))
        index_write(index, "INSERT INTO word_page (words) VALUES (char(10) || ?1)", VALUES(buf_text(lines)));
    buf_truncate(lines, 0);
}

void word_list_clear(struct index *index)
{
    map_release(&index->words.met);
    buf_release(&index->words.lines);
    index_script(index, "DELETE FROM word; DELETE FROM word_page");
}
