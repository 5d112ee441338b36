#include "store/price/prices.h"
#include "store/record/logged_cost.h"
#include "tests/support/support.h"

#include <math.h>

#define CONFIG ".config/daybook/config.ini"

static struct cost cost_of(struct usage usage)
{
    struct prices *prices = prices_load(test_settings(), NULL);
    assert_non_null(prices);
    struct cost cost = prices_cost(prices, &usage);
    prices_free(prices);
    return cost;
}

/* In millionths of a dollar: tokens times the rate for a million. */
static int64_t estimate(struct usage usage)
{
    struct cost cost = cost_of(usage);
    assert_int_equal(cost.basis, COST_ESTIMATED);
    return llround(cost.usd * 1e6);
}

static const char *listed_as(const char *spelling)
{
    struct prices *prices = prices_load(test_settings(), NULL);
    const struct price *price = prices_find(prices, spelling);
    const char *model = format("%s", price ? price->model : "none");
    prices_free(prices);
    return model;
}

static void every_spelling_finds_its_model(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"claude-sonnet-4-6", "claude-sonnet-4.6"},
        {"claude-haiku-4-5-20251001", "claude-haiku-4.5"},
        {"claude-fable-5[1m]", "claude-fable-5"},
        {"copilot/claude-opus-4.8", "claude-opus-4.8"},
        {"generic-copilot/litellm/anthropic/claude-haiku-4.5", "claude-haiku-4.5"},
        {"us.anthropic.claude-3-5-haiku-20241022-v1:0", "claude-3.5-haiku"},
        {"aws.claude-opus-4-7", "claude-opus-4.7"},
        {"claude-4-sonnet-20250514", "claude-sonnet-4"},
        {"Claude Opus 4.8 (fast mode) (preview)", "claude-opus-4.8-fast"},
        {"GPT-5.4 mini", "gpt-5.4-mini"},
        {"gpt-4.1-2025-04-14", "gpt-4.1"},
        {"gemini-3.1-pro-preview", "gemini-3.1-pro"},
        {"us.anthropic.claude-opus-4-6-v1", "claude-opus-4.6"},
        {"arn:aws:bedrock:us-east-1:1:inference-profile/us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0:200k",
         "claude-sonnet-4.5"},
        {"claude-sonnet-4-5@20250929", "claude-sonnet-4.5"},
        {"publishers/anthropic/models/claude-opus-4-6@default", "claude-opus-4.6"},
        {"claude-3-7-sonnet-v2@20250219", "claude-3.7-sonnet"},
        {"claude-opus-4.6-1m", "claude-opus-4.6"},
        {"claude-opus-5.6", "claude-opus-5-6"},
        {"gpt-5.6", "gpt-5.6-sol"},
        {"grok-code-fast-1", "grok-code-fast-1"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(listed_as(CASES[i][0]), CASES[i][1]);
}

static void a_name_that_only_starts_alike_has_no_price(void **state)
{
    (void)state;
    for (const char *const *name = ARGS("gpt-5.4-ultra", "gpt-5.4-v2", "gpt-5.41", "claude-opus-5-9", "claude-opus",
                                        "copilot/auto", "goldeneye", "<synthetic>", "fast", "/", "");
         *name; name++) {
        assert_string_equal(listed_as(*name), "none");
        assert_int_equal(cost_of((struct usage){.model = *name, .input = 1000}).basis, COST_UNKNOWN);
    }
    assert_int_equal(cost_of((struct usage){.input = 1000}).basis, COST_UNKNOWN);
}

static void reads_and_writes_both_come_out_of_the_input(void **state)
{
    (void)state;
    struct usage usage = {.model = "claude-opus-5.5",
                          .input = 2 + 12030 + 3858,
                          .cache_read = 12030,
                          .cache_write = 3858,
                          .output = 1277};
    assert_int_equal(estimate(usage), 2 * 4 + 12030 / 5 + 3858 * 5 + 1277 * 20);
}

