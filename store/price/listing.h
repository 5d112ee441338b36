/* A model's line in a price list. prices.json, the imported list and the config's [price MODEL] have the same keys. */
#pragma once

#include "store/price/prices.h"

enum listing_field {
    LISTED_INPUT,
    LISTED_CACHE_READ,
    LISTED_CACHE_WRITE,
    LISTED_CACHE_WRITE_1H,
    LISTED_OUTPUT,
    LISTED_LONG, /* the same five again */
    LISTED_LONG_ABOVE = 2 * LISTED_LONG,
    LISTED_FAST,
    LISTED_CONTEXT_WINDOW,
    LISTED_FIELD_COUNT,
};
extern const char *const LISTED_FIELD_NAMES[]; /* ends with NULL */

#define LISTED_MOST 1e9

enum {
    IMPORTED_PRICES_VERSION = 1
};

struct price_listing {
    const char *model, *as_of;
    enum price_source source;
    double fields[LISTED_FIELD_COUNT]; /* NaN where none was given */
    int line;                          /* in the config */
};

/* With every field NaN. */
struct price_listing price_listing_empty(const char *model);
/* Whether it has input and output, also for its tier of long requests. */
bool price_listing_is_whole(const struct price_listing *listing);
