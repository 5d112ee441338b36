#include "store/record/bounds.h"

/* Beyond anything real, and far enough below 2^63 for sums. */
#define LARGEST_COUNT INT64_C(1000000000000)
#define LARGEST_CHARGE INT64_C(1000000000000000)

int64_t bounded_count(int64_t count, int64_t otherwise)
{
    return count >= 0 && count <= LARGEST_COUNT ? count : otherwise;
}

bool bound_usage(struct usage *usage)
{
    int64_t *counts[] = {&usage->requests, &usage->input, &usage->cache_read, &usage->cache_write, &usage->output};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = bounded_count(*counts[i], UNKNOWN);
    usage->cache_write_1h = bounded_count(usage->cache_write_1h, 0);
    usage->web_searches = bounded_count(usage->web_searches, 0);
    bool charge_is_real = usage->nano_aiu >= 0 && usage->nano_aiu <= LARGEST_CHARGE;
    bool premium_is_real = usage->premium_requests >= 0 && usage->premium_requests <= (double)LARGEST_COUNT;
    if (!charge_is_real) {
        usage->nano_aiu = 0;
        usage->flags &= ~USAGE_BILLED;
    }
    if (!premium_is_real) {
        usage->premium_requests = 0;
        usage->flags &= ~USAGE_PREMIUM;
    }
    return charge_is_real && premium_is_real;
}
