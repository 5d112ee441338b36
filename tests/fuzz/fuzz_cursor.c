#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        ".cursor/projects/src-app/agent-transcripts/one/one.jsonl",
        ".cursor/projects/src-app/agent-transcripts/two.txt",
        ".cursor/chats/0a/one/meta.json",
        ".cursor/chats/0a/one/store.db",
        NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
