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

static bool first_keys_grouped(struct query *query, size_t enough, struct search_result *out, struct numbers *keys,
                               struct error *err)
{
    if (!read_groups(query, out, err))
        return false;
    struct stmt newest = query_prepare(query, "SELECT key" LISTED
                                              " AND repository IS :repository"
                                              " ORDER BY updated_ms DESC, id LIMIT :most");
    for (size_t i = 0; i < out->groups.count && keys->count < enough; i++) {
        stmt_reset(&newest);
        stmt_bind_text(&newest, ":repository", out->groups.items[i].repository);
        stmt_bind_int(&newest, ":most", (int64_t)(enough - keys->count));
        while (stmt_next(&newest))
            LIST_ADD(*keys, stmt_int(&newest, 0));
    }
    return stmt_finish(&newest, err);
}

static bool first_keys_flat(struct query *query, size_t enough, struct search_result *out, struct numbers *keys,
                            struct error *err)
{
    if (!shortcut_count_listed(query, &out->listed, err))
        return false;
    out->found = out->listed;
    struct stmt newest = query_prepare(query, "SELECT key" LISTED " ORDER BY updated_ms DESC, id LIMIT :most");
    stmt_bind_int(&newest, ":most", (int64_t)enough);
    while (stmt_next(&newest))
        LIST_ADD(*keys, stmt_int(&newest, 0));
    return stmt_finish(&newest, err);
}

bool shortcut_first_page(struct query *query, const struct search_request *request, struct search_result *out,
                         struct error *err)
{
    struct numbers keys = {0};
    bool ok = request->flat ? first_keys_flat(query, request->enough, out, &keys, err)
                            : first_keys_grouped(query, request->enough, out, &keys, err);
    struct buf json = {0};
    json_begin_array(&json, NULL);
    LIST_EACH (const int64_t, key, keys)
        json_put_int(&json, NULL, *key);
    json_end_array(&json);
    out->catalog = ok ? catalog_load(query, json.data, err) : NULL;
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
    struct stmt hits = query_prepare(query, "SELECT DISTINCT {row_session(rowid)} FROM search_index(:term)");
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
