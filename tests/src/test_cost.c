#include "store/report/cost/cost.h"
#include "tests/support/work.h"

#include <math.h>

#define MORNING "2026-12-25T09:00:00Z"

/* 100,000 fresh tokens of it are 25 cents, and 10,000 of output 15. */
#define MODEL "gpt-5.4"
static const struct log_tokens FORTY_CENTS = {.input = 100000, .output = 10000};

static struct log_writer *begin(enum log_client client, const char *branch, const char *model, const char *time)
{
    return log_begin(getenv("HOME"), &(struct log_start){.client = client,
                                                         .cwd = home_path("shop"),
                                                         .repository = "acme/shop",
                                                         .branch = branch,
                                                         .model = model,
                                                         .time_ms = time_parse(time)});
}

static void spend_at(struct log_writer *log, const char *time, struct log_tokens tokens)
{
    log_set_time(log, time_parse(time));
    log_prompt(log, format("At %s", time));
    log_usage(log, tokens);
    log_reply(log, "Ok.");
}

/* One session with a turn of forty cents at each time. */
static const char *spend(const char *branch, const char *const times[])
{
    struct log_writer *log = begin(LOG_CODEX, branch, MODEL, times[0]);
    for (; *times; times++)
        spend_at(log, *times, FORTY_CENTS);
    return work_end(log, NULL);
}

/* "KEY=CENTS/SESSIONS" for each row. */
static const char *summary(const cJSON *rows)
{
    struct buf out = {0};
    const cJSON *row;
    cJSON_ArrayForEach (row, rows)
        buf_join(&out, " ",
                 format("%s=%g/%g", json_text(row, "key") ? json_text(row, "key") : "null",
                        round(100 * json_number(row, "cost_usd", NAN)), json_number(row, "sessions", NAN)));
    return arena_take(test_arena(), &out);
}
#define cents(...) summary(daybook_json("cost", "--json", __VA_ARGS__))

static void days_are_local_and_those_of_the_requests(void **state)
{
    (void)state;
    spend("main", ARGS("2026-12-20T14:00:00Z", "2026-12-20T16:00:00Z", "2026-12-21T09:00:00Z"));
    assert_string_equal(cents("--by", "day"), "2026-12-20=80/1 2026-12-21=40/1");
    setenv("TZ", "KST-9", 1);
    assert_string_equal(cents("--by", "day"), "2026-12-20=40/1 2026-12-21=80/1");
    assert_string_equal(cents("--by", "week"), "2026-12-14=40/1 2026-12-21=80/1");
}

static void a_day_may_have_25_hours(void **state)
{
    (void)state;
    spend("main", ARGS("2026-11-01T03:50:00Z", "2026-11-01T04:10:00Z", "2026-11-02T04:50:00Z", "2026-11-02T05:10:00Z"));
    setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
    assert_string_equal(cents("--by", "day"), "2026-10-31=40/1 2026-11-01=80/1 2026-11-02=40/1");
}

static void months_have_their_own_lengths(void **state)
{
    (void)state;
    spend("main", ARGS("2026-01-31T23:00:00Z", "2026-02-01T01:00:00Z", "2026-02-28T23:00:00Z", "2026-03-01T01:00:00Z",
                       "2026-04-30T23:00:00Z", "2026-05-01T01:00:00Z"));
    assert_string_equal(cents("--by", "month"), "2026-01=40/1 2026-02=80/1 2026-03=40/1 2026-04=40/1 2026-05=40/1");
}

static void filters_cut_requests_and_not_only_sessions(void **state)
{
    (void)state;
    spend("main", ARGS("2026-12-20T09:00:00Z", "2026-12-22T09:00:00Z", MORNING));
    spend("topic", ARGS("2026-12-22T10:00:00Z"));
    assert_string_equal(cents("--by", "repo", "--since", "2026-12-21", "--until", "2026-12-22"), "acme/shop=80/2");
    assert_string_equal(cents("--by", "branch"), "acme/shop:main=120/1 acme/shop:topic=40/1");
    assert_string_equal(cents("--by", "agent", "--branch", "topic"), "codex=40/1");
    assert_string_equal(cents("--agent", "claude"), "");
    assert_string_equal(daybook_ok("cost", "--agent", "claude"), "No usage is recorded for claude.\n");
    assert_contains(daybook_ok("cost", "--agent", "claude", "--csv"), "key,sessions,requests,input_tokens,");
}

