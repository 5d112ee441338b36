/* Expected savings are worked out in the comments, in micro-dollars: a token that is new to the context costs 3.75, one
 * that is read from the cache 0.3, and one of output 15. */
#include "tests/store/report/advice/story.h"

#include "store/util/timestamp.h"

#include <math.h>

static const cJSON *assert_saving(const char *kind, int64_t tokens, int64_t micro_dollars, int turn)
{
    const cJSON *advice = story_advice("cost-tips", kind);
    assert_non_null(advice);
    assert_int_equal(json_int(advice, "tokens_saved", -1), tokens);
    assert_int_equal(llround(json_number(advice, "usd_saved", -1e-6) * 1e6), micro_dollars);
    assert_int_equal(json_int(cJSON_GetArrayItem(json_array(advice, "evidence"), 0), "turn_index", -1), turn);
    return advice;
}

static void write_long_session(int hours_ago, bool compacts)
{
    struct log_writer *log =
        story_begin_with((struct log_start){.client = LOG_CLAUDE, .title = "Migrate billing"}, hours_ago);
    story_turn(log, "Begin", 10000, 1);
    story_turn(log, "Read it all", 130000, 1);
    if (compacts)
        log_compaction(log, "A summary", (struct log_tokens){0});
    for (int i = 0; i < 8; i++)
        story_turn(log, "Next", (compacts ? 15000 : 140000) + i * (compacts ? 1000 : 10000), 1);
    story_end(log);
}

static void late_compaction_is_replayed_at_cached_prices(void **state)
{
    (void)state;
    write_long_session(5, true);
    assert_null(story_advice("cost-tips", "late_compaction"));
    /* 120,000 tokens become a summary of 5,000, for 8 requests: 920,000 cached. Less the request that reads 130,000 and
     * writes 5,000, and sending those anew instead of from the cache. */
    write_long_session(3, false);
    const cJSON *advice = assert_saving("late_compaction", 920000 - 125000 - 10000, 276000 - 37500 - 75000 - 18750, 2);
    assert_contains(json_text(advice, "advice"),
                    "Compacting at turn 3 of “Migrate billing” would have saved about 785K tokens, $0.14.");
    assert_null(story_advice("cost-tips", "context_growth"));
}

static void write_ten_turns(int hours_ago, int64_t first, int64_t growth)
{
    struct log_writer *log = story_begin(hours_ago);
    for (int i = 0; i < 10; i++)
        story_turn(log, "Next", first + i * growth, 5);
    story_end(log);
}

static void a_growing_context_is_told_from_a_large_one(void **state)
{
    (void)state;
    write_ten_turns(5, 90000, 100);
    assert_null(story_advice("cost-tips", "context_growth"));
    /* After the sixth turn 50,000 tokens become 5,000, for 20 requests; the summary is paid for as above. */
    write_ten_turns(3, 10000, 10000);
    assert_saving("context_growth", 900000 - 55000 - 10000, 270000 - 16500 - 75000 - 18750, 6);
}

static void write_paste(struct log_start start, int hours_ago, int64_t growth)
{
    struct log_writer *log = story_begin_with(start, hours_ago);
    story_turn(log, "Hello", 10000, growth > 0);
    story_turn(log, story_filler(40000), 10000 + growth, growth > 0);
    story_turn(log, "And?", 10000 + growth, growth > 0);
    story_turn(log, "So?", 10000 + growth, growth > 0);
    story_end(log);
}

static void a_paste_counts_only_if_it_was_sent(void **state)
{
    (void)state;
    write_paste((struct log_start){.client = LOG_CLAUDE}, 5, 300);
    assert_null(story_advice("cost-tips", "large_paste"));
    /* 9,000 of its 10,000 tokens, once new and twice cached. */
    write_paste((struct log_start){.client = LOG_CLAUDE}, 3, 11000);
    assert_saving("large_paste", 27000, 33750 + 5400, 1);
}

static void write_large_output(struct log_writer *log)
{
    story_request(log, 10000);
    log_shell(log, "make verbose", story_filler(80000), 0);
    story_request(log, 31000);
}

static void large_output_is_not_blamed_on_the_parent_of_a_subagent(void **state)
{
    (void)state;
    struct log_writer *log = story_begin(5);
    log_prompt(log, "Have it built");
    struct log_writer *subagent = log_subagent_begin(log, "builder", "Build it", NULL);
    write_large_output(subagent);
    log_subagent_end(subagent, "It builds.");
    log_reply(log, "Done.");
    story_end(log);
    assert_null(story_advice("cost-tips", "large_output"));

    log = story_begin(3);
    log_prompt(log, "Build it");
    write_large_output(log);
    log_reply(log, "Done.");
    story_turn(log, "And?", 32000, 1);
    story_end(log);
    /* 19,000 of its 20,000 tokens, once new and once cached. */
    assert_saving("large_output", 38000, 71250 + 5700, 0);
}

