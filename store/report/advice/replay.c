#include "store/report/advice/replay.h"

#include <math.h>
#include <string.h>

enum {
    /* No model takes more. Keeps a corrupt count from overflowing a sum. */
    MOST_TOKENS = 100 * 1000 * 1000,
    OUTSIDE_CONVERSATION = USAGE_SUMMED | USAGE_REPORTED | USAGE_SUBAGENT | USAGE_COMPACTION | USAGE_SIDE,
};

static const double NOMINAL_USD_PER_TOKEN = 0.5e-6;
/* A context that falls below this share of the last one was cut, even if no compaction was logged. */
static const double CUT_SHARE = 0.7;

struct saving saving_plus(struct saving sum, struct saving each, double times)
{
    return (struct saving){sum.tokens + each.tokens * times, sum.usd + each.usd * times,
                           sum.unpriced + each.unpriced * times};
}

double saving_worth(struct saving saving)
{
    return saving.usd + saving.unpriced * NOMINAL_USD_PER_TOKEN;
}

static int64_t within(int64_t count, int64_t most)
{
    return MAX(0, MIN(count, most));
}

static void leave_unpriced(struct replay_step *step, int64_t output)
{
    struct saving token = {.tokens = 1, .unpriced = 1};
    step->new_token = step->cached_token = step->output_token = token;
    step->whole = saving_plus((struct saving){0}, token, (double)(step->context + output));
}

/* List prices give the proportions. They are scaled to what the request cost, which may be billed or in fast mode. */
static void price_step(struct replay_step *step, struct usage usage, const struct prices *prices)
{
    const struct price *price = prices_find(prices, usage.model);
    int64_t output = within(usage.output, MOST_TOKENS);
    if (!price) {
        leave_unpriced(step, output);
        return;
    }
    bool is_long = price->long_context_above && step->context > price->long_context_above;
    const struct rates *rates = is_long ? &price->long_context : &price->rates;
    int64_t uncached = step->context - step->cache_read, hourly = within(usage.cache_write_1h, step->cache_write);
    double uncached_cost = (double)(uncached - step->cache_write) * rates->input +
                           (double)(step->cache_write - hourly) * rates->cache_write +
                           (double)hourly * rates->cache_write_1h;
    double listed = uncached_cost + (double)step->cache_read * rates->cache_read + (double)output * rates->output;
    usage.web_searches = 0;
    struct cost cost = prices_cost(prices, &usage);
    double scale = cost.basis != COST_UNKNOWN && listed > 0 ? cost.usd / listed : 1e-6;
    step->new_token = (struct saving){1, scale * (uncached ? uncached_cost / (double)uncached : rates->cache_write), 0};
    step->cached_token = (struct saving){1, scale * rates->cache_read, 0};
    step->output_token = (struct saving){1, scale * rates->output, 0};
    step->whole = (struct saving){(double)(step->context + output), scale * listed, 0};
}

static bool is_covered(const struct history *history, const struct filter *window, int64_t time_ms)
{
    return filter_covers(window, time_ms ? time_ms : history->session.updated_ms);
}

/* Moves `*next` past the compactions that came before the step, and says whether there were any. */
static bool pass_compactions(const struct history *history, size_t *next, const struct replay_step *step)
{
    size_t first = *next;
    for (; *next < history->checkpoints.count; ++*next) {
        const struct checkpoint *checkpoint = &history->checkpoints.items[*next];
        bool timed = checkpoint->time_ms && step->time_ms;
        if (timed ? checkpoint->time_ms >= step->time_ms : checkpoint->turn >= step->turn)
            break;
    }
    return *next > first;
}

static void add_recorded_steps(struct replay *replay, const struct history *history, const struct prices *prices,
                               const struct filter *window)
{
    size_t checkpoint = 0;
    LIST_EACH (const struct usage, usage, history->usage) {
        int last_turn = replay->steps.count ? LIST_LAST(replay->steps)->turn : 0;
        if (usage->flags & OUTSIDE_CONVERSATION || usage->turn < last_turn || usage->input <= 0 ||
            usage->input > MOST_TOKENS)
            continue;
        struct replay_step step = {
            .turn = usage->turn, .time_ms = usage->time_ms, .model = usage->model, .context = usage->input};
        step.cache_read = within(usage->cache_read, step.context);
        step.cache_write = within(usage->cache_write, step.context - step.cache_read);
        step.follows_compaction = pass_compactions(history, &checkpoint, &step);
        if (is_covered(history, window, step.time_ms))
            price_step(&step, *usage, prices);
        LIST_ADD(replay->steps, step);
    }
}

struct estimate {
    const struct history *history;
    const struct filter *window;
    size_t checkpoint;
    int64_t bytes; /* in the context */
};

