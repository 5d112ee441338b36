/* The demo's git repositories, with the commits that its story tells of.
 *
 * A log has to print its commit's hash, and the hash depends on when the log says that the commit was made. So the
 * story is played twice. The rehearsal only notes what happens to files; the repositories are made from those notes;
 * and the performance asks them for hashes and line numbers. A step is known by its line in the story. */
#pragma once

#include "store/util/arena.h"
#include "store/util/error.h"

enum file_event_kind {
    EVENT_SESSION, /* `text` is its branch. What the one before left uncommitted is forgotten */
    EVENT_READ,
    EVENT_CREATE,
    EVENT_EDIT,
    EVENT_COMMIT, /* `text` is its subject */
    EVENT_MERGE,
};

/* Its text must outlive the repositories. */
struct file_event {
    enum file_event_kind kind;
    int step;
    const char *repository, *path;
    const char *text, *before; /* whole lines */
    int64_t time_ms;

    /* An edit with the lines around it, as clients log it. */
    int line;
    const char *wide_before, *wide_after;
    const char *hash; /* of a commit; NULL without git */
};

struct demo_repositories {
    struct arena arena;
    LIST(struct file_event) events;
};

/* Makes each under HOME/src. Without git they only have a remote, which is enough to name them. */
bool demo_repositories_make(struct demo_repositories *repositories, const char *home, struct error *err);
/* NULL if nothing was noted for the step. */
const struct file_event *demo_repositories_event(const struct demo_repositories *repositories, int step);
void demo_repositories_release(struct demo_repositories *repositories);
