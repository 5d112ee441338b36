#include "store/query/search/shortcuts.h"

#include "store/query/search/term_sets.h"
#include "store/util/json.h"
#include "store/util/text.h"

/* As in the partial index session_listed, which then answers alone. */
#define LISTED " FROM session INDEXED BY session_listed WHERE parent_id IS NULL AND turn_count > 0 AND NOT unlisted"

enum {
    FEW = 500
};

bool shortcut_is_plain_list(const struct search_request *request, const struct pattern *pattern)
{
    return !pattern->terms.count && !filter_narrows(&request->filter) && !request->filter.all;
}

static bool read_groups(struct query *query, struct search_result *out, struct error *err)
{
    struct stmt groups = query_prepare(query, "SELECT repository, count(*), max(updated_ms) AS newest, id" LISTED
                                              " GROUP BY repository ORDER BY newest DESC, id");
    while (stmt_next(&groups)) {
        LIST_ADD(out->groups, (struct search_group){stmt_copy(&groups, 0, &out->pattern.arena), out->found,
                                                    (size_t)stmt_int(&groups, 1)});
        out->found += LIST_LAST(out->groups)->count;
    }
    out->listed = out->found;
    return stmt_finish(&groups, err);
}

bool shortcut_first_page(struct query *query, size_t enough, struct search_result *out, struct error *err)
{
    if (!read_groups(query, out, err))
        return false;
    struct numbers keys = {0};
    struct buf json = {0};
    struct stmt newest =
        query_prepare(query, "SELECT key" LISTED " AND repository IS ?1 ORDER BY updated_ms DESC, id LIMIT ?2");
    json_begin_array(&json, NULL);
    for (size_t i = 0; i < out->groups.count && keys.count < enough; i++) {
        stmt_bind_all(&newest, "tl", out->groups.items[i].repository, (int64_t)(enough - keys.count));
        while (stmt_next(&newest)) {
            LIST_ADD(keys, stmt_int(&newest, 0));
            json_put_int(&json, NULL, stmt_int(&newest, 0));
        }
    }
    json_end_array(&json);
    out->catalog = stmt_finish(&newest, err) ? catalog_load(query, json.data, err) : NULL;
    int64_t at;
    for (size_t i = 0; out->catalog && i < keys.count && map_get(&out->catalog->by_key, (uint64_t)keys.items[i], &at);
         i++)
        LIST_ADD(out->hits, &out->catalog->entries.items[at].row);
    out->partial = out->hits.count < out->found;
    LIST_RELEASE(keys);
    buf_release(&json);
    return out->catalog != NULL;
}

static char *sessions_of_word(struct query *query, const struct term *term)
{
    char *expression = term_expression(term);
    struct stmt hits = query_prepare(query, "SELECT DISTINCT rowid >> 28 FROM search_index(:term)");
    stmt_bind_text(&hits, ":term", expression);
    struct buf keys = {0};
    int count = 0;
    json_begin_array(&keys, NULL);
    while (count++ < FEW && stmt_next(&hits))
        json_put_int(&keys, NULL, stmt_int(&hits, 0));
    json_end_array(&keys);
    if (!stmt_finish(&hits, NULL) || count > FEW)
        buf_release(&keys);
    free(expression);
    return keys.data;
}

char *shortcut_candidates(struct query *query, const struct pattern *pattern)
{
    char *keys = NULL;
    for (size_t i = 0; !keys && i < pattern->terms.count; i++) {
        const struct term *term = &pattern->terms.items[i];
        bool needed = !term->negated && !term->or_previous && (i + 1 == pattern->terms.count || !term[1].or_previous);
        if (needed && term->field == TERM_TEXT && !term_is_short(term))
            keys = sessions_of_word(query, term);
    }
    return keys;
}

bool shortcut_count_listed(struct query *query, size_t *out, struct error *err)
{
    struct stmt count = query_prepare(query, "SELECT count(*)" LISTED);
    *out = stmt_next(&count) ? (size_t)stmt_int(&count, 0) : 0;
    return stmt_finish(&count, err);
}
