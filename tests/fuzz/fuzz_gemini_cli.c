#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        ".gemini/tmp/app/chats/session-11111111.jsonl",
        ".gemini/tmp/app/chats/11111111-1111-4111-8111-111111111111/subagent.jsonl",
        ".gemini/tmp/app/chats/session-11111111.json",
        ".gemini/tmp/app/.project_root",
        NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
