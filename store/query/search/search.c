#include "store/query/search/search.h"

#include "store/query/search/ranking.h"
#include "store/query/search/shortcuts.h"
#include "store/query/search/term_sets.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>
#include <strings.h>

struct search {
    struct query *query;
    const struct search_request *request;
    struct search_cache *cache;
    const struct catalog *catalog;
};

/* Names are shared between rows, so each combination is folded and compared once. */
static void apply_filter(const struct catalog *catalog, const struct filter *filter, bool *set)
{
    struct filter times = {.since_ms = filter->since_ms, .until_ms = filter->until_ms}, names = *filter;
    names.since_ms = names.until_ms = 0;
    bool by_name = filter->repository || filter->branch || filter->agent || filter->device;
    struct map verdicts = {0};
    for (size_t i = 0; i < catalog->entries.count; i++) {
        const struct session_row *row = &catalog->entries.items[i].row;
        struct session session = {.repository = filter->repository ? row->repository : NULL,
                                  .branch = filter->branch ? row->branch : NULL,
                                  .source = row->source,

                                  .device = row->device,
                                  .created_ms = row->created_ms,
                                  .updated_ms = row->updated_ms};
        set[i] = filter_accepts(&times, &session);
        if (!set[i] || !by_name)
            continue;
        const char *combination[] = {session.repository, session.branch, session.source, session.device};
        int64_t *verdict = map_at(&verdicts, hash_bytes(combination, sizeof combination, 0), -1);
        if (*verdict < 0)
            *verdict = filter_accepts(&names, &session);
        set[i] = *verdict;
    }
    map_release(&verdicts);
}

static bool is_as_named(const struct session_row *row, const char *state)
{
    return (row->starred && strncasecmp("starred", state, strlen(state)) == 0) ||
           (row->archived && strncasecmp("archived", state, strlen(state)) == 0);
}

static bool find_term(const struct search *search, const struct term *term, bool *set, struct error *err)
{
    const struct catalog *catalog = search->catalog;
    size_t count = catalog->entries.count;
    if (term->field == TERM_TEXT || term->field == TERM_FILE || term->field == TERM_REF || term->field == TERM_TAG) {
        const bool *own = term_set(search->query, search->cache, term, err);
        if (!own)
            return false;
        memcpy(set, own, count);
        for (size_t i = 0; i < count; i++)
            set[catalog->entries.items[i].family] |= own[i];
    } else if (term->field == TERM_IS) {
        for (size_t i = 0; i < count; i++)
            set[i] = is_as_named(&catalog->entries.items[i].row, term->value);
    } else {
        apply_filter(catalog,
                     &(struct filter){.repository = term->field == TERM_REPO ? term->value : NULL,
                                      .branch = term->field == TERM_BRANCH ? term->value : NULL,
                                      .agent = term->field == TERM_AGENT ? term->value : NULL,
                                      .device = term->field == TERM_DEVICE ? term->value : NULL,
                                      .since_ms = term->field == TERM_SINCE ? term->time_ms : 0,
                                      .until_ms = term->field == TERM_UNTIL ? term->time_ms : 0},
                     set);
    }
    return true;
}

static bool find_hits(const struct search *search, struct search_result *out, struct error *err)
{
    const struct catalog *catalog = search->catalog;
    size_t count = catalog->entries.count;
    bool *matching = xcalloc(3 * count, sizeof *matching), *alternatives = matching + count,
         *set = alternatives + count;
    bool ok = true;
    apply_filter(catalog, &search->request->filter, matching);
    for (size_t t = 0; ok && t < out->pattern.terms.count; t++) {
        const struct term *term = &out->pattern.terms.items[t];
        bool closes = t + 1 == out->pattern.terms.count || !term[1].or_previous;
        ok = find_term(search, term, set, err);
        for (size_t i = 0; i < count; i++) {
            alternatives[i] = (term->or_previous && alternatives[i]) || set[i] != term->negated;
            matching[i] &= alternatives[i] || !closes;
        }
    }
    for (size_t i = 0; ok && i < count; i++) {
        const struct session_row *row = &catalog->entries.items[i].row;
        out->listed += catalog_lists(row);
        if (matching[i] && (search->request->filter.all || catalog_lists(row)))
            LIST_ADD(out->hits, row);
    }
    free(matching);
    return ok;
}

