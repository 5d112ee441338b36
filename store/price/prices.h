/* What usage cost: the client's own charge, else list prices from prices.json and the config's [price MODEL] sections.
 */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"

enum cost_basis {
    COST_UNKNOWN,
    COST_ESTIMATED,
    COST_BILLED,
};

struct cost {
    double usd; /* 0 when unknown, and never to be shown as that */
    enum cost_basis basis;
};

/* USD for a million tokens. */
struct rates {
    double input, cache_read, cache_write, cache_write_1h, output;
};

struct price {
    const char *model; /* as the table spells it */
    struct rates rates;
    int64_t long_context_above; /* input tokens in one request; 0 if there is no such tier */
    struct rates long_context;
    double fast_multiplier; /* 0 if unknown */
    const char *as_of;      /* the month of its source; NULL if the config sets it */
};

#define NANO_AIU_PER_CREDIT 1e9
#define NANO_AIU_PER_USD 1e11

extern const char *const COST_BASIS_NAMES[];

struct prices;

struct prices *prices_load(const struct settings *settings, struct error *err);
void prices_free(struct prices *prices);
/* By any client's spelling of exactly this model, or NULL. A name that ends in -fast has the multiplier in its rates.
 * Not for several threads at once: it remembers. */
const struct price *prices_find(const struct prices *prices, const char *model);
struct cost prices_cost(const struct prices *prices, const struct usage *usage);
