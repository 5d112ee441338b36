#include "tests/support/support.h"

#include "store/query/originals.h"
#include "store/query/sessions.h"
#include "tests/support/made_up.h"

static void release_history(void *history)
{
    history_release(history);
}

static struct history *new_history(void)
{
    struct history *history = arena_alloc(test_arena(), sizeof *history);
    at_test_end(release_history, history);
    return history;
}

static void the_index_keeps_little_of_a_call_and_the_log_gives_the_rest(void **state)
{
    (void)state;
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        struct log_writer *log = made_up_session(client, NULL, "First", "Done");
        log_prompt(log, "Build it");
        log_shell(log, "make", format("head%9000s%9000s", "middle", "tail"), 2);
        log_create(log, "long.txt", format("%9000s\n", "end"));
        made_up_flush(log);
        struct query *query = test_query();
        struct history *indexed = new_history(), *failure = new_history(), *edit = new_history();
        struct error err;
        require(query_history_page(query, log_id(log), PART_ALL, 1, 2, indexed, &err), &err);
        assert_int_equal(indexed->turns.count, 1);
        assert_int_equal(indexed->calls.count, 2);
        assert_contains(indexed->calls.items[0].output, "tail");
        assert_lacks(indexed->calls.items[0].output, "middle");
        require(query_original_call(query, &indexed->session, &indexed->calls.items[0], failure, &err), &err);
        assert_contains(failure->calls.items[0].output, "middle");
        require(query_original_call(query, &indexed->session, &indexed->calls.items[1], edit, &err), &err);
        assert_string_equal(edit->touches.items[0].path, home_path("src/acme/shop/long.txt"));
        assert_contains(edit->touches.items[0].diff, format("+%9000s\n", "end"));
    }
    assert_sql("1|1", "SELECT min(json_valid(arguments_json)), max(length(arguments_json)) < 1000 FROM tool_requests");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_index_keeps_little_of_a_call_and_the_log_gives_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