static void write_three_tries(int hours_ago, bool reads, bool edits)
{
    struct log_writer *log = story_begin(hours_ago);
    log_prompt(log, format("Try %d", hours_ago));
    for (int i = 0; i < 3; i++) {
        story_request(log, 20000 + i * 3000);
        if (reads)
            log_read(log, "src/cart.js", story_filler(16000));
        else
            log_shell(log, "npm test", "1 failing", 1);
        if (edits)
            log_edit(log, "src/cart.js", "a\n", "b\n");
    }
    story_request(log, 29000);
    log_reply(log, "Done.");
    story_end(log);
}

static void reading_a_changed_file_again_is_no_waste(void **state)
{
    (void)state;
    write_three_tries(5, true, true);
    assert_null(story_advice("cost-tips", "repeated_read"));
    /* The context grew by 3,000 for each. The second was sent new and cached, the third only new. */
    write_three_tries(3, true, false);
    assert_saving("repeated_read", 9000, 11250 + 900 + 11250, 0);
}

static void failing_between_edits_is_no_thrash(void **state)
{
    (void)state;
    write_three_tries(5, false, true);
    assert_null(story_advice("cost-tips", "tool_thrash"));
    /* The two requests that followed the retries, which read 23,000 and 26,000 from the cache. */
    write_three_tries(3, false, false);
    assert_saving("tool_thrash", 26100 + 29100, 6900 + 7800 + 2 * (11250 + 1500), 0);
}

static void write_four_failures(int hours_ago, const char *program)
{
    struct log_writer *log = story_begin(hours_ago);
    log_prompt(log, program);
    for (int i = 0; i < 4; i++) {
        story_request(log, 20000);
        log_shell(log, format("%s --try-%d", program, i), "", 1);
    }
    story_request(log, 20000);
    log_reply(log, "No luck.");
    story_end(log);
}

static void varied_tries_are_thrash_but_empty_searches_are_not(void **state)
{
    (void)state;
    write_four_failures(5, "grep");
    assert_null(story_advice("cost-tips", "tool_thrash"));
    write_four_failures(3, "terraform");
    assert_saving("tool_thrash", 3 * 20100, 3 * (6000 + 1500), 0);
}

static void write_question(int hours_ago, const char *model, const char *prompt, int searches)
{
    struct log_writer *log = story_begin_with((struct log_start){.client = LOG_CLAUDE, .model = model}, hours_ago);
    log_prompt(log, prompt);
    story_request(log, 20000);
    for (int i = 0; i < searches; i++)
        log_search(log, "cart", "src/cart.js");
    log_reply(log, "Like this.");
    story_end(log);
}

static void the_same_question_twice_costs_the_second_answer(void **state)
{
    (void)state;
    write_question(9, NULL, "Explain what issue 17 is about", 1);
    write_question(7, NULL, "Explain what issue 18 is about", 1);
    assert_null(story_advice("cost-tips", "repeated_work"));
    write_question(5, NULL, "Please explain what issue 17 is about.", 1);
    const cJSON *advice = assert_saving("repeated_work", 20100, 75000 + 1500, 0);
    assert_int_equal(json_int(advice, "occurrences", 0), 2);
}

static void only_a_small_job_should_have_a_small_model(void **state)
{
    (void)state;
    write_question(9, "claude-opus-4.6", "Audit it", 7);
    write_question(7, NULL, "Rename it", 1);
    assert_null(story_advice("cost-tips", "costly_model"));
    /* Cache writes at 6.25 against 1.25, and output at 25 against 5. */
    write_question(5, "claude-opus-4.6", "Spell it", 1);
    assert_saving("costly_model", 0, 20000 * 5 + 100 * 20, 0);
}

static void write_second_turn(int hours_ago, int64_t pause_ms, const char *model, int64_t cold_context)
{
    struct log_writer *log = story_begin(hours_ago);
    story_turn(log, "Begin", 50000, 1);
    log_wait(log, pause_ms);
    if (model)
        log_switch_model(log, model);
    log_prompt(log, "Go on");
    if (cold_context)
        story_cold_request(log, cold_context);
    else
        story_request(log, 51000);
    log_reply(log, "Done.");
    story_end(log);
}

static void a_pause_counts_only_if_the_cache_was_lost(void **state)
{
    (void)state;
    write_second_turn(9, HOUR_MS, NULL, 0);
    write_second_turn(7, MINUTE_MS, NULL, 51000);
    assert_null(story_advice("cost-tips", "cache_pause"));
    write_second_turn(5, HOUR_MS, NULL, 51000);
    assert_saving("cache_pause", 0, 187500 - 15000, 1);
    assert_null(story_advice("cost-tips", "cache_switch"));
}

