#include "store/index/labels.h"

#include "store/index/documents.h"
#include "store/index/search_tables.h"
#include "store/index/title.h"
#include "store/record/handoff_mark.h"
#include "store/record/tag.h"
#include "store/util/colour_code.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    PROMPT_TITLE_CHARACTERS = 80,
    LONGEST_TITLE = 300
};

struct label {
    struct arena arena;
    const char *id, *name, *generated_title, *summary;
    bool starred;
    struct buf marks;
};

static void read_label(struct index *index, int64_t key, struct label *label)
{
    struct stmt *row =
        index_select(index, "SELECT id, name, generated_title, summary FROM session WHERE key = ?1", VALUES(key));
    while (index_next(index, row)) {
        label->id = stmt_copy(row, 0, &label->arena);
        label->name = stmt_copy(row, 1, &label->arena);
        label->generated_title = stmt_copy(row, 2, &label->arena);
        label->summary = stmt_copy(row, 3, &label->arena);
    }
    /* The journal's come last, so that the name given here wins. */
    row = index_select(index, "SELECT kind, value FROM mark WHERE session_id = ?1 ORDER BY unit = 0, time_ms, value",
                       VALUES(label->id));
    while (index_next(index, row)) {
        int64_t kind = stmt_int(row, 0);
        label->starred |= kind == MARK_STAR;
        if (kind == MARK_NAME)
            label->name = stmt_copy(row, 1, &label->arena);
        else if (kind == MARK_TAG || kind == MARK_NOTE)
            buf_join(&label->marks, "\n", stmt_text(row, 1));
    }
}

static const char *first_text(struct index *index, const char *sql, int64_t key, struct arena *arena)
{
    struct stmt *row = index_select(index, sql, VALUES(row_first(key), row_last(key)));
    const char *text = NULL;
    while (text_is_blank(text) && index_next(index, row))
        text = stmt_copy(row, 0, arena);
    stmt_reset(row);
    return text_is_blank(text) ? NULL : text;
}

/* Among the first few, so that a long session of nothing but "go on" is not read through each time that it grows. */
static const char *first_telling_prompt(struct index *index, int64_t key, struct arena *arena)
{
    struct stmt *row =
        index_select(index, "SELECT substr(prompt, 1, 4000) FROM turn WHERE id BETWEEN ?1 AND ?2 LIMIT 50",
                     VALUES(row_first(key), row_last(key)));
    const char *prompt = NULL;
    while (!prompt && index_next(index, row))
        if (prompt_says_something(stmt_text(row, 0)))
            prompt = stmt_copy(row, 0, arena);
    stmt_reset(row);
    return prompt;
}

/* Once a line has made a colour code visible, masking no longer sees through it. */
static char *title_from(const char *text, size_t most_characters)
{
    struct buf plain = {0};
    colour_codes_strip(&plain, text);
    char *title = text_line(buf_text(&plain), most_characters);
    buf_release(&plain);
    return title;
}

/* `is_its_own` is false for a title that is only a piece of text that is searched anyway. */
static char *choose_title(struct index *index, int64_t key, struct label *label, bool *is_its_own)
{
    const char *given = !text_is_blank(label->name) ? label->name : label->generated_title;
    *is_its_own = !text_is_blank(given);
    if (*is_its_own && (given == label->name || prompt_says_something(given)))
        return title_from(given, LONGEST_TITLE);
    const char *first =
        first_text(index, "SELECT substr(prompt, 1, 4000) FROM turn WHERE id BETWEEN ?1 AND ?2", key, &label->arena);
    /* Some clients give the first prompt as the title, whatever it is. */
    if (*is_its_own && !text_equal(given, first))
        return title_from(given, LONGEST_TITLE);
    *is_its_own = false;
    const char *text =
        prompt_says_something(first) ? first : text_or(first_telling_prompt(index, key, &label->arena), first);
    if (handoff_mark_title_length(text))
        text = arena_strndup(&label->arena, text, handoff_mark_title_length(text));
    if (!text && !text_is_blank(label->summary))
        text = label->summary;
    if (!text && (text = first_text(index, "SELECT path FROM file WHERE id BETWEEN ?1 AND ?2", key, &label->arena)))
        text = path_name(text);
    return title_from(text ? text : text_or(session_short_id(label->id, &label->arena), label->id),
                      PROMPT_TITLE_CHARACTERS);
}

