/* The session that a person or an agent means by what they typed as an ID. */
#pragma once

#include "store/query/sessions.h"

#define LAST_SESSION "last"

/* A whole id, the start of just one, or `last`: the newest session of the repository that we run in, else of any.
 * ERROR_MISSING if there is none; ERROR_USAGE, naming some, if there are several. */
bool session_find(struct query *query, const char *typed, struct arena *arena, struct session *out, struct error *err);
/* The same, for callers that want only the whole id. NULL after a failure. */
const char *session_find_id(struct query *query, const char *typed, struct arena *arena, struct error *err);
