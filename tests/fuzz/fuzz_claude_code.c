#include "tests/fuzz/harness.h"

#define FIRST ".claude/projects/-src-shop/11111111-1111-4111-8111-111111111111"
#define SECOND ".claude/projects/-src-shop/22222222-2222-4222-8222-222222222222"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        FIRST ".jsonl",
        SECOND ".jsonl",
        FIRST "/subagents/agent-a1.jsonl",
        FIRST "/subagents/agent-a1.meta.json",
        FIRST "/subagents/model-calls/calls.jsonl.record",
        FIRST "/custom-title.json",
        NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
