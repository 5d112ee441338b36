#include "store/query/search/term_sets.h"

#include "store/schema/row_id.h"
#include "store/schema/tokenizer.h"
#include "store/schema/word_start.h"
#include "store/util/text.h"

#include <string.h>
#include <strings.h>

enum {
    KEPT_SETS = 64,
    SHORTEST_HASH = 7
};

struct search_cache {
    struct catalog *catalog;
    int64_t generation;
    struct {
        uint64_t term, used;
        bool *set;
    } sets[KEPT_SETS];
    uint64_t uses;
    /* For `file:`, loaded when it is first typed: each session's paths, a line each, and a NUL after them. */
    struct buf paths;
    struct numbers path_owners;
};

struct search_cache *search_cache_new(struct catalog *catalog, int64_t generation)
{
    struct search_cache *cache = xcalloc(1, sizeof *cache);
    cache->catalog = catalog;
    cache->generation = generation;
    return cache;
}

void search_cache_free(void *contents)
{
    struct search_cache *cache = contents;
    if (!cache)
        return;
    for (size_t i = 0; i < KEPT_SETS; i++)
        free(cache->sets[i].set);
    buf_release(&cache->paths);
    LIST_RELEASE(cache->path_owners);
    catalog_let_go(cache->catalog);
    free(cache);
}

struct catalog *search_cache_catalog(const struct search_cache *cache, int64_t generation)
{
    return cache && cache->generation == generation ? cache->catalog : NULL;
}

static void include(const struct map *entries, int64_t key, bool *set)
{
    int64_t at;
    if (map_get(entries, (uint64_t)key, &at))
        set[at] = true;
}

