/* `daybook status` on the states that the real clients were recorded in. */
#include "tests/store/live/recorded_states.h"

#include "store/live/roll_call.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"
#include "tests/support/checkout.h"

#include <string.h>

/* Claude Code leaves no sign of backing off after HTTP 429. */
#define BLIND_SPOT "claude-code/retrying"

static const cJSON *row_of(const cJSON *recorded)
{
    const cJSON *row, *rows = daybook_json("status", "--json");
    cJSON_ArrayForEach (row, rows)
        if (json_is(row, "session_id", json_text(recorded, "session")))
            return row;
    return NULL;
}

static const cJSON *status_in(const char *name)
{
    const cJSON *recorded = recorded_state(name);
    enter_state(recorded);
    return row_of(recorded);
}

static void forget_titles(const cJSON *recorded)
{
    cJSON *process, *processes = json_array(recorded, "machine.processes");
    cJSON_ArrayForEach (process, processes)
        cJSON_DeleteItemFromObject(process, "pane_title");
}

static void replay(bool with_titles)
{
    struct buf wrong = {0};
    const cJSON *recorded, *states = recorded_states();
    assert_int_equal(cJSON_GetArraySize(states), 82);
    cJSON_ArrayForEach (recorded, states) {
        const char *name = json_text(recorded, "name");
        if (!with_titles && !text_starts_with(name, "codex"))
            continue;
        if (!with_titles)
            forget_titles(recorded);
        enter_state(recorded);
        const cJSON *row = row_of(recorded);
        const char *state = row ? json_text(row, "state") : "gone";
        if (!text_equal(state, text_equal(name, BLIND_SPOT) ? "working" : json_text(recorded, "state")))
            buf_printf(&wrong, "%s reads as %s\n", name, state);
        if (row && !text_equal(json_text(row, "pane"), strstr(name, "ui-killed") ? NULL : json_text(recorded, "pane")))
            buf_printf(&wrong, "%s is not in pane %s\n", name, text_or(json_text(row, "pane"), "none"));
    }
    assert_string_equal(arena_take(test_arena(), &wrong), "");
}

static void every_recorded_state_and_pane_is_told(void **state)
{
    (void)state;
    replay(true);
}

static void codex_is_told_without_the_panes_title_too(void **state)
{
    (void)state;
    replay(false);
}

static void each_state_says_what_it_is_about(void **state)
{
    (void)state;
    static const char *const DETAILS[][2] = {
        {"claude-code/permission", "rm README.md; ./bench.sh"},
        {"claude-code/subagent-permission", "rm bench.sh"},
        {"claude-code/question", "Which database?"},
        {"claude-code/tool-running", "./bench.sh"},
        {"claude-code/thinking", NULL},
        {"copilot-cli/permission", "rm README.md; ./bench.sh"},
        {"copilot-cli/question", "Which database?"},
        {"copilot-cli/plan-approval", "Move the data to SQLite."},
        {"copilot-cli/tool-running", "./bench.sh"},
        {"copilot-cli/interrupted", NULL},
        {"codex/permission-patch", "/home/dev/outside.txt"},
        {"codex/plan-approval", "# Plan Move the data to SQLite."},
        {"codex-daemon/permission-late", "rm bench.sh"},
        {"codex-daemon/permission-patch", "/home/dev/outside.txt"},
        {"codex-daemon/question", "Which database?"},
    };
    for (size_t i = 0; i < COUNT_OF(DETAILS); i++)
        assert_string_equal(text_or(json_text(status_in(DETAILS[i][0]), "detail"), ""), text_or(DETAILS[i][1], ""));
}

static void times_and_context_come_from_the_client(void **state)
{
    (void)state;
    assert_int_equal(json_time(status_in("claude-code/permission"), "since"), 1798221469722);
    assert_int_equal(json_time(status_in("claude-code/rate-limited"), "until"), 1798228653000);
    assert_int_equal(json_time(status_in("codex/rate-limited"), "until"), 1798228870000);
    assert_string_equal(json_text(status_in("copilot-cli/rate-limited"), "until"), "2026-12-25T19:59:42.288Z");

    const cJSON *row = status_in("copilot-cli/permission");
    assert_string_equal(json_text(row, "since"), "2026-12-25T17:58:04.720Z");
    assert_int_equal(json_int(row, "context_tokens", 0), 11672);
    assert_int_equal(json_int(row, "context_window", 0), 168000);
    row = status_in("codex/plan-approval");
    assert_int_equal(json_int(row, "context_tokens", 0), 13308);
    assert_int_equal(json_int(row, "context_window", 0), 258400);
    assert_true(cJSON_IsNull(json_get(status_in("claude-code/idle-start"), "context_tokens")));
}

