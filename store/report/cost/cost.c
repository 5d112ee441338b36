#include "store/report/cost/cost.h"

#include "store/report/cost/cost_groups.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    NAMES_IN_A_NOTE = 6
};

const char *const COST_KEY_NAMES[] = {"day", "week",  "month", "repo",    "branch",
                                      "pr",  "model", "agent", "session", NULL};

struct tally {
    const struct cost_request *request;
    const struct prices *prices;
    struct cost_report *report;
    struct cost_groups rows, days, within;
    const struct family *family; /* of the usage before */
    int agent;                   /* that family's place in AGENT_TABLE, or -1 */
    bool estimated_for[AGENT_COUNT];
    struct map models_noted;
    char *last_model; /* of those, to spare a run of requests the look-up */
    uint64_t last_how_priced;
    struct strings unpriced_models, logged_models, fast_models;
    const char *oldest_price, *newest_price;
    bool configured_price, self_reported, unrecorded;
};

static void note_price(struct tally *tally, const struct price *price)
{
    const char *date = price->as_of;
    tally->configured_price |= !date;
    if (date && (!tally->oldest_price || strcmp(date, tally->oldest_price) < 0))
        tally->oldest_price = date;
    if (date && (!tally->newest_price || strcmp(date, tally->newest_price) > 0))
        tally->newest_price = date;
}

static void note_model(struct tally *tally, const struct usage *usage, struct cost cost, const struct cost_sum *sum)
{
    bool has_tokens = usage->input >= 0 || usage->output >= 0;
    tally->unrecorded |= sum->unpriced && !has_tokens;
    tally->unrecorded |= sum->estimated && (usage->flags & USAGE_PARTIAL || usage->input < 0);
    if (!sum->estimated && !(sum->unpriced && has_tokens))
        return;
    uint64_t how_priced = sum->estimated + 2U * cost.is_floor + 4U * cost.is_logged;
    if (how_priced == tally->last_how_priced && tally->last_model && text_equal(usage->model, tally->last_model))
        return;
    tally->last_how_priced = how_priced;
    xreplace(&tally->last_model, usage->model);
    if (!map_add(&tally->models_noted, hash_text(usage->model) + how_priced))
        return;
    const char *name = arena_strdup(&tally->report->arena, text_or(usage->model, "an unnamed model"));
    if (!sum->estimated)
        LIST_ADD(tally->unpriced_models, name);
    else if (cost.is_logged)
        LIST_ADD(tally->logged_models, name);
    else
        note_price(tally, prices_find(tally->prices, usage->model));
    if (cost.is_floor)
        LIST_ADD(tally->fast_models, name);
}

/* Usage comes in runs of one row and day, so only the last trend is looked at. */
static void add_trend(struct cost_report *report, size_t row_number, int64_t day_ms, const struct cost_sum *sum)
{
    if (!report->trends.count || LIST_LAST(report->trends)->row_number != row_number ||
        LIST_LAST(report->trends)->day_ms != day_ms)
        LIST_ADD(report->trends, (struct cost_trend){.row_number = row_number, .day_ms = day_ms});
    struct cost_trend *trend = LIST_LAST(report->trends);
    trend->usd += sum->billed_usd + sum->estimated_usd;
    trend->input += (double)MAX(sum->input, 0);
    trend->unpriced |= sum->unpriced;
}

static void take_usage(void *context, const struct family *family, const struct usage *usage, const char *logged_costs)
{
    struct tally *tally = context;
    const struct cost_request *request = tally->request;
    if (request->within && !text_equal(text_or(cost_groups_row(&tally->within, family->head, usage)->key, ""),
                                       text_or(request->within_key, "")))
        return;
    struct cost cost = prices_cost_or_logged(tally->prices, usage, logged_costs);
    struct cost_sum sum = cost_sum_of(usage, cost);
    struct cost_row *day = cost_groups_row(&tally->days, family->head, usage), *row = day;
    cost_sum_merge(&day->sum, &sum);
    if (request->by != BY_DAY) {
        row = cost_groups_row(&tally->rows, family->head, usage);
        cost_sum_merge(&row->sum, &sum);
    }
    if (request->with_trends && day->key)
        add_trend(tally->report, row->number, day->start_ms, &sum);
    note_model(tally, usage, cost, &sum);
    tally->self_reported |= usage->flags & USAGE_REPORTED;
    if (family != tally->family) {
        tally->family = family;
        tally->report->total.sessions++;
        tally->agent = agent_index(family->head->source);
    }
    if (sum.estimated && tally->agent >= 0)
        tally->estimated_for[tally->agent] = true;
}

