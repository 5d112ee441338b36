/* The filters as people and agents type them. */
#pragma once

#include "store/ops/parameter.h"
#include "store/query/filter.h"
#include "store/util/timestamp.h"

/* repo, branch, agent, device, since and until. */
extern const struct parameter FILTER_PARAMETERS[];

/* Where the typed values come from. */
struct filter_words {
    const char *(*value_of)(const void *context, const char *name); /* NULL for one that was not given */
    const void *context;
    const char *prefix; /* before a name in a message: "--" for an option */
};

/* Fills all of `out` but `all`, with borrowed text. Fails with ERROR_USAGE. */
bool filter_parse(const struct filter_words *words, int64_t now_ms, struct filter *out, struct error *err);
/* What to tell the asker of a filter that was likely meant otherwise, or "". `search` may be NULL. */
struct short_text filter_hint(const struct filter_words *words, const char *search);
/* The same for the filters among a search's words alone. */
struct short_text search_filter_hint(const char *search);
