/* Where an agent's latest sessions are logged, for reading what the index does not keep. */
#pragma once

#include "store/query/query.h"

struct log_choice {
    const char *source;
    int role;
    const char *home; /* only those below it; NULL for any */
    int64_t since_ms;
    int most;
};

/* Adds the paths, the newest session's first. The arena owns them. */
bool query_newest_logs(struct query *query, struct log_choice choice, struct arena *arena, struct strings *out,
                       struct error *err);
