/* --repo, --branch, --agent, --since and --until, and their twins in the search box. */
#pragma once

#include "store/record/agents.h"
#include "store/record/history.h"
#include "store/util/error.h"

/* Zeroed, it lets every listed session through. */
struct filter {
    const char *repository; /* part of the name, without case; "other" is also work with none */
    const char *branch;     /* part of the name */
    const char *agent;      /* a source, or the start of one */
    const char *device;     /* part of the name; "local" is this one */
    bool exact_repository;  /* `repository` is the whole name */
    int64_t since_ms;       /* active at or after; 0 for no bound */
    int64_t until_ms;       /* active before; 0 for no bound */
    bool all;               /* empty and unlisted sessions too, and subagents as sessions of their own */
};

/* By all but `all`. A session is active from its first record to its last. */
bool filter_accepts(const struct filter *filter, const struct session *session);
bool filter_check_agent(const struct filter *filter, struct error *err);
bool filter_narrows(const struct filter *filter);
/* For single records. One of unknown time is only within no bounds. */
bool filter_covers(const struct filter *filter, int64_t time_ms);
