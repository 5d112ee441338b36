/* Reads for the cost report: usage streamed without a copy, and the pull requests that it went into. */
#pragma once

#include "store/query/family.h"

/* The usage is borrowed for the call. */
/* `logged_costs` is that of the session that spent it, else of its family's head. */
typedef void usage_handler(void *context, const struct family *family, const struct usage *usage,
                           const char *logged_costs);

/* Hands over the usage that falls between the filter's times, one family after another. Adds to `silent` the places
 * in the list of the families that recorded none at any time. */
bool query_spend(struct query *query, const struct family_list *families, const struct filter *filter,
                 usage_handler *handler, void *context, struct numbers *silent, struct error *err);

struct made_pr {
    const char *session_id, *repository, *branch; /* of the session that made it, or that one's parent */
    const char *number, *url;
    int64_t time_ms; /* when the turn that made it ended */
};

struct made_prs {
    struct made_pr *items;
    size_t count, capacity;
};

/* Of all time, oldest first. The arena owns their text. */
bool query_made_prs(struct query *query, struct arena *arena, struct made_prs *out, struct error *err);
