/* The copies that the archive keeps beside a session: those set aside, and its earlier part. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"

enum {
    EARLIER_PART = 0 /* in place of a copy's number */
};

struct kept_copy {
    const char *id, *path;
    int number; /* from 1, or EARLIER_PART */
    int64_t kept_ms, bytes;
};

struct kept_copies {
    struct arena arena;
    struct kept_copy *items;
    size_t count, capacity;
};

/* Adds those of one session, or with `id` NULL of all, by id and number. */
void archive_list_copies(const struct settings *settings, const char *id, struct kept_copies *out);
void kept_copies_release(struct kept_copies *copies);
/* Release `out` even after a failure. */
bool archive_load_copy(const struct kept_copy *copy, struct history *out, struct error *err);

/* Makes the copy the session's earlier part, whose words then stand in place of the log's. The words
 * that they replace are set aside in turn. */
bool archive_restore(const struct settings *settings, const struct kept_copy *copy, struct error *err);
/* Deletes the copy, and has the archive and sync let go of what only it had. `remaining` is the session without the
 * copy: empty but for its id if there is no other. */
bool archive_drop(const struct settings *settings, const struct kept_copy *copy, const struct history *remaining,
                  struct error *err);

/* ---- For the files of store/archive. Hold the lock. ---- */

/* `*added` is false if a copy that was set aside before has all of it. */
bool aside_add(const struct settings *settings, const struct history *history, bool *added, struct error *err);
