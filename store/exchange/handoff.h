/* Starting another client on a session's brief. */
#pragma once

#include "store/query/query.h"
#include "store/record/agents.h"
#include "store/record/history.h"

/* By its source, or the start of just one's. NULL with ERROR_USAGE, which names those that can be started. */
const struct agent *handoff_agent(const char *name, struct error *err);

struct handoff {
    struct arena arena;
    struct strings argv; /* ends with NULL */
    const char *folder;  /* NULL: wherever the user is */
    const char *note;    /* for the user, or NULL */
};

/* Fails if the client is not installed or, unless it is to run `here`, if the session has no folder on this machine.
 * Release `out` even after a failure. */
bool handoff_prepare(struct query *query, const struct session *session, const struct agent *to, bool here,
                     struct handoff *out, struct error *err);
/* Runs it on our terminal, and fails if it cannot be started or ends badly. */
bool handoff_run(const struct handoff *handoff, struct error *err);
void handoff_release(struct handoff *handoff);
