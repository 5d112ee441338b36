/* Running agents in the browser, on the states that the real clients were recorded in. */
#include "tests/screen/histories.h"
#include "tests/screen/screen.h"
#include "tests/store/live/recorded_states.h"

#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <poll.h>
#include <string.h>

#define CLAUDE_ID "a59794a0-28ef-4566-a52b-d19c5e229e7f"
#define CLAUDE_LOG ".claude/projects/-home-dev-src-shop/" CLAUDE_ID ".jsonl"
#define TITLE_START "\033]2;"

static void add(const char *name)
{
    add_state(recorded_state(name));
}

static void browse(void)
{
    screen_start(80, 24);
}

static void add_three_running(void)
{
    add("claude-code/plan-approval");
    add("copilot-cli/rate-limited");
    add("codex/tool-running");
}

/* Those that do not end a title. */
static int bells(void)
{
    int count = 0;
    for (const char *at = screen_output(); *at; at++)
        count += (*at == '\a') - text_starts_with(at, TITLE_START);
    return count;
}

static const char *once_written(const char *path, const char *text)
{
    for (int tries = 0; tries < 3000 && !(file_exists(home_path(path)) && strstr(read_file(path), text)); tries++)
        poll(NULL, 0, 10);
    assert_contains(read_file(path), text);
    return read_file(path);
}

static void the_now_view(void **state)
{
    (void)state;
    add_three_running();
    browse();
    screen_keys("u");
    screen_wait("Starting it.");
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now          1 waiting · 1 working\n"
        "╭ Now ─────────────────────────────────────────────────────────────────────────╮\n"
        "│▌◆ question 2m     Shop upkeep                                    claude · %2 │\n"
        "│▌  shop · main                                         ~$0.01 · context 16.7K │\n"
        "│▌  ▸ Approve the plan?                                                        │\n"
        "│                                                                              │\n"
        "│ ⊘ limited 1m      Say hello                                     copilot · %4 │\n"
        "│   shop · main                                                                │\n"
        "│   You: Once more                                                             │\n"
        "│   ▸ until 19:59: 429 Too many requests.                                      │\n"
        "│                                                                              │\n"
        "│ ● working 5s      Run the benchmark                               codex · %0 │\n"
        "│   shop · main                        ~$0.06 · context ──────────  4% of 258K │\n"
        "│   Starting it.                                                               │\n"
        "│   ▸ ./bench.sh                                                               │\n"
        "│                                                                              │\n"
        "│ Plans                                                                        │\n"
        "│ claude   last 5 hours  ~$0.01 spent                                 just now │\n"
        "│ Claude Code's shares need its status line: see `daybook setup`.              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "╰──────────────────────────────────────────────────────────────────────────────╯\n"
        " r go there  Enter read  d diff  H hand off  y copy id  b browse  ? help  q quit\n");
}

static void an_unmoved_cursor_goes_to_agents_that_are_found_later(void **state)
{
    (void)state;
    reboot_machine();
    add_three_sessions();
    browse();
    screen_wait_selected("Fix the flaky checkout");
    add_three_running();
    screen_wait_order("◆ question", "▾ acme/shop");
    screen_wait_gone("The retry loop never reset.");
}

static void running_sessions_are_pinned_and_counted_in_every_view(void **state)
{
    (void)state;
    add_three_running();
    add_three_sessions();
    browse();
    screen_wait("  Running  ");
    screen_wait_order("◆ question", "⊘ limited");
    screen_wait_order("⊘ limited", "● working");
    screen_wait_order("● working", "▾ acme/shop");
    screen_keys("g]");
    screen_wait_selected("Fix the flaky checkout");
    screen_keys("c");
    screen_wait_gone("  Running  ");
    screen_wait("1 waiting · 1 working");

    reboot_machine();
    screen_wait_gone("waiting");
    screen_keys("u");
    screen_wait("Running at a crash or reboot");
    screen_wait("No agent is running.");
}

