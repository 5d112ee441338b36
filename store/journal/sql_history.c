#include "store/journal/sql_history.h"

#include "store/journal/journal.h"
#include "store/util/json.h"
#include "store/util/text.h"

#include <string.h>

#define REMEMBERED_AS "sql_history"

enum {
    MOST_QUERIES = 200
};

static bool read_from(struct journal *journal, struct sql_history *out, struct error *err)
{
    struct buf text = {0};
    bool ok = journal_get(journal, REMEMBERED_AS, &text, err);
    cJSON *list = json_parse(text.data, NULL);
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        if (json_text(item, "query"))
            LIST_ADD(*out, (struct past_query){arena_strdup(&out->arena, json_text(item, "query")),
                                               json_is(item, "dialect", "cloud")});
    cJSON_Delete(list);
    buf_release(&text);
    return ok;
}

static bool write_to(struct journal *journal, const struct sql_history *history, struct error *err)
{
    struct buf text = {0};
    json_begin_array(&text, NULL);
    LIST_EACH (const struct past_query, query, *history) {
        json_begin_object(&text, NULL);
        json_put_text(&text, "query", query->text);
        json_put_text(&text, "dialect", query->cloud ? "cloud" : "sqlite");
        json_end_object(&text);
    }
    json_end_array(&text);
    bool ok = journal_put(journal, REMEMBERED_AS, text.data, err);
    buf_release(&text);
    return ok;
}

bool sql_history_read(const struct settings *settings, struct sql_history *out, struct error *err)
{
    if (!journal_exists(settings))
        return true;
    struct journal *journal = journal_open(settings, err);
    if (!journal)
        return false;
    bool ok = read_from(journal, out, err);
    journal_close(journal);
    return ok;
}

void sql_history_add(struct sql_history *history, struct past_query query)
{
    size_t replaced = 0;
    while (replaced < MIN(history->count, MOST_QUERIES - 1) && !text_equal(history->items[replaced].text, query.text))
        replaced++;
    if (replaced == history->count)
        LIST_ADD(*history, query);
    memmove(history->items + 1, history->items, replaced * sizeof query);
    history->items[0] = (struct past_query){arena_strdup(&history->arena, query.text), query.cloud};
}

bool sql_history_save(const struct settings *settings, struct past_query query, struct error *err)
{
    struct journal *journal = journal_open(settings, err);
    if (!journal)
        return false;
    struct sql_history history = {0};
    bool ok = journal_begin(journal, err);
    if (ok) {
        ok = read_from(journal, &history, err);
        sql_history_add(&history, query);
        ok = journal_end(journal, ok && write_to(journal, &history, err), err);
    }
    sql_history_release(&history);
    journal_close(journal);
    return ok;
}

void sql_history_release(struct sql_history *history)
{
    LIST_RELEASE(*history);
    arena_release(&history->arena);
}