static const char *listed_names(struct strings *names, struct arena *arena)
{
    struct buf list = {0};
    LIST_SORT(*names, compare_strings);
    for (size_t i = 0; i < MIN(names->count, NAMES_IN_A_NOTE); i++)
        buf_join(&list, ", ", names->items[i]);
    if (names->count > NAMES_IN_A_NOTE)
        buf_printf(&list, " and %zu more", names->count - NAMES_IN_A_NOTE);
    return arena_take(arena, &list);
}

static void note_silent_sessions(struct cost_report *report, const struct family_list *families,
                                 const struct numbers *silent)
{
    struct strings agents = {0};
    int64_t count = 0;
    LIST_EACH (const int64_t, place, *silent) {
        const struct session *session = families->items[*place].head;
        const char *agent = agent_of(session->source).name;
        if (!session->turn_count || session->unlisted)
            continue;
        count++;
        if (!strings_contain(&agents, agent))
            LIST_ADD(agents, agent);
    }
    if (count)
        LIST_ADD(report->notes, arena_printf(&report->arena, "Left out: %s with no recorded usage (%s).",
                                             number_of(count, "session").text, listed_names(&agents, &report->arena)));
    LIST_RELEASE(agents);
}

static const char *estimate_note(const struct tally *tally)
{
    struct buf source = {0};
    if (tally->oldest_price)
        buf_printf(&source, "list prices of %s", tally->oldest_price);
    if (tally->oldest_price && !text_equal(tally->oldest_price, tally->newest_price))
        buf_printf(&source, " to %s", tally->newest_price);
    if (tally->configured_price)
        buf_join(&source, " and ", "your config's prices");
    const char *note = arena_printf(&tally->report->arena, "~ is an estimate from %s, not a bill.", buf_text(&source));
    buf_release(&source);
    return note;
}

static void note_models(struct cost_report *report, const char *before, struct strings *models, const char *after)
{
    if (models->count)
        LIST_ADD(report->notes,
                 arena_printf(&report->arena, "%s%s%s", before, listed_names(models, &report->arena), after));
}

static void add_notes(struct tally *tally)
{
    struct cost_report *report = tally->report;
    report->first_note_warns = tally->unpriced_models.count > 0;
    note_models(report, "No price for ", &tally->unpriced_models,
                ": left out of the dollars (+). Add one with: daybook prices import FILE");
    note_models(report, "No list price for ", &tally->logged_models,
                ": estimated from the cost that the client logged. Add one with: daybook prices import FILE");
    note_models(report, "The fast tier of ", &tally->fast_models,
                " has no known price, and is counted as standard (+).");
    if (prices_trouble(tally->prices))
        LIST_ADD(report->notes, arena_strdup(&report->arena, prices_trouble(tally->prices)));
    if (tally->oldest_price || tally->configured_price)
        LIST_ADD(report->notes, estimate_note(tally));
    if (tally->unrecorded)
        LIST_ADD(report->notes, "Some token counts were not recorded, so the true cost is higher (+).");
    if (tally->self_reported)
        LIST_ADD(report->notes, "Some token counts are an agent's own claim.");
    for (int i = 0; i < AGENT_COUNT; i++)
        if (tally->estimated_for[i] && AGENT_TABLE[i]->estimate_note)
            LIST_ADD(report->notes, AGENT_TABLE[i]->estimate_note);
}

static const char *subject_of(const struct cost_request *request, struct arena *arena)
{
    const struct filter *filter = &request->filter;
    const char *const parts[] = {filter->repository, filter->branch, filter->agent, filter->device,
                                 request->within_key};
    struct buf subject = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            buf_join(&subject, ", ", parts[i]);
    if (request->within && !request->within_key)
        buf_printf(&subject, "%swork with no %s", subject.length ? ", " : "", COST_KEY_NAMES[request->within_by]);
    return arena_take(arena, &subject);
}

static enum row_coverage coverage_of(const struct cost_report *report, const struct cost_row *row, int64_t now_ms)
{
    if (report->by > BY_MONTH || !row->key)
        return COVERS_ALL;
    if (report->since_ms > row->start_ms || (report->until_ms && report->until_ms < MIN(row->end_ms, now_ms)))
        return COVERS_PART;
    return report->by != BY_DAY && now_ms < row->end_ms ? COVERS_SO_FAR : COVERS_ALL;
}

