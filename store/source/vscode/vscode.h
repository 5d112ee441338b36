/* Copilot Chat in VS Code. Up to four files tell of one chat, and none tells all. They are read from the best down:
 * the chat file, the transcript, the debug log, the store. Each adds only the turns that come after those so far. */
#pragma once

#include "store/source/kit/client_command.h"
#include "store/source/kit/discovery.h"
#include "store/source/kit/reading.h"

enum vscode_role {
    VSCODE_CHAT_CHANGES, /* chatSessions/<id>.jsonl */
    VSCODE_CHAT,         /* chatSessions/<id>.json */
    VSCODE_TRANSCRIPT,
    VSCODE_DEBUG_LOG,
    VSCODE_SUBAGENT_LOG, /* in place of a debug log. Its text is the parent's id, a slash and the subagent's name */
    VSCODE_ERRAND_LOG,   /* of making a title or the like: only its usage counts */
    VSCODE_STORE,
    VSCODE_WORKSPACE,
};

struct vscode_merge {
    struct reading *reading;
    const struct history *stored;
    /* The latest prompt so far, also if it was undone, and when its turn ended. */
    char *last_opening;
    int64_t known_until_ms;
    bool adding;      /* the file being read has come to turns that are news */
    bool has_log;     /* so subagents are sessions of their own */
    bool has_any_log; /* a subagent's or an errand's too */
    /* The debug logs' usage. It waits for the turns that it is placed in. */
    struct history logged;
    int64_t logged_from_ms, logged_until_ms;
};

/* The line of the log that added a request, and the number of the first that it added. */
struct vscode_origin {
    int64_t offset, first;
};

struct vscode_chat {
    cJSON *object;
    bool is_from_changes;
    cJSON *undone;                      /* an array of the requests that no longer stand */
    int64_t settled;                    /* requests that earlier reads recorded for good, and that `object` lacks */
    LIST(struct vscode_origin) origins; /* by a request's number, as far as they are known */
    int64_t first_savepoint;            /* the first of the object's requests before which one may be set */
};

/* Where the last read left the log. */
struct vscode_progress {
    int64_t requests;            /* how many it saw */
    struct vscode_origin origin; /* of the first that is not settled */
    cJSON *undone;               /* to be freed */
};

void vscode_discover(struct discovery *discovery);
void vscode_resume(struct client_command *command);
/* VS Code copies a chat to the new workspace when a folder is added, and carries on with the copy. */
const struct unit_file *vscode_newest_file(const struct unit *unit, enum vscode_role role);

/* Takes each prompt of a file in order. True from the first that no better file had. */
bool vscode_is_news(struct vscode_merge *merge, int64_t time_ms, const char *prompt);
void vscode_note_prompt(struct vscode_merge *merge, int64_t time_ms, const char *prompt);

/* Fills in the chat. A resumed read gets the requests from the savepoint on, and starts over if others changed. */
bool vscode_replay_changes(struct vscode_merge *merge, const char *path, struct vscode_chat *chat, struct error *err);
/* Before the request of this number is recorded. */
void vscode_set_savepoint(const struct vscode_merge *merge, const struct vscode_chat *chat, int64_t request);
/* At the end, for the case that no savepoint holds. */
void vscode_keep_progress(const struct vscode_merge *merge, const struct vscode_chat *chat);
/* True for a resumed read that redoes nothing, if no side file was written to. */
bool vscode_can_skip_sides(struct reading *reading);
/* Notes what the transcript and the store say now. False if they do not begin with what they said to the last read. */
bool vscode_sides_only_grew(struct reading *reading, const struct history *stored);
/* False if the read must start over. */
bool vscode_recall_progress(struct vscode_merge *merge, struct vscode_chat *chat, struct vscode_progress *out);

void vscode_record_chat(struct vscode_merge *merge, const struct vscode_chat *chat);
/* After the debug logs: the chat's own, rougher counts, for the requests that they do not cover. */
void vscode_record_chat_usage(struct vscode_merge *merge, const struct vscode_chat *chat);
void vscode_record_response(struct vscode_merge *merge, const cJSON *request);
bool vscode_read_debug_log(struct vscode_merge *merge, const struct unit_file *file, struct error *err);
