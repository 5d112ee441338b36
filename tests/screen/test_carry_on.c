/* The plans in the Now view, and the key that hands a session off. */
#include "tests/screen/histories.h"
#include "tests/screen/screen.h"
#include "tests/store/live/recorded_states.h"

static void now_shows_the_plans(void **state)
{
    (void)state;
    enter_state(recorded_state("codex/turn-finished"));
    screen_start(80, 24);
    screen_keys("u");
    assert_contains(screen_row("5 hours"), "━━━━────── 42% used · resets 20:01");
    assert_contains(screen_row("18% used"), "just now");
}

static void the_key_starts_another_agent(void **state)
{
    (void)state;
    add_shop_repository();
    write_program("codex", "printf '%s' \"$2\" > \"$HOME/brief\"");
    const char *id = browse_three_sessions(80, 24);
    screen_keys("H");
    screen_wait("copilot, claude, codex");
    screen_keys("emacs<Enter>");
    screen_wait("'emacs' is not one of copilot, claude, codex");
    screen_keys("H<Enter>");
    screen_wait("the brief");
    screen_keys("Hcodex<Enter>");
    screen_wait("Handed off to Codex");
    assert_string_equal(read_file("brief"), daybook_ok("handoff", id));
}

static void a_note_follows_the_word_that_a_command_was_copied(void **state)
{
    (void)state;
    browse_three_sessions(160, 48);
    screen_keys("Y");
    screen_wait("copy the command. Not every terminal does. Note: ");
}

static void the_new_session_leads_back(void **state)
{
    (void)state;
    const char *id = add_session(LOG_CLAUDE, "acme/shop", 5, "Fix the flaky checkout", "It was the clock.");
    add_session(LOG_CODEX, "acme/shop", 1, daybook_ok("handoff", id), "Nothing is open.");
    screen_start(160, 48);
    screen_wait(format("Handed off from %.8s", id));
    screen_keys("<Enter>g<Enter>");
    screen_wait_gone("Handed off from");
    screen_wait("It was the clock.");
}

static void the_key_warns_of_a_session_at_work(void **state)
{
    (void)state;
    enter_state(recorded_state("codex/tool-running"));
    screen_start(80, 24);
    screen_keys("u");
    screen_wait("Starting it.");
    screen_keys("Hclaude");
    screen_wait("It is still working. Hand off to agent: claude");
    screen_keys("<Esc>");
    screen_wait_gone("still working");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(now_shows_the_plans),
        SCREEN_TEST(the_key_starts_another_agent),
        SCREEN_TEST(a_note_follows_the_word_that_a_command_was_copied),
        SCREEN_TEST(the_new_session_leads_back),
        SCREEN_TEST(the_key_warns_of_a_session_at_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
