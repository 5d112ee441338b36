/* The index is a cache, but for a moment it can be the best copy of a session: when its file in the archive was cut,
 * damaged, deleted or never written. Before such a session's rows go, the archive gets what they have. */
#pragma once

#include "store/index/index.h"
#include "store/index/read_task.h"

struct mending {
    struct arena arena;
    struct strings notices;
    bool changed_files;
    struct map failed; /* keys of sessions that the archive could not take, and which have no log: they must stay */
};

/* For what the plan is about to read again, and for the keys of sessions that were not found. */
void mend_archive(struct index *index, const struct read_tasks *tasks, const struct numbers *not_found,
                  struct mending *out);
void mending_release(struct mending *mending);
