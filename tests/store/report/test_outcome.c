#include "store/report/outcome.h"
#include "store/util/timestamp.h"
#include "tests/support/support.h"

static void test_runners_are_known(void **state)
{
    (void)state;
    for (const char *const *command = ARGS(
             "npm test", "pnpm --filter web run test:unit", "cd api && go test ./...", "CI=1 npx jest -t cart",
             "uv run python -m pytest -q", "timeout 60 cargo test", "make -j8 all check", "./gradlew clean :app:test",
             ".venv/bin/pytest", "./dev test", "node --test", "python manage.py test", "bash scripts/run_tests.sh");
         *command; command++)
        if (!command_runs_tests(*command))
            fail_msg("%s runs tests", *command);
}

static void naming_a_test_is_not_running_it(void **state)
{
    (void)state;
    for (const char *const *command =
             ARGS("grep -r pytest .", "npm install jest", "pip install pytest", "git commit -m 'npm test'", "test -f x",
                  "mkdir test", "cat test/cart.test.js", "pytest --version", "cargo check", "echo make test",
                  "npm run build", "");
         *command; command++)
        if (command_runs_tests(*command))
            fail_msg("%s runs no tests", *command);
}

static enum test_result result_of(const char *command, int exit_code)
{
    return test_result_of(&(struct call){
        .kind = CALL_SHELL, .subject = command, .status = exit_code ? CALL_FAILED : CALL_OK, .exit_code = exit_code});
}

static void only_the_runners_own_status_counts(void **state)
{
    (void)state;
    assert_int_equal(result_of("npm test 2>&1", 0), TESTS_PASSED);
    assert_int_equal(result_of("cd web && npm test", 1), TESTS_FAILED);
    assert_int_equal(result_of("npm test && git push", 0), TESTS_PASSED);
    assert_int_equal(result_of("npm test && git push", 1), TESTS_UNCLEAR);
    assert_int_equal(result_of("npm test | tail", 0), TESTS_UNCLEAR);
    assert_int_equal(result_of("npm test || true", 0), TESTS_UNCLEAR);
    assert_int_equal(result_of("set -o pipefail; npm test | tail", 1), TESTS_FAILED);
    assert_int_equal(result_of("pytest", 127), TESTS_NOT_RUN);
}

/* "KIND: DETAIL" for a session of one turn and one call, last active an hour ago. */
static const char *ending_after(struct turn turn, struct call call)
{
    struct history history = {
        .session.updated_ms = time_now() - HOUR_MS, .turns = {&turn, 1, 1}, .calls = {&call, 1, 1}};
    struct ending ending = session_ending(&history, NULL, time_now(), test_arena());
    return format("%s: %s", ENDING_NAMES[ending.kind], ending.detail ? ending.detail : "");
}

static const char *ending_with_reply(const char *reply)
{
    return ending_after((struct turn){.outcome = TURN_DONE, .reply = reply}, (struct call){0});
}

static void a_closing_question_waits_for_an_answer(void **state)
{
    (void)state;
    assert_string_equal(ending_with_reply("Both work. **Keep v1.2 or drop it?**\n"), "question: Keep v1.2 or drop it?");
    assert_string_equal(ending_with_reply("改好了。要合并吗？"), "question: 要合并吗？");
    assert_string_equal(ending_with_reply("Why did it fail? The timer never reset."), "finished: ");
    assert_string_equal(ending_with_reply("Done. Is there anything else?"), "finished: ");
    assert_string_equal(ending_with_reply(NULL), "finished: ");
}

static void the_last_turn_and_its_calls_tell_the_ending(void **state)
{
    (void)state;
    struct turn done = {.outcome = TURN_DONE}, open = {.prompt = "Go"};
    assert_string_equal(ending_after((struct turn){.outcome = TURN_FAILED, .error = "429"}, (struct call){0}),
                        "error: 429");
    assert_string_equal(ending_after(open, (struct call){0}), "stopped: Go");
    assert_string_equal(ending_after(open, (struct call){.kind = CALL_ASK, .subject = "Which?"}), "question: Which?");
    assert_string_equal(ending_after(done, (struct call){.kind = CALL_ASK, .status = CALL_OK}), "finished: ");
    assert_string_equal(ending_after(done, (struct call){.kind = CALL_PLAN, .subject = "[x] A\n[ ] B\n[ ] C"}),
                        "plan_unfinished: B");
    assert_string_equal(ending_after(done, (struct call){.kind = CALL_PLAN, .subject = "[x] A"}), "finished: ");
    assert_string_equal(
        ending_after(done, (struct call){.kind = CALL_SHELL, .subject = "make test", .status = CALL_FAILED}),
        "tests_failing: make test");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(test_runners_are_known),
        HOME_TEST(naming_a_test_is_not_running_it),
        HOME_TEST(only_the_runners_own_status_counts),
        HOME_TEST(a_closing_question_waits_for_an_answer),
        HOME_TEST(the_last_turn_and_its_calls_tell_the_ending),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
