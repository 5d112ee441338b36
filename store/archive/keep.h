/* The rule: no write makes the archive or the sync folder hold less than before.
 *
 * A copy of a session may be replaced by one that has all of it, or by a new reading of the very log that it was read
 * from. Turns that a log rewound, and those that the user dropped, need not be there. Otherwise what only the old copy
 * has is joined, by way of the session's earlier part, and an old copy that says things in other words is set aside.
 *
 * Whoever replaces a session's file goes through here first. Any thread or process may, for any session. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"

/* What was done for the old copy. 0: nothing was needed. */
enum kept {
    KEPT_JOINED = 1 << 0,
    KEPT_SET_ASIDE = 1 << 1,
};

/* Makes it safe to write `next` over the file, which need not exist. What was joined is added to `next`.
 * On false the file must stay as it is. */
bool archive_keep_file(const struct settings *settings, const char *path, struct history *next, unsigned *kept,
                       struct error *err);
/* Changes whenever the user drops some of the session, and is 0 if they never did. It reads no copy. */
uint64_t archive_dropped_stamp(const struct settings *settings, const char *id);
/* True if the file still has some of that. `now` is the session as it reads without it. */
bool archive_file_has_dropped(const struct settings *settings, const char *path, const struct history *now);
/* For a notice that begins "session ID ". */
const char *archive_kept_words(unsigned kept);

/* Takes an imported copy into the archive. `in_log` is the session as it reads from its log here, or NULL if there is
 * no log. `*gained` is false if the copy added nothing to the session. */
bool archive_import(const struct settings *settings, const struct history *copy, const struct history *in_log,
                    bool *gained, unsigned *kept, struct error *err);
/* Writes the session's file again if it is missing or damaged, or has less than `indexed`, which the index holds.
 * While the log is here, `indexed->provenance.log.lines` says how much of it that came from. */
bool archive_mend(const struct settings *settings, const struct history *indexed, bool *rewritten, unsigned *kept,
                  struct error *err);

/* ---- For the files of store/archive. Hold the lock. ---- */

/* As archive_keep_file. */
bool keep_file(const struct settings *settings, const char *path, struct history *next, unsigned *kept,
               struct error *err);
