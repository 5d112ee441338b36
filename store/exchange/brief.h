/* What another agent needs in order to carry a session on, picked from its log by rule. */
#pragma once

#include "store/query/query.h"

enum {
    BRIEF_BYTES = 8000
};

/* Adds Markdown of at most BRIEF_BYTES. It is always masked, since it is meant for another model. It starts with
 * daybook's own words, so that no client takes it for an option or a command. */
bool brief_write(struct query *query, const char *session_id, struct buf *out, struct error *err);
