/* What hiding a session would delete for good. */
#pragma once

#include "store/query/sessions.h"

/* Whether the archive alone has the session, its earlier part or one of its subagents. */
bool query_is_last_copy(struct query *query, const struct session *session, bool *out, struct error *err);
/* A session that `[history] exclude` keeps out of the index, by its whole id, which `out` borrows. All else that is
 * known of it is `archived`, and its key is 0. */
bool query_find_excluded(struct query *query, const char *id, struct session *out);