static size_t group_of(const struct session_row *row)
{
    return ((const struct catalog_entry *)row)->group;
}

static void group_hits(struct search_result *out)
{
    size_t *place_of_group = xcalloc(out->catalog->group_count, sizeof *place_of_group); /* from 1 */
    LIST_EACH (const struct session_row *const, hit, out->hits) {
        size_t *place = &place_of_group[group_of(*hit)];
        if (!*place) {
            LIST_ADD(out->groups, (struct search_group){(*hit)->repository, 0, 0});
            *place = out->groups.count;
        }
        out->groups.items[*place - 1].count++;
    }
    LIST_EACH (struct search_group, group, out->groups) {
        group->first = out->found;
        out->found += group->count;
        group->count = 0;
    }
    const struct session_row **grouped = xcalloc(out->hits.count, sizeof *grouped);
    LIST_EACH (const struct session_row *const, hit, out->hits) {
        struct search_group *group = &out->groups.items[place_of_group[group_of(*hit)] - 1];
        grouped[group->first + group->count++] = *hit;
    }
    free(out->hits.items);
    out->hits.items = grouped;
    out->hits.capacity = out->hits.count;
    free(place_of_group);
}

static bool search_in(struct search *search, struct search_result *out, struct error *err)
{
    search->catalog = out->catalog;
    if (!find_hits(search, out, err) ||
        (search->request->order == ORDER_BEST && !ranking_sort(search->query, out, err)))
        return false;
    if (search->request->flat)
        out->found = out->hits.count;
    else
        group_hits(out);
    return true;
}

/* Loads only the sessions that can be hits, where that is known to be far fewer than all. */
static bool search_few(struct search *search, const char *keys, struct search_result *out, struct error *err)
{
    if (!(out->catalog = catalog_load(search->query, keys, err)))
        return false;
    search->cache = search_cache_new(catalog_hold(out->catalog), 0);
    bool ok = search_in(search, out, err) && shortcut_count_listed(search->query, &out->listed, err);
    search_cache_free(search->cache);
    return ok;
}

static bool search_held(struct query *query, const struct search_request *request, struct search_result *out,
                        struct error *err)
{
    struct search search = {query, request, NULL, NULL};
    struct query_cache *cache = query_search_cache(query);
    int64_t generation = query_generation(query);
    if (!cache->contents && request->enough && shortcut_is_plain_list(request, &out->pattern))
        return shortcut_first_page(query, request, out, err);
    char *keys = !cache->contents && request->once && request->order == ORDER_NEWEST
                     ? shortcut_candidates(query, &out->pattern)
                     : NULL;
    if (keys) {
        bool ok = search_few(&search, keys, out, err);
        free(keys);
        return ok;
    }
    if (!search_cache_catalog(cache->contents, generation)) {
        struct catalog *catalog = catalog_load(query, NULL, err);
        if (!catalog)
            return false;
        search_cache_free(cache->contents);
        *cache = (struct query_cache){search_cache_new(catalog, generation), search_cache_free};
    }
    search.cache = cache->contents;
    out->catalog = catalog_hold(search_cache_catalog(cache->contents, generation));
    return search_in(&search, out, err);
}

bool query_search(struct query *query, const struct search_request *request, struct search_result *out,
                  struct error *err)
{
    int64_t started_us = time_monotonic_us();
    *out = (struct search_result){0};
    if (!pattern_parse(request->text, time_now(), &out->pattern, err))
        return false;
    query_hold(query);
    bool ok = search_held(query, request, out, err);
    query_let_go(query);
    out->elapsed_us = time_monotonic_us() - started_us;
    return ok;
}

void search_result_release(struct search_result *result)
{
    pattern_release(&result->pattern);
    LIST_RELEASE(result->groups);
    LIST_RELEASE(result->hits);
    catalog_let_go(result->catalog);
    *result = (struct search_result){0};
}
