#include "store/report/cost/cost.h"

#include "store/query/family.h"
#include "store/query/spend.h"
#include "store/util/text.h"

#include <stdio.h>

enum {
    PROMPT_LIMIT = 160 /* characters */
};

static struct turn_cost *find_turn(struct session_cost *cost, int turn)
{
    bool known = turn >= 0 && (size_t)turn < cost->turns.count && cost->turns.items[turn].turn == turn;
    return known ? &cost->turns.items[turn] : NULL;
}

static struct turn_cost *turn_or_outside(struct session_cost *cost, int turn)
{
    struct turn_cost *found = find_turn(cost, turn);
    if (found)
        return found;
    if (!cost->turns.count || LIST_LAST(cost->turns)->turn != NO_TURN)
        LIST_ADD(cost->turns, (struct turn_cost){.turn = NO_TURN,
                                                 .prompt = "Outside the turns: titles, rewound turns, totals",
                                                 .context = UNKNOWN,
                                                 .sum = COST_SUM_EMPTY});
    return LIST_LAST(cost->turns);
}

static void add_usage(struct session_cost *cost, const struct prices *prices, const struct history *spender,
                      const struct usage *usage, int turn)
{
    const char *logged_costs = text_or(spender->session.logged_costs, cost->session.logged_costs);
    struct cost_sum sum = cost_sum_of(usage, prices_cost_or_logged(prices, usage, logged_costs));
    cost_sum_merge(&turn_or_outside(cost, turn)->sum, &sum);
    cost_sum_merge(&cost->total, &sum);
}

/* Only one request of the conversation itself tells how large that is. */
static bool shows_context(const struct usage *usage)
{
    return usage->input > 0 && !(usage->flags & (USAGE_SUMMED | USAGE_SUBAGENT | USAGE_COMPACTION | USAGE_SIDE));
}

static void add_own_records(struct session_cost *cost, const struct prices *prices, const struct history *history)
{
    LIST_EACH (const struct turn, turn, history->turns)
        LIST_ADD(cost->turns,
                 (struct turn_cost){.turn = turn->index,
                                    .time_ms = turn->time_ms,
                                    .prompt = arena_adopt(&cost->arena, text_line(turn->prompt, PROMPT_LIMIT)),
                                    .context = UNKNOWN,
                                    .sum = COST_SUM_EMPTY});
    LIST_EACH (const struct usage, usage, history->usage) {
        add_usage(cost, prices, history, usage, usage->turn);
        struct turn_cost *turn = find_turn(cost, usage->turn);
        if (turn && shows_context(usage))
            turn->context = MAX(turn->context, usage->input);
    }
    LIST_EACH (const struct checkpoint, checkpoint, history->checkpoints) {
        struct turn_cost *turn = find_turn(
            cost, checkpoint->turn == NO_TURN ? outline_turn_at(history, checkpoint->time_ms) : checkpoint->turn);
        if (turn)
            turn->compacted = true;
    }
}

static bool add_subagents(struct session_cost *cost, struct query *query, const struct prices *prices,
                          const struct history *outline, struct error *err)
{
    struct session_list subagents = {0};
    bool ok = query_descendants(query, &cost->session, &subagents, err);
    for (size_t i = 0; ok && i < subagents.count; i++) {
        struct history history = {0};
        ok = query_history(query, subagents.items[i].id, PART_USAGE, &history, err);
        LIST_EACH (const struct usage, usage, history.usage)
            add_usage(cost, prices, &history, usage, outline_turn_at(outline, usage->time_ms));
        history_release(&history);
    }
    session_list_release(&subagents);
    return ok;
}

bool session_cost_build(struct query *query, const char *id, struct session_cost *out, struct error *err)
{
    *out = (struct session_cost){.total = COST_SUM_EMPTY};
    const struct prices *prices = query_prices(query, err);
    struct history history = {0};
    query_hold(query);
    bool ok = prices && query_find_session(query, id, &out->arena, &out->session, err) &&
              query_history(query, out->session.id, PART_USAGE | PART_CHECKPOINTS, &history, err) &&
              query_turn_outline(query, &out->session, &history, err);
    if (ok)
        add_own_records(out, prices, &history);
    ok = ok && add_subagents(out, query, prices, &history, err);
    query_let_go(query);
    history_release(&history);
    return ok;
}

void session_cost_release(struct session_cost *cost)
{
    LIST_RELEASE(cost->turns);
    arena_release(&cost->arena);
    *cost = (struct session_cost){0};
}

struct spend_reading {
    const struct prices *prices;
    struct session_spend *spend;
    bool is_own; /* and not a subagent's */
};

static void take_spend(void *context, const struct family *family, const struct usage *usage, const char *logged_costs)
{
    (void)family;
    struct spend_reading *reading = context;
    struct session_spend *spend = reading->spend;
    struct cost_sum sum = cost_sum_of(usage, prices_cost_or_logged(reading->prices, usage, logged_costs));
    cost_sum_merge(&spend->total, &sum);
    if (!reading->is_own || !shows_context(usage))
        return;
    spend->context = usage->input;
    snprintf(spend->model, sizeof spend->model, "%s", text_or(usage->model, ""));
}

static bool read_member(struct query *query, const struct session *head, const struct session *member,
                        struct spend_reading *reading, struct error *err)
{
    struct family family = {.head = head, .members = &member, .member_count = 1};
    struct numbers silent = {0};
    reading->is_own = member == head;
    bool ok = query_spend(query, &(struct family_list){.items = &family, .count = 1}, &(struct filter){0}, take_spend,
                          reading, &silent, err);
    LIST_RELEASE(silent);
    return ok;
}

bool session_spend_read(struct query *query, const struct session *session, struct session_spend *out,
                        struct error *err)
{
    *out = (struct session_spend){.total = COST_SUM_EMPTY, .context = UNKNOWN};
    struct spend_reading reading = {.prices = query_prices(query, err), .spend = out};
    if (!reading.prices)
        return false;
    struct session_list subagents = {0};
    query_hold(query);
    bool ok = read_member(query, session, session, &reading, err) && query_descendants(query, session, &subagents, err);
    LIST_EACH (const struct session, subagent, subagents)
        ok = ok && read_member(query, session, subagent, &reading, err);
    query_let_go(query);
    session_list_release(&subagents);
    out->context_window = prices_context_window(reading.prices, out->model);
    return ok;
}
