/* A bill to trust: prices that are missing or imported, periods that are cut, the period before, and the budget. */
#include "store/query/sessions.h"
#include "store/report/cost/cost.h"
#include "store/util/text.h"
#include "tests/support/work.h"

#include <math.h>

#define CONFIG ".config/daybook/config.ini"

/* Copilot bills a cent a credit. */
static void bill(const char *time, double credits)
{
    struct log_writer *log = work_begin(LOG_COPILOT, "main", time, "Work");
    log_usage(log, (struct log_tokens){.input = 1000, .output = 10, .credits = credits});
    work_end(log, "Ok.");
}

static void use_model(const char *model)
{
    struct log_writer *log =
        log_begin(getenv("HOME"), &(struct log_start){.client = LOG_CODEX,
                                                      .cwd = home_path("shop"),
                                                      .model = model,
                                                      .time_ms = time_parse("2026-12-24T09:00:00Z")});
    log_prompt(log, "Work");
    log_usage(log, (struct log_tokens){.input = 100000, .output = 10000});
    work_end(log, "Ok.");
}

/* As json_rows, for fractions and booleans too. */
static const char *fields_of(struct run run, const char *const fields[])
{
    struct buf out = {0};
    const cJSON *row, *rows = parse_json(succeed(run));
    cJSON_ArrayForEach (row, rows)
        for (size_t i = 0; fields[i]; i++) {
            const cJSON *value = json_get(row, fields[i]);
            const char *text = text_or(json_text(value, ""), format("%g", json_number(value, "", NAN)));
            if (cJSON_IsBool(value))
                text = cJSON_IsTrue(value) ? "true" : "false";
            buf_join(&out, i ? "|" : " ", text);
        }
    return arena_take(test_arena(), &out);
}

static void a_cut_period_says_so(void **state)
{
    (void)state;
    bill("2026-10-05T09:00:00Z", 100);
    bill("2026-11-28T09:00:00Z", 100);
    bill("2026-12-23T09:00:00Z", 100);
    const char *table = daybook_ok("cost", "--by", "month", "--since", "30d");
    assert_contains(table, "| 2026-11 (partial) ");
    assert_contains(table, "| 2026-12 (so far) ");
    assert_string_equal(
        fields_of(daybook("cost", "--by", "month", "--json", "--since", "2026-10", "--until", "2026-11-29"),
                  ARGS("key", "partial_period")),
        "2026-10|false 2026-11|true");
    assert_lacks(daybook_ok("cost", "--by", "month", "--since", "last-month", "--until", "last-month"), "(");
    assert_string_equal(fields_of(daybook("cost", "--json", "--limit", "2"), ARGS("key")), "2026-11-28 2026-12-23");
}

static void a_period_is_held_against_as_much_of_the_one_before(void **state)
{
    (void)state;
    bill("2026-10-31T09:00:00Z", 1000);
    bill("2026-11-10T09:00:00Z", 200);
    bill("2026-11-28T09:00:00Z", 600);
    bill("2026-12-15T09:00:00Z", 100);
    bill("2026-12-19T09:00:00Z", 50);
    bill("2026-12-22T09:00:00Z", 150);
    assert_contains(daybook_ok("cost", "--since", "this-month"), "Up 50% from $2.00 in as much of November.");
    assert_contains(daybook_ok("cost", "--since", "2026-11", "--until", "2026-11"), "Down 20% from $10.00 in October.");
    assert_contains(daybook_ok("cost", "--since", "this-week"), "Up 50% from $1.00 in as much of the week before.");
    assert_contains(daybook_ok("cost", "--since", "4d"), "Up 200% from $0.50 in the period before.");
    assert_contains(daybook_ok("cost", "--since", "2026-10"), "Nothing recorded in the 3 months before.");
    assert_lacks(daybook_ok("cost"), "before");
}

