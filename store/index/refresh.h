/* Brings the index up to date with the sources and the journal. The only code that writes it. */
#pragma once

#include "store/config/settings.h"
#include "store/index/watch.h"

#include <stdatomic.h>

struct index_counts {
    int64_t sessions, turns, files, refs;
};

struct refresh_progress {
    int64_t sessions_done, sessions_total; /* of those that need reading */
    int64_t bytes_done, bytes_total;
    bool committed; /* readers can now see more than at the last call */
    bool waiting;   /* another daybook is at it; its commits show too */
};

struct refresh_options {
    bool force;                /* read everything again */
    bool purge;                /* leave nothing in the file of the text that was taken out */
    bool count;                /* fill in `before` and `after` */
    bool journal_only;         /* copy the journal in and look at no source */
    const atomic_bool *cancel; /* stops it at once with ERROR_CANCELLED; what was committed stays */
    bool for_watching;         /* fills the result's `watched` */
    int readers;               /* threads that read logs; 0 is as many as suit the machine */
    void (*on_progress)(void *context, const struct refresh_progress *progress); /* on the calling thread */
    void *context;
};

struct refresh_result {
    struct index_counts before, after;
    int64_t processed, skipped, removed; /* sessions read, left as they were, and dropped */
    int64_t generation;                  /* of the index afterwards; see query_generation */
    bool was_damaged;                    /* the index, which is therefore new */
    struct arena arena;
    struct strings warnings; /* "PATH:LINE: cause" for the first of what this refresh could not read */
    int64_t more_warnings;
    struct watch_list watched;
};

/* `result` may be NULL. Release it even after a failure. */
bool index_refresh(const struct settings *settings, const struct refresh_options *options,
                   struct refresh_result *result, struct error *err);
void refresh_result_release(struct refresh_result *result);

/* Makes sure that there is an index of this version to open, if only an empty one. It does not wait for a refresh. */
bool index_prepare(const struct settings *settings, struct error *err);
/* The same, and says whether it had to make an empty one. */
bool index_provide(const struct settings *settings, bool *created, struct error *err);
/* Throws away an index in which a reader met ERROR_INDEX_CORRUPT. The next refresh builds another. */
void index_discard(const struct settings *settings);
/* Reads all of the index, and fails with ERROR_INDEX_CORRUPT if any of it is not as it was written. */
bool index_verify(const struct settings *settings, struct error *err);