const char *cost_row_suffix(const struct cost_row *row)
{
    static const char *const SUFFIXES[] = {
        [COVERS_ALL] = "", [COVERS_PART] = " (partial)", [COVERS_SO_FAR] = " (so far)"};
    return SUFFIXES[row->coverage];
}

static void finish_report(struct tally *tally)
{
    struct cost_report *report = tally->report;
    report->subject = subject_of(tally->request, &report->arena);
    report->days = cost_groups_take_rows(&tally->days);
    report->rows = cost_groups_take_rows(&tally->rows);
    cost_sort(&report->days, COLUMN_KEY, false);
    LIST_EACH (const struct cost_row, day, report->days) {
        cost_sum_merge(&report->total.sum, &day->sum);
        if (report->by == BY_DAY)
            LIST_ADD(report->rows, *day);
    }
    int64_t now_ms = time_now();
    LIST_EACH (struct cost_row, row, report->rows)
        row->coverage = coverage_of(report, row, now_ms);
    cost_sort(&report->rows, report->by <= BY_MONTH ? COLUMN_KEY : COLUMN_COST, report->by > BY_MONTH);
    add_notes(tally);
}

bool cost_build(struct query *query, const struct cost_request *request, struct cost_report *out, struct error *err)
{
    *out = (struct cost_report){.by = request->by,
                                .since_ms = request->filter.since_ms,
                                .until_ms = request->filter.until_ms,
                                .total = {.label = "Total", .sum = COST_SUM_EMPTY}};
    const struct prices *prices = query_prices(query, err);
    if (!prices)
        return false;
    struct tally tally = {
        .request = request,
        .prices = prices,
        .report = out,
        .rows = {.by = request->by, .arena = &out->arena, .prices = prices},
        .days = {.by = BY_DAY, .arena = &out->arena, .prices = prices},
        .within = {.by = request->within_by, .arena = &out->arena, .prices = prices},
    };
    struct family_list families = {0};
    struct numbers silent = {0};
    query_hold(query);
    bool ok = cost_groups_prepare(&tally.rows, query, err) && cost_groups_prepare(&tally.within, query, err) &&
              query_families(query, &request->filter, &families, err) &&
              query_spend(query, &families, &request->filter, take_usage, &tally, &silent, err);
    query_let_go(query);
    if (ok)
        finish_report(&tally);
    if (ok && !request->within)
        note_silent_sessions(out, &families, &silent);
    LIST_RELEASE(silent);
    family_list_release(&families);
    cost_groups_release(&tally.rows);
    cost_groups_release(&tally.days);
    cost_groups_release(&tally.within);
    map_release(&tally.models_noted);
    free(tally.last_model);
    LIST_RELEASE(tally.unpriced_models);
    LIST_RELEASE(tally.logged_models);
    LIST_RELEASE(tally.fast_models);
    return ok;
}

void cost_report_release(struct cost_report *report)
{
    LIST_RELEASE(report->rows);
    LIST_RELEASE(report->days);
    LIST_RELEASE(report->trends);
    LIST_RELEASE(report->notes);
    arena_release(&report->arena);
    *report = (struct cost_report){0};
}

struct ranked {
    double value;  /* rises in the order wanted */
    int direction; /* of the names, where values are equal */
    struct cost_row row;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->value != b->value)
        return COMPARE(a->value, b->value);
    int order = strcasecmp(a->row.label, b->row.label);
    if (!order)
        order = strcmp(text_or(a->row.key, ""), text_or(b->row.key, ""));
    return a->direction * order;
}

void cost_sort(struct cost_rows *rows, enum cost_column column, bool descending)
{
    struct ranked *ranked = xcalloc(rows->count + 1, sizeof *ranked);
    int direction = descending ? -1 : 1;
    for (size_t i = 0; i < rows->count; i++) {
        const struct cost_row *row = &rows->items[i];
        double value = column == COLUMN_KEY && row->key ? 0 : cost_row_value(row, column);
        ranked[i] =
            (struct ranked){isnan(value) ? INFINITY : direction * value, column == COLUMN_KEY ? direction : 1, *row};
    }
    list_sort(ranked, rows->count, sizeof *ranked, compare_ranked);
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i] = ranked[i].row;
    free(ranked);
}

bool cost_has_column(const struct cost_row *total, enum cost_column column)
{
    return (column != COLUMN_CREDITS && column != COLUMN_PREMIUM) || cost_row_value(total, column) > 0;
}
