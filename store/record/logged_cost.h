/* What a client itself reckoned that a session's models cost. A session keeps it as text, a line for each total, in
 * `logged_costs`. It prices the models that no price list has. */
#pragma once

#include "store/record/history.h"

struct logged_cost {
    double usd;
    struct usage usage; /* the model, and the tokens and web searches that `usd` paid for */
};

/* Adds its line, unless it has no model or no dollars. */
void logged_costs_put(struct buf *out, const struct logged_cost *cost);
/* The sum of the model's lines, whatever context size they name, as in claude-opus-5[1m]. False if it has none. */
bool logged_costs_find(const char *logged_costs, const char *model, struct logged_cost *out);
/* For a client that logs a cost with each request: adds `logged_costs` to `out`, with `more` summed into its model. */
void logged_costs_sum(struct buf *out, const char *logged_costs, const struct logged_cost *more);
