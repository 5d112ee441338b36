#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        ".qwen/projects/app/chats/11111111-1111-4111-8111-111111111111.jsonl",
        ".qwen/projects/app/chats/22222222-2222-4222-8222-222222222222.jsonl",
        ".qwen/projects/app/subagents/11111111-1111-4111-8111-111111111111/agent-a.jsonl",
        ".qwen/projects/app/subagents/11111111-1111-4111-8111-111111111111/agent-a.meta.json",
        NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