static void writes_for_an_hour_cost_more(void **state)
{
    (void)state;
    struct usage usage = {.model = "claude-sonnet-4-6", .input = 1000, .cache_write = 1000, .cache_write_1h = 600};
    assert_int_equal(estimate(usage), 400 * 375 / 100 + 600 * 6);
}

static void the_long_context_rate_is_for_single_requests(void **state)
{
    (void)state;
    assert_int_equal(estimate((struct usage){.model = "gpt-5.4", .requests = 1, .input = 272000}), 680000);
    assert_int_equal(estimate((struct usage){.model = "gpt-5.4", .requests = 1, .input = 272001}), 272001 * 5);
    assert_int_equal(estimate((struct usage){.model = "gpt-5.4", .requests = 20, .input = 1000000}), 2500000);
    assert_int_equal(estimate((struct usage){.model = "gpt-5.4", .input = 1000000, .flags = USAGE_SUMMED}), 2500000);
}

static void fast_mode_multiplies_once_or_gives_a_floor(void **state)
{
    (void)state;
    assert_int_equal(estimate((struct usage){.model = "claude-opus-4-6", .output = 10, .flags = USAGE_FAST}), 250 * 6);
    assert_int_equal(estimate((struct usage){.model = "claude-opus-4.6-fast", .output = 10}), 250 * 6);
    assert_int_equal(estimate((struct usage){.model = "claude-opus-4.6-fast", .output = 10, .flags = USAGE_FAST}),
                     250 * 6);
    struct usage flagged = {.model = "gpt-4o", .output = 10, .flags = USAGE_FAST};
    struct usage named = {.model = "gpt-4o-fast", .output = 10};
    assert_int_equal(estimate(flagged), 100);
    assert_int_equal(estimate(named), 100);
    assert_true(cost_of(flagged).is_floor && cost_of(named).is_floor);
    assert_false(cost_of((struct usage){.model = "gpt-4o", .output = 10}).is_floor);
}

static void context_windows_are_known_or_zero(void **state)
{
    (void)state;
    write_file(CONFIG, "[price gpt-4o]\ncontext_window = 64000\n");
    struct prices *prices = prices_load(test_settings(), NULL);
    assert_int_equal(prices_context_window(prices, "claude-haiku-4-5-20251001"), 200000);
    assert_int_equal(prices_context_window(prices, "claude-opus-4-5[1m]"), 1000000);
    assert_int_equal(prices_context_window(prices, "gpt-4o"), 64000);
    assert_int_equal(prices_context_window(prices, "goldeneye"), 0);
    assert_int_equal(prices_context_window(prices, NULL), 0);
    prices_free(prices);
}

static void a_logged_cost_is_shared_out_only_where_there_is_no_price(void **state)
{
    (void)state;
    struct usage first = {.model = "new-1[1m]", .input = 1000, .output = 10, .web_searches = 2};
    struct usage second = {.model = "new-1", .input = 3000, .cache_read = 900, .output = 500};
    struct buf once = {0}, twice = {0};
    logged_costs_sum(&once, "gpt-4o\t99 1 0 0 1 0\n", &(struct logged_cost){0.25, first});
    logged_costs_sum(&twice, once.data, &(struct logged_cost){0.5, second});
    buf_release(&once);
    const char *logged = arena_take(test_arena(), &twice);

    struct prices *prices = prices_load(test_settings(), NULL);
    struct cost a = prices_cost_or_logged(prices, &first, logged), b = prices_cost_or_logged(prices, &second, logged);
    struct cost listed = prices_cost_or_logged(prices, &(struct usage){.model = "gpt-4o", .output = 10}, logged);
    struct cost other = prices_cost_or_logged(prices, &(struct usage){.model = "new", .output = 10}, logged);
    prices_free(prices);
    assert_true(a.basis == COST_ESTIMATED && a.is_logged);
    assert_int_equal(llround((a.usd + b.usd) * 1e6), 750000);
    assert_int_equal(llround(listed.usd * 1e6), 100);
    assert_int_equal(other.basis, COST_UNKNOWN);
}