static void a_budget_is_the_whole_months_whatever_the_filter(void **state)
{
    (void)state;
    bill("2026-11-30T09:00:00Z", 9000);
    bill("2026-12-02T09:00:00Z", 2410);
    use_model("gpt-5.4"); /* 40 cents */
    write_file(CONFIG, "[budget]\r\ndollars = $49\r\ncredits = 10,000\r\n");
    /* 24.5 of December's 31 days have passed. */
    const char *report = daybook_ok("cost", "--agent", "codex", "--since", "3d");
    assert_contains(report, "50% used (~$24.50 of $49), heading for ~$31.");
    assert_contains(report, "24% used (2,410 of 10,000 credits), heading for ~3,049.");
    for (const char *const *value = ARGS("lots", "0", "-5", "12,5", "nan"); *value; value++) {
        write_file(CONFIG, format("[budget]\ndollars = %s\n", *value));
        assert_contains(daybook("cost").errors, "config.ini:2: dollars is a number above 0");
    }
}

static void add_claude_log(const char *model, const char *totals)
{
    static const char REPLY[] =
        "{'type':'assistant','uuid':'%s','sessionId':'s','timestamp':'2026-12-2%dT09:00:01Z','message':{'id':'%s','"
        "model':'%s','content':[{'type':'text','text':'Ok'}],'usage':{'input_tokens':%d,'cache_read_input_tokens':%d,'"
        "output_tokens':%d}}}\n";
    write_file(".claude/projects/p/s.jsonl",
               quoted(format("{'type':'user','uuid':'u','sessionId':'s','timestamp':'2026-12-23T09:00:00Z','message':{'"
                             "role':'user','content':'Go'}}\n%s%s%s",
                             format(REPLY, "a", 3, "a", model, 1000, 2000, 100),
                             format(REPLY, "b", 4, "b", model, 2000, 4000, 200), totals)));
}

#define TOTALS(model, guessed)                                                                                         \
    "{'type':'cost-state','sessionId':'s','hasUnknownModelCost':" guessed ",'modelUsage':{'" model                     \
    "':{'inputTokens':3000,'cacheReadInputTokens':6000,'outputTokens':300,'costUSD':0.75}}}\n"

static void a_model_without_a_price_costs_what_its_client_logged(void **state)
{
    (void)state;
    add_claude_log("claude-opus-9", "");
    assert_contains(daybook_ok("cost"), "No price for claude-opus-9");
    assert_contains(daybook_ok("cost"), "daybook prices import FILE");
    append_file(".claude/projects/p/s.jsonl", quoted(TOTALS("claude-opus-9[1m]", "false")));
    const char *const *fields = ARGS("cost_usd", "cost_basis", "cost_complete");
    assert_string_equal(fields_of(daybook("cost", "--json"), fields), "0.25|estimated|true 0.5|estimated|true");
    assert_string_equal(fields_of(daybook("cost", "s", "--json"), fields), "0.75|estimated|true");
    assert_sql("0.75|estimated", "SELECT round(sum(cost_usd), 9), min(cost_basis) FROM usage");
    assert_contains(daybook_ok("cost"), "estimated from the cost that the client logged");
    assert_contains(daybook_ok("prices"), "- claude-opus-9: 1 session, costed by what the client logged");

    struct session session;
    struct session_spend spend;
    struct query *query = test_query();
    assert_true(query_find_session(query, "s", test_arena(), &session, NULL));
    assert_true(session_spend_read(query, &session, &spend, NULL));
    assert_string_equal(cost_sum_text(&spend.total).text, "~$0.75");
    assert_string_equal(spend.model, "claude-opus-9");
    assert_int_equal(spend.context, 6000);

    remove_path(".claude");
    remove_path(".cache");
    assert_contains(daybook_ok("cost"), "~$0.75 estimated"); /* from the archive */
}

static void a_clients_guess_at_another_makers_model_is_not_taken(void **state)
{
    (void)state;
    add_claude_log("local-llama", TOTALS("local-llama", "true"));
    assert_contains(daybook_ok("cost"), "Cost: unknown");
}

static const char *price_of(const char *model, const char *const fields[])
{
    const cJSON *row, *rows = daybook_json("prices", "--json");
    struct buf out = {0};
    cJSON_ArrayForEach (row, rows)
        for (size_t i = 0; json_is(row, "model", model) && fields[i]; i++)
            buf_join(&out, " ", text_or(json_text(row, fields[i]), format("%g", json_number(row, fields[i], NAN))));
    return arena_take(test_arena(), &out);
}

#define RATES ARGS("input", "cache_read", "output", "long_above", "fast_multiplier", "context_window", "source")