static void a_limit_ends(void **state)
{
    (void)state;
    for (const char *const *client = ARGS("claude-code", "copilot-cli", "codex"); *client; client++) {
        const cJSON *recorded = recorded_state(format("%s/rate-limited", *client));
        enter_state(recorded);
        setenv("DAYBOOK_NOW", time_iso(json_int(recorded, "time", 0) + 3 * HOUR_MS).text, 1);
        assert_string_equal(json_text(row_of(recorded), "state"), "idle");
    }
}

static void a_guess_shows_as_one(void **state)
{
    (void)state;
    const cJSON *recorded = recorded_state("codex/permission");
    enter_state(recorded);
    assert_false(json_true(row_of(recorded), "guessed"));
    forget_titles(recorded);
    enter_state(recorded);
    assert_true(json_true(row_of(recorded), "guessed"));
    assert_contains(daybook_ok("status"), "permission? ");

    /* The call was made at 18:01:29.430, and may yet begin by itself. */
    setenv("DAYBOOK_NOW", "2026-12-25T18:01:30Z", 1);
    assert_string_equal(json_text(row_of(recorded), "state"), "working");
}

static void the_line_holds_only_counts(void **state)
{
    (void)state;
    assert_string_equal(daybook_ok("status", "--line"), "");
    assert_string_equal(daybook_ok("status"), "No agent is running.\n");
    assert_int_equal(cJSON_GetArraySize(daybook_json("status", "--json")), 0);
    add_state(recorded_state("claude-code/plan-approval"));
    add_state(recorded_state("codex/thinking"));
    assert_string_equal(daybook_ok("status", "--line"), "1 waiting · 1 working\n");
    assert_int_equal(daybook("status", "--line", "--json").status, 2);
}

static void search_goes_by_the_same_states(void **state)
{
    (void)state;
    add_state(recorded_state("copilot-cli/killed"));
    reboot_machine();
    add_state(recorded_state("claude-code/plan-approval"));
    add_state(recorded_state("codex/thinking"));
    assert_string_equal(json_rows(daybook("search", "is:waiting", "--json"), ARGS("source")), "claude-code");
    assert_string_equal(json_rows(daybook("search", "is:running -is:waiting", "--json"), ARGS("source")), "codex");
    assert_string_equal(json_rows(daybook("search", "--json", "--", "-is:running"), ARGS("source")), "copilot-cli");
}

static void the_standup_goes_by_the_same_states(void **state)
{
    (void)state;
    const cJSON *recorded = recorded_state("claude-code/permission");
    enter_state(recorded);
    setenv("DAYBOOK_NOW", time_iso(json_int(recorded, "time", 0) + HOUR_MS).text, 1);
    assert_contains(daybook_ok("standup", "--offline"), "aiting for permission");
    enter_state(recorded_state("claude-code/approved-running"));
    assert_contains(daybook_ok("standup", "--offline"), "gent still working");
    reboot_machine();
    assert_contains(daybook_ok("standup", "--offline", "--json"), "topped before finishing");
}

static void hidden_and_excluded_sessions_stay_out(void **state)
{
    (void)state;
    const cJSON *recorded = recorded_state("claude-code/permission");
    enter_state(recorded);
    write_file(".config/daybook/config.ini", "[history]\nexclude = /home/dev/src/*\n");
    assert_null(row_of(recorded));
    remove_path(".config/daybook/config.ini");
    assert_non_null(row_of(recorded));
    daybook_ok("hide", json_text(recorded, "session"));
    assert_null(row_of(recorded));
}

static void what_ran_at_a_reboot_is_offered(void **state)
{
    (void)state;
    for (const char *const *client = ARGS("claude-code", "copilot-cli", "codex"); *client; client++) {
        const cJSON *recorded = recorded_state(format("%s/turn-finished", *client));
        enter_state(recorded);
        refresh();
        assert_lacks(daybook_ok("status"), "cut off");
        reboot_machine();
        assert_contains(daybook_ok("status"), "cut off");
        assert_contains(daybook_ok("status"), format("%.8s", json_text(recorded, "session")));
        assert_null(row_of(recorded));

        enter_state(recorded_state(format("%s/exited", *client)));
        refresh();
        assert_string_equal(daybook_ok("status"), "No agent is running.\n");
    }
}

static void the_offer_outlasts_the_clients_tidying_until_the_session_goes_on(void **state)
{
    (void)state;
    enter_state(recorded_state("codex/turn-finished"));
    refresh();
    reboot_machine();
    assert_contains(daybook_ok("status"), "cut off");
    remove_path(".codex/thread-writer-locks");
    assert_contains(daybook_ok("status"), "cut off");
    enter_state(recorded_state("codex/exited"));
    refresh();
    assert_lacks(daybook_ok("status"), "cut off");
}

