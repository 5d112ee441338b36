#include "tests/support/support.h"

#include "store/record/history.h"

#include <string.h>

static void short_ids_tell_sibling_subagents_apart(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"e43c97b8-75c6-4df2-b33a-f6b7c920921f:a35c2c71543f1cd37", "e43c97b8:a35c2c71"},
        {"e43c97b8-75c6:d88b213c-84e1-427d-bb5e-3859c1011087", "e43c97b8:d88b213c"},
        {"e43c97b8-75c6:Explore-call_2b46c66cc9f6e875", "e43c97b8:Explore-call_2b46c6"},
        {"agent-a1b2c3d4", "agent-a1b2c3d"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(session_short_id(CASES[i][0], test_arena()), CASES[i][1]);
}

static size_t column_of(const char *text, const char *id, const char *word)
{
    const char *line = strstr(text, id);
    assert_non_null(line);
    return (size_t)(strstr(line, word) - line);
}

static void subagents_are_marked_and_keep_the_columns(void **state)
{
    (void)state;
    home_add_sample("claude-code");
    const char *listed = daybook_ok("sessions", "--all");
    assert_int_equal(column_of(listed, "e43c97b8:a35c2c71 ", "claude"), column_of(listed, "e43c97b8 ", "claude"));
    assert_contains(listed, "↳ Write doc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(short_ids_tell_sibling_subagents_apart),
        HOME_TEST(subagents_are_marked_and_keep_the_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
