/* `daybook limits` and `daybook statusline`. */
#include "tests/store/live/recorded_states.h"
#include "tests/support/work.h"

#include "store/util/file.h"
#include "store/util/timestamp.h"

#include <string.h>

static int64_t seconds_from_now(int minutes)
{
    return (time_now() + minutes * MINUTE_MS) / SECOND_MS;
}

static const char *ago(int minutes)
{
    return format("%s", time_iso(time_now() - minutes * MINUTE_MS).text);
}

static const char *window(double percent, int length, int resets_in)
{
    return format("{'used_percent':%g,'window_minutes':%d,'resets_at':%lld}", percent, length,
                  (long long)seconds_from_now(resets_in));
}

static const char *codex_log(const char *home, int minutes_ago)
{
    struct log_writer *log =
        log_begin(home_path(home), &(struct log_start){LOG_CODEX, .cwd = home_path("shop"),
                                                       .time_ms = time_now() - minutes_ago * MINUTE_MS});
    log_prompt(log, "Raise the timeout");
    const char *path = format("%s", log_path(log));
    work_end(log, "Raised.");
    return path;
}

static void codex_tells(const char *path, int minutes_ago, const char *limits)
{
    append_file(path, quoted(format("{'timestamp':'%s','type':'event_msg','payload':{'type':'token_count','info':null,"
                                    "'rate_limits':{%s}}}\n",
                                    ago(minutes_ago), limits)));
}

/* Spends 100,000 tokens of input and 1,000 of output, and gives the log's path. */
static const char *claude_log(int minutes_ago)
{
    struct log_writer *log = work_begin(LOG_CLAUDE, "main", ago(minutes_ago), "Fix the cart");
    log_usage(log, (struct log_tokens){.input = 100000, .output = 1000});
    const char *path = format("%s", log_path(log));
    work_end(log, "Fixed.");
    return path;
}

static void claude_refuses(const char *path, int minutes_ago, int resets_in)
{
    append_file(path,
                quoted(format("{'type':'assistant','uuid':'refusal','timestamp':'%s','isApiErrorMessage':true,"
                              "'error':'rate_limit','quotaLimits':{'resetsAt':%lld,'rateLimitType':'five_hour'},"
                              "'message':{'id':'r','model':'<synthetic>','content':[{'type':'text','text':'No'}]}}\n",
                              ago(minutes_ago), (long long)seconds_from_now(resets_in))));
}

static const char *status_line(const char *log, int percent)
{
    const char *input = format(
        "{'transcript_path':'%s','model':{'display_name':'Sonnet'},'cost':{'total_cost_usd':1.234},"
        "'context_window':{'context_window_size':1000000,'used_percentage':3,'current_usage':{'input_tokens':300,"
        "'cache_creation_input_tokens':11000,'cache_read_input_tokens':400}},'rate_limits':{"
        "'five_hour':{'used_percentage':%d,'resets_at':%lld},'seven_day':{'used_percentage':18,'resets_at':%lld}}}",
        log, percent, (long long)seconds_from_now(90), (long long)seconds_from_now(3 * 24 * 60));
    return succeed(run_daybook(NULL, quoted(input), ARGS("statusline")));
}

/* "KIND WINDOW PERCENT AGE" for each row. */
static const char *readings(void)
{
    const char *all = "";
    const cJSON *rows = daybook_json("limits", "--json"), *row;
    cJSON_ArrayForEach (row, rows)
        all = format("%s%s %s %g %lldm\n", all, json_text(row, "kind"), json_text(row, "window"),
                     json_number(row, "used_percent", -1), (long long)json_int(row, "age_seconds", -1) / 60);
    return all;
}

static void reads_what_the_real_clients_left(void **state)
{
    (void)state;
    enter_state(recorded_state("codex/turn-finished"));
    assert_string_equal(readings(), "share 5 hours 42 0m\nshare week 18 0m\n");
    assert_int_equal(json_time(cJSON_GetArrayItem(daybook_json("limits", "--json"), 0), "resets_at"), 1798228870000);
    enter_state(recorded_state("codex/rate-limited"));
    assert_contains(daybook_ok("limits"), "━━━━━━━━━━ 100% used · resets 20:01");
    enter_state(recorded_state("claude-code/rate-limited"));
    assert_contains(daybook_ok("limits"), "limit reached · resets 19:57");
    assert_lacks(daybook_ok("limits"), "%");
}

static void takes_the_newest_reading_of_any_session(void **state)
{
    (void)state;
    const char *older = codex_log(".", 300), *newer = codex_log(".", 60);
    codex_tells(newer, 50, format("'primary':%s,'secondary':%s", window(10, 300, 30), window(5, 10080, 900)));
    codex_tells(older, 20, format("'primary':%s,'secondary':%s", window(99.6, 300, 30), window(7, 10080, 900)));
    codex_tells(older, 15, format("'limit_id':'x','limit_name':'Spark','primary':%s", window(1, 300, 200)));
    codex_tells(older, 10, "'limit_id':'codex','primary':null,'secondary':null");
    append_file(older, "{\"used_percent\": cut off");
    assert_string_equal(daybook_ok("limits"),
                        "codex    5 hours          ━━━━━━━━━─ 99% used · resets 12:30 · 20m ago\n"
                        "codex    week             ━───────── 7% used · resets Sat 03:00 · 20m ago\n"
                        "codex    5 hours (Spark)  ────────── 1% used · resets 15:20 · 15m ago\n");
}