static void an_earlier_turns_reply_is_not_shown_beside_a_question(void **state)
{
    (void)state;
    add("claude-code/question");
    browse();
    screen_keys("u");
    screen_wait("You: Pick a database");
    assert_lacks(screen_text(), "Removing it.");
}

static void the_turns_pane_says_what_a_subagent_asks_for(void **state)
{
    (void)state;
    add("claude-code/subagent-permission");
    browse();
    screen_wait("◆ permission: rm bench.sh");
}

static void the_footer_says_what_r_will_do(void **state)
{
    (void)state;
    add("claude-code/permission");
    browse();
    screen_wait("u now  r go there");
    screen_keys("u");
    screen_wait(" r go there  Enter read");
    reboot_machine();
    screen_wait("Running at a crash or reboot");
    screen_wait(" r resume  Enter read");
}

static void a_client_that_starts_later_is_seen(void **state)
{
    (void)state;
    reboot_machine();
    browse();
    screen_keys("u");
    screen_wait("No agent is running.");
    add("claude-code/idle-start");
    screen_wait("▌○ idle");
    screen_wait("(no prompt yet)");
}

static void a_cursor_that_was_not_moved_goes_to_whoever_starts(void **state)
{
    (void)state;
    add("claude-code/permission");
    browse();
    screen_keys("u");
    screen_wait("▌◆ permission");
    reboot_machine();
    screen_wait(" r resume  Enter read");
    add("codex/tool-running");
    screen_wait("▌● working");
}

static void a_client_that_gives_no_sign_is_only_called_active(void **state)
{
    (void)state;
    const cJSON *recorded = recorded_state("claude-code/permission");
    cJSON_AddStringToObject(json_object(recorded, "machine"), "pid_namespace", "pid:[1]");
    enter_state(recorded);
    setenv("DAYBOOK_NOW", time_iso(json_int(recorded, "time", 0) + MINUTE_MS).text, 1);
    browse();
    screen_wait("active 1m ago");
    assert_lacks(screen_text(), "waiting");
    screen_keys("u");
    screen_wait("May be running");
    screen_wait("active 1m ago");
}

static void the_turns_follow_until_the_cursor_leaves_the_end(void **state)
{
    (void)state;
    add("claude-code/question");
    browse();
    assert_contains(screen_row("AskUserQuestion"), " pending");
    screen_wait("turn 3 of 3");
    const char *prompt = "{'type':'user','uuid':'%s','sessionId':'" CLAUDE_ID
                         "','timestamp':'2026-12-25T17:58:02Z',"
                         "'message':{'role':'user','content':'Go on'}}\n";
    append_file(CLAUDE_LOG, quoted(format(prompt, "a")));
    screen_wait("turn 4 of 4");
    screen_keys("<Enter>g");
    screen_wait("turn 1 of 4");
    append_file(CLAUDE_LOG, quoted(format(prompt, "b")));
    screen_wait("turn 1 of 5");
}

static void a_wait_is_told_once_and_history_stays_data(void **state)
{
    (void)state;
    write_file(".config/daybook/config.ini",
               "[notify]\ndesktop = yes\ncommand = echo \"$DAYBOOK_EVENT $DAYBOOK_STATE $DAYBOOK_DETAIL\" >> ~/told\n");
    write_program("notify-send", "printf '%s\\n' \"$@\" >> ~/desktop");
    write_file("README.md", "");
    add("claude-code/turn-finished");
    browse();
    screen_wait("○ idle");
    assert_int_equal(bells(), 0);

    add("claude-code/permission");
    screen_wait("◆ permission");
    assert_contains(screen_output(), TITLE_START "1 waiting - daybook\a");
    once_written("told", "\n");
    once_written("desktop", "Claude Code needs your permission\nShop upkeep");

    add("claude-code/approved-running");
    screen_wait("● working");
    assert_int_equal(bells(), 1);
    assert_true(text_starts_with(read_file("told"), "waiting permission"));
    assert_true(file_exists(home_path("README.md")));
    assert_string_equal(strchr(read_file("told"), '\n'), "\n");
    assert_contains(screen_output(), "\033[23;2t");
}

