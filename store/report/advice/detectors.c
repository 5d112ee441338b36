#include "store/report/advice/detectors.h"

const struct detector DETECTORS[] = {
    {ADVICE_TIPS, "repeated_correction", find_correction, advise_repeated_correction},
    {ADVICE_TIPS, "repeated_prompt", find_repeated_prompt, advise_repeated_prompt},
    {ADVICE_TIPS, "vague_prompt", find_vague_prompt, advise_vague_prompt},
    {ADVICE_TIPS, "failing_tool", find_failing_tool, advise_failing_tool},
    {ADVICE_TIPS, "abandoned_session", find_abandoned_session, advise_abandoned_session},
    {ADVICE_TIPS, "hot_file", find_hot_file, advise_hot_file},
    {ADVICE_TIPS, "unused_tool", find_unused_tool, advise_unused_tool},
    {ADVICE_TIPS, "unused_subagents", find_unused_subagents, advise_unused_subagents},

    {ADVICE_COST, "late_compaction", find_late_compaction, advise_late_compaction},
    {ADVICE_COST, "context_growth", find_context_growth, advise_context_growth},
    {ADVICE_COST, "inline_research", find_inline_research, advise_inline_research},
    {ADVICE_COST, "large_paste", find_large_paste, advise_large_paste},
    {ADVICE_COST, "large_output", find_large_output, advise_large_output},
    {ADVICE_COST, "repeated_read", find_repeated_read, advise_repeated_read},
    {ADVICE_COST, "tool_thrash", find_tool_thrash, advise_tool_thrash},
    {ADVICE_COST, "repeated_work", find_repeated_work, advise_repeated_work},
    {ADVICE_COST, "costly_model", find_costly_model, advise_costly_model},
    {ADVICE_COST, "cache_pause", find_cache_pause, advise_cache_pause},
    {ADVICE_COST, "cache_switch", find_cache_switch, advise_cache_switch},

    {ADVICE_IMPROVE, "correction", find_correction, advise_correction},
    {ADVICE_IMPROVE, "command_fix", find_command_fix, advise_command_fix},
    {ADVICE_IMPROVE, WORKING_COMMAND, find_working_command, advise_working_command},
    {0},
};
