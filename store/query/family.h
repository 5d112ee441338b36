/* A session taken together with its subagents, as the standup and cost count it. */
#pragma once

#include "store/query/sessions.h"

struct family {
    const struct session *head;
    const struct session *const *members; /* those that were active in the window: it may be without its head */
    size_t member_count;
};

struct family_list {
    struct session_list sessions;
    struct family *items; /* newest first */
    size_t count, capacity;
};

/* Those with a member active between the filter's times, and a head that the rest of it accepts. Empty and unlisted
 * sessions are among them. Release `out` even after a failure. */
bool query_families(struct query *query, const struct filter *filter, struct family_list *out, struct error *err);
void family_list_release(struct family_list *list);
/* Adds the session's subagents, and theirs. */
bool query_descendants(struct query *query, const struct session *session, struct session_list *out, struct error *err);

/* Adds the session's turns to `out` with only their times and the start of their prompts, which is quick. */
bool query_turn_outline(struct query *query, const struct session *session, struct history *out, struct error *err);
/* The turn of an outline that was under way at this time, which places what a subagent did. NO_TURN if none was. */
int outline_turn_at(const struct history *outline, int64_t time_ms);

/* When a listed session that the filter accepts last began a turn before the filter's `since_ms`; 0 if none did. */
bool query_last_turn_before(struct query *query, const struct filter *filter, int64_t *out, struct error *err);