void label_write(struct index *index, int64_t key, bool is_indexed)
{
    struct label label = {0};
    read_label(index, key, &label);
    if (label.id) {
        bool is_its_own;
        char *title = choose_title(index, key, &label, &is_its_own);
        index_write(index, "UPDATE session SET title = ?2, starred = ?3 WHERE key = ?1",
                    VALUES(key, title, label.starred));
        struct buf text = {0};
        buf_puts(&text, is_its_own ? title : "");
        buf_join(&text, "\n", label.marks.data);
        buf_join(&text, "\n", label.summary);
        int64_t id = row_id(key, ROW_LABEL, 0);
        if (!index_number(index, "SELECT 1 FROM label WHERE id = ?1 AND text = ?2", VALUES(id, buf_text(&text)))) {
            bool may_lose_text =
                is_indexed && index_number(index, "SELECT length(text) FROM label WHERE id = ?1", VALUES(id));
            if (is_indexed)
                documents_remove(index, id, id);
            index_write(index, "INSERT OR REPLACE INTO label (id, text) VALUES (?1, ?2)", VALUES(id, buf_text(&text)));
            if (is_indexed)
                documents_add(index, id, id);
            if (may_lose_text)
                search_tables_renew_words(index, key);
            else
                search_tables_add_text(index, key, buf_text(&text));
        }
        buf_release(&text);
        free(title);
    }
    buf_release(&label.marks);
    arena_release(&label.arena);
}

/* A subagent's id may start with its parent's, which is all that a mark tells of it. */
static bool is_of_hidden_session(const struct index *index, const char *id)
{
    return map_get(&index->hidden, hash_text(id), NULL) ||
           map_get(&index->hidden, hash_bytes(id, strcspn(id, ":"), 0), NULL);
}

/* The public tables look into a detail with ->>, which fails on what is not JSON. */
static void write_mark(struct index *index, int64_t unit, struct mark mark)
{
    if (mark.kind == MARK_TAG)
        mark.value = tag_name(mark.value);
    static const char INSERT[] =
        "INSERT INTO mark ({inserted(MARK_FIELDS)}, unit) VALUES ({parameters(MARK_FIELDS)}, ?)";
    if (mark.detail && !index_number(index, "SELECT json_valid(?1)", VALUES(mark.detail)))
        mark.detail = NULL;
    index_write_record(index, INSERT, MARK_FIELDS, &mark, VALUES(unit));
}

void marks_write(struct index *index, int64_t unit, const struct history *holder, bool replace)
{
    struct numbers marked = {0};
    if (replace && index_number(index, "SELECT 1 FROM mark WHERE unit = ?1", VALUES(unit))) {
        struct stmt *earlier =
            index_select(index, "SELECT key FROM mark JOIN session ON id = session_id WHERE unit = ?1", VALUES(unit));
        while (index_next(index, earlier))
            LIST_ADD(marked, stmt_int(earlier, 0));
        index_write(index, "DELETE FROM mark WHERE unit = ?1", VALUES(unit));
    }
    LIST_EACH (const struct mark, mark, holder->marks)
        if (mark->kind != MARK_HIDDEN && !is_of_hidden_session(index, mark->session_id)) {
            write_mark(index, unit, *mark);
            LIST_ADD(marked, index_number(index, "SELECT key FROM session WHERE id = ?1", VALUES(mark->session_id)));
        }
    LIST_SORT(marked, compare_numbers);
    for (size_t i = 0; i < marked.count; i++)
        if (marked.items[i] && (!i || marked.items[i] != marked.items[i - 1]))
            label_write(index, marked.items[i], true);
    LIST_RELEASE(marked);
}