static void a_recorded_charge_beats_the_list_price(void **state)
{
    (void)state;
    struct cost cost =
        cost_of((struct usage){.model = "gpt-5.4", .input = 120000, .nano_aiu = 27000000000, .flags = USAGE_BILLED});
    assert_int_equal(cost.basis, COST_BILLED);
    assert_int_equal(llround(cost.usd * 100), 27);
    cost = cost_of((struct usage){.model = "gpt-5.4", .input = 120000, .flags = USAGE_BILLED});
    assert_true(cost.basis == COST_BILLED && cost.usd == 0);
}

static void missing_counts_are_not_zero(void **state)
{
    (void)state;
    struct usage usage = {.model = "gpt-5.4",
                          .input = UNKNOWN,
                          .cache_read = UNKNOWN,
                          .cache_write = UNKNOWN,
                          .output = UNKNOWN,
                          .premium_requests = 3,
                          .flags = USAGE_PREMIUM};
    assert_int_equal(cost_of(usage).basis, COST_UNKNOWN);
    usage.output = 100;
    assert_int_equal(estimate(usage), 1500);
}

static void a_web_search_is_a_cent(void **state)
{
    (void)state;
    assert_int_equal(estimate((struct usage){.model = "claude-sonnet-5", .web_searches = 3}), 30000);
}

static void the_config_adds_and_changes_prices(void **state)
{
    (void)state;
    write_file(CONFIG,
               "[price Claude-Opus-5.9]\r\ninput = $4\r\noutput = 20\r\ncache_read = 0.5\r\n"
               "[price gpt-5.4]\r\noutput = 1\r\n");
    assert_int_equal(estimate((struct usage){
                         .model = "claude-opus-5-9", .input = 70, .cache_read = 40, .cache_write = 20, .output = 1}),
                     10 * 4 + 40 / 2 + 20 * 4 + 20);
    assert_int_equal(estimate((struct usage){.model = "gpt-5.4", .input = 100, .output = 100}), 250 + 100);
}

static void a_mistake_in_the_config_names_its_line(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"[price x]\ninput = cheap\n", "config.ini:2: input is a number"},
        {"[price x]\ninput = -1\n", "config.ini:2: input is a number"},
        {"[price x]\ninput = nan\n", "config.ini:2: input is a number"},
        {"[price x]\ninput = 1\n", "config.ini:2: [price x] needs input and output"},
        {"[price x]\ninput = 1\nouput = 2\n", "config.ini:3: [price x] has no key 'ouput'"},
        {"[price]\ninput = 1\n", "config.ini:2: [price] needs the model's name"},
        {"[price gpt-4o]\nlong_above = 1000\n", "config.ini:2: long_above needs long_input and long_output"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_file(CONFIG, CASES[i][0]);
        struct error err = {0};
        assert_null(prices_load(test_settings(), &err));
        assert_contains(err.message, CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_spelling_finds_its_model),
        HOME_TEST(a_name_that_only_starts_alike_has_no_price),
        HOME_TEST(reads_and_writes_both_come_out_of_the_input),
        HOME_TEST(writes_for_an_hour_cost_more),
        HOME_TEST(the_long_context_rate_is_for_single_requests),
        HOME_TEST(fast_mode_multiplies_once_or_gives_a_floor),
        HOME_TEST(context_windows_are_known_or_zero),
        HOME_TEST(a_logged_cost_is_shared_out_only_where_there_is_no_price),
        HOME_TEST(a_recorded_charge_beats_the_list_price),
        HOME_TEST(missing_counts_are_not_zero),
        HOME_TEST(a_web_search_is_a_cent),
        HOME_TEST(the_config_adds_and_changes_prices),
        HOME_TEST(a_mistake_in_the_config_names_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
