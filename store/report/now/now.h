/* What the index adds to a roll call: each running session's cost and last words, and who else was active just now. */
#pragma once

#include "store/live/roll_call.h"
#include "store/query/sessions.h"
#include "store/report/cost/cost.h"

struct session_progress {
    const char *id;
    struct cost_sum cost;
    const char *last_words; /* the last paragraph that the agent wrote in this turn; may be NULL */
    const char *prompt;     /* of this turn; may be NULL */
};

struct now_facts {
    struct arena arena;
    LIST(struct session_progress) progress;
    struct session_list recent; /* within ACTIVE_MS; roll_call_is_active tells which of them to show */
};

/* Release `out` even after a failure. */
bool now_build(struct query *query, const struct strings *ids, struct now_facts *out, struct error *err);
/* NULL if the index does not have the session. */
const struct session_progress *now_progress(const struct now_facts *now, const char *id);
void now_release(struct now_facts *now);
