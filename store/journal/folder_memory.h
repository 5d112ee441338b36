/* What git once said of each folder that sessions ran in. It cannot be asked again after a checkout is deleted, so it
 * is kept beside the journal, in folders.jsonl, and only ever added to. Guesses have no place in it.
 * It also has the folder by which a session became excluded, which its older copies do not name. */
#pragma once

#include "store/config/settings.h"
#include "store/record/visited_folders.h"
#include "store/util/map.h"

struct folder_fact {
    const char *path;
    const char *root, *repository; /* both NULL: the folder was in no repository */
    const char *main;              /* the checkout of which `root` is a worktree, or `root`; NULL if not known */
    const char *origin;            /* a remote without an owner, such as the folder that it was cloned from */
    int64_t seen_ms;               /* when git first said so */
    int64_t earlier;               /* the place among the facts of what it said before, or UNKNOWN */
};

struct noted_visit {
    const char *session_id, *folder;
};

struct folder_memory {
    struct arena arena;
    LIST(struct folder_fact) facts; /* oldest first */
    struct map latest;              /* places, by path */
    LIST(struct noted_visit) visits;
    struct map visitors; /* their sessions' ids */
    uint64_t stamp;      /* changes when the facts or the visits do */
};

/* A bad line costs that line, and without the file nothing is known. */
void folder_memory_load(const struct settings *settings, struct folder_memory *out);
void folder_memory_release(struct folder_memory *memory);

/* The latest fact of exactly this folder, or NULL. Valid until the next addition. */
const struct folder_fact *folder_memory_recall(const struct folder_memory *memory, const char *path);
/* What tells its repository from others of the same name: a folder, or NULL if a remote names it. */
const char *folder_fact_checkout(const struct folder_fact *fact);
/* Adds it, as seen now, to the memory and its file, unless it is the latest already. For whoever holds the refresh
 * lock. */
bool folder_memory_add(const struct settings *settings, struct folder_memory *memory, struct folder_fact fact,
                       struct error *err);
/* The same for a visit, which then counts for every copy of the session. */
bool folder_memory_note_visit(const struct settings *settings, struct folder_memory *memory, struct noted_visit visit,
                              struct error *err);
/* As visited_folders_list, with those that were noted. */
struct visits folder_memory_visits(const struct folder_memory *memory, const struct session *session,
                                   struct arena *arena);

/* True if `exclude` under the section matches a repository that the folder, which may be NULL, may have belonged to
 * for a session that began then. */
bool folder_memory_matches(const struct folder_memory *memory, const struct settings *settings, const char *section,
                           const char *folder, int64_t began_ms);
/* The same, or the folder itself, or the checkout of which it was a worktree. */
bool folder_memory_excludes_visit(const struct folder_memory *memory, const struct settings *settings,
                                  const char *section, const char *folder, int64_t began_ms);
/* True if `exclude` under the section matches a folder that the session worked in, its repository unless that is a
 * guess, or one that such a folder may have belonged to when the session began. */
bool folder_memory_excludes(const struct folder_memory *memory, const struct settings *settings, const char *section,
                            const struct session *session);
/* True if the folder is plainly a part of the checkout that the session began in, so that git need not be asked. */
bool folder_is_in_own_checkout(const struct session *session, const char *folder);
