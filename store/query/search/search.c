#include "store/query/search/search.h"

#include "store/query/search/bulk_hits.h"
#include "store/query/search/exact.h"
#include "store/query/search/near.h"
#include "store/query/search/ranking.h"
#include "store/query/search/shortcuts.h"
#include "store/util/timestamp.h"

#include <string.h>

static void add_newest_first(struct search *search, const bool *entries)
{
    for (size_t entry = 0; entry < search->entry_count; entry++)
        if (entries[entry])
            LIST_ADD(search->result->hits, &search->catalog->rows[entry]);
}

/* Hits stand in this order, and by their score within each. */
enum standing {
    ASKED_FOR_BY_ID,
    PASTED_IN_TEXT, /* told apart only when output has the pasted line too */
    PASTED_IN_BULK,
    WORDS_IN_TEXT,
    WORDS_IN_BULK,
    WORDS_IN_NAMES,
    STANDING_COUNT,
};

static enum standing standing_of(struct search *search, size_t entry, const struct occurrences *pasted)
{
    enum held held = exact_how_held(search, entry);
    if (held == HELD_BY_ID)
        return ASKED_FOR_BY_ID;
    if (held == HELD_BY_NAME)
        return WORDS_IN_NAMES;
    return occurrences_find(pasted, entry) ? PASTED_IN_TEXT : WORDS_IN_TEXT;
}

static struct session_rows rank_text_hits(struct search *search, const bool *text_hits)
{
    if (!memchr(text_hits, true, search->entry_count))
        return (struct session_rows){0};
    struct clues clues = clues_for_exact_hits(search);
    const struct score *scores = ranking_score(search, &clues, TIER_EXACT, text_hits);
    for (size_t entry = 0; entry < search->entry_count; entry++)
        search->result->best_documents[entry] = scores[entry].best_document;
    struct session_rows ranked = {0};
    ranking_add_rows(search, scores, text_hits, &ranked);
    clues_release(&clues);
    return ranked;
}

static void add_best_first(struct search *search, const bool *text_hits, const struct bulk_hits *bulk)
{
    struct session_rows ranked = rank_text_hits(search, text_hits), by_standing[STANDING_COUNT] = {{0}};
    struct occurrences pasted = {0};
    if (bulk->pasted && ranked.count)
        pasted = occurrences_of(search, &search->in_a_row);
    LIST_EACH (const struct session_row *const, row, ranked) {
        enum standing standing = standing_of(search, catalog_place(search->catalog, *row), &pasted);
        LIST_ADD(by_standing[standing], *row);
    }
    for (size_t i = 0; i < bulk->rows.count; i++) {
        enum standing standing = i < bulk->pasted ? PASTED_IN_BULK : WORDS_IN_BULK;
        LIST_ADD(by_standing[standing], bulk->rows.items[i]);
    }
    for (enum standing standing = 0; standing < STANDING_COUNT; standing++) {
        LIST_EACH (const struct session_row *const, row, by_standing[standing])
            LIST_ADD(search->result->hits, *row);
        LIST_RELEASE(by_standing[standing]);
    }
    LIST_RELEASE(ranked);
}

static void find_words(struct search *search)
{
    struct search_result *result = search->result;
    result->best_documents = arena_alloc(&result->arena, (search->entry_count + 1) * sizeof *result->best_documents);
    bool *text_hits = memcpy(search_array(search, sizeof *text_hits), search->is_hit, search->entry_count);
    size_t text_hit_count = 0;
    for (size_t entry = 0; entry < search->entry_count; entry++)
        text_hit_count += text_hits[entry];

    struct bulk_hits bulk = bulk_hits_find(search, text_hit_count);
    if (search->request->order == ORDER_BEST) {
        result->flat = true;
        add_best_first(search, text_hits, &bulk);
    } else {
        LIST_EACH (const struct session_row *const, row, bulk.rows)
            text_hits[catalog_place(search->catalog, *row)] = true;
        add_newest_first(search, text_hits);
    }
    LIST_RELEASE(bulk.rows);
    if (search->request->near && text_hit_count < FEW_HITS)
        near_find(search);
}

static size_t repository_of(const struct catalog *catalog, const struct session_row *row)
{
    return catalog->entries.items[catalog_place(catalog, row)].repository;
}

