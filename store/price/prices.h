/* What usage cost: the client's own charge, else a list price, else what the client reckoned. List prices come from
 * prices.json, then from a list that the user imported, then from the config's [price MODEL] sections. */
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
    bool is_floor;  /* a fast tier whose factor is unknown, priced as standard */
    bool is_logged; /* from the client's own reckoning, for want of a price */
};

enum price_source {
    PRICE_BUNDLED,
    PRICE_IMPORTED,
    PRICE_CONFIGURED,
};
extern const char *const PRICE_SOURCE_NAMES[];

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
    bool is_floor;          /* its name says fast, and the factor is unknown */
    int64_t context_window; /* tokens; 0 if unknown */
    enum price_source source;
    const char *as_of; /* the month of its source; NULL if the config sets it */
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
/* The most tokens that a request of the model may hold, or 0 if that is unknown. A client may allow fewer. */
int64_t prices_context_window(const struct prices *prices, const char *model);
/* Adds the name of every listed model. They live as long as the prices. */
void prices_list_models(const struct prices *prices, struct strings *out);
/* A sentence on why the imported list was left out, or NULL. */
const char *prices_trouble(const struct prices *prices);
const char *prices_imported_path(const struct settings *settings, struct arena *arena);

struct cost prices_cost(const struct prices *prices, const struct usage *usage);
/* The same, and for a model without a price an estimate from the session's `logged_costs`, which may be NULL. */
struct cost prices_cost_or_logged(const struct prices *prices, const struct usage *usage, const char *logged_costs);
