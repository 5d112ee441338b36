/* What searches have looked up, kept while the index stays the same, so that a keystroke costs only its last word. */
#pragma once

#include "store/query/search/titles.h"

enum cached_kind {
    CACHED_OCCURRENCES,
    CACHED_NAMED,
    CACHED_DATED,
    CACHED_VARIANTS,
    CACHED_STRETCHES_WITH_WORD,
    CACHED_SHELF,
    CACHED_FINDING,
};

struct search_cache;

NEVER_NULL struct search_cache *search_cache_new(int64_t generation);
void search_cache_free(void *contents);
/* False for NULL. */
bool search_cache_is_of(const struct search_cache *cache, int64_t generation);
/* Once, before anything about its entries is kept. Takes over the caller's hold. */
void search_cache_set_catalog(struct search_cache *cache, struct catalog *catalog);
/* NULL until then. */
struct catalog *search_cache_catalog(const struct search_cache *cache);

/* Call between searches. Nothing is dropped at any other time, so a search may keep what it is given. */
void search_cache_trim(struct search_cache *cache);
/* NULL if it is not there. */
const void *search_cache_get(struct search_cache *cache, enum cached_kind kind, uint64_t key);
/* Keeps a copy, and gives that. */
NEVER_NULL const void *search_cache_put(struct search_cache *cache, enum cached_kind kind, uint64_t key,
                                        const void *bytes, size_t size);
/* Marks what is there as dear to find again, so that it outlasts what took less effort. */
void search_cache_set_effort(struct search_cache *cache, enum cached_kind kind, uint64_t key, size_t effort);
NEVER_NULL struct titles *search_cache_titles(struct search_cache *cache);
