#include "store/report/cost/price_list.h"

#include "store/util/map.h"

#include <strings.h>

static int section_of(const struct price_line *line)
{
    return (line->sessions > 0) + !line->price;
}

static int compare_lines(const void *left, const void *right)
{
    const struct price_line *a = left, *b = right;
    return section_of(a) != section_of(b) ? COMPARE(section_of(a), section_of(b)) : strcasecmp(a->model, b->model);
}

static void add_lines(struct price_list *out, const struct prices *prices, const struct cost_rows *used)
{
    struct map seen = {0};
    LIST_EACH (const struct cost_row, row, *used) {
        if (!row->key)
            continue;
        map_add(&seen, hash_text(row->key));
        LIST_ADD(out->lines, (struct price_line){.model = arena_strdup(&out->arena, row->key),
                                                 .price = prices_find(prices, row->key),
                                                 .sessions = row->sessions,
                                                 .lacks_cost = row->sum.unpriced});
    }
    struct strings listed = {0};
    prices_list_models(prices, &listed);
    LIST_EACH (const char *const, model, listed) {
        const struct price *price = prices_find(prices, *model);
        if (price && map_add(&seen, hash_text(*model)))
            LIST_ADD(out->lines, (struct price_line){.model = *model, .price = price});
    }
    LIST_RELEASE(listed);
    map_release(&seen);
    LIST_SORT(out->lines, compare_lines);
}

bool price_list_build(struct query *query, const struct filter *filter, struct price_list *out, struct error *err)
{
    *out = (struct price_list){0};
    struct cost_report used;
    bool ok = cost_build(query, &(struct cost_request){.filter = *filter, .by = BY_MODEL}, &used, err);
    if (ok)
        add_lines(out, query_prices(query, NULL), &used.rows);
    cost_report_release(&used);
    return ok;
}

void price_list_release(struct price_list *list)
{
    LIST_RELEASE(list->lines);
    arena_release(&list->arena);
}
