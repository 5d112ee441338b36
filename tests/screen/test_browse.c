#include "tests/screen/screen.h"

static void says_where_it_looked_when_there_is_no_history(void **state)
{
    (void)state;
    screen_start(80, 24);
    screen_wait("No history found yet");
    screen_wait("daybook --demo");
    screen_wait("~/.copilot");
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCREEN_TEST(says_where_it_looked_when_there_is_no_history)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
