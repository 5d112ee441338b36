/* The inside of the Codex adapter, for the files that make it up. */
#pragma once

#include "store/source/kit/reading.h"

enum codex_role {
    CODEX_ROLLOUT,
    CODEX_TITLE, /* the thread's entry in session_index.jsonl */
};

/* What a read remembers of the lines behind it. Each has a name in codex_log.c, under which it is saved. */
enum codex_fact {
    FACT_IDENTIFIED,    /* the first session_meta was read */
    FACT_IN_NEW_FILE,   /* which follows a rewind, and whose session_meta is yet to come */
    FACT_FORKED,        /* it began from another thread's history */
    FACT_INHERITING,    /* the lines are a replay of that */
    FACT_DATED_TURNS,   /* turn ids tell when a turn began */
    FACT_FIRST_ORDINAL, /* of the lines that are its own, where the log says */
    FACT_LATEST_MS,     /* of any line */
    FACT_REPEATING,     /* the lines were appended a second time */
    FACT_WORKING,       /* on a prompt, and not on /compact or a !command */
    FACT_LAST_SAID,     /* a hash of the last prompt or reply, to know its echo by */
    FACT_LAST_SAID_IN_ITEM,
    FACT_ANSWERED,    /* the model has replied or called a tool */
    FACT_MAKING_GOAL, /* the model has asked to set itself one */
    FACT_AFTER_GOAL,  /* the turn is a /goal, and the model has yet to take it up */
    FACT_REPLIED,     /* since the last usage */
    FACT_SUMMARISING, /* the next usage is a compaction's */
    FACT_FAST,
    FACT_HAS_USAGE_RECORDS,
    FACT_HAS_TOTAL,
    FACT_TOTAL_INPUT,
    FACT_TOTAL_CACHE_READ,
    FACT_TOTAL_CACHE_WRITE,
    FACT_TOTAL_OUTPUT,
    FACT_COUNT,
};

struct codex_log {
    struct reading *reading;
    struct recorder *recorder;
    int64_t facts[FACT_COUNT];
    int64_t time_ms;              /* of the line; in the oldest logs, which have no others, the session's start */
    struct numbers turn_ordinals; /* of the line that began each turn, in the files before the last */
    struct buf text, scratch;
};

/* codex_log.c */
bool codex_read(struct reading *reading, struct error *err);

/* codex_rollouts.c. Adds the thread's files, oldest first: one, and another for each rewind. */
void codex_list_rollouts(const struct unit *unit, struct strings *paths);

/* codex_commands.c */
void codex_read_goal(struct codex_log *log, const cJSON *goal);
/* Takes what the client tells the model, to have it go on with the goal. False for any other text. */
bool codex_read_goal_context(struct codex_log *log, const char *text);
void codex_read_review(struct codex_log *log, const cJSON *request);
/* Call it before what the model says or does: it starts the turn of a command that waited for an answer. */
void codex_note_answer(struct codex_log *log);

/* codex_messages.c */
void codex_start_turn(struct codex_log *log, int64_t time_ms, const char *prompt);
/* The first two take the payload of an event_msg and of a response_item. */
void codex_read_event(struct codex_log *log, const cJSON *event);
void codex_read_response(struct codex_log *log, const cJSON *item, bool has_events);
void codex_read_compaction(struct codex_log *log, const cJSON *payload);

/* codex_calls.c */
void codex_start_call(struct codex_log *log, const cJSON *item);
/* Adds what such a call is about, and gives its kind. */
enum call_kind codex_add_call_subject(struct buf *out, const cJSON *item);
void codex_read_web_search(struct codex_log *log, const cJSON *item);
/* What one thread tells another may be encrypted by the provider. NULL then. */
const char *codex_unless_sealed(const char *text);
/* Adds the command line of a string or an argument vector, without the shell that wraps it. */
void codex_add_command(struct buf *out, const cJSON *command);
/* The absolute path. `folder` is relative to the turn's, and may be NULL. The caller frees it. */
char *codex_resolve(const struct codex_log *log, const char *folder, const char *path);

/* codex_results.c */
void codex_read_output(struct codex_log *log, const cJSON *item);
void codex_read_command_end(struct codex_log *log, const char *id, const cJSON *end);
void codex_read_patch_end(struct codex_log *log, const char *id, const cJSON *end);
void codex_read_mcp_end(struct codex_log *log, const char *id, const cJSON *end);
void codex_read_user_command(struct codex_log *log, const char *text);
/* At the end of a turn: commands that were left running in the background count as started well. */
void codex_leave_running(struct codex_log *log);

/* codex_usage.c */
void codex_read_settings(struct codex_log *log, const cJSON *settings);
void codex_read_usage_record(struct codex_log *log, const cJSON *record);
void codex_read_token_count(struct codex_log *log, const cJSON *event);
/* For a token_count that the thread inherited: where its own spend starts from. */
void codex_note_total(struct codex_log *log, const cJSON *event);

/* codex_limits.c */
extern const struct plan_signs codex_plan;