static void litellms_list_is_imported(void **state)
{
    (void)state;
    use_model("nova-9");
    assert_contains(daybook_ok("prices"), "In use without a price\n\n- nova-9: 1 session\n");
    write_file(
        "list.json",
        quoted("\xef\xbb\xbf{'sample_spec':{'input_cost_per_token':0,'output_cost_per_token':0},\r\n"
               "'azure/nova-9':{'litellm_provider':'azure','input_cost_per_token':9e-6,'output_cost_per_token':9e-6},"
               "'nova-9-2026-01-01':{'litellm_provider':'openai','input_cost_per_token':8e-6,'output_cost_per_token':"
               "8e-6},"
               "'nova-9':{'litellm_provider':'openai','mode':'chat','input_cost_per_token':1e-6,'output_cost_per_token'"
               ":1e-5,"
               "'cache_read_input_token_cost':1e-7,'input_cost_per_token_priority':2e-6,'max_input_tokens':400000,"
               "'input_cost_per_token_above_272k_tokens':2e-6,'output_cost_per_token_above_272k_tokens':2e-5},"
               "'reseller/gpt-4o':{'litellm_provider':'reseller','input_cost_per_token':1,'output_cost_per_token':1},"
               "'broken':{'input_cost_per_token':-1,'output_cost_per_token':'free'},'odd':7}"));
    assert_contains(daybook_ok("prices", "import", "list.json"), "2 models from LiteLLM's list");
    assert_string_equal(price_of("nova-9", RATES), "1 0.1 10 272000 2 400000 imported");
    assert_string_equal(price_of("gpt-4o", ARGS("input", "source")), "2.5 bundled");
    assert_contains(daybook_ok("cost"), "~$0.20 estimated");
    assert_sql("0.2", "SELECT round(sum(cost_usd), 9) FROM usage");
    write_file(CONFIG, "[price nova-9]\noutput = 20\n");
    assert_contains(daybook_ok("cost"), "~$0.30 estimated");
}

static void the_list_of_models_dev_is_imported(void **state)
{
    (void)state;
    write_file("api.json",
               quoted("{'plan':{'models':{'nova-9':{'cost':{'input':0,'output':0}}}},"
                      "'openai':{'models':{'gpt-5.4':{'cost':{'input':2,'output':12}},'no-cost':{},"
                      "'nova-9':{'cost':{'input':1,'output':10,'cache_read':0.1,'tiers':[{'input':2,'output':20,"
                      "'tier':{'type':'context','size':128000}}]},'limit':{'context':256000}}}}}"));
    assert_contains(daybook_ok("prices", "import", "api.json"), "2 models from models.dev's list");
    assert_string_equal(price_of("nova-9", RATES), "1 0.1 10 128000 nan 256000 imported");
    assert_string_equal(price_of("gpt-5.4", ARGS("input", "fast_multiplier", "source")), "2 2 imported");

    for (const char *const *text = ARGS("", "<html>", "[]", "{\"a\":{}}"); *text; text++) {
        write_file("other.json", *text);
        struct run run = daybook("prices", "import", "other.json");
        assert_int_equal(run.status, 1);
        assert_contains(run.errors, "other.json");
    }
    assert_string_equal(price_of("nova-9", ARGS("input")), "1");

    setenv("DAYBOOK_NOW", "2025-01-01T00:00:00Z", 1);
    daybook_ok("prices", "import", "api.json");
    assert_string_equal(price_of("gpt-5.4", ARGS("input", "source")), "2.5 bundled");
    write_file(".local/share/daybook/prices.json", "{");
    use_model("gpt-5.4");
    assert_contains(daybook_ok("cost"), "prices.json cannot be read");
    assert_contains(daybook_ok("cost"), "~$0.40 estimated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_cut_period_says_so),
        HOME_TEST(a_period_is_held_against_as_much_of_the_one_before),
        HOME_TEST(a_budget_is_the_whole_months_whatever_the_filter),
        HOME_TEST(a_model_without_a_price_costs_what_its_client_logged),
        HOME_TEST(a_clients_guess_at_another_makers_model_is_not_taken),
        HOME_TEST(litellms_list_is_imported),
        HOME_TEST(the_list_of_models_dev_is_imported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
