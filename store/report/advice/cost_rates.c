/* Cost tips about tokens that were bought at a higher rate than they had to be. They save dollars, not tokens. */
#include "store/report/advice/detectors.h"

#include "store/util/number.h"
#include "store/util/text.h"

enum {
    SMALL_JOB_TURNS = 3,
    SMALL_JOB_CALLS = 6,
    SMALL_JOB_OUTPUT = 2500,
    COSTLY_OUTPUT_RATE = 20, /* USD for a million tokens */
    LEAST_CACHED = 10000,
};

#define CACHE_LIFE_MS (5 * MINUTE_MS)

static const struct {
    const char *family, *model;
} SMALL_MODELS[] = {
    {"claude-", "claude-haiku-4.5"},
    {"gpt-", "gpt-5.4-mini"},
};

static const char *small_model_for(const struct price *price)
{
    for (size_t i = 0; price && price->rates.output >= (double)COSTLY_OUTPUT_RATE && i < COUNT_OF(SMALL_MODELS); i++)
        if (text_starts_with(price->model, SMALL_MODELS[i].family))
            return SMALL_MODELS[i].model;
    return NULL;
}

static bool is_small_job(const struct history *history)
{
    double output = 0;
    LIST_EACH (const struct usage, usage, history->usage)
        output += (double)MAX(usage->output, 0);
    LIST_EACH (const struct call, call, history->calls)
        if (call->kind == CALL_AGENT)
            return false;
    return history->turns.count && history->turns.count <= SMALL_JOB_TURNS && history->calls.count <= SMALL_JOB_CALLS &&
           output <= (double)SMALL_JOB_OUTPUT && !history->session.forked_from &&
           LIST_LAST(history->turns)->outcome == TURN_DONE;
}

void find_costly_model(struct survey *survey)
{
    if (!is_small_job(&survey->history))
        return;
    struct finding job = {.count = (int64_t)survey->history.turns.count, .total = (int64_t)survey->history.calls.count};
    LIST_EACH (const struct usage, usage, survey->history.usage) {
        const struct price *price = prices_find(survey->prices, usage->model);
        struct usage cheaper = *usage;
        cheaper.model = small_model_for(price);
        cheaper.flags &= ~(USAGE_BILLED | USAGE_FAST);
        if (!cheaper.model || usage->flags & USAGE_REPORTED)
            continue;
        struct cost paid = prices_cost(survey->prices, usage), possible = prices_cost(survey->prices, &cheaper);
        if (paid.basis == COST_UNKNOWN || possible.basis == COST_UNKNOWN)
            continue;
        job.saving.usd += paid.usd - possible.usd;
        job.subject = price->model;
        job.detail = cheaper.model;
    }
    if (job.saving.usd > 0)
        survey_note(survey, job);
}

bool advise_costly_model(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    out->title = "Give small jobs to a small model";
    out->finding = say(survey, "%s took %s and %s on %s. The same tokens on %s would have saved %s.",
                       say_quoted(survey, worst->session->title), number_of(worst->count, "turn").text,
                       number_of(worst->total, "tool call").text, worst->subject, worst->detail,
                       say_saving(survey, worst->saving));
    out->action = "Pick the model before the first prompt of a quick question or a small edit.";
    return true;
}

/* Tokens that the step paid for again although the request before had put them in the cache. */
static int64_t lost_from_cache(const struct replay_step *step)
{
    if (step->starts_stretch || step[-1].cache_read + step[-1].cache_write == 0)
        return 0;
    int64_t cached = MIN(step[-1].context, step->context);
    return cached >= LEAST_CACHED && step->cache_read < cached / 2 ? cached - step->cache_read : 0;
}

static void note_lost_cache(struct survey *survey, const struct replay_step *step)
{
    struct finding loss = {.turn = step->turn,
                           .count = lost_from_cache(step),
                           .total = step->time_ms - step[-1].time_ms,
                           .subject = step[-1].model,
                           .detail = step->model};
    loss.saving.usd = (double)loss.count * (step->new_token.usd - step->cached_token.usd);
    if (loss.saving.usd > 0)
        survey_note(survey, loss);
}

void find_cache_pause(struct survey *survey)
{
    LIST_EACH (const struct replay_step, step, survey->replay.steps)
        if (lost_from_cache(step) && text_equal(step->model, step[-1].model) && step[-1].time_ms &&
            step->time_ms - step[-1].time_ms >= CACHE_LIFE_MS)
            note_lost_cache(survey, step);
}

bool advise_cache_pause(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    out->title = "Mind the cache when you pause";
    out->finding = say(survey,
                       "After a pause of %s at %s, the cache had expired and %s tokens were charged in full again. "
                       "Going on without the pause would have saved %s.",
                       time_age(1, 1 + worst->total).text, say_place(survey, worst), number_short(worst->count).text,
                       say_saving(survey, worst->saving));
    out->action = "Compact before a break, or start a new session after it. A cache may last only five minutes.";
    return true;
}

void find_cache_switch(struct survey *survey)
{
    LIST_EACH (const struct replay_step, step, survey->replay.steps) {
        if (!lost_from_cache(step) || !step[-1].model || text_equal(step->model, step[-1].model))
            continue;
        note_lost_cache(survey, step);
    }
}

bool advise_cache_switch(struct survey *survey, struct group *group, struct advice *out)
{
    const struct finding *worst = group->items;
    out->title = "Switch models between sessions, not within one";
    out->finding = say(survey,
                       "Switching from %s to %s at %s lost the cache, and %s tokens were charged in full again. "
                       "Reading them from the cache would have saved %s.",
                       say_quoted(survey, worst->subject), say_quoted(survey, worst->detail), say_place(survey, worst),
                       number_short(worst->count).text, say_saving(survey, worst->saving));
    out->action = "Choose the model at the start, or compact just before you switch.";
    return true;
}
