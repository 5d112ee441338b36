#include "tests/support/support.h"

#include "src/command.h"
#include "store/util/file.h"
#include "tests/support/made_up.h"

#include <string.h>

static void every_command_has_help(void **state)
{
    (void)state;
    const char *overview = daybook_ok("--help");
    for (const struct command *const *command = command_table() + 1; *command; command++)
        if (!((*command)->flags & UNLISTED)) {
            assert_contains(overview, format("\n  %s ", (*command)->name));
            assert_contains(daybook_ok((*command)->name, "--help"), format("Usage: daybook %s ", (*command)->name));
        }
    assert_false(file_exists(".cache"));
    assert_string_equal(daybook_ok("--version"), "daybook " DAYBOOK_VERSION "\n");
}

static void assert_bad_usage(struct run run, const char *cause)
{
    assert_int_equal(run.status, 2);
    assert_string_equal(run.out, "");
    assert_contains(run.errors, cause);
}

static void bad_usage_says_why_and_exits_2(void **state)
{
    (void)state;
    assert_bad_usage(daybook("sesions"), "unknown command 'sesions'");
    assert_bad_usage(daybook("sessions", "--jsonn"), "unknown option --jsonn");
    assert_bad_usage(daybook("sessions", "--repo"), "--repo needs a value");
    assert_bad_usage(daybook("sessions", "--since", "lately"), "not 'lately'");
    assert_bad_usage(daybook("sessions", "--agent", "claud code"), "unknown agent 'claud code'");
    assert_bad_usage(daybook("sessions", "extra"), "unexpected 'extra'");
    assert_bad_usage(daybook("show"), "show needs ID");
    assert_bad_usage(run_daybook(NULL, NULL, (const char *const[]){NULL}), "the browser needs a terminal");
}

static void an_empty_home_says_what_to_do(void **state)
{
    (void)state;
    assert_contains(daybook_ok("sessions"), "daybook --demo");
    assert_string_equal(daybook_ok("search", "anything", "--json"), "[]\n");
    assert_contains(daybook_ok("sessions", "--csv"), "id,cwd,repository,");
    const char *report = daybook_ok("doctor");
    for (const char *const *place =
             ARGS(".copilot", ".claude", ".codex", ".agentlog", ".config/Code/User", ".config/Code - Insiders/User",
                  ".config/VSCodium/User", ".vscode-server/data/User");
         *place; place++)
        assert_contains(report, format("not found  %s\n", home_path(*place)));
    assert_lacks(report, "(mcp)");
}

static void sessions_lists_the_sample_as_its_truth_says(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    const cJSON *truth, *sessions = json_array(sample_truth("copilot-cli"), "sessions");
    const char *listed = daybook_ok("sessions", "--json"), *all = daybook_ok("--json", "sessions", "--all");
    int in_infra = 0;
    cJSON_ArrayForEach (truth, sessions) {
        const char *id = format("{\"id\":\"%s\"", json_text(truth, "id"));
        assert_contains(all, id);
        check_contains(listed, id, json_int(truth, "turns", 0) > 0, __FILE__, __LINE__);
        in_infra += json_is(truth, "repository", "acme/infra") && json_int(truth, "turns", 0) > 0;
    }
    assert_int_equal(cJSON_GetArraySize(daybook_json("--repo", "infra", "sessions", "--json")), in_infra);
    truth = sample_session("copilot-cli", "rounding");
    const cJSON *shown = daybook_json("show", format("%.6s", json_text(truth, "id")), "--json")->child;
    assert_string_equal(json_text(json_array(shown, "conversation")->child->next, "user_message"),
                        json_array(truth, "prompts")->child->next->valuestring);
}

static void search_prints_ten_to_a_group(void **state)
{
    (void)state;
    for (int i = 0; i < 13; i++)
        made_up_turn(made_up_begin(LOG_COPILOT, format("s%02d", i), i ? "acme/shop" : "acme/infra", i + 1), "Look",
                     "A needle here");
    const char *printed = daybook_ok("search", "needle", "-haystack");
    assert_contains(printed, "acme/infra (1)\n");
    assert_contains(printed, "  s10 ");
    assert_lacks(printed, "  s11 ");
    assert_contains(printed, "…and 2 more\n");
    const cJSON *hits = daybook_json("search", "needle", "--json");
    assert_int_equal(cJSON_GetArraySize(hits), 13);
    assert_string_equal(json_text(hits->child, "snippet"), "A needle here");
    assert_string_equal(json_array(hits->child, "matched_in")->child->valuestring, "turn");
    assert_contains(daybook_ok("search", "needle", "thread"), "Nothing found in 13 sessions.\nLooked in prompts");
    assert_bad_usage(daybook("show", "s0"), "starts the id of several sessions");
    assert_int_equal(daybook("show", "t").status, 1);
}

