/* The state of pull requests: what gh says, remembered in the cache folder. */
#pragma once

#include "store/config/settings.h"

#include <stdatomic.h>

enum pr_state {
    PR_UNKNOWN,
    PR_OPEN,
    PR_DRAFT,
    PR_MERGED,
    PR_CLOSED,
};

extern const char *const PR_STATE_NAMES[];

struct pull_request {
    int64_t number;
    const char *url; /* may be NULL */
    enum pr_state state;
    int64_t closed_ms; /* when it was merged or closed */
    const char *title; /* may be NULL */
    int64_t asked_ms;  /* when gh said so */
};

static inline bool pr_is_open(const struct pull_request *pr)
{
    return pr->state == PR_OPEN || pr->state == PR_DRAFT;
}

/* Which pull request has this number or, where that is 0, this branch as its head. */
struct pr_question {
    const char *repository; /* [HOST/]OWNER/NAME */
    int64_t number;
    const char *branch;
    const char *folder; /* a checkout of it on this machine, whose remotes tell gh the host; may be NULL */
};

/* The repository that a pull request's URL is in, as a question spells it, or NULL. */
const char *pr_repository_of_url(const char *url, struct arena *arena);

struct pr_cache;

/* A cache that is missing or damaged is empty. The settings must outlive it. */
NEVER_NULL struct pr_cache *pr_cache_open(const struct settings *settings);
void pr_cache_close(struct pr_cache *cache);
/* What gh last said, or NULL if it never did or found none. Valid until the cache is updated or closed. */
const struct pull_request *pr_cache_find(struct pr_cache *cache, const struct pr_question *question);
/* True if the answer to some question put to pr_cache_find is missing or old. */
bool pr_cache_is_behind(const struct pr_cache *cache);
/* Asks gh, for a few seconds at most, those of the questions put to pr_cache_find whose answers are missing or old.
 * Returns NULL, or why some stay unanswered: "gh is not installed". Offline it runs nothing. `cancel` may be NULL. */
const char *pr_cache_update(struct pr_cache *cache, const atomic_bool *cancel);
