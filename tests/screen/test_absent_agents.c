/* Agents that are not installed, and those that daybook cannot read. */
#include "tests/screen/screen.h"

static void an_agent_that_is_not_installed_takes_no_room(void **state)
{
    (void)state;
    home_add_sample("opencode-v2");
    write_file(".config/daybook/config.ini", "[sources]\ncodex = ~/misspelt\n");
    screen_start(80, 24);
    screen_wait("Log retention");
    screen_keys("a");
    screen_wait("Showing OpenCode");
    screen_keys("a");
    screen_wait("Showing every agent");
    screen_keys("!");
    screen_wait("~/.local/share/opencode");
    screen_wait("~/misspelt");
    assert_lacks(screen_text(), "copilot");
    const char *report = daybook_ok("doctor");
    assert_lacks(report, home_path(".copilot"));
    assert_contains(report, home_path("misspelt"));
    assert_contains(daybook_ok("doctor", "--json"), home_path(".copilot"));
}

static void doctor_names_the_folders_that_it_cannot_read(void **state)
{
    (void)state;
    assert_lacks(daybook_ok("doctor"), "cannot read these yet");
    write_file(".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks/1/ui_messages.json", "[]");
    write_file("Library/Application Support/Cursor/User/globalStorage/state.vscdb", "");
    const char *report = daybook_ok("doctor");
    assert_contains(report,
                    format("Cline          %s\n", home_path(".config/Code/User/globalStorage/saoudrizwan.claude-dev")));
    assert_contains(report, format("Cursor editor  %s\n", home_path("Library/Application Support/Cursor/User")));
    assert_contains(daybook_ok("doctor", "--json"), "\"unread\":[{\"agent\":\"Cline\",");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(an_agent_that_is_not_installed_takes_no_room),
        HOME_TEST(doctor_names_the_folders_that_it_cannot_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
