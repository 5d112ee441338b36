/* What hiding a session would delete for good. */
#pragma once

#include "store/query/sessions.h"

/* Whether the archive alone has the session, its earlier part or one of its subagents. */
bool query_is_last_copy(struct query *query, const struct session *session, bool *out, struct error *err);
