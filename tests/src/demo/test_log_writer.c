#include "src/demo/log_writer.h"

#include "store/query/originals.h"
#include "store/util/text.h"
#include "tests/support/support.h"

static struct log_writer *begin(enum log_client client)
{
    struct log_start start = {
        .client = client, .cwd = "/src/my shop", .branch = "fix/it", .title = "It's: a #title", .preamble_bytes = 500};
    return log_begin(home_path(""), &start);
}

static void add_calls(struct log_writer *log)
{
    log_shell(log, "make", "no rule", 2);
    log_read(log, "a.c", "int a;\n");
    log_search(log, "two words", "a.c:1");
    log_edit(log, "a.c", "int a;\nint b;\n", "int a;\nlong b;\n");
    log_failed_edit(log, "b.c", "x\n", "y\n");
    log_create(log, "c.c", "int c;\n");
    log_plan(log, "[x] one\n[ ] two");
    log_question(log, "Which?", "That one");
}

static void assert_calls(const struct history *history)
{
    struct buf calls = {0};
    LIST_EACH (const struct call, call, history->calls)
        if (call->kind != CALL_READ && call->kind != CALL_SEARCH && !text_starts_with(call->subject, "cat ") &&
            !text_starts_with(call->subject, "rg "))
            buf_join(&calls, " ", format("%s:%s", CALL_KIND_NAMES[call->kind], CALL_STATUS_NAMES[call->status]));
    assert_string_equal(arena_take(test_arena(), &calls),
                        "shell:failed edit:ok edit:failed edit:ok plan:ok ask:ok agent:ok");
    assert_int_equal(history->calls.count, 9);
    assert_contains(history->calls.items[6].subject, "[x] one\n[ ] two");
    assert_string_equal(history->calls.items[7].subject, "Which?");
    assert_int_equal(history->touches.count, 3);
    assert_string_equal(history->touches.items[0].path, "/src/my shop/a.c");
    assert_contains(history->touches.items[1].diff, " int a;\n-int b;\n+long b;\n");
}

static void check_client(enum log_client client)
{
    struct log_writer *log = begin(client);
    const char *id = format("%s", log_id(log));
    log_prompt(log, "Say \"it's\"\n登录");
    log_usage(log, (struct log_tokens){.input = 1000, .cache_read = 600, .cache_write = 100, .output = 50});
    log_reasoning(log, "Hmm.");
    log_remark(log, "Looking.");
    add_calls(log);
    struct log_writer *subagent = log_subagent_begin(log, "explore", "Find it", NULL);
    log_usage(subagent, (struct log_tokens){.input = 30, .output = 3});
    log_subagent_end(subagent, "Found.");
    log_reply(log, "Done.");
    assert_true(log_flush(log, NULL));
    assert_sql("Say \"it's\"\n登录|Looking.\n\nDone.",
               "SELECT user_message, assistant_response FROM turns WHERE session_id = '%s'", id);

    log_compaction(log, "So far.", (struct log_tokens){0});
    log_switch_model(log, "other-model");
    log_prompt(log, "Again");
    log_usage(log, (struct log_tokens){.input = 200, .output = 7});
    log_error(log, "Overloaded");
    log_prompt(log, "Once more");
    log_remark(log, "Starting.");
    log_abort(log);
    assert_true(log_end(log, NULL));
    assert_sql(
        "1230|600|100|60",
        "SELECT sum(input_tokens), sum(cache_read_tokens), sum(cache_write_tokens), sum(output_tokens) FROM usage");
    assert_sql("200", "SELECT input_tokens FROM usage WHERE model = 'other-model'");
    assert_sql("It's: a #title|fix/it", "SELECT title, branch FROM sessions WHERE parent_id IS NULL");
    assert_sql("So far.", "SELECT overview FROM checkpoints");

    struct history history = {0};
    assert_true(query_original_history(test_query(), id, DETAIL_WHOLE, &history, NULL));
    assert_calls(&history);
    assert_int_equal(history.thoughts.count, 1);
    assert_int_equal(history.turns.items[0].outcome, TURN_DONE);
    assert_int_equal(history.turns.items[1].outcome, TURN_FAILED);
    assert_int_equal(history.turns.items[2].outcome, TURN_ABORTED);
    history_release(&history);
    assert_index_is_fresh();
}

static void copilot_reads_back(void **state)
{
    (void)state;
    check_client(LOG_COPILOT);
}

static void claude_code_reads_back(void **state)
{
    (void)state;
    check_client(LOG_CLAUDE);
}

static void codex_reads_back(void **state)
{
    (void)state;
    check_client(LOG_CODEX);
}

static void credits_are_billed(void **state)
{
    (void)state;
    struct log_writer *log = begin(LOG_COPILOT);
    log_prompt(log, "Hello");
    log_usage(log, (struct log_tokens){.input = 10, .output = 1, .credits = 25});
    assert_true(log_end(log, NULL));
    assert_sql("0.25|billed", "SELECT cost_usd, cost_basis FROM usage");
}

static void a_failed_write_is_reported(void **state)
{
    (void)state;
    write_file(".codex", "in the way");
    struct error err = {0};
    assert_false(log_end(begin(LOG_CODEX), &err));
    assert_contains(err.message, ".codex");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(copilot_reads_back), HOME_TEST(claude_code_reads_back),     HOME_TEST(codex_reads_back),
        HOME_TEST(credits_are_billed), HOME_TEST(a_failed_write_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
