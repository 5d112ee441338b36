#include "tests/fuzz/harness.h"

#define FIRST ".copilot/session-state/11111111-1111-4111-8111-111111111111/"
#define SECOND ".copilot/session-state/22222222-2222-4222-8222-222222222222/"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        FIRST "events.jsonl", SECOND "events.jsonl", FIRST "workspace.yaml", ".copilot/session-store.db", NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
