#include "tests/support/support.h"

#include "store/util/text.h"
#include "store/util/timestamp.h"
#include "tests/store/query/search/searching.h"
#include "tests/support/made_up.h"

#include <string.h>

static struct query *query;

static const struct search_result *search(struct search_request request)
{
    return search_in(query, request);
}

#define assert_finds(typed, ids) assert_string_equal(hits_of(search((struct search_request){.text = (typed)})), ids)
#define match_of(typed) match_text(first_match(typed))

static void write_history(void)
{
    struct log_writer *log = made_up_begin(LOG_COPILOT, "a", "acme/shop", 1);
    made_up_turn(log, "The checkout is flaky", "It calls withRetryPolicy twice.");
    log_prompt(log, "Then mend it");
    log_edit(log, "src/cart.c", "old\n", "new\n");
    log_shell(log, "make lint", "undefined symbol zebra", 2);
    log_shell(log, "make docs", "wrote giraffe", 0);
    log_shell(log, "git commit -m Mend", "[main 780e6dc] Mend", 0);
    log_shell(log, "gh pr create", "https://github.com/acme/shop/pull/42", 0);
    log_reply(log, "Mended at the Café, in C++.");
    log_compaction(log, "An okapi summary", (struct log_tokens){0});
    made_up_flush(log);
    made_up_turn(made_up_begin(LOG_COPILOT, "b", "acme/infra", 30), "修改youer服务端的登录流程",
                 "Set retry_count; NOT more. Use --force.");
    log = log_begin(home_path(""), &(struct log_start){.client = LOG_CLAUDE,
                                                       .id = "c",
                                                       .cwd = home_path("drafts"),
                                                       .time_ms = time_now() - 100 * HOUR_MS});
    log_prompt(log, "Flaky wifi, flaky cable: flaky checkout");
    log_subagent_end(log_subagent_begin(log, "Explore", "Look for the walrus", NULL), "None here");
    log_reply(log, "Try ask-codex.");
    assert_true(log_end(log, NULL));
    query = test_query();
}

static void words_are_anded_over_a_session_and_the_last_is_a_prefix(void **state)
{
    (void)state;
    write_history();
    assert_finds("", "a b c");
    assert_finds("flaky mended", "a");
    assert_finds("flaky c", "a c");
    assert_finds("fla checkout", "");
    assert_finds("checkout fla", "a c");
    assert_finds("CAFE", "a");
    assert_finds("walrus wifi", "c");
}

static void parts_of_identifiers_and_cjk_are_found(void **state)
{
    (void)state;
    write_history();
    assert_finds("retry", "a b");
    assert_finds("withretryp", "a");
    assert_finds("RetryPolicy twice", "a");
    assert_finds("retry_c", "b");
    assert_finds("登录", "b");
    assert_finds("youer服务", "b");
    assert_finds("录登", "");
}

static void phrases_exclusions_and_alternatives(void **state)
{
    (void)state;
    write_history();
    assert_finds("\"flaky checkout\"", "c");
    assert_finds("“checkout is”", "a");
    assert_finds("flaky -wifi", "a");
    assert_finds("-\"flaky checkout\" -walrus", "a b");
    assert_finds("wifi OR youer", "b c");
    assert_finds("flaky wifi OR mended OR youer", "a c");
    assert_finds("wifi or youer", "");
}

static void filters(void **state)
{
    (void)state;
    write_history();
    daybook_ok("tag", "b", "Later");
    daybook_ok("note", "c", "ask the platypus");
    daybook_ok("star", "c");
    assert_finds("repo:ACME", "a b");
    assert_finds("repo:other", "c");
    assert_finds("-repo:shop branch:main agent:copilot", "b");
    assert_finds("agent:claude", "c");
    assert_finds("file:src/ca", "a");
    assert_finds("ref:#42", "a");
    assert_finds("ref:4", "");
    assert_finds("ref:780e6dc0b4b8", "a");
    assert_finds("tag:later", "b");
    assert_finds("platypus is:starred", "c");
    assert_finds("since:2d", "a b");
    assert_finds("until:yesterday", "b c");
    assert_finds("device:local repo: since:2", "a b c");
}

static void nothing_typed_is_a_syntax_error(void **state)
{
    (void)state;
    write_history();
    assert_finds("C++", "a");
    assert_finds("withRetryPolicy(", "a");
    assert_finds("ask-codex", "c");
    assert_finds("#42", "a");
    assert_finds("src/cart.c", "a");
    assert_finds("NOT", "b");
    assert_finds("--force", "b");
    assert_finds("\"checkout flak", "a c");
    assert_finds("wifi OR", "c");
    assert_finds("* ^ ( ) : \" - \x1f \xff", "a b c");
}

