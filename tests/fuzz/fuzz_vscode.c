#include "tests/fuzz/harness.h"

#define ID "11111111-1111-4111-8111-111111111111"
#define WORKSPACE ".config/Code/User/workspaceStorage/a1/"
#define DEBUG_LOGS WORKSPACE "GitHub.copilot-chat/debug-logs/" ID

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        WORKSPACE "chatSessions/" ID ".jsonl",
        WORKSPACE "chatSessions/" ID ".json",
        WORKSPACE "GitHub.copilot-chat/transcripts/" ID ".jsonl",
        DEBUG_LOGS "/main.jsonl",
        DEBUG_LOGS "/runSubagent-Explore-b2.jsonl",
        DEBUG_LOGS "/title-c3.jsonl",
        WORKSPACE "workspace.json",
        ".config/Code/User/globalStorage/github.copilot-chat/session-store.db",
        NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
