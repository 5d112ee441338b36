/* Typed reads for sync: what this device has to share. */
#pragma once

#include "store/query/query.h"
#include "store/record/history.h"

struct stamped_session {
    struct session session;
    uint64_t stamp; /* changes when the files that it is read from do */
};

struct stamped_sessions {
    struct stamped_session *items;
    size_t count, capacity;
};

/* Adds every session of every device, newest first. */
bool query_stamped_sessions(struct query *query, struct arena *arena, struct stamped_sessions *out, struct error *err);
/* Adds the ids of the subagents that are hidden, by name or with a session above them. */
bool query_hidden_subagents(struct query *query, struct arena *arena, struct strings *out, struct error *err);
/* Adds the ids of those that `[history] exclude` keeps out of the index, which a guess is enough for. */
bool query_excluded_sessions(struct query *query, struct arena *arena, struct strings *out, struct error *err);
/* Adds those of them that were read from their agent's files here, and match by more than a guess. */
bool query_surely_excluded_sessions(struct query *query, struct arena *arena, struct strings *out, struct error *err);
/* Adds to `out->marks`, in a fixed order, those in the files of this device's agents. */
bool query_agents_marks(struct query *query, struct history *out, struct error *err);
