/* The inside of the Claude Code adapter, for the files that make it up. */
#pragma once

#include "store/source/kit/reading.h"

enum claude_role {
    CLAUDE_LOG,
    CLAUDE_TITLE,       /* custom-title.json */
    CLAUDE_AGENT_META,  /* a subagent's type and description */
    CLAUDE_MODEL_CALLS, /* requests outside the conversation, such as for compaction */
    CLAUDE_SUBAGENTS,   /* their folder, which only tells that there are some */
};

struct side_request {
    const char *id;
    struct usage usage;
};

struct claude_log {
    struct reading *reading;
    struct recorder *recorder;
    bool is_subagent;
    struct buf text, scratch;
    cJSON *intended_diffs; /* by call id, for results that describe no change themselves */

    struct arena arena;
    LIST(struct side_request) side_requests;
    size_t next_side_request;
    const char *side_model;

    /* The line being read. */
    const cJSON *line;
    int64_t time_ms;
    bool on_sidechain; /* it is a subagent's, in its parent's log */
};

/* claude_code_log.c */
bool claude_read(struct reading *reading, struct error *err);
/* False if the line is a copy of another session's. */
bool claude_owns(struct claude_log *log, const char *uid);

/* claude_code_prompts.c */
void claude_read_user_text(struct claude_log *log, const cJSON *content);
void claude_read_queued_prompt(struct claude_log *log);
void claude_read_summary(struct claude_log *log, const cJSON *content);
/* Call it for each line that the model wrote, before anything else is made of that. */
void claude_note_answer(struct claude_log *log);
void claude_reply(struct claude_log *log, const char *text);
/* These two take what the client wrote by itself: in the user's role, and as a line of the type "system". */
void claude_read_meta_text(struct claude_log *log, const cJSON *content);
void claude_read_local_command(struct claude_log *log);
bool claude_is_hook_feedback(const char *text);

/* claude_code_answers.c */
void claude_read_answer(struct claude_log *log, const struct call *call, const cJSON *block,
                        const struct call_result *result);

/* claude_code_tasks.c. For a call that succeeded, before its result is recorded. */
void claude_read_task_result(struct claude_log *log, const struct call *call, const char *output);

/* claude_code_life.c */
void claude_look(struct life_look *look, const char *root);

/* claude_code_tools.c */
/* Of a tool_use block; see tool_subject. */
const char *claude_tool_subject(const cJSON *block, struct buf *scratch);
void claude_read_tool_use(struct claude_log *log, const cJSON *block);
void claude_read_tool_result(struct claude_log *log, const cJSON *block);

/* claude_code_usage.c */
void claude_load_side_requests(struct claude_log *log);
/* Records those that were made by the time of the line, so that each falls in its turn. */
void claude_count_side_requests(struct claude_log *log);
void claude_count_response(struct claude_log *log, const cJSON *message);
void claude_count_web_searches(struct claude_log *log, const cJSON *details);
void claude_read_cost_state(struct claude_log *log);

/* claude_code_limits.c */
extern const struct plan_signs claude_plan;