static void a_switch_counts_only_if_the_context_went_along(void **state)
{
    (void)state;
    write_second_turn(9, 0, "claude-opus-4.6", 12000);
    assert_null(story_advice("cost-tips", "cache_switch"));
    /* 50,000 tokens at the new model's 6.25 against its 0.5. */
    write_second_turn(5, HOUR_MS, "claude-opus-4.6", 51000);
    assert_saving("cache_switch", 0, 312500 - 25000, 1);
    assert_null(story_advice("cost-tips", "cache_pause"));
}

static void write_research(int hours_ago, bool edits)
{
    struct log_writer *log = story_begin(hours_ago);
    log_prompt(log, format("Look around %d", hours_ago));
    for (int i = 0; i < 10; i++) {
        story_request(log, 10000 + i * 2000);
        log_read(log, format("src/%d.js", i), story_filler(9000));
    }
    story_request(log, 30000);
    for (int i = 0; edits && i < 10; i++)
        log_edit(log, format("src/%d.js", i), "a\n", "b\n");
    log_reply(log, "Done.");
    story_turn(log, "Go on", 30000, 10);
    story_end(log);
}

static void reading_files_in_order_to_edit_them_is_no_research(void **state)
{
    (void)state;
    write_research(5, true);
    assert_null(story_advice("cost-tips", "inline_research"));
    /* 19,000 of 20,000 tokens for 10 requests, less a system prompt of 10,000 for the subagent. */
    write_research(3, false);
    assert_saving("inline_research", 190000 - 10000, 57000 - 37500, 0);
}

static void without_usage_lengths_stand_in_and_it_says_so(void **state)
{
    (void)state;
    write_paste((struct log_start){.client = LOG_COPILOT}, 3, 0);
    assert_true(cJSON_IsNull(json_get(assert_saving("large_paste", 27000, -1, 1), "usd_saved")));
    const char *report = succeed(story_run("cost-tips"));
    assert_contains(report, "estimated from turn counts and lengths");
    assert_lacks(report, "$");
}

static void an_unknown_model_saves_tokens_and_never_zero_dollars(void **state)
{
    (void)state;
    write_paste((struct log_start){.client = LOG_CLAUDE, .model = "goldeneye"}, 3, 11000);
    assert_saving("large_paste", 27000, -1, 1);
    assert_contains(succeed(story_run("cost-tips")), "without a known price");
}

static void one_agent_is_ranked_and_the_rest_named(void **state)
{
    (void)state;
    write_paste((struct log_start){.client = LOG_CLAUDE}, 7, 11000);
    write_long_session(5, false);
    write_paste((struct log_start){.client = LOG_CODEX, .model = "gpt-5.4"}, 3, 11000);
    write_long_session(31 * 24, false);
    const char *report = succeed(story_run("cost-tips"));
    assert_contains(report, "# Cost tips for Claude Code\n\n2 sessions in the last 30 days.");
    assert_contains(report, "## 1. Compact long sessions sooner (785K tokens, $0.14)");
    assert_contains(report, "## 2. Paste less (27.0K tokens, $0.04)");
    assert_contains(report, "Left out: Codex (1 session, 22% of turns).");
    assert_contains(report, "they do not add up");
    assert_contains(report, "That is all that 2 sessions can show.");
    report = succeed(story_run("cost-tips", "--agent", "codex"));
    assert_contains(report, "# Cost tips for Codex");
    assert_contains(report, "Left out: Claude Code (2 sessions, 78% of turns).");
}

static void too_little_is_said_plainly(void **state)
{
    (void)state;
    assert_contains(daybook_ok("cost-tips"), "There are no sessions to learn from.");
    write_question(3, NULL, "Hello", 0);
    assert_contains(daybook_ok("cost-tips"), "No saving is worth a change of habit in 1 session.");
    assert_int_equal(cJSON_GetArraySize(daybook_json("cost-tips", "--json")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(late_compaction_is_replayed_at_cached_prices),
        HOME_TEST(a_growing_context_is_told_from_a_large_one),
        HOME_TEST(a_paste_counts_only_if_it_was_sent),
        HOME_TEST(large_output_is_not_blamed_on_the_parent_of_a_subagent),
        HOME_TEST(reading_a_changed_file_again_is_no_waste),
        HOME_TEST(failing_between_edits_is_no_thrash),
        HOME_TEST(varied_tries_are_thrash_but_empty_searches_are_not),
        HOME_TEST(the_same_question_twice_costs_the_second_answer),
        HOME_TEST(only_a_small_job_should_have_a_small_model),
        HOME_TEST(a_pause_counts_only_if_the_cache_was_lost),
        HOME_TEST(a_switch_counts_only_if_the_context_went_along),
        HOME_TEST(reading_files_in_order_to_edit_them_is_no_research),
        HOME_TEST(without_usage_lengths_stand_in_and_it_says_so),
        HOME_TEST(an_unknown_model_saves_tokens_and_never_zero_dollars),
        HOME_TEST(one_agent_is_ranked_and_the_rest_named),
        HOME_TEST(too_little_is_said_plainly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