/* A repository stands where its first hit did. */
static void group_hits(struct search_result *result)
{
    const struct catalog *catalog = result->catalog;
    size_t *groups = xcalloc(catalog->names.count, sizeof *groups); /* for each repository, counted from 1 */
    LIST_EACH (const struct session_row *const, hit, result->hits) {
        size_t *group = &groups[repository_of(catalog, *hit)];
        if (!*group) {
            LIST_ADD(result->groups, (struct search_group){(*hit)->repository, 0, 0});
            *group = result->groups.count;
        }
        result->groups.items[*group - 1].count++;
    }
    size_t first = 0;
    LIST_EACH (struct search_group, group, result->groups) {
        group->first = first;
        first += group->count;
        group->count = 0;
    }
    const struct session_row **grouped = xcalloc(result->hits.count, sizeof *grouped);
    LIST_EACH (const struct session_row *const, hit, result->hits) {
        struct search_group *group = &result->groups.items[groups[repository_of(catalog, *hit)] - 1];
        grouped[group->first + group->count++] = *hit;
    }
    free(result->hits.items);
    result->hits.items = grouped;
    result->hits.capacity = result->hits.count;
    free(groups);
}

/* `keys` is as for catalog_load. */
static void search_catalog(struct search *search, const char *keys)
{
    struct search_result *result = search->result;
    if (!search_cache_catalog(search->cache)) {
        struct catalog *catalog = catalog_load(search->query, keys, &search->failure);
        if (!catalog)
            return;
        search_cache_set_catalog(search->cache, catalog);
    }
    search->catalog = result->catalog = catalog_hold(search_cache_catalog(search->cache));
    search->entry_count = search->catalog->entries.count;
    exact_find(search);
    if (search->demands.count)
        find_words(search);
    else
        add_newest_first(search, search->is_hit);
    result->found = result->hits.count;
    if (!result->flat)
        group_hits(result);
}

/* To load every session would be most of a script's wait. False if that cannot be helped. */
static bool search_few_sessions(struct search *search)
{
    const struct search_request *request = search->request;
    if (!request->once || request->near || request->order != ORDER_NEWEST)
        return false;
    search->cache = search_cache_new(0);
    char *keys = shortcut_candidates(search);
    bool are_few = keys != NULL;
    if (are_few && !search_failed(search))
        search_catalog(search, keys);
    if (are_few && !search_failed(search))
        shortcut_count_listed(search->query, &search->result->listed, &search->failure);
    search_cache_free(search->cache);
    free(keys);
    return are_few;
}

static void run_search(struct search *search)
{
    struct query_cache *kept = query_search_cache(search->query);
    if (!kept->contents && search->request->enough &&
        shortcut_is_plain_list(search->request, &search->result->pattern)) {
        shortcut_first_page(search->query, search->request, search->result, &search->failure);
        return;
    }
    if (!kept->contents && search_few_sessions(search))
        return;
    int64_t generation = query_generation(search->query);
    if (!search_cache_is_of(kept->contents, generation)) {
        search_cache_free(kept->contents);
        *kept = (struct query_cache){search_cache_new(generation), search_cache_free};
    }
    search->cache = kept->contents;
    search_cache_trim(search->cache);
    search_catalog(search, NULL);
}

bool query_search(struct query *query, const struct search_request *request, struct search_result *out,
                  struct error *err)
{
    int64_t started_us = time_monotonic_us();
    *out = (struct search_result){.flat = request->flat};
    if (!pattern_parse(request->text, time_now(), &out->pattern, err))
        return false;
    struct search search = {.query = query, .request = request, .result = out};
    query_hold(query);
    run_search(&search);
    query_let_go(query);
    LIST_RELEASE(search.demands);
    arena_release(&search.arena);
    out->elapsed_us = time_monotonic_us() - started_us;
    if (search_failed(&search))
        return error_set(err, search.failure.kind, "%s", search.failure.message);
    return true;
}

void search_result_release(struct search_result *result)
{
    pattern_release(&result->pattern);
    LIST_RELEASE(result->hits);
    LIST_RELEASE(result->groups);
    LIST_RELEASE(result->near);
    LIST_RELEASE(result->notes);
    map_release(&result->note_by_key);
    arena_release(&result->arena);
    catalog_let_go(result->catalog);
    *result = (struct search_result){0};
}

void search_add_what_was_tried(const struct search_result *result, struct buf *out)
{
    if (!pattern_has_text(&result->pattern))
        return;
    buf_puts(out, "Looked in prompts, replies, titles, commands, paths, branches and ids, and for whole words in ");
    buf_puts(out, result->at_least ? "some output and written code." : "output and written code.");
    if (result->tried_near)
        buf_puts(out, " Also tried other forms and spellings, longer words, and fewer words.");
}
