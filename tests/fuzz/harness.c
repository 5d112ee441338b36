#include "tests/fuzz/harness.h"

#include "tests/support/exchange_support.h"

#include <string.h>

void fuzz_enter_home(void)
{
    assert_int_equal(home_setup(NULL), 0);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    setenv("PATH", home_path("bin"), 1);
}

void fuzz_leave_home(void)
{
    home_teardown(NULL);
}

const struct settings *fuzz_lasting_home(void)
{
    static const struct settings *settings;
    if (settings)
        return settings;
    fuzz_enter_home();
    atexit(fuzz_leave_home);
    write_editing_session(LOG_COPILOT, "a1", "shop", "Fix withRetryPolicy in src/a.c, as #42 asks");
    write_editing_session(LOG_CLAUDE, "b2", "shop", "Why does the C++ build fail? 登录失败 at the café 🙂");
    write_editing_session(LOG_CODEX, "c3", "infra", "Raise retry_count; the token is " FAKE_TOKEN);
    refresh();
    return settings = test_settings();
}

struct bytes fuzz_next_part(struct bytes *rest)
{
    const char *end = rest->length ? memchr(rest->data, PART_SEPARATOR, rest->length) : NULL;
    struct bytes part = {rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = end ? (struct bytes){end + 1, rest->length - part.length - 1} : (struct bytes){"", 0};
    return part;
}

char *fuzz_next_text(struct bytes *rest)
{
    struct bytes part = fuzz_next_part(rest);
    return xstrndup(part.data, part.length);
}
