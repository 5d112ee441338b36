#include "store/price/prices.h"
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
        {"gpt-5.6", "gpt-5.6-sol"},
        {"grok-code-fast-1", "grok-code-fast-1"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(listed_as(CASES[i][0]), CASES[i][1]);
}

static void a_name_that_only_starts_alike_has_no_price(void **state)
{
    (void)state;
    for (const char *const *name = ARGS("gpt-5.4-pro", "gpt-5.41", "claude-opus-5-6", "claude-opus", "copilot/auto",
                                        "goldeneye", "<synthetic>", "fast", "/", "");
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

static void fast_mode_multiplies_once_or_is_unknown(void **state)
{
    (void)state;
    assert_int_equal(estimate((struct usage){.model = "claude-opus-4-6", .output = 10, .flags = USAGE_FAST}), 250 * 6);
    assert_int_equal(estimate((struct usage){.model = "claude-opus-4.6-fast", .output = 10}), 250 * 6);
    assert_int_equal(estimate((struct usage){.model = "claude-opus-4.6-fast", .output = 10, .flags = USAGE_FAST}),
                     250 * 6);
    assert_int_equal(cost_of((struct usage){.model = "gpt-4o", .output = 10, .flags = USAGE_FAST}).basis, COST_UNKNOWN);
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
               "[price Claude-Opus-5.6]\r\ninput = $4\r\noutput = 20\r\ncache_read = 0.5\r\n"
               "[price gpt-5.4]\r\noutput = 1\r\n");
    assert_int_equal(estimate((struct usage){
                         .model = "claude-opus-5-6", .input = 70, .cache_read = 40, .cache_write = 20, .output = 1}),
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
        HOME_TEST(fast_mode_multiplies_once_or_is_unknown),
        HOME_TEST(a_recorded_charge_beats_the_list_price),
        HOME_TEST(missing_counts_are_not_zero),
        HOME_TEST(a_web_search_is_a_cent),
        HOME_TEST(the_config_adds_and_changes_prices),
        HOME_TEST(a_mistake_in_the_config_names_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
