#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        ".pi/agent/sessions/--app--/2026_11111111-1111-4111-8111-111111111111.jsonl",
        ".pi/agent/sessions/--app--/2026_22222222-2222-4222-8222-222222222222.jsonl",
        NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