static void a_match_says_where_it_is(void **state)
{
    (void)state;
    write_history();
    assert_string_equal(match_of("policy"), "turn/0: …calls withRetry[Policy] twice.");
    assert_string_equal(match_of("\"at the cafe\""), "turn/1: Mended [at the Café], in C++.");
    assert_contains(match_of("zebra"), "tool/1: …symbol [zebra]");
    assert_string_equal(match_of("okapi"), "checkpoint/1: An [okapi] summary");
    assert_string_equal(match_of("780e"), "ref/1: [780e6dc]");
    assert_contains(match_of("cart.c"), "src/[cart.c]");
    assert_contains(match_of("giraffe"), "output/1: wrote [giraffe]");
}

static void best_match_puts_the_likeliest_first(void **state)
{
    (void)state;
    made_up_turn(made_up_begin(LOG_COPILOT, "passing", "acme/shop", 1), "Tidy up", "There was a deadlock once.");
    made_up_turn(made_up_begin(LOG_COPILOT, "about", "acme/shop", 50), "Find the deadlock",
                 "The deadlock is in the pool.");
    query = test_query();
    assert_finds("deadlock", "passing about");
    assert_string_equal(hits_of(search((struct search_request){.text = "deadlock", .order = ORDER_BEST})),
                        "about passing");
}

static void a_short_word_goes_with_the_name_that_held_it(void **state)
{
    (void)state;
    made_up_session(LOG_COPILOT, "a", "Tidy up", "Done");
    daybook_ok("name", "a", "Yak");
    query = test_query();
    assert_finds("ya", "a");
    daybook_ok("name", "a", "Gnu");
    assert_finds("ya", "");
    assert_finds("gnu tid", "a");
}

static void short_words_are_right_after_their_table_is_compacted(void **state)
{
    (void)state;
    made_up_session(LOG_COPILOT, "a", "Yak", "Done");
    struct log_writer *log = made_up_session(LOG_COPILOT, "b", "Gnu", "Done");
    query = test_query();
    run_sqlite(".cache/daybook/index.db", "UPDATE meta SET value = 5000 WHERE name = 'slots_taken'");
    made_up_session(LOG_COPILOT, "c", "Elk", "Done");
    made_up_turn(log, "Emu", "Done");
    assert_sql("3", "SELECT value FROM meta WHERE name = 'slots_taken'");
    assert_finds("ya", "a");
    assert_finds("gnu em", "b");
    assert_finds("el", "c");
}

static void a_failed_turns_error_is_found_whenever_it_was_read(void **state)
{
    (void)state;
    for (int is_late = 0; is_late < 2; is_late++)
        for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
            home_switch(format("home-%d-%d", is_late, client));
            struct log_writer *log = made_up_session(client, "a", "Yak", "Gnu");
            log_prompt(log, "Emu");
            made_up_flush(log);
            if (is_late)
                refresh();
            log_error(log, "Your credit balance is too low");
            made_up_flush(log);
            assert_hits("cr", "a");
            assert_hits("yak -low", "");
            assert_hits("balanse", "~ a");
            assert_contains(match_of("credit balance"), "turn/1: ");
            assert_contains(match_of("credit balance"), "Your [credit] [balance] is too low");
            assert_sql("Yak\nGnu", "SELECT content FROM search_index WHERE source_id = 'a:turn:0'");
            assert_index_is_fresh();
        }
}

static void an_error_goes_when_its_turn_ends_otherwise(void **state)
{
    (void)state;
    struct log_writer *log = made_up_begin(LOG_CLAUDE, "a", "acme/shop", 1);
    log_prompt(log, "Emu");
    log_error(log, "Overloaded");
    made_up_flush(log);
    assert_hits("ov", "a");
    log_error(log, "Quota spent");
    made_up_flush(log);
    assert_hits("qu", "a");
    assert_hits("ov", "");
    assert_hits("overloaded", "");
    log_abort(log);
    made_up_flush(log);
    assert_hits("qu", "");
    assert_hits("quota", "");
    assert_index_is_fresh();
}

static void text_past_the_limit_is_refused(void **state)
{
    (void)state;
    struct buf text = {0};
    buf_repeat(&text, "登", PATTERN_LIMIT);
    const char *longest = arena_take(test_arena(), &text);
    assert_int_equal(daybook("search", longest).status, 0);
    struct run run = daybook("search", format("%s!", longest));
    assert_int_equal(run.status, 2);
    assert_contains(run.errors, "limit of 1,000 characters");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(words_are_anded_over_a_session_and_the_last_is_a_prefix),
        HOME_TEST(parts_of_identifiers_and_cjk_are_found),
        HOME_TEST(phrases_exclusions_and_alternatives),
        HOME_TEST(filters),
        HOME_TEST(nothing_typed_is_a_syntax_error),
        HOME_TEST(a_match_says_where_it_is),
        HOME_TEST(best_match_puts_the_likeliest_first),
        HOME_TEST(a_short_word_goes_with_the_name_that_held_it),
        HOME_TEST(short_words_are_right_after_their_table_is_compacted),
        HOME_TEST(a_failed_turns_error_is_found_whenever_it_was_read),
        HOME_TEST(an_error_goes_when_its_turn_ends_otherwise),
        HOME_TEST(text_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
