/* The sessions in which one term holds. Each is kept while the index stays the same, so a keystroke costs one look-up.
 */
#pragma once

#include "store/query/search/catalog.h"

struct search_cache;

/* Takes over the caller's hold on the catalog. */
struct search_cache *search_cache_new(struct catalog *catalog, int64_t generation);
void search_cache_free(void *contents);
/* NULL if the cache is NULL or of another generation. */
struct catalog *search_cache_catalog(const struct search_cache *cache, int64_t generation);

/* A flag for each of the catalog's entries, ignoring negation. Valid until the next call; NULL on failure. */
const bool *term_set(struct query *query, struct search_cache *cache, const struct term *term, struct error *err);
/* The query to search_index for a text term. */
char *term_expression(const struct term *term);
/* True if word_start answers for it. */
bool term_is_short(const struct term *term);
/* Paths as `file:` compares them. */
void term_add_folded_path(struct buf *out, const char *path);
/* Whether a `ref:` term names this ref. */
bool term_names_ref(const struct term *term, const char *value, const char *url);
