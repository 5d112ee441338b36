/* English stems, by SQLite's Porter tokenizer. */
#pragma once

#include "store/query/query.h"

struct stemmer;

/* NULL if the query was cancelled, or memory ran out. */
struct stemmer *stemmer_new(struct query *query);
/* Of a folded word. Valid until the next call. */
NEVER_NULL const char *stemmer_stem(struct stemmer *stemmer, const char *word);
void stemmer_free(struct stemmer *stemmer);