static void a_subagent_counts_toward_its_parent_once(void **state)
{
    (void)state;
    struct log_writer *log = begin(LOG_CLAUDE, "main", MODEL, MORNING);
    spend_at(log, MORNING, FORTY_CENTS);
    log_prompt(log, "Research");
    struct log_writer *helper = log_subagent_begin(log, "Explore", "Look", NULL);
    log_usage(helper, FORTY_CENTS);
    log_subagent_end(helper, "Found.");
    const char *id = work_end(log, "Done.");
    assert_string_equal(cents("--by", "session"), format("%s=80/1", id));
    const cJSON *second_turn = daybook_json("cost", id, "--json")->child->next;
    assert_int_equal(json_int(second_turn, "input_tokens", 0), 100000);
}

static void an_unknown_model_is_flagged_and_never_free(void **state)
{
    (void)state;
    struct log_writer *log = begin(LOG_CLAUDE, "main", "goldeneye", MORNING);
    spend_at(log, MORNING, FORTY_CENTS);
    work_end(log, NULL);
    const cJSON *row = daybook_json("cost", "--json")->child;
    assert_true(cJSON_IsNull(cJSON_GetObjectItem(row, "cost_usd")));
    assert_string_equal(json_text(row, "cost_basis"), "unknown");
    assert_lacks(daybook_ok("cost"), "$");
    assert_contains(daybook_ok("cost"), "No price for goldeneye");

    spend("main", ARGS(MORNING));
    assert_contains(daybook_ok("cost"), "Cost: ~$0.40+ estimated with 50% of tokens unpriced");
    assert_false(json_true(daybook_json("cost", "--json")->child, "cost_complete"));
    write_file(".config/daybook/config.ini", "[price goldeneye]\ninput = 1\noutput = 10\n");
    assert_string_equal(cents("--by", "model"), MODEL "=40/1 goldeneye=20/1");
}

static void billed_credits_show_as_such_beside_estimates(void **state)
{
    (void)state;
    struct log_writer *log = begin(LOG_COPILOT, "main", MODEL, MORNING);
    spend_at(log, MORNING, (struct log_tokens){.input = 100000, .output = 10000, .credits = 27});
    work_end(log, NULL);
    const cJSON *row = daybook_json("cost", "--json")->child;
    assert_string_equal(json_text(row, "cost_basis"), "billed");
    assert_int_equal(json_int(row, "credits", 0), 27);
    spend("main", ARGS(MORNING));
    assert_contains(daybook_ok("cost"), "Cost: ~$0.67 ($0.27 billed, $0.40 estimated), in 2 sessions.");
    assert_contains(daybook_ok("cost"), "Credits");
}

static void premium_requests_are_counted_and_never_converted(void **state)
{
    (void)state;
    struct cost_sum sum = COST_SUM_EMPTY;
    struct usage usage = {
        .requests = 2, .input = UNKNOWN, .output = UNKNOWN, .premium_requests = 0.33, .flags = USAGE_PREMIUM};
    struct cost_sum one = cost_sum_of(&usage, (struct cost){0});
    for (int i = 0; i < 2; i++)
        cost_sum_merge(&sum, &one);
    struct cost_row row = {.sum = sum};
    assert_string_equal(cost_row_text(&row, COLUMN_PREMIUM).text, "0.66");
    assert_string_equal(cost_row_text(&row, COLUMN_CREDITS).text, "-");
    assert_string_equal(cost_row_text(&row, COLUMN_COST).text, "unknown");
}

static void absurd_counts_do_not_wrap_around(void **state)
{
    (void)state;
    struct cost_sum sum = COST_SUM_EMPTY;
    struct cost_sum one = cost_sum_of(&(struct usage){.input = INT64_MAX, .output = INT64_MAX}, (struct cost){0});
    for (int i = 0; i < 2; i++)
        cost_sum_merge(&sum, &one);
    assert_int_equal(sum.input, INT64_MAX);
}

