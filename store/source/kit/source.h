/* An adapter finds one format's sessions (discovery.h) and turns each into records (reading.h, recorder.h). */
#pragma once

#include "store/record/agents.h"
#include "store/record/history.h"
#include "store/util/error.h"

struct client_command;
struct discovery;
struct life_look;
struct plan_signs;
struct reading;

/* Roles of the files that the archive adds to any source's session. */
enum {
    ROLE_ARCHIVED_SUBAGENT = 30, /* only tells that there is one whose log is gone */
    ROLE_EARLIER_PART,           /* see earlier_part.h */
};

struct unit_file {
    const char *path;
    int role;         /* the adapter's own number for this kind of file, below 30 */
    uint64_t stamp;   /* changes when the session's part of the file does */
    int64_t size;     /* of that part, roughly, for the progress bar */
    const char *text; /* whatever else discovery knows that reading needs */
};

/* One session and the files that hold it. */
struct unit {
    const char *id;
    const struct source *source;
    LIST(struct unit_file) files;
    int64_t newest_ms; /* newest are read first */
};

struct source {
    const struct agent *agent; /* its row in store/record/agent_table.h */
    int version;               /* raise it to have this source read again */
    bool holds_copies;         /* of sessions that other sources wrote, as finished records */
    /* 1 << role for the files that may change without a read from the start: the log, which reading_log() carries on,
     * and side files that `read` takes in again on every call. */
    unsigned resumable_roles;
    /* 1 << role for the files that it also keeps of other agents' sessions. Such a file starts no namesake. */
    unsigned borrowed_roles;

    void (*discover)(struct discovery *discovery);
    /* False only if nothing should replace what is indexed, as when the main file cannot be opened. */
    bool (*read)(struct reading *reading, struct error *err);
    /* Builds the command that reopens the session in its client (client_command.h). NULL if the client has none.
     * The id is untrusted, so it must not be able to pass for an option. */
    void (*resume)(struct client_command *command);
    bool can_fork;              /* `resume` heeds the command's `forks` */
    bool forks_from_inside;     /* by opening the session itself first */
    bool resumes_only_in_place; /* the client finds only the sessions of the folder that it runs in */
    /* Adds the sessions that run now (life.h), for each of the agent's homes. NULL if the client gives no such sign. */
    void (*look)(struct life_look *look, const char *root);
    const struct plan_signs *plan; /* what it tells of the limits of a plan (plan_limits.h); may be NULL */
};

/* Ends with NULL. Where two sources have a session of one id, the earlier keeps it (store/record/namesake.h). */
extern const struct source *const SOURCES[];

/* As sessions.source has it. */
const char *source_name(const struct source *source);
const struct source *source_named(const char *name);
/* The unit's first file of this role, or NULL. */
const struct unit_file *unit_file(const struct unit *unit, int role);
/* The source and files as JSON, from which unit_from_json makes the unit again without discovery. */
void unit_to_json(const struct unit *unit, struct buf *out);
bool unit_from_json(struct unit *out, const char *id, const char *json, struct arena *arena);
void unit_release(struct unit *unit);
