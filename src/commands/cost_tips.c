#include "src/output/advice_output.h"

static bool run(struct invocation *invocation, struct error *err)
{
    return print_advice(invocation, ADVICE_COST, err);
}

const struct command cost_tips_command = {
    .name = "cost-tips",
    .summary = "Rank the largest savings of the last 30 days",
    .details =
        "For one agent: the one with most turns, or the one that --agent names. Each saving comes from replaying "
        "recorded usage. Savings overlap, so they do not add up.",
    .flags = READS_HISTORY | TAKES_FILTERS | PRINTS_JSON,
    .run = run,
};
