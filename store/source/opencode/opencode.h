/* The inside of the OpenCode adapter. OpenCode has had three stores, and one home can hold them all:
 *   JSON files  a file for each session, message and part           opencode_files.c
 *   SQLite 1.x  the same objects as rows; Kilo Code has these too   opencode_database.c
 *   SQLite 2.x  rows of typed messages, which hold their parts      opencode_database.c
 * Each hands a session's objects, in order, to the one walk that understands them. */
#pragma once

#include "store/record/logged_cost.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/reading.h"

/* A unit has one file. Its text is the client's name. */
enum opencode_role {
    OPENCODE_DATABASE,
    OPENCODE_SESSION_FILE,
};

struct opencode_session {
    const char *parent_id, *forked_from, *directory, *title, *agent, *version;
    const cJSON *revert; /* where the turns begin that the user has undone */
    int64_t created_ms;
};

struct opencode_walk {
    struct reading *reading;
    struct recorder *recorder;
    struct buf scratch;
    struct buf costs; /* the session's logged_costs so far */

    int64_t created_ms;
    bool output_has_reasoning; /* in the version that began the session */
    char *undone_from;         /* a message's id */
    int kept_turns;            /* those before it; UNKNOWN until it is met */
    bool past_copies;          /* of the session that this was forked from */
    int64_t last_copy_ms;

    bool is_working; /* on a prompt, so that the next `idle` tells how its turn ended */
    bool in_user_command;
    bool awaits_replay;
    uint64_t last_prompt;

    /* The message being taken; `message` is NULL where it is passed over. */
    const cJSON *message;
    bool by_user;
    int64_t time_ms;
    struct buf text; /* a prompt, or a compaction's summary */
    struct buf attachments;
    LIST(struct logged_cost) steps; /* its requests */
};

/* opencode_walk.c */
void opencode_take_session(struct opencode_walk *walk, const struct opencode_session *stored);
/* A 1.x message: begin, then each part, then end. `message` must live until then. False if its parts are not wanted.
 */
bool opencode_begin_message(struct opencode_walk *walk, const char *id, const cJSON *message);
void opencode_take_part(struct opencode_walk *walk, const cJSON *part);
void opencode_end_message(struct opencode_walk *walk);
/* A 2.x message. */
void opencode_take_typed_message(struct opencode_walk *walk, const char *id, const char *type, const cJSON *message);
/* Also releases it. */
void opencode_finish_walk(struct opencode_walk *walk);

/* opencode_tools.c */
void opencode_take_tool(struct opencode_walk *walk, const cJSON *stored);
/* A `!command` of 2.x. */
void opencode_take_user_command(struct opencode_walk *walk, const char *id, const cJSON *message);

/* opencode_database.c and opencode_files.c. Discovery leaves a session to the store where it was found first. */
void opencode_discover_database(struct discovery *discovery, const char *path, const char *client);
bool opencode_read_database(struct opencode_walk *walk, const char *path, struct error *err);
void opencode_discover_files(struct discovery *discovery, const char *storage, const char *client);
bool opencode_read_files(struct opencode_walk *walk, const char *path, struct error *err);
