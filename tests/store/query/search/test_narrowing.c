/* A word that is in thousands of documents is counted from the keystroke before, or ahead of its own. */
#include "tests/support/support.h"

#include "store/query/search/lookahead.h"
#include "store/util/timestamp.h"
#include "tests/store/query/search/searching.h"
#include "tests/support/made_up.h"

enum {
    COMMON_TURNS = 6300
};

static void write_history(void)
{
    struct log_writer *log = made_up_begin(LOG_COPILOT, "a", "acme/shop", 1);
    for (int turn = 0; turn < COMMON_TURNS; turn++) {
        log_prompt(log, "lib/kapoks");
        log_reply(log, "Done");
    }
    made_up_flush(log);
    made_up_turn(made_up_begin(LOG_COPILOT, "b", "acme/shop", 2), "lib/kapo", "Done");
    made_up_turn(made_up_begin(LOG_COPILOT, "c", "acme/shop", 3), "lib/kapok", "Done");
    made_up_turn(made_up_begin(LOG_COPILOT, "d", "acme/shop", 4), "lib/kapokя lib/kapokю", "Done");
    made_up_turn(made_up_begin(LOG_COPILOT, "e", "acme/shop", 5), "lib/kapoka", "lib/kapoks");
    made_up_turn(made_up_begin(LOG_COPILOT, "f", "acme/shop", 6), "lib/kapoksBin", "Done");

    log = log_begin(home_path(""), &(struct log_start){.client = LOG_CLAUDE,
                                                       .id = "g",
                                                       .cwd = home_path("drafts"),
                                                       .time_ms = time_now() - 100 * HOUR_MS});
    log_prompt(log, "Look around");
    log_subagent_end(log_subagent_begin(log, "Explore", "lib/kapokz", NULL), "None here");
    log_reply(log, "Done");
    assert_true(log_end(log, NULL));
}

static void type_and_check(bool looks_ahead)
{
    static const struct {
        const char *typed, *ids;
    } KEYSTROKES[] = {
        {"lib/kap", "a b c d e f g"}, {"lib/kapo", "a b c d e f g"}, {"lib/kapok", "a c d e f g"},
        {"lib/kapoks", "a e f"},      {"lib/kapoks/", "a e"},        {"lib/kapokя", "d"},
        {"kapok", "a c d e f g"},     {"kapoks", "a e f"},           {"\"kapoks\"", "a e f"},
        {"\"kapok\"", "c"},
    };
    write_history();
    struct query *query = test_query();
    for (size_t i = 0; i < COUNT_OF(KEYSTROKES); i++) {
        const struct search_result *result =
            search_in(query, (struct search_request){.text = KEYSTROKES[i].typed, .flat = true});
        assert_string_equal(hits_of(result), KEYSTROKES[i].ids);
        assert_true(!looks_ahead || query_search_ahead(query, KEYSTROKES[i].typed, &(struct error){0}));
    }
}

static void each_letter_loses_only_the_sessions_without_it(void **state)
{
    (void)state;
    type_and_check(false);
}

static void looking_ahead_changes_no_answer(void **state)
{
    (void)state;
    type_and_check(true);
}

static void what_was_counted_ahead_goes_when_the_index_changes(void **state)
{
    (void)state;
    write_history();
    struct query *query = test_query();
    search_in(query, (struct search_request){.text = "kapo", .flat = true});
    assert_true(query_search_ahead(query, "kapo", &(struct error){0}));
    made_up_turn(made_up_begin(LOG_COPILOT, "h", "acme/shop", 200), "kapoks", "Done");
    refresh();
    assert_true(query_search_ahead(query, "kapo", &(struct error){0}));
    assert_string_equal(hits_of(search_in(query, (struct search_request){.text = "kapok", .flat = true})),
                        "a c d e f g h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(each_letter_loses_only_the_sessions_without_it),
        HOME_TEST(looking_ahead_changes_no_answer),
        HOME_TEST(what_was_counted_ahead_goes_when_the_index_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