static void spellings_of_one_model_share_a_row(void **state)
{
    (void)state;
    struct log_tokens tokens = {.input = 1000000, .cache_read = 900000, .output = 20000};
    struct log_writer *log = begin(LOG_CLAUDE, "main", "claude-sonnet-4-5-20250929", MORNING);
    spend_at(log, MORNING, tokens);
    work_end(log, NULL);
    log = begin(LOG_COPILOT, "main", "claude-sonnet-4.5", MORNING);
    spend_at(log, MORNING, tokens);
    work_end(log, NULL);
    assert_string_equal(cents("--by", "model"), "claude-sonnet-4.5=174/2");
    assert_contains(daybook_ok("cost"), " 90% |   50:1 |");
}

static void a_pr_costs_the_work_that_led_to_it(void **state)
{
    (void)state;
    spend("topic", ARGS("2026-12-20T09:00:00Z"));
    struct log_writer *log = work_begin(LOG_CODEX, "topic", "2026-12-21T09:00:00Z", "Open one");
    work_open_pr(log, SHOP_PR(1));
    log_reply(log, "Opened.");
    log_set_time(log, time_parse("2026-12-23T09:00:00Z"));
    log_prompt(log, "Open another");
    work_open_pr(log, SHOP_PR(2));
    work_end(log, "Opened.");
    spend("topic", ARGS("2026-12-22T09:00:00Z", "2026-12-24T09:00:00Z"));
    spend("main", ARGS("2026-12-22T09:00:00Z", "2026-12-22T10:00:00Z", "2026-12-22T11:00:00Z"));
    assert_contains(cents("--by", "pr", "--sort", "key"), "acme/shop#1=40/");
    assert_contains(cents("--by", "pr", "--sort", "key"), "acme/shop#2=80/");
    assert_contains(cents("--by", "pr"), "null=120/1 acme/shop#2");
}

static void one_session_shows_its_context_and_compactions(void **state)
{
    (void)state;
    struct log_writer *log = begin(LOG_CLAUDE, "main", MODEL, MORNING);
    spend_at(log, MORNING, (struct log_tokens){.input = 150000, .output = 10});
    log_compaction(log, "So far", (struct log_tokens){.input = 151000, .output = 900});
    spend_at(log, "2026-12-25T10:00:00Z", (struct log_tokens){.input = 12000, .output = 10});
    const char *id = work_end(log, NULL);
    const cJSON *first = daybook_json("cost", id, "--json")->child;
    assert_int_equal(json_int(first, "context_tokens", 0), 150000);
    assert_true(json_true(first, "compacted"));
    assert_int_equal(json_int(first->next, "context_tokens", 0), 12000);
    assert_false(json_true(first->next, "compacted"));
    assert_contains(daybook_ok("cost", id), "150K, compacted");
    assert_int_equal(daybook("cost", id, "--by", "day").status, 2);
}

static void sessions_of_the_sample_have_the_tokens_that_were_served(void **state)
{
    (void)state;
    home_add_sample("claude-code");
    const cJSON *row, *model, *rows = daybook_json("cost", "--by", "session", "--json");
    int compared = 0;
    for (const char *const *key = ARGS("discounts", "fork", "subagents", "cjk-killed"); *key; key++) {
        const cJSON *truth = sample_session("claude-code", *key), *models = json_object(truth, "tokens_by_model");
        int64_t input = 0, output = 0;
        cJSON_ArrayForEach (model, models) {
            input += json_int(model, "input", 0);
            output += json_int(model, "output", 0);
        }
        cJSON_ArrayForEach (row, rows)
            compared += json_is(row, "key", json_text(truth, "id")) && json_int(row, "input_tokens", 0) == input &&
                        json_int(row, "output_tokens", 0) == output;
    }
    assert_int_equal(compared, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(days_are_local_and_those_of_the_requests),
        HOME_TEST(a_day_may_have_25_hours),
        HOME_TEST(months_have_their_own_lengths),
        HOME_TEST(filters_cut_requests_and_not_only_sessions),
        HOME_TEST(a_subagent_counts_toward_its_parent_once),
        HOME_TEST(an_unknown_model_is_flagged_and_never_free),
        HOME_TEST(billed_credits_show_as_such_beside_estimates),
        HOME_TEST(premium_requests_are_counted_and_never_converted),
        HOME_TEST(absurd_counts_do_not_wrap_around),
        HOME_TEST(spellings_of_one_model_share_a_row),
        HOME_TEST(a_pr_costs_the_work_that_led_to_it),
        HOME_TEST(one_session_shows_its_context_and_compactions),
        HOME_TEST(sessions_of_the_sample_have_the_tokens_that_were_served),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
