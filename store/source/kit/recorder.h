/* Turns an adapter's events into records. All that is alike for every client happens here: numbering turns, joining
 * replies, pairing calls with results, cutting bulk, finding refs, and not counting a repeat twice.
 *
 * Every text is borrowed for the call and may be NULL. The result does not depend on where a read stopped and carried
 * on. */
#pragma once

#include "store/record/history.h"
#include "store/util/json.h"

struct recorder;

/* The session so far. Change its text through recorder_set, or assign NULL or a literal. */
NEVER_NULL struct session *recorder_session(struct recorder *recorder);
/* Sets a text field of the session, unless `value` is empty. Folders and remotes may come in any spelling. */
void recorder_set(struct recorder *recorder, const char **field, const char *value);
/* The same, unless the field is set already. */
void recorder_set_once(struct recorder *recorder, const char **field, const char *value);
/* Something ran in this folder, so an exclusion of it holds for the session. A call's folder is noted for you. */
void recorder_visit(struct recorder *recorder, const char *folder);
/* The same, and the first such folder is the session's `cwd`. */
void recorder_work_in(struct recorder *recorder, const char *folder);
/* The client is now in this folder, as after /cd. The session keeps the first as its `cwd`, and resumes in the last. */
void recorder_move(struct recorder *recorder, const char *folder);
/* Takes the parent from a subagent's id of the form PARENT:AGENT. False for any other id. */
bool recorder_take_parent(struct recorder *recorder, const char *id);
/* Widens the session's span of time. Prompts, replies, calls, results and usage do so themselves. */
void recorder_time(struct recorder *recorder, int64_t time_ms);
int recorder_turn_count(const struct recorder *recorder);
enum detail recorder_detail(const struct recorder *recorder);

/* False if this log had a record of this id before: clients append whole blocks again. True for NULL. */
bool recorder_first_sight(struct recorder *recorder, const char *uid);
/* For formats whose forks copy messages under the same ids. False if the message belongs to another session, and is
 * to be skipped. True for NULL. */
bool recorder_claim(struct recorder *recorder, const char *uid, int64_t time_ms);

/* Starts a turn. Where the log is a tree, `follows` is the id of the record before the prompt: a second prompt that
 * follows the same one rewinds the first. */
void recorder_prompt(struct recorder *recorder, int64_t time_ms, const char *text, const char *follows);
/* Adds a paragraph to the turn's reply, and takes the turn as done until a call follows. */
void recorder_reply(struct recorder *recorder, int64_t time_ms, const char *text);
void recorder_thought(struct recorder *recorder, const char *text);
/* TURN_ABORTED also marks the turn's calls that have no result yet as interrupted. */
void recorder_outcome(struct recorder *recorder, int64_t time_ms, enum turn_outcome outcome, const char *error);
/* Keeps only the first `kept` turns. */
void recorder_rewind(struct recorder *recorder, int kept);
/* A rewind that names no turn: drops the one whose prompt was given this `follows`, and all after it. */
void recorder_rewind_to(struct recorder *recorder, const char *follows);
/* For a client that deletes rewound turns from its log and then says so: they are not lost, for the archive to save. */
void recorder_note_erased_turns(struct recorder *recorder, int64_t time_ms);
/* The same for one turn that began then, and that the adapter leaves out because the log takes it back. */
void recorder_note_undone_turn(struct recorder *recorder, int64_t time_ms);

struct call_start {
    const char *id, *name;
    enum call_kind kind;
    const char *subject;
    const cJSON *arguments;     /* or… */
    const char *arguments_text; /* …JSON as text; anything else is stored as a JSON string */
    const char *agent;
    bool by_user;
    int64_t time_ms;
    const char *folder; /* where a shell command starts, if not in the session's cwd */
};

struct call_result {
    const char *id;
    enum call_status status; /* a non-zero exit_code makes CALL_OK a failure */
    int exit_code;
    const char *output;
    int64_t time_ms;
};

/* A start whose id is still open is ignored, as is a result whose id is not. NULL is an id like any other. */
void recorder_call(struct recorder *recorder, const struct call_start *start);
void recorder_result(struct recorder *recorder, const struct call_result *result);
/* The call while it has no result, else NULL. */
const struct call *recorder_open_call(struct recorder *recorder, const char *id);

/* What the user said to an open call: the answer to its question, or the words typed on refusing it. Only the user's
 * own words, without the client's around them. A second answer adds a line. */
void recorder_call_answer(struct recorder *recorder, const char *id, const char *words);
/* Makes an open call a CALL_PLAN with this subject. See checklist.h. */
void recorder_call_shows_plan(struct recorder *recorder, const char *id, const char *checklist);

/* What an open call does to files. It counts if the call succeeds. Paths may be relative to the cwd, or URIs.
 * What a CALL_SHELL changed, and the files of a commit that it made, are inferred without being told. */
void recorder_call_touches(struct recorder *recorder, const char *id, const char *path, enum touch_kind kind,
                           const char *diff);
/* With `before` NULL, the file is created. */
void recorder_call_edits(struct recorder *recorder, const char *id, const char *path, const char *before,
                         const char *after);

/* For a client whose result has a better diff than its arguments gave. With `path` NULL, only for a call that touches
 * one file. */
void recorder_call_corrects_diff(struct recorder *recorder, const char *id, const char *path, const char *diff);

/* For what a client lists apart from its calls. `turn` may be NO_TURN, and `call` is ignored. */
void recorder_touch(struct recorder *recorder, const struct touch *touch);
void recorder_ref(struct recorder *recorder, const struct ref *ref);
/* The last turn that began by then, or NO_TURN. */
int recorder_turn_at(const struct recorder *recorder, int64_t time_ms);
/* Numbers it, and puts it in the current turn, or by its time where that is earlier. */
void recorder_checkpoint(struct recorder *recorder, const struct checkpoint *checkpoint);
/* Numbers it and places it likewise; `requests` 0 is 1. Of records with one `uid`, the one with most output counts. */
void recorder_usage(struct recorder *recorder, const char *uid, const struct usage *usage);
/* A NULL session_id is this session. */
void recorder_mark(struct recorder *recorder, const struct mark *mark);
/* For a source that holds finished records: takes over `whole` in place of all events. */
void recorder_adopt(struct recorder *recorder, struct history *whole);
