#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        ".agentlog/export.jsonl",
        ".agentlog/agentlog.db",
        NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
