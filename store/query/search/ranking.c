#include "store/query/search/ranking.h"

#include "store/query/search/term_sets.h"
#include "store/schema/row_id.h"

#include <math.h>
#include <string.h>

/* A shorter prefix is in nearly every turn: slow to count, and no sign of anything. */
enum {
    SHORTEST_COUNTED_PREFIX = 3,
    USUAL_TURNS = 8
};
#define SATURATION 1.2
#define LENGTH_WEIGHT 0.5
#define TITLE_WEIGHT 1.5

struct scored {
    const struct session_row *row;
    size_t place;
    double score;
};

static size_t family_of(const struct session_row *row)
{
    return ((const struct catalog_entry *)row)->family;
}

/* In how many of each family's documents the term stands. */
static bool count_documents(struct query *query, const struct catalog *catalog, const struct term *term, int *counts,
                            size_t *families, struct error *err)
{
    char *expression = term_expression(term);
    struct stmt hits = query_prepare(query, "SELECT rowid FROM search_index(:term)");
    stmt_bind_text(&hits, ":term", expression);
    for (int64_t at; stmt_next(&hits);)
        if (map_get(&catalog->by_key, (uint64_t)row_session(stmt_int(&hits, 0)), &at))
            *families += counts[catalog->entries.items[at].family]++ == 0;
    bool ok = stmt_finish(&hits, err);
    free(expression);
    return ok;
}

static bool add_scores(struct query *query, const struct search_result *result, struct term *term,
                       struct scored *scored, struct error *err)
{
    const struct catalog *catalog = result->catalog;
    int *counts = xcalloc(catalog->entries.count, sizeof *counts);
    size_t families = 0;
    bool too_short = term->prefix && term->tokens.count == 1 && strlen(term->tokens.items[0]) < SHORTEST_COUNTED_PREFIX;
    bool ok = too_short || count_documents(query, catalog, term, counts, &families, err);
    double rarity =
        log(1 + ((double)MAX(result->listed, families) + 1) / (double)(too_short ? result->listed + 1 : families + 1));
    struct pattern alone = {.terms = {term, 1, 1}};
    struct spans in_title = {0};
    for (size_t i = 0; i < result->hits.count; i++) {
        const struct session_row *row = scored[i].row;
        double count = counts[family_of(row)];
        double length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * row->turn_count / USUAL_TURNS;
        in_title.count = 0;
        pattern_find(&alone, row->title, strlen(row->title), 1, &in_title);
        scored[i].score += rarity * (count / (count + SATURATION * length) + TITLE_WEIGHT * (double)in_title.count);
    }
    LIST_RELEASE(in_title);
    free(counts);
    return ok;
}

static int by_score(const void *left, const void *right)
{
    const struct scored *a = left, *b = right;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->place, b->place);
}

bool ranking_sort(struct query *query, struct search_result *result, struct error *err)
{
    struct scored *scored = xcalloc(result->hits.count, sizeof *scored);
    for (size_t i = 0; i < result->hits.count; i++)
        scored[i] = (struct scored){result->hits.items[i], i, 0};
    bool ok = true;
    LIST_EACH (struct term, term, result->pattern.terms)
        if (ok && term->field == TERM_TEXT && !term->negated)
            ok = add_scores(query, result, term, scored, err);
    list_sort(scored, result->hits.count, sizeof *scored, by_score);
    for (size_t i = 0; i < result->hits.count; i++)
        result->hits.items[i] = scored[i].row;
    free(scored);
    return ok;
}