static void drops_a_reading_after_its_reset(void **state)
{
    (void)state;
    assert_string_equal(daybook_ok("limits"), "No agent has told of a limit that still holds.\n");
    codex_tells(codex_log(".", 200), 100,
                format("'primary':%s,'secondary':{'used_percent':30,'window_minutes':10079,'resets_in_seconds':6060}",
                       window(80, 300, -1)));
    assert_string_equal(readings(), "share week 30 100m\n");
    setenv("DAYBOOK_NOW", ago(-1), 1);
    assert_string_equal(readings(), "");
}

static void keeps_two_homes_apart(void **state)
{
    (void)state;
    write_file(".config/daybook/config.ini", "[sources]\ncodex = ~/work/.codex\n");
    codex_tells(codex_log(".", 30), 20, format("'primary':%s", window(10, 300, 30)));
    codex_tells(codex_log("work", 40), 10, format("'primary':%s", window(70, 300, 30)));
    assert_string_equal(readings(), "share 5 hours 10 20m\nshare 5 hours 70 10m\n");
    assert_string_equal(json_text(cJSON_GetArrayItem(daybook_json("limits", "--json"), 1), "home"),
                        home_path("work/.codex"));
}

static void shows_spend_and_refusal_without_a_status_line(void **state)
{
    (void)state;
    claude_log(301);
    const char *log = claude_log(100);
    assert_string_equal(readings(), "spend 5 hours -1 0m\n");
    double both = json_number(cJSON_GetArrayItem(daybook_json("cost", "--json"), 0), "cost_usd", 0);
    assert_true(both > 0);
    assert_float_equal(json_number(cJSON_GetArrayItem(daybook_json("limits", "--json"), 0), "cost_usd", 0), both / 2,
                       1e-6);
    assert_contains(daybook_ok("limits"), "daybook statusline");

    claude_refuses(log, 30, 45);
    assert_string_equal(readings(), "refusal 5 hours -1 30m\nspend 5 hours -1 0m\n");
    claude_log(10);
    assert_string_equal(readings(), "spend 5 hours -1 0m\n");
}

static void keeps_what_the_status_line_is_handed(void **state)
{
    (void)state;
    const char *idle = claude_log(61), *busy = claude_log(6);
    assert_string_equal(status_line(busy, 42),
                        "Sonnet · context 11.7K of 1.0M · ~$1.23 · 5 hours 42%, resets 13:30 · week 18%\n");
    assert_false(file_exists(home_path(".cache/daybook/index.db")));
    assert_contains(status_line(idle, 10), "5 hours 42%");
    assert_string_equal(readings(), "share 5 hours 42 5m\nshare week 18 5m\n");
    /* Its subagents have gone on. */
    assert_contains(status_line(idle, 50), "5 hours 50%");
    remove_path(".cache");
    assert_string_equal(readings(), "share 5 hours 50 0m\nshare week 18 5m\n");
    claude_refuses(busy, 0, 90);
    assert_string_equal(readings(), "refusal 5 hours -1 0m\nshare week 18 5m\nspend 5 hours -1 0m\n");
}

static void the_status_line_never_fails(void **state)
{
    (void)state;
    const char *absurd =
        "{'context_window':{'current_usage':{'input_tokens':1e99}},'cost':{'total_cost_usd':1e300},"
        "'rate_limits':{'five_hour':{'used_percentage':-4,'resets_at':'soon'}}}";
    for (const char *const *input =
             ARGS("", "[]", "{", "{}", "{'model':{'display_name':'a\\u001b[2J\\nb'},'rate_limits':[{}]}", absurd);
         *input; input++) {
        const char *line = succeed(run_daybook(NULL, quoted(*input), ARGS("statusline")));
        assert_true(strlen(line) > 1 && strcspn(line, "\n\033") == strlen(line) - 1);
        assert_lacks(line, "%");
    }
    write_file(".config/daybook/config.ini", "nonsense\n");
    write_file(".local/share/daybook/limits", "not a folder");
    assert_contains(status_line("", 42), "5 hours 42%");
    unsetenv("HOME");
    assert_contains(status_line("", 42), "5 hours 42%");
}

static void counts_the_months_credits(void **state)
{
    (void)state;
    for (const char *const *time = ARGS("2026-11-30T10:00:00Z", "2026-12-02T10:00:00Z", "2026-12-24T10:00:00Z"); *time;
         time++) {
        struct log_writer *log = work_begin(LOG_COPILOT, "main", *time, "Add coupons");
        log_usage(log, (struct log_tokens){.input = 9000, .output = 40, .credits = 150});
        work_end(log, "Added.");
    }
    assert_string_equal(daybook_ok("limits"), "copilot  month  300 credits, no budget · resets Jan 1 · just now\n");
    write_file(".config/daybook/config.ini", "[budget]\ncredits = 1500\n");
    assert_contains(daybook_ok("limits"), "━━──────── 300 of 1,500 credits");
    assert_string_equal(readings(), "credits month 20 0m\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(reads_what_the_real_clients_left),
        HOME_TEST(takes_the_newest_reading_of_any_session),
        HOME_TEST(drops_a_reading_after_its_reset),
        HOME_TEST(keeps_two_homes_apart),
        HOME_TEST(shows_spend_and_refusal_without_a_status_line),
        HOME_TEST(keeps_what_the_status_line_is_handed),
        HOME_TEST(the_status_line_never_fails),
        HOME_TEST(counts_the_months_credits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
