/* Where daybook looked, what it found and what it skipped: for `doctor`, empty states and the browser's notice. */
#pragma once

#include "store/query/query.h"

struct health_root {
    const char *source, *path;
    const char *state; /* "found", "not found" or "unreadable" */
};

struct health_count {
    const char *source;
    int64_t sessions, subagents, empty, archived;
};

struct health_problem {
    const char *source, *path, *cause;
    int64_t line; /* 0 where none applies */
    int64_t records;
};

struct health_unknown {
    const char *source, *kind, *name;
    int64_t count;
};

struct health {
    struct arena arena;
    LIST(struct health_root) roots;
    LIST(struct health_count) counts;
    LIST(struct health_problem) problems;
    LIST(struct health_unknown) unknown;
    int64_t withheld; /* hidden or excluded sessions */
};

bool query_health(struct query *query, struct health *out, struct error *err);
/* False for an agent that is not installed: nothing of it was found, and the user named no place for it. */
bool health_has_agent(const struct health *health, const struct settings *settings, const char *source);
void health_release(struct health *health);
/* Only the number of records and files that were skipped, which is quick. */
bool query_skipped_count(struct query *query, int64_t *out, struct error *err);
