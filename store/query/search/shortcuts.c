#include "store/query/search/shortcuts.h"

#include "store/query/search/bulk_candidates.h"
#include "store/query/search/terms.h"
#include "store/util/json.h"
#include "store/util/text.h"

/* As in the partial index session_listed, which then answers alone. A first frame reads all of it, so it has no ids. */
#define IS_LISTED " WHERE parent_id IS NULL AND turn_count > 0 AND NOT unlisted"
#define LISTED " FROM session INDEXED BY session_listed" IS_LISTED

enum {
    FEW = 500
};

bool shortcut_is_plain_list(const struct search_request *request, const struct pattern *pattern)
{
    return !pattern->terms.count && !filter_narrows(&request->filter) && !request->filter.all;
}

static bool read_groups(struct query *query, struct search_result *out, struct error *err)
{
    static const char GROUPS[] =
        "SELECT repository, size FROM (SELECT repository, count(*) AS size, max(updated_ms) AS newest" LISTED
        " GROUP BY repository) g"
        " ORDER BY newest DESC, (SELECT min(id)" LISTED " AND repository IS g.repository AND updated_ms = g.newest)";
    struct stmt groups = query_prepare(query, GROUPS);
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
    struct stmt newest = query_prepare(query, "SELECT key FROM session INDEXED BY session_by_time" IS_LISTED
                                              " ORDER BY updated_ms DESC, id LIMIT :most");
    stmt_bind_int(&newest, ":most", (int64_t)enough);
    while (stmt_next(&newest))
        LIST_ADD(*keys, stmt_int(&newest, 0));
    return stmt_finish(&newest, err);
}

static char *as_json(const struct numbers *keys)
{
    struct buf json = {0};
    json_begin_array(&json, NULL);
    LIST_EACH (const int64_t, key, *keys)
        json_put_int(&json, NULL, *key);
    json_end_array(&json);
    return buf_detach(&json);
}

bool shortcut_first_page(struct query *query, const struct search_request *request, struct search_result *out,
                         struct error *err)
{
    struct numbers keys = {0};
    bool ok = request->flat ? first_keys_flat(query, request->enough, out, &keys, err)
                            : first_keys_grouped(query, request->enough, out, &keys, err);
    char *json = as_json(&keys);
    out->catalog = ok ? catalog_load(query, json, err) : NULL;
    size_t at;
    for (size_t i = 0; out->catalog && i < keys.count && catalog_find(&out->catalog->by_key, keys.items[i], &at); i++)
        LIST_ADD(out->hits, &out->catalog->rows[at]);
    out->partial = out->hits.count < out->found;
    LIST_RELEASE(keys);
    free(json);
    return out->catalog != NULL;
}

/* The pattern's one text term, if it has just one, which every hit needs, and which is not too short. Else NULL. */
static const struct term *only_word(const struct pattern *pattern)
{
    const struct term *only = NULL;
    LIST_EACH (const struct term, term, pattern->terms) {
        if (term->or_previous || (only && term_is_wanted_text(term)))
            return NULL;
        if (term_is_wanted_text(term))
            only = term;
    }
    return only && !term_is_short(only) ? only : NULL;
}

static bool is_in_a_name(struct search *search, const struct term *term)
{
    /* It steps from each name to the next, where DISTINCT would walk every session. */
    static const char NAMES[] =
        "WITH RECURSIVE"
        " b(name) AS (SELECT min(branch) FROM session UNION ALL"
        "  SELECT (SELECT min(branch) FROM session WHERE branch > b.name) FROM b WHERE b.name NOT NULL),"
        " r(name) AS (SELECT min(repository) FROM session UNION ALL"
        "  SELECT (SELECT min(repository) FROM session WHERE repository > r.name) FROM r WHERE r.name NOT NULL)"
        " SELECT name FROM b WHERE name NOT NULL UNION ALL SELECT name FROM r WHERE name NOT NULL";
    bool found = false;
    struct stmt *names = search_select(search, NAMES, NO_VALUES);
    while (!found && stmt_next(names))
        found = term_is_in(term, stmt_text(names, 0));
    search_done(search, names);
    return found;
}

static void add_keys(struct search *search, const char *sql, const char *value, struct numbers *keys)
{
    struct stmt *rows = search_select(search, sql, VALUES(value));
    while (keys->count <= FEW && stmt_next(rows))
        LIST_ADD(*keys, stmt_int(rows, 0));
    search_done(search, rows);
}

char *shortcut_candidates(struct search *search)
{
    static const char WITH_WORD[] = "SELECT DISTINCT {row_session(rowid)} FROM search_index(?1)";
    static const char WITH_ID[] =
        "SELECT key FROM session INDEXED BY session_by_id"
        " WHERE id >= ?1 COLLATE NOCASE AND id < (?1 || char(1114111)) COLLATE NOCASE";
    const struct term *term = only_word(&search->result->pattern);
    if (!term)
        return NULL;
    struct numbers keys = {0};
    char *expression = term_expression(term);
    add_keys(search, WITH_WORD, expression, &keys);
    free(expression);
    if (term_may_be_id(term))
        add_keys(search, WITH_ID, term->value, &keys);
    bulk_add_sessions(search, term, FEW, &keys);
    char *json = keys.count <= FEW && !is_in_a_name(search, term) ? as_json(&keys) : NULL;
    LIST_RELEASE(keys);
    return json;
}

bool shortcut_count_listed(struct query *query, size_t *out, struct error *err)
{
    struct stmt count = query_prepare(query, "SELECT count(*)" LISTED);
    *out = stmt_next(&count) ? (size_t)stmt_int(&count, 0) : 0;
    return stmt_finish(&count, err);
}