static void finish_a_turn(int64_t after_ms)
{
    const cJSON *working = recorded_state("claude-code/tool-running");
    add_state(working);
    setenv("DAYBOOK_NOW", time_iso(json_int(working, "time", 0) + after_ms).text, 1);
    browse();
    screen_wait("● working");
    add("claude-code/turn-finished");
    screen_wait("○ idle");
}

static void the_end_of_a_long_turn_is_told(void **state)
{
    (void)state;
    finish_a_turn(2 * MINUTE_MS);
    assert_int_equal(bells(), 1);
    assert_contains(screen_output(), TITLE_START "1 finished - daybook\a");
}

static void the_end_of_a_short_turn_is_not(void **state)
{
    (void)state;
    finish_a_turn(0);
    assert_int_equal(bells(), 0);
}

static void the_config_silences_it(void **state)
{
    (void)state;
    write_file(".config/daybook/config.ini", "[notify]\nbell = off\ntitle = off\n");
    finish_a_turn(2 * MINUTE_MS);
    assert_int_equal(bells(), 0);
    assert_lacks(screen_output(), TITLE_START);
}

static const char *run_in_a_pane(void)
{
    const cJSON *recorded = recorded_state("claude-code/permission");
    cJSON *process, *processes = json_array(recorded, "machine.processes");
    cJSON_ArrayForEach (process, processes)
        cJSON_AddStringToObject(json_object(process, "variables"), "TMUX", home_path("socket,12,0"));
    add_state(recorded);
    write_program("tmux", "echo \"$@\" >> ~/tmux");
    write_program("claude", "echo \"$@\" >> ~/claude");
    return home_path("socket,12,1");
}

static void r_switches_to_the_pane(void **state)
{
    (void)state;
    setenv("TMUX", run_in_a_pane(), 1);
    browse();
    screen_wait_selected("◆ permission");
    screen_keys("r");
    screen_wait("Switched to tmux pane %0");
    daybook_ok("resume", CLAUDE_ID);
    assert_string_equal(read_file("tmux"), "switch-client -t %0\nswitch-client -t %0\n");
    assert_false(file_exists(home_path("claude")));
}

static void outside_tmux_it_asks_before_a_second_client(void **state)
{
    (void)state;
    run_in_a_pane();
    struct run refused = daybook("resume", CLAUDE_ID);
    assert_int_equal(refused.status, 1);
    assert_contains(refused.errors, "running in tmux pane %0 (pid 15)");
    browse();
    screen_keys("u");
    screen_wait("▌◆ permission");
    screen_keys("r");
    screen_wait("running in tmux pane %0 (pid 15)");
    screen_keys("n");
    screen_wait_gone("(y/n)");
    assert_false(file_exists(home_path("claude")));
    assert_false(file_exists(home_path("tmux")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_now_view),
        SCREEN_TEST(an_unmoved_cursor_goes_to_agents_that_are_found_later),
        SCREEN_TEST(running_sessions_are_pinned_and_counted_in_every_view),
        SCREEN_TEST(an_earlier_turns_reply_is_not_shown_beside_a_question),
        SCREEN_TEST(the_turns_pane_says_what_a_subagent_asks_for),
        SCREEN_TEST(the_footer_says_what_r_will_do),
        SCREEN_TEST(a_client_that_starts_later_is_seen),
        SCREEN_TEST(a_cursor_that_was_not_moved_goes_to_whoever_starts),
        SCREEN_TEST(a_client_that_gives_no_sign_is_only_called_active),
        SCREEN_TEST(the_turns_follow_until_the_cursor_leaves_the_end),
        SCREEN_TEST(a_wait_is_told_once_and_history_stays_data),
        SCREEN_TEST(the_end_of_a_long_turn_is_told),
        SCREEN_TEST(the_end_of_a_short_turn_is_not),
        SCREEN_TEST(the_config_silences_it),
        SCREEN_TEST(r_switches_to_the_pane),
        SCREEN_TEST(outside_tmux_it_asks_before_a_second_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
