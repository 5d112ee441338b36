/* The copies that the archive keeps beside a session: what they have, and restoring or dropping them. */
#pragma once

#include "store/archive/aside.h"
#include "store/query/query.h"

/* A copy beside the session as it is without it. */
struct copy_facts {
    const char *title; /* of the session, or else the copy's first prompt */
    int64_t turns;
    int64_t turns_only_here; /* that the session lacks, in whole or in part */
    int64_t turns_in_other_words;
};

/* The copies of the session whose id starts so, or with NULL of all. Fails if that fits none, or several sessions. */
bool kept_copies_find(const struct settings *settings, const char *id_start, struct kept_copies *out,
                      struct error *err);
/* The arena owns the text. */
bool kept_copy_describe(struct query *query, const struct kept_copy *copy, struct arena *arena, struct copy_facts *out,
                        struct error *err);
/* The index follows at the next refresh. */
bool kept_copy_drop(struct query *query, const struct kept_copy *copy, struct error *err);
