/* The inside of the AgentLog adapter, for the files that make it up. */
#pragma once

#include "store/source/kit/discovery.h"
#include "store/source/kit/reading.h"

/* A unit's file is one record of a database or an export. Its text is a JSON object that says where:
 *   id       the record's
 *   trace    true for a row of `traces`, where the others are sessions
 *   offset   of its line in an export, and absent in a database
 *   commits  the hashes bound to it
 *   claude   the Claude Code session of which it is one reply */
enum agentlog_role {
    AGENTLOG_RECORD,
    AGENTLOG_DUPLICATE, /* of a session that its own client's log has: only what a person attached to it counts */
};

/* What is read of each table, besides the columns that tie rows together. No version has them all. */
#define AGENTLOG_SESSION_COLUMNS                                                                                       \
    "provider, model, source, workspace_path, git_repo_root, prompt, response, reasoning, formatted_transcript, "      \
    "reasoning_summary, transcript, affected_files, duration_ms, tags, note, token_usage"
#define AGENTLOG_TRACE_COLUMNS "parent_trace_id, task_goal, status, affected_files, updated_at, workspace_path"
#define AGENTLOG_SPAN_COLUMNS "actor_type, payload, created_at"
#define AGENTLOG_BINDING_COLUMNS "message, committed_at, author_name, author_email, changed_files"

/* agentlog_listing.c */
extern const char *const AGENTLOG_TABLES[];
container_lister agentlog_list_database, agentlog_list_export;
/* Passes over a file whose first record is no session. */
container_lister agentlog_list_possible_export;

/* agentlog_load.c: the record as an object in the shape of an export's line, or NULL. So a column's name is in camel
 * case and its JSON is decoded. A trace has its rows of `spans`, and each record its `bindings`: rows of
 * commit_bindings, with their `transcriptLength`. */
cJSON *agentlog_load(const char *path, const cJSON *place, struct error *err);

/* agentlog_record.c */
bool agentlog_read(struct reading *reading, struct error *err);
/* A `tokenUsage` object, in either spelling. */
void agentlog_record_usage(struct recorder *recorder, const cJSON *counts, const char *model, int64_t time_ms,
                           bool is_total);

/* agentlog_tools.c: an entry of a transcript, or a span's payload, that has a `toolName`. */
void agentlog_record_call(struct recorder *recorder, const cJSON *entry, int64_t time_ms);
/* Records as edited those that no call was seen to edit. */
void agentlog_record_affected_files(struct recorder *recorder, const cJSON *paths, int64_t time_ms);
