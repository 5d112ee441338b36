#include "store/price/listing.h"

#include <math.h>

const char *const LISTED_FIELD_NAMES[] = {"input",
                                          "cache_read",
                                          "cache_write",
                                          "cache_write_1h",
                                          "output",
                                          "long_input",
                                          "long_cache_read",
                                          "long_cache_write",
                                          "long_cache_write_1h",
                                          "long_output",
                                          "long_above",
                                          "fast_multiplier",
                                          "context_window",
                                          NULL};

struct price_listing price_listing_empty(const char *model)
{
    struct price_listing listing = {.model = model};
    for (int field = 0; field < LISTED_FIELD_COUNT; field++)
        listing.fields[field] = NAN;
    return listing;
}

static bool has_rates(const double *fields)
{
    return !isnan(fields[LISTED_INPUT]) && !isnan(fields[LISTED_OUTPUT]);
}

bool price_listing_is_whole(const struct price_listing *listing)
{
    bool has_tier = listing->fields[LISTED_LONG_ABOVE] > 0;
    return has_rates(listing->fields) && (!has_tier || has_rates(listing->fields + LISTED_LONG));
}
