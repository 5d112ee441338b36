#include "tests/fuzz/harness.h"

#define ROLLOUT ".codex/sessions/2026/12/25/rollout-2026-12-25T10-00-00-"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        ROLLOUT "11111111-1111-4111-8111-111111111111.jsonl",
        ROLLOUT "22222222-2222-4222-8222-222222222222.jsonl",
        ".codex/session_index.jsonl",
        NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
