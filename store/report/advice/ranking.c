#include "store/report/advice/selection.h"

#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_SHOWN = 5,
    FULL_REPORT = 3,
    LEAST_TOKENS = 10000,
};

static const double LEAST_USD = 0.01;

static void show(struct survey *survey, const struct candidate *candidate, struct advice_report *report)
{
    struct advice advice = candidate->advice;
    advice.number = (int)report->items.count + 1;
    survey_add_evidence(survey, &candidate->group, &advice);
    LIST_ADD(report->items, advice);
}

static void explain_shortfall(struct survey *survey, struct advice_report *report, const char *nothing)
{
    if (!report->items.count)
        report->shortfall = say(survey, "%s in %s.", nothing, number_of((int64_t)survey->sessions, "session").text);
    else if (report->items.count < FULL_REPORT)
        report->shortfall =
            say(survey, "That is all that %s can show.", number_of((int64_t)survey->sessions, "session").text);
}

/* Ties go to the newer, so that the order never depends on a hash. */
static bool is_stronger(const struct group *a, const struct group *b)
{
    if (a->sessions != b->sessions)
        return a->sessions > b->sessions;
    if (a->total_sum != b->total_sum)
        return a->total_sum > b->total_sum;
    return a->count != b->count ? a->count > b->count : a->items->time_ms > b->items->time_ms;
}

/* "npm test" is a case of "npm". */
static bool is_case_of(const struct group *part, const struct group *whole)
{
    const char *rest = whole->problem ? text_after(part->problem, whole->problem) : NULL;
    return rest && (!*rest || *rest == ' ') &&
           text_equal(part->items->session->repository, whole->items->session->repository);
}

/* Tells the candidate under a tip that shows already, if that is about the same problem. */
static bool join_shown(struct survey *survey, const struct candidate *candidate, const struct group shown[],
                       struct advice_report *report)
{
    for (size_t i = 0; i < report->items.count; i++) {
        struct advice *advice = &report->items.items[i];
        if (!is_case_of(&candidate->group, &shown[i]))
            continue;
        advice->finding = say(survey, "%s %s. %s", advice->finding, candidate->advice.title, candidate->advice.finding);
        survey_add_evidence(survey, &candidate->group, advice);
        return true;
    }
    return false;
}

void select_tips(struct survey *survey, struct advice_report *report)
{
    struct group shown[MOST_SHOWN] = {0};
    for (const struct detector *detector = DETECTORS; detector->kind && report->items.count < MOST_SHOWN; detector++) {
        const struct candidate *best = NULL;
        LIST_EACH (const struct candidate, candidate, survey->candidates)
            if (candidate->advice.kind == detector->kind && !join_shown(survey, candidate, shown, report) &&
                (!best || is_stronger(&candidate->group, &best->group)))
                best = candidate;
        if (!best)
            continue;
        shown[report->items.count] = best->group;
        show(survey, best, report);
    }
    explain_shortfall(survey, report, "No habit stands out");
}

static int compare_savings(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = COMPARE(saving_worth(b->group.saving), saving_worth(a->group.saving));
    return order ? order : strcmp(a->advice.kind, b->advice.kind);
}

static void add_cost_notes(struct survey *survey, struct advice_report *report, struct saving shown)
{
    if (report->items.count > 1)
        LIST_ADD(report->notes,
                 "The savings overlap, so they do not add up: each is worked out as if it were the only change.");
    if (shown.usd > 0)
        LIST_ADD(report->notes,
                 "Dollars are estimates, from replaying recorded usage at billed or list prices and at "
                 "cached rates where those applied. On a subscription they are an API equivalent, not a bill.");
    if (survey->estimated_sessions)
        LIST_ADD(report->notes,
                 say(survey,
                     "%zu of %s recorded no tokens for single requests. There, tokens are estimated from turn "
                     "counts and lengths, at %d bytes each, and have no price.",
                     survey->estimated_sessions, number_of((int64_t)survey->sessions, "session").text,
                     BYTES_PER_TOKEN));
    else if (shown.unpriced > 0)
        LIST_ADD(report->notes,
                 "Some tokens were spent on a model without a known price, and the dollars leave them out.");
}

void select_cost_tips(struct survey *survey, struct advice_report *report)
{
    struct map kinds = {0};
    struct saving shown = {0};
    LIST_SORT(survey->candidates, compare_savings);
    LIST_EACH (struct candidate, candidate, survey->candidates) {
        const struct group *group = &candidate->group;
        if (report->items.count == MOST_SHOWN ||
            (group->saving.usd < LEAST_USD && group->saving.tokens < (double)LEAST_TOKENS) ||
            !map_add(&kinds, hash_text(candidate->advice.kind)))
            continue;
        /* A group with a key is one case, which its finding has summed up already. */
        if (group->count > 1 && !group->items->key)
            candidate->advice.finding =
                say(survey, "%s That is the largest of %zu cases in %s.", candidate->advice.finding, group->count,
                    number_of((int64_t)group->sessions, "session").text);
        shown = saving_plus(shown, group->saving, 1);
        show(survey, candidate, report);
    }
    map_release(&kinds);
    explain_shortfall(survey, report, "No saving is worth a change of habit");
    add_cost_notes(survey, report, shown);
}