char *term_expression(const struct term *term)
{
    struct buf expression = {0};
    LIST_EACH (const char *const, token, term->tokens) {
        buf_printf(&expression, "%s\"%c", expression.length ? " + " : "", TOKEN_PAIR_MARK);
        for (const char *at = *token; *at; at++)
            buf_add(&expression, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        buf_putc(&expression, '"');
    }
    buf_puts(&expression, term->prefix ? "*" : "");
    return buf_detach(&expression);
}

bool term_is_short(const struct term *term)
{
    return term->tokens.count == 1 && strlen(term->tokens.items[0]) <= WORD_START_BYTES &&
           !strchr(term->tokens.items[0], TOKEN_PAIR_MARK);
}

static uint32_t slots_with(const struct stmt *row, uint32_t bytes)
{
    const void *entries = stmt_blob(row, 1);
    for (size_t at = 0, size = stmt_length(row, 1); at + sizeof(struct word_start) <= size;
         at += sizeof(struct word_start))
        if (word_start_at(entries, at).bytes == bytes)
            return word_start_at(entries, at).slots;
    return 0;
}

static bool find_start(struct query *query, const struct catalog *catalog, const struct term *term, bool *set,
                       struct error *err)
{
    static const char ROW_OF_EACH_BLOCK[] =
        "WITH RECURSIVE wanted (id) AS ("
        " SELECT ?1 UNION ALL SELECT id + ?2 FROM wanted WHERE id < (SELECT max(id) FROM word_start))"
        " SELECT id, entries FROM wanted CROSS JOIN word_start USING (id)";
    uint32_t bytes = word_start_bytes(term->tokens.items[0], strlen(term->tokens.items[0]));
    struct stmt rows = query_prepare(query, ROW_OF_EACH_BLOCK);
    stmt_bind_values(&rows, VALUES(word_start_row(bytes, !term->prefix), ROWS_PER_BLOCK));
    while (stmt_next(&rows)) {
        int64_t slot = stmt_int(&rows, 0) / ROWS_PER_BLOCK * SLOTS_PER_BLOCK;
        for (uint32_t slots = slots_with(&rows, bytes); slots; slots >>= 1, slot++)
            if (slots & 1)
                include(&catalog->by_slot, slot, set);
    }
    return stmt_finish(&rows, err);
}

static bool find_text(struct query *query, const struct catalog *catalog, const struct term *term, bool *set,
                      struct error *err)
{
    if (term_is_short(term))
        return find_start(query, catalog, term, set, err);
    char *expression = term_expression(term);
    struct stmt hits = query_prepare(query, "SELECT rowid FROM search_index(:term)");
    stmt_bind_text(&hits, ":term", expression);
    while (stmt_next(&hits))
        include(&catalog->by_key, row_session(stmt_int(&hits, 0)), set);
    bool ok = stmt_finish(&hits, err);
    free(expression);
    return ok;
}

void term_add_folded_path(struct buf *out, const char *path)
{
    size_t start = out->length;
    text_add_folded(out, path, strlen(text_or(path, "")));
    for (char *at = out->data + start; (at = strchr(at, '\\'));)
        *at = '/';
}

static bool load_paths(struct query *query, struct search_cache *cache, struct error *err)
{
    struct stmt files = query_prepare(query, "SELECT id, path FROM file");
    while (stmt_next(&files)) {
        int64_t key = row_session(stmt_int(&files, 0));
        bool same_session = cache->path_owners.count && *LIST_LAST(cache->path_owners) == key;
        if (cache->path_owners.count)
            buf_putc(&cache->paths, same_session ? '\n' : '\0');
        if (!same_session)
            LIST_ADD(cache->path_owners, key);
        term_add_folded_path(&cache->paths, stmt_text(&files, 1));
    }
    if (stmt_finish(&files, err))
        return true;
    buf_release(&cache->paths);
    LIST_RELEASE(cache->path_owners);
    return false;
}

static bool find_file(struct query *query, struct search_cache *cache, const struct term *term, bool *set,
                      struct error *err)
{
    if (!cache->path_owners.count && !load_paths(query, cache, err))
        return false;
    struct buf wanted = {0};
    term_add_folded_path(&wanted, term->value + (text_starts_with(term->value, "./") ? 1 : 0));
    const char *paths = buf_text(&cache->paths);
    LIST_EACH (const int64_t, key, cache->path_owners) {
        if (strstr(paths, buf_text(&wanted)))
            include(&cache->catalog->by_key, *key, set);
        paths += strlen(paths) + 1;
    }
    buf_release(&wanted);
    return true;
}

bool term_names_ref(const struct term *term, const char *value, const char *url)
{
    const char *wanted = term->value + (*term->value == '#');
    size_t length = strlen(value);
    if (strchr(wanted, '/'))
        return text_ends_with(url, wanted);
    /* A number is itself alone, and a hash is any of its lengths. */
    return length < SHORTEST_HASH ? strcmp(value, wanted) == 0
                                  : strlen(wanted) >= 4 && strncasecmp(value, wanted, MIN(length, strlen(wanted))) == 0;
}

static bool find_listed(struct query *query, const struct catalog *catalog, const struct term *term, bool *set,
                        struct error *err)
{
    static const char TAGS[] = "SELECT key, value FROM mark JOIN session ON id = session_id WHERE kind = 0";
    static const char REFS[] =
        "SELECT id >> 28, value, url FROM ref UNION ALL"
        " SELECT key, value, NULL FROM mark JOIN session ON id = session_id WHERE kind = 5";
    struct stmt rows = query_prepare(query, term->field == TERM_TAG ? TAGS : REFS);
    while (stmt_next(&rows)) {
        const char *value = text_or(stmt_text(&rows, 1), "");
        if (term->field == TERM_REF
                ? term_names_ref(term, value, stmt_text(&rows, 2))
                : text_contains_folded(value, term->value) && text_contains_folded(term->value, value))
            include(&catalog->by_key, stmt_int(&rows, 0), set);
    }
    return stmt_finish(&rows, err);
}

static uint64_t hash_of_term(const struct term *term)
{
    uint64_t hash = hash_mix(term->field, term->field == TERM_TEXT ? term->prefix : hash_text(term->value));
    LIST_EACH (const char *const, token, term->tokens)
        hash = hash_mix(hash, hash_text(*token));
    return hash;
}

const bool *term_set(struct query *query, struct search_cache *cache, const struct term *term, struct error *err)
{
    uint64_t hash = hash_of_term(term);
    size_t oldest = 0;
    for (size_t i = 0; i < KEPT_SETS; i++) {
        if (cache->sets[i].set && cache->sets[i].term == hash) {
            cache->sets[i].used = ++cache->uses;
            return cache->sets[i].set;
        }
        oldest = cache->sets[i].used < cache->sets[oldest].used ? i : oldest;
    }
    bool *set = xcalloc(cache->catalog->entries.count, sizeof *set);
    bool ok = term->field == TERM_TEXT   ? find_text(query, cache->catalog, term, set, err)
              : term->field == TERM_FILE ? find_file(query, cache, term, set, err)
                                         : find_listed(query, cache->catalog, term, set, err);
    free(ok ? cache->sets[oldest].set : set);
    if (!ok)
        return NULL;
    cache->sets[oldest].term = hash;
    cache->sets[oldest].used = ++cache->uses;
    return cache->sets[oldest].set = set;
}