static void escapes_in_history_never_reach_the_terminal(void **state)
{
    (void)state;
    static const char HOSTILE[] =
        "=evil \033]52;c;aGk=\a \xc2\x9b"
        "2J";
    struct log_writer *log = made_up_begin(LOG_COPILOT, "one", HOSTILE, 1);
    log_prompt(log, HOSTILE);
    log_usage(log, (struct log_tokens){.input = 100, .output = 10});
    log_shell(log, HOSTILE, HOSTILE, 1);
    log_create(log, HOSTILE, HOSTILE);
    log_reply(log, HOSTILE);
    made_up_flush(log);
    append_file(log_path(log), "{\"type\":\"evil\\u001b[2J\"}\n");
    const char *const *const COMMAND_LINES[] = {
        ARGS("sessions"),
        ARGS("sessions", "--json"),
        ARGS("sessions", "--csv"),
        ARGS("show", "one"),
        ARGS("search", "evil"),
        ARGS("standup"),
        ARGS("cost", "--by", "session"),
        ARGS("doctor"),
        ARGS("sql", "SELECT * FROM turns"),
        ARGS("export", "one", "--format", "md"),
        ARGS("show", HOSTILE),
    };
    for (size_t i = 0; i < COUNT_OF(COMMAND_LINES); i++) {
        struct run run = run_daybook(NULL, NULL, COMMAND_LINES[i]);
        const char *printed = format("%s%s", run.out, run.errors);
        assert_contains(printed, "evil");
        assert_null(strpbrk(printed, "\033\a"));
        assert_lacks(printed, "\xc2\x9b");
    }
    assert_contains(daybook_ok("sessions", "--csv"), ",\"'=evil ");
    assert_null(strpbrk(daybook("resume", "one", "--print").errors, "\033\a"));
    assert_true(folder_make(sql("SELECT cwd FROM sessions"), NULL));
    assert_int_equal(daybook("resume", "one", "--print").status, 1);
}

static void resume_runs_the_client_in_the_folder(void **state)
{
    (void)state;
    const char *folder = home_path("src/it's $(here)");
    made_up_turn(made_up_begin(LOG_COPILOT, "one", "it's $(here)", 1), "First", "Done");
    assert_contains(daybook("resume", "one").errors, format("the folder %s does not exist", folder));
    assert_true(folder_make(folder, NULL));
    assert_contains(daybook("resume", "one").errors, "copilot is not installed");
    write_program("copilot", "echo \"$PWD|$*\"");
    const char *expected = format("%s|--resume=one\n", folder);
    assert_string_equal(daybook_ok("resume", "one"), expected);
    assert_string_equal(succeed(run_program(NULL, daybook_ok("resume", "one", "--print"), ARGS("sh"))), expected);
}

static void reindex_counts_and_no_refresh_does_not_look(void **state)
{
    (void)state;
    struct log_writer *log = made_up_session(LOG_COPILOT, "one", "First", "Done");
    made_up_session(LOG_COPILOT, "two", "Second", "Done");
    assert_contains(daybook_ok("reindex"), "2 sessions processed, 0 skipped.");
    made_up_turn(log, "Again", "Done");
    assert_string_equal(daybook_ok("search", "again", "--json", "--no-refresh"), "[]\n");
    const char *table = daybook_ok("reindex");
    assert_contains(table, "| Turns    |         2 |         3 |        +1 |");
    assert_contains(table, "1 session processed, 1 skipped.");
}

static void a_skipped_line_is_named_once_and_by_doctor(void **state)
{
    (void)state;
    struct log_writer *log = made_up_session(LOG_CLAUDE, "one", "First", "Done");
    int line = 1;
    for (const char *at = read_file(log_path(log)); *at; at++)
        line += *at == '\n';
    append_file(log_path(log), "{\"broken\n");
    const char *place = format("%s:%d: not valid JSON", log_path(log), line);
    assert_contains(daybook("sessions").errors, place);
    assert_string_equal(daybook("sessions").errors, "");
    assert_contains(daybook_ok("doctor"), place);
    assert_contains(daybook_ok("doctor", "--json"), format("\"line\":%d,\"cause\":\"not valid JSON", line));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_command_has_help),
        HOME_TEST(bad_usage_says_why_and_exits_2),
        HOME_TEST(an_empty_home_says_what_to_do),
        HOME_TEST(sessions_lists_the_sample_as_its_truth_says),
        HOME_TEST(search_prints_ten_to_a_group),
        HOME_TEST(escapes_in_history_never_reach_the_terminal),
        HOME_TEST(resume_runs_the_client_in_the_folder),
        HOME_TEST(reindex_counts_and_no_refresh_does_not_look),
        HOME_TEST(a_skipped_line_is_named_once_and_by_doctor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
