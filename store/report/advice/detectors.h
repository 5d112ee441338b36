/* The halves of each detector, for the table in detectors.c. docs/tips.md gives their rules. */
#pragma once

#include "store/report/advice/survey.h"

/* Its advice is no proposal: a new instructions file starts with it. */
#define WORKING_COMMAND "working_command"

typedef void finder(struct survey *survey);
typedef bool adviser(struct survey *survey, struct group *group, struct advice *out);

/* cost_context.c */
finder find_late_compaction, find_context_growth, find_inline_research;
adviser advise_late_compaction, advise_context_growth, advise_inline_research;
/* cost_bulk.c */
finder find_large_paste, find_large_output, find_repeated_read;
adviser advise_large_paste, advise_large_output, advise_repeated_read;
/* cost_repeats.c */
finder find_tool_thrash, find_repeated_work;
adviser advise_tool_thrash, advise_repeated_work;
/* cost_rates.c */
finder find_costly_model, find_cache_pause, find_cache_switch;
adviser advise_costly_model, advise_cache_pause, advise_cache_switch;
/* tips_prompts.c */
finder find_vague_prompt, find_repeated_prompt;
adviser advise_vague_prompt, advise_repeated_prompt, advise_repeated_correction;
/* tips_work.c */
finder find_abandoned_session, find_hot_file;
adviser advise_abandoned_session, advise_hot_file;
/* tips_tools.c */
finder find_failing_tool, find_unused_tool, find_unused_subagents;
adviser advise_failing_tool, advise_unused_tool, advise_unused_subagents;
/* lessons.c */
finder find_correction, find_command_fix, find_working_command;
adviser advise_correction, advise_command_fix, advise_working_command;
/* The finding whose line to propose: one that also names what not to use, then the shortest, then the oldest. */
const struct finding *clearest_lesson(const struct group *group);
