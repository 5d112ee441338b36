/* Finding sessions without reading them. It runs on every refresh, so it costs a listing and a stat for each file.
 * Text that these functions return lives as long as the discovery. What cannot be listed is reported by them. */
#pragma once

#include "store/config/settings.h"
#include "store/source/kit/source.h"
#include "store/util/map.h"
#include "store/util/stat_many.h"

/* A part of a file that holds many sessions, such as a database. */
struct entry {
    const char *key; /* the session's id, or text that contains it */
    uint64_t stamp;  /* changes when that part does */
    int64_t time_ms;
    const char *text; /* optional, and short */
};

struct container {
    const char *path, *kind;
    uint64_t stamp; /* 0 if the last listing failed */
    LIST(struct entry) entries;
    bool used, changed;
    const char *warning;
};

struct root {
    const char *source, *path;
    uint64_t identity; /* 0 if it is not there */
    const char *state; /* "found", "not found" or "unreadable" */
};

struct discovery_problem {
    const char *source, *path, *cause;
};

struct discovery {
    const struct settings *settings;
    bool (*is_archived)(const struct settings *settings, const char *id); /* may be NULL */
    struct arena arena;
    const struct source *source; /* the one at work */
    LIST(struct unit) units;
    struct map unit_by_id;
    LIST(struct root) roots;
    struct map earlier_roots;            /* path to identity, from the last refresh */
    LIST(struct container *) containers; /* from the last refresh, and then from this one */
    struct map container_places;         /* path and kind to a place in that list… */
    size_t containers_placed;            /* …for this many of them */
    LIST(struct discovery_problem) problems;
    struct strings folders;     /* that were looked into, for watching */
    struct strings unreachable; /* sessions below these are not to be taken as deleted */
};

/* ---- For adapters. ---- */

const char *discovery_path(struct discovery *discovery, const char *folder, const char *name);
/* Notes a place where this source keeps history, for `doctor`, and tells whether there is a folder to look into.
 * False too for a place that was noted before. */
bool discovery_root(struct discovery *discovery, const char *path);
/* The whole path of one below the home. One that starts with .local/share/ follows $XDG_DATA_HOME. */
const char *discovery_below_home(struct discovery *discovery, const char *path);
/* Adds where to look, by the agent's row: its home_variable or else its home, and then the config's [sources]. */
void discovery_places(struct discovery *discovery, struct strings *out);
/* Notes each of those places as a root, and adds those that are folders to look into. */
void discovery_roots(struct discovery *discovery, struct strings *out);
/* Adds the sorted names in the folder. False if there is no such folder or it is unreadable. */
bool discovery_list(struct discovery *discovery, const char *folder, struct strings *names);
/* Adds the file, if it is there, to the session of this id, and has its folder watched. */
bool discovery_add_file(struct discovery *discovery, const char *id, int role, const char *path);
/* Its two halves, for file_batch.h. */
void discovery_watch_folder_of(struct discovery *discovery, const char *path);
bool discovery_add_seen_file(struct discovery *discovery, const char *id, int role, const struct path_status *seen);
/* Adds a file that the adapter stamped itself. `path` must live as long as the discovery; `text` is copied. */
void discovery_add(struct discovery *discovery, const char *id, const struct unit_file *file, int64_t time_ms);
/* Adds a file to the session of this id if there is one without a file of that role. */
void discovery_attach(struct discovery *discovery, const char *id, const struct unit_file *file);
/* The session of this id as far as it was found, by this source or an earlier one; else NULL. */
const struct unit *discovery_find(const struct discovery *discovery, const char *id);
/* The same for this source alone, by the id that its client uses. */
const struct unit *discovery_find_own(struct discovery *discovery, const char *id);
/* Makes the session of this id a namesake (store/record/namesake.h), which leaves the id free. */
void discovery_give_way(struct discovery *discovery, const char *id);
/* If this is a namesake's id, its session keeps it, though the session that had the bare id may be gone. */
void discovery_keep_namesake(struct discovery *discovery, const char *id);
PRINTF_LIKE(3, 4) void discovery_problem(struct discovery *discovery, const char *path, const char *format, ...);

typedef bool container_lister(struct discovery *discovery, struct container *container, struct error *err);
/* The entries of a file, or NULL if it does not exist. The lister runs only when the file (or its `-wal`) changed.
 * When it fails, that is reported and the entries from before stand, with any new ones that it gave.
 * Entries of the kind "requests" are the rows of the public table request_index. */
const struct container *discovery_container(struct discovery *discovery, const char *path, const char *kind,
                                            container_lister *list);
/* For listers. The text is copied. */
void container_add(struct discovery *discovery, struct container *container, const struct entry *entry);
/* For a lister that read only part of the file. It is reported until the file changes. */
PRINTF_LIKE(3, 4)
void container_warn(struct discovery *discovery, struct container *container, const char *format, ...);

/* ---- For the index. Set `settings`, and what is known from the last refresh, first. ---- */

void discovery_run(struct discovery *discovery);
/* The place that could not be reached and holds this path, or NULL. */
const char *discovery_unreachable_above(const struct discovery *discovery, const char *path);
void discovery_release(struct discovery *discovery);
