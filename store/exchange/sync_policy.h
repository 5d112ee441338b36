/* Which sessions must not be in the sync folder. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"
#include "store/util/map.h"

struct sync_policy {
    const struct settings *settings;
    struct arena arena;
    struct strings deleted; /* ids that `sync --delete` was given; the journal remembers them */
    struct map reasons;     /* by id */
    uint64_t stamp;         /* changes when the rules do */
};

/* Release it even after a failure. */
bool sync_policy_load(const struct settings *settings, struct sync_policy *out, struct error *err);
/* Changes `deleted`, for this run. sync_policy_save makes that last. */
void sync_policy_set_deleted(struct sync_policy *policy, const char *id, bool deleted);
bool sync_policy_save(const struct sync_policy *policy, struct error *err);
/* "hidden", "excluded" or "deleted", or NULL if it may go. A subagent stays with its parent, if that was asked about
 * before. */
const char *sync_policy_reason(struct sync_policy *policy, const struct session *session);
void sync_policy_release(struct sync_policy *policy);
