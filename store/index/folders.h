/* The repository of a session whose client did not record one. All readers of a refresh share it. */
#pragma once

#include "store/git/git.h"
#include "store/journal/folder_memory.h"

#include <pthread.h>

struct folders {
    const struct settings *settings;
    pthread_mutex_t lock; /* over the next two */
    struct folder_memory memory;
    struct map asked; /* what git answered in this refresh */

    /* For the writer to note (folder_news.h). It has a lock of its own, so as not to wait for git. */
    pthread_mutex_t news_lock;
    struct arena arena;
    struct strings changed;    /* git says otherwise of them than it did */
    struct strings unanswered; /* git hung */
};

/* From the weakest reason to the strongest. */
enum exclusion {
    EXCLUSION_NONE,
    EXCLUSION_UNTOLD, /* not all of its folders were kept, and any of the rest may match */
    EXCLUSION_GUESSED,
    EXCLUSION_SURE,
};

void folders_init(struct folders *folders, const struct settings *settings);
void folders_release(struct folders *folders);

/* Fills in `repository` and `git_root` where they are missing. Git is asked about a folder once a refresh, and for a
 * session that merely grew not again; its answer outlives the folder and the index. Only for a session from a log of
 * this machine: a copy may name any folder. */
void folders_place_session(struct folders *folders, struct session *session, bool merely_grew, struct arena *arena);
/* Whether `[history] exclude` matches the session's folders, or what git has said of them. It runs nothing. */
enum exclusion folders_exclude(struct folders *folders, const struct session *session);
enum git_answer folders_ask(struct folders *folders, const char *path);