static void a_client_in_a_container_is_neither_running_nor_cut_off(void **state)
{
    (void)state;
    const cJSON *recorded = recorded_state("claude-code/permission");
    cJSON_AddStringToObject(json_object(recorded, "machine"), "pid_namespace", "pid:[4026531836]");
    enter_state(recorded);
    refresh();
    assert_string_equal(daybook_ok("status"), "No agent is running.\n");
}

static void damaged_files_cost_only_themselves(void **state)
{
    (void)state;
    const cJSON *recorded = recorded_state("claude-code/permission");
    enter_state(recorded);
    write_file(".claude/sessions/1.json", "");
    write_file(".claude/sessions/2.json", "[1,");
    write_file(".claude/sessions/3.json", "{\"pid\": -1, \"sessionId\": \"../x\"}");
    write_file(".copilot/open-sessions-state.json", "[1, {}]");
    write_file(".copilot/logs/process-", "");
    write_file(".codex/thread-writer-locks/.lock", "");
    const char *log = format(".claude/projects/-home-dev-src-shop/%s.jsonl", json_text(recorded, "session"));
    append_file(log, format("\r\n\n{\"message\": \"%*s\"}\r\n{\"type\":\"user\",\"message\":{\"cut", 100000, ""));
    assert_string_equal(json_text(row_of(recorded), "detail"), "rm README.md; ./bench.sh");
}

static void a_session_that_waits_for_hours_is_not_abandoned(void **state)
{
    (void)state;
    const cJSON *recorded = recorded_state("codex/permission-patch");
    enter_state(recorded_state("claude-code/permission"));
    add_state(recorded);
    setenv("DAYBOOK_NOW", time_iso(json_int(recorded, "time", 0) + 3 * HOUR_MS).text, 1);
    assert_int_equal(cJSON_GetArraySize(daybook_json("status", "--json")), 2);
    assert_lacks(daybook_ok("tips", "--json"), "abandoned_session");
    reboot_machine();
    assert_contains(daybook_ok("tips", "--json"), "abandoned_session");
}

static void an_old_session_that_goes_on_asks_for_a_refresh(void **state)
{
    (void)state;
    struct attendee idle = {.life = {.id = "a", .state = LIFE_IDLE, .since_ms = 9 * DAY_MS},
                            .session = {.key = 1, .updated_ms = DAY_MS}};
    struct attendee working = idle;
    working.life.state = LIFE_WORKING;
    const struct roll_call before = {.running = {&idle, 1, 1}}, now = {.running = {&working, 1, 1}};
    assert_true(roll_call_wakes_old_session(&before, &now));
    assert_false(roll_call_wakes_old_session(&now, &now));
    working.session.updated_ms = working.life.since_ms - SECOND_MS;
    assert_false(roll_call_wakes_old_session(&before, &now));
}

static void a_client_is_found_among_the_logs_of_many_earlier_runs(void **state)
{
    (void)state;
    const cJSON *recorded = recorded_state("copilot-cli/permission");
    enter_state(recorded);
    remove_path(".copilot/open-sessions-state.json");
    for (int i = 0; i < 2000; i++)
        write_file(format(".copilot/logs/process-1790000%06d-%d.log", i, i + 1), "");
    assert_string_equal(json_text(row_of(recorded), "state"), "permission");
}

static void a_claude_session_that_is_not_indexed_goes_by_its_last_prompt(void **state)
{
    (void)state;
    enter_state(recorded_state("claude-code/rate-limited"));
    assert_contains(daybook_ok("status"), "Once more");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_claude_session_that_is_not_indexed_goes_by_its_last_prompt),
        HOME_TEST(every_recorded_state_and_pane_is_told),
        HOME_TEST(codex_is_told_without_the_panes_title_too),
        HOME_TEST(each_state_says_what_it_is_about),
        HOME_TEST(times_and_context_come_from_the_client),
        HOME_TEST(a_limit_ends),
        HOME_TEST(a_guess_shows_as_one),
        HOME_TEST(the_line_holds_only_counts),
        HOME_TEST(search_goes_by_the_same_states),
        HOME_TEST(the_standup_goes_by_the_same_states),
        HOME_TEST(hidden_and_excluded_sessions_stay_out),
        HOME_TEST(what_ran_at_a_reboot_is_offered),
        HOME_TEST(the_offer_outlasts_the_clients_tidying_until_the_session_goes_on),
        HOME_TEST(a_client_in_a_container_is_neither_running_nor_cut_off),
        HOME_TEST(damaged_files_cost_only_themselves),
        HOME_TEST(a_session_that_waits_for_hours_is_not_abandoned),
        HOME_TEST(an_old_session_that_goes_on_asks_for_a_refresh),
        HOME_TEST(a_client_is_found_among_the_logs_of_many_earlier_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
