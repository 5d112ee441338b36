#include "src/output/advice_output.h"

static bool run(struct invocation *invocation, struct error *err)
{
    return print_advice(invocation, ADVICE_TIPS, err);
}

const struct command tips_command = {
    .name = "tips",
    .summary = "Suggest better habits, from the last seven days",
    .details =
        "Up to five tips, each with the turns behind it, set against the instructions, skills and agents that "
        "your repositories already have.",
    .flags = READS_HISTORY | TAKES_FILTERS | PRINTS_JSON,
    .run = run,
};