static void add_estimated_step(struct replay *replay, struct estimate *estimate, int turn, int64_t time_ms,
                               int64_t new_bytes)
{
    struct replay_step step = {.turn = turn, .time_ms = time_ms};
    step.follows_compaction = pass_compactions(estimate->history, &estimate->checkpoint, &step);
    estimate->bytes = (step.follows_compaction ? 0 : estimate->bytes) + within(new_bytes, MOST_TOKENS);
    step.context = estimate->bytes / BYTES_PER_TOKEN;
    if (is_covered(estimate->history, estimate->window, time_ms))
        leave_unpriced(&step, 0);
    LIST_ADD(replay->steps, step);
}

static int64_t length_of(const char *text)
{
    return text ? (int64_t)strlen(text) : 0;
}

/* One request for each prompt, and one for each tool's result. */
static void add_estimated_steps(struct replay *replay, const struct history *history, const struct filter *window)
{
    struct estimate estimate = {.history = history, .window = window};
    size_t next_call = 0;
    LIST_EACH (const struct turn, turn, history->turns) {
        add_estimated_step(replay, &estimate, turn->index, turn->time_ms, length_of(turn->prompt));
        for (; next_call < history->calls.count && history->calls.items[next_call].turn <= turn->index; next_call++) {
            const struct call *call = &history->calls.items[next_call];
            if (!call->agent && call->turn == turn->index)
                add_estimated_step(replay, &estimate, turn->index, MAX(call->time_ms, call->end_ms), call->output_size);
        }
        estimate.bytes += length_of(turn->reply);
    }
}

static void link_steps(struct replay *replay)
{
    for (size_t i = replay->steps.count; i-- > 0;) {
        struct replay_step *step = &replay->steps.items[i];
        int64_t before = i ? step[-1].context : 0;
        step->starts_stretch = !i || step->follows_compaction || (double)step->context < CUT_SHARE * (double)before;
        double cached = before ? fmin(1, (double)step->cache_read / (double)MIN(before, step->context)) : 0;
        step->old_token =
            saving_plus(saving_plus((struct saving){0}, step->cached_token, cached), step->new_token, 1 - cached);
        bool is_last = i + 1 == replay->steps.count || step[1].starts_stretch;
        step->stretch_end = is_last ? i + 1 : step[1].stretch_end;
        step->carried_token = is_last ? step->old_token : saving_plus(step->old_token, step[1].carried_token, 1);
    }
}

void replay_init(struct replay *replay, const struct history *history, const struct prices *prices,
                 const struct filter *window)
{
    *replay = (struct replay){0};
    add_recorded_steps(replay, history, prices, window);
    replay->estimated = !replay->steps.count;
    if (replay->estimated)
        add_estimated_steps(replay, history, window);
    link_steps(replay);
}

void replay_release(struct replay *replay)
{
    LIST_RELEASE(replay->steps);
}

static size_t first_step_from(const struct replay *replay, int turn, int64_t time_ms)
{
    size_t low = 0, high = replay->steps.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct replay_step *step = &replay->steps.items[middle];
        if (step->turn < turn || (step->turn == turn && step->time_ms < time_ms))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t replay_turn_start(const struct replay *replay, int turn)
{
    return first_step_from(replay, turn, INT64_MIN);
}

size_t replay_step_after(const struct replay *replay, const struct call *call)
{
    return first_step_from(replay, call->turn, MAX(call->time_ms, call->end_ms));
}

int64_t replay_claim(struct replay *replay, size_t *step, int64_t tokens)
{
    if (*step >= replay->steps.count || tokens <= 0)
        return 0;
    struct replay_step *at = &replay->steps.items[*step];
    /* Some clients log a request's usage only after the results of the calls that it made. */
    if (*step + 1 < at->stretch_end && at[1].turn == at->turn && at->unclaimed < tokens / 2 &&
        at[1].unclaimed > at->unclaimed) {
        ++*step;
        at++;
    }
    int64_t claimed = MIN(tokens, at->unclaimed);
    at->unclaimed -= claimed;
    return claimed;
}

void replay_reset_claims(struct replay *replay)
{
    LIST_EACH (struct replay_step, step, replay->steps)
        step->unclaimed = step->starts_stretch ? step->context : MAX(0, step->context - step[-1].context);
}

struct saving replay_without(const struct replay *replay, size_t step, int64_t tokens)
{
    if (step >= replay->steps.count || tokens <= 0)
        return (struct saving){0};
    const struct replay_step *at = &replay->steps.items[step];
    struct saving each =
        step + 1 < at->stretch_end ? saving_plus(at->new_token, at[1].carried_token, 1) : at->new_token;
    return saving_plus((struct saving){0}, each, (double)tokens);
}
