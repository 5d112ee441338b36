#include "store/demo/demo.h"

bool demo_write(const char *home, int64_t now_ms, struct error *err)
{
    (void)home, (void)now_ms;
    return error_set(err, ERROR_FAILED, "the demo is not built yet");
}
