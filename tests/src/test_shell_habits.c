/* What saves typing at a shell: `last`, --limit, named periods, and being told what was meant. */
#include "tests/support/work.h"

#include "store/util/timestamp.h"

static const char *add_session(const char *folder, const char *time, const char *prompt)
{
    struct log_writer *log = log_begin(getenv("HOME"), &(struct log_start){.client = LOG_CODEX,
                                                                           .cwd = home_path(folder),
                                                                           .repository = format("acme/%s", folder),
                                                                           .branch = "main",
                                                                           .time_ms = time_parse(time)});
    log_prompt(log, prompt);
    return work_end(log, "Ok.");
}

static const char *titles(struct run run)
{
    return json_rows(run, ARGS("title"));
}

static void add_three(void)
{
    add_session("shop", "2026-11-10T09:00:00Z", "November");
    add_session("shop", "2026-12-15T09:00:00Z", "Midmonth");
    add_session("infra", "2026-12-24T09:00:00Z", "Yesterday");
}

static void last_is_this_repositorys_newest_else_any(void **state)
{
    (void)state;
    assert_contains(daybook("show", "last").errors, "there is no session yet");
    shop_create();
    add_three();
    assert_string_equal(titles(in_shop("show", "last", "--json")), "Midmonth");
    assert_string_equal(titles(daybook("show", "last", "--json")), "Yesterday");
    git_ok(NULL, "init", "-q", "fresh");
    assert_string_equal(titles(run_daybook(home_path("fresh"), NULL, ARGS("show", "last", "--json"))), "Yesterday");

    for (const char *const *command = ARGS("cost", "export", "star", "tag", "note", "diff"); *command; command++)
        assert_lacks(succeed(in_shop(*command, "last")), "Yesterday");
    assert_contains(succeed(in_shop("export", "last")), "Midmonth");
    assert_contains(succeed(in_shop("tag", "last", "last")), "Midmonth\n  last\n");
    const char *id = sql("SELECT id FROM sessions WHERE title = 'Midmonth'");
    assert_contains(succeed(in_shop("resume", "--print")), id);
    const char *request = quoted(
        "{'jsonrpc':'2.0','id':1,'method':'tools/"
        "call','params':{'name':'get_session','arguments':{'session_id':'last'}}}\n");
    assert_contains(succeed(run_daybook(home_path("shop"), request, ARGS("mcp"))), id);
}

static void lists_take_a_limit(void **state)
{
    (void)state;
    add_three();
    assert_string_equal(titles(daybook("sessions", "--limit", "2", "--json")), "Yesterday Midmonth");
    assert_contains(daybook_ok("sessions", "--limit", "2"), "and 1 older");
    assert_string_equal(titles(daybook("search", "repo:shop", "--limit", "1", "--json")), "Midmonth");
    assert_lacks(daybook_ok("search", "repo:shop", "--limit", "1"), "November");
    daybook_ok("tag", "last", "a", "b");
    assert_string_equal(json_rows(daybook("tags", "--limit", "1", "--json"), ARGS("tag")), "a");
    for (const char *const *limit = ARGS("0", "-1", "two", ""); *limit; limit++) {
        assert_int_equal(daybook("sessions", "--limit", *limit).status, 2);
        assert_int_equal(daybook("cost", "--limit", *limit).status, 2);
    }
}

static void periods_have_names_in_options_and_in_searches(void **state)
{
    (void)state;
    add_three();
    assert_string_equal(titles(daybook("sessions", "--json", "--since", "last-month", "--until", "last-month")),
                        "November");
    assert_string_equal(titles(daybook("sessions", "--json", "--since", "this-week")), "Yesterday");
    assert_string_equal(titles(daybook("search", "--json", "since:last-week until:last-week")), "Midmonth");
    assert_string_equal(titles(daybook("search", "--json", "until:2026-11")), "November");

    const char *hint = "1m is 1 minute; for months write 1mo";
    assert_string_equal(titles(daybook("sessions", "--json", "--since", "1m")), "");
    assert_contains(daybook("sessions", "--since", "1m").errors, hint);
    assert_contains(daybook("search", "since:1m").errors, hint);
    assert_contains(daybook("prune", "--older-than", "1m", "--dry-run").errors, hint);
    assert_string_equal(daybook("sessions", "--since", "30m").errors, "");
}

static void a_slip_is_told_what_it_meant(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {{"stnadup", "standup"}, {"serach", "search"}, {"costs", "cost"},
                                           {"sess", "sessions"},   {"Blame", "blame"},   {"hlep", "help"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(daybook(CASES[i][0]).status, 2);
        assert_contains(daybook(CASES[i][0]).errors, format("did you mean '%s'?", CASES[i][1]));
    }
    assert_contains(daybook("cost", "--snice=1d").errors, "did you mean --since?");
    assert_lacks(daybook("frobnicate").errors, "did you mean");
    assert_lacks(daybook("sql-chil").errors, "did you mean");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(last_is_this_repositorys_newest_else_any),
        HOME_TEST(lists_take_a_limit),
        HOME_TEST(periods_have_names_in_options_and_in_searches),
        HOME_TEST(a_slip_is_told_what_it_meant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
