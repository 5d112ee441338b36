#include "tests/fuzz/harness.h"

#define STORAGE ".local/share/opencode/storage/"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const PATHS[] = {
        STORAGE "part/m2/p1.json",           STORAGE "part/m2/p2.json",
        STORAGE "part/m1/p1.json",           STORAGE "message/s/m1.json",
        STORAGE "message/s/m2.json",         STORAGE "session/p/s.json",
        ".local/share/opencode/opencode.db", NULL,
    };
    return fuzz_agent_files(PATHS, data, size);
}
