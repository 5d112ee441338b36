#include "store/util/timestamp.h"
#include "tests/support/work.h"

#include <string.h>

#define MORNING "2026-12-25T09:00:00Z"
#define LATER "2026-12-25T10:00:00Z"
#define LATEST "2026-12-25T11:00:00Z"
#define LAST_WEEK "2026-12-17T09:00:00Z"

/* "STATE: STATUS" for each item. */
static const char *verdicts(void)
{
    struct buf out = {0};
    const cJSON *item, *items = daybook_json("standup", "--json");
    cJSON_ArrayForEach (item, items)
        buf_join(&out, "\n", format("%s: %s", json_text(item, "state"), json_text(item, "status")));
    return arena_take(test_arena(), &out);
}

static const char *work_with_a_pr(void)
{
    shop_create();
    struct log_writer *log = work_begin(LOG_COPILOT, "fix/checkout", MORNING, "Fix flaky checkout retries");
    for (const char *const *path = ARGS("src/checkout.ts", "test/checkout.test.ts", "src/checkout.ts"); *path; path++) {
        work_edit(log, *path);
        work_commit(log, shop_commit_on("fix/checkout", *path, time_iso(log_time(log)).text));
    }
    log_shell(log, "npm test", "ok", 0);
    work_open_pr(log, SHOP_PR(42));
    return work_end(log, "Opened it.");
}

static void a_merged_pr_reads_as_it_would_be_pasted(void **state)
{
    (void)state;
    const char *id = work_with_a_pr();
    gh_answers(gh_pr(42, "MERGED", LATER), format("[%s]", gh_pr(42, "MERGED", LATER)));
    assert_string_equal(daybook_ok("standup"), format("Standup for 2026-12-25 (last 24 hours):\n\n"
                                                      "**✅ Done**\n\n"
                                                      "**Change** (`fix/checkout` branch, `acme/shop`)\n"
                                                      "  - Merged after 3 commits, tests passing\n"
                                                      "  - Key files: src/checkout.ts, test/checkout.test.ts\n"
                                                      "  - Merged: [#42](https://github.com/acme/shop/pull/42)\n"
                                                      "  - Session: `%s`\n",
                                                      id));
    const cJSON *item = daybook_json("standup", "--json")->child;
    assert_int_equal(cJSON_GetArraySize(json_array(item, "commits")), 3);
    assert_string_equal(json_text(json_array(item, "prs")->child, "state"), "merged");
    assert_string_equal(json_text(item, "reason"), "PR #42 is merged");
}

static void each_pr_state_has_its_verdict(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"OPEN", "in_progress: PR open after 3 commits, tests passing"},
        {"DRAFT", "in_progress: Draft PR after 3 commits, tests passing"},
        {"CLOSED", "done: PR closed without merging, tests passing"},
    };
    work_with_a_pr();
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        gh_answers(gh_pr(42, CASES[i][0], i == 2 ? LATER : NULL), "[]");
        assert_string_equal(verdicts(), CASES[i][1]);
        remove_path(".cache/daybook/pull-requests.json");
    }
}

static void without_gh_the_state_is_unknown(void **state)
{
    (void)state;
    work_with_a_pr();
    static const char *const CASES[][2] = {
        {NULL, "gh is not installed"},
        {"exit 4\n", "gh is not signed in"},
        {"echo 'error connecting' >&2; exit 1\n", "gh failed: error connecting"},
        {"echo '<html>'\n", "gh failed: no usable answer"},
        {"exec sleep 600\n", "gh did not answer in time"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        if (CASES[i][0])
            write_program("gh", CASES[i][0]);
        struct run run = daybook("standup");
        assert_contains(succeed(run), "  - PR: [#42](" SHOP_PR(42) ") (state unknown)\n");
        assert_contains(run.out, "In Progress");
        assert_contains(run.errors, CASES[i][1]);
    }
}

static void gh_is_asked_by_ref_and_branch_then_cached(void **state)
{
    (void)state;
    work_with_a_pr();
    gh_answers(gh_pr(42, "OPEN", NULL), "[]");
    write_file("gh.log", "");
    assert_contains(daybook_ok("standup", "--offline"), "state unknown");
    assert_string_equal(read_file("gh.log"), "");

    assert_contains(daybook_ok("standup"), "  - Open: [#42]");
    assert_contains(read_file("gh.log"), "pr view 42 --repo acme/shop --json number,");
    assert_contains(read_file("gh.log"), "pr list --head fix/checkout --state all --json number,");

    gh_answers(gh_pr(42, "MERGED", LATER), "[]");
    assert_contains(daybook_ok("standup"), "  - Open: [#42]");
    setenv("DAYBOOK_NOW", "2026-12-27T12:00:00Z", 1);
    assert_contains(daybook_ok("standup", "--since", "1w", "--offline"), "state unknown");
    assert_contains(daybook_ok("standup", "--since", "1w"), "  - Merged: [#42]");
    write_file(".cache/daybook/pull-requests.json", "{\"acme");
    assert_contains(daybook_ok("standup", "--since", "1w"), "  - Merged: [#42]");
}

static void the_branchs_pr_is_found_but_no_strangers_and_no_old_one(void **state)
{
    (void)state;
    shop_create();
    work_end(work_begin(LOG_CLAUDE, "fix", MORNING, "Fix it"), "Done.");
    gh_answers(
        "", format("[{'number':9,'state':'OPEN','isCrossRepository':true,'headRepositoryOwner':{'login':'else'}},%s]",
                   gh_pr(3, "MERGED", LAST_WEEK)));
    assert_int_equal(cJSON_GetArraySize(json_array(daybook_json("standup", "--json")->child, "prs")), 0);
    remove_path(".cache/daybook/pull-requests.json");
    gh_answers("", format("[%s,%s]", gh_pr(8, "CLOSED", LATER), gh_pr(7, "OPEN", NULL)));
    assert_contains(daybook_ok("standup"), "  - Open: [#7](" SHOP_PR(7) ")\n  - Session");
}

static void a_pr_that_was_only_mentioned_is_not_the_sessions(void **state)
{
    (void)state;
    shop_create();
    struct log_writer *log = work_begin(LOG_COPILOT, "main", MORNING, "What does " SHOP_PR(7) " do");
    log_shell(log, "gh pr view 7", SHOP_PR(7), 0);
    work_end(log, "It adds coupons.");
    assert_contains(daybook_ok("standup"), "\n1 session changed nothing: ");
}

static void a_host_named_in_history_is_not_passed_to_gh(void **state)
{
    (void)state;
    shop_create();
    struct log_writer *log = work_begin(LOG_COPILOT, "main", MORNING, "Open it");
    work_open_pr(log, "https://git.example.com/acme/shop/pull/42");
    work_end(log, "Opened.");
    gh_answers(gh_pr(42, "MERGED", LATER), "[]");
    assert_contains(daybook_ok("standup"), "(state unknown)");
    assert_lacks(read_file("gh.log"), "example.com");
}

static void git_tells_whether_commits_were_merged(void **state)
{
    (void)state;
    shop_create();
    struct log_writer *log = work_begin(LOG_CODEX, "topic", MORNING, "Add coupons");
    work_edit(log, "coupon.js");
    work_commit(log, shop_commit_on("topic", "coupon.js", MORNING));
    work_end(log, "Committed.");
    assert_string_equal(verdicts(), "in_progress: 1 commit, not merged yet");
    git_ok("shop", "update-ref", "refs/remotes/origin/main", "topic");
    assert_string_equal(verdicts(), "done: Merged after 1 commit");
    remove_path("shop");
    assert_string_equal(verdicts(), "in_progress: Made 1 commit");
}

static void edits_on_main_are_done_once_committed_by_hand(void **state)
{
    (void)state;
    shop_create();
    shop_commit_on("main", "cart.js", "2026-12-25T08:00:00Z");
    struct log_writer *log = work_begin(LOG_COPILOT, "main", MORNING, "Tidy the cart");
    log_shell(log, "npm test", "ok", 0);
    work_edit(log, "cart.js");
    work_edit(log, home_path(".copilot/session-state/plan.md"));
    work_end(log, "Tidied.");
    shop_commit_on("main", "other.js", LATER);
    assert_string_equal(verdicts(), "in_progress: Edited 1 file, not committed");
    shop_commit_on("main", "cart.js", LATEST);
    assert_string_equal(verdicts(), "done: Committed changes to 1 file");
}

static void work_after_the_merge_is_in_progress(void **state)
{
    (void)state;
    work_with_a_pr();
    gh_answers(gh_pr(42, "MERGED", LATER), "[]");
    struct log_writer *log = work_begin(LOG_CLAUDE, "fix/checkout", LATEST, "One more thing");
    work_edit(log, "src/checkout.ts");
    work_end(log, "Changed.");
    assert_string_equal(verdicts(), "in_progress: 3 commits, then more edits");
}

static void a_branch_is_one_item_and_main_is_many(void **state)
{
    (void)state;
    shop_create();
    const char *first = work_end(work_begin(LOG_COPILOT, "topic", MORNING, "Start"), "Ok.");
    const char *second = work_end(work_begin(LOG_CLAUDE, "topic", LATER, "Go on"), "Ok.");
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-25T08:00:00Z", "One"), "Ok.");
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-25T08:30:00Z", "Another"), "Ok.");
    const cJSON *items = daybook_json("standup", "--json");
    assert_int_equal(cJSON_GetArraySize(items), 3);
    assert_string_equal(json_text(items->child, "title"), "Go on");
    assert_string_equal(json_array(items->child, "sessions")->child->valuestring, second);
    assert_string_equal(json_array(items->child, "sessions")->child->next->valuestring, first);

    git_ok("shop", "update-ref", "refs/remotes/origin/topic", "main");
    git_ok("shop", "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/topic");
    assert_int_equal(cJSON_GetArraySize(daybook_json("standup", "--json")), 4);
    assert_int_equal(cJSON_GetArraySize(daybook_json("standup", "--json", "--agent", "claude")), 1);
}

static void an_old_session_reports_only_todays_part(void **state)
{
    (void)state;
    shop_create();
    struct log_writer *log = work_begin(LOG_CLAUDE, "topic", LAST_WEEK, "Migrate billing");
    work_edit(log, "old.js");
    work_commit(log, shop_commit_on("topic", "old.js", LAST_WEEK));
    work_open_pr(log, SHOP_PR(5));
    log_reply(log, "Opened.");
    log_set_time(log, time_parse(MORNING));
    log_prompt(log, "Address the review");
    struct log_writer *helper = log_subagent_begin(log, "general-purpose", "Edit", NULL);
    for (const char *const *path = ARGS("d.js", "c.js", "c.js", "a.js", "b.js", "b.js", "b.js"); *path; path++)
        work_edit(helper, *path);
    log_subagent_end(helper, "Edited.");
    work_end(log, "Done.");
    const char *report = daybook_ok("standup");
    assert_contains(report, "  - Key files: b.js, c.js, a.js\n  - PR: [#5]");
    assert_lacks(report, "commit");
    assert_contains(daybook_ok("standup", "--until", "2026-12-17"), "Standup for 2026-12-17:");
    assert_contains(daybook_ok("standup", "--until", "2026-12-17"), "  - Key files: old.js\n");
    assert_contains(daybook_ok("standup", "--until", "2026-12-23"), "No work with an agent");
}

static void monday_reaches_back_to_friday_morning(void **state)
{
    (void)state;
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-24T22:00:00Z", "Thursday's"), "Ok.");
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-25T07:00:00Z", "Friday's"), "Ok.");
    setenv("DAYBOOK_NOW", "2026-12-28T16:00:00Z", 1);
    assert_contains(daybook_ok("standup"), "Friday's");
    assert_lacks(daybook_ok("standup"), "Thursday's");
    setenv("DAYBOOK_NOW", "2026-12-29T16:00:00Z", 1);
    assert_string_equal(daybook_ok("standup"),
                        "Standup for 2026-12-29 (last 24 hours):\n\nNo work with an agent since 2026-12-28 16:00. "
                        "The last before that was on Friday 2026-12-25.\n"
                        "To show it: `daybook standup --since 2026-12-25 --until 2026-12-25`\n");
    assert_contains(daybook_ok("standup", "--since", "2026-12-25", "--until", "2026-12-25"), "Friday's");
}

static void loose_ends_close_the_report(void **state)
{
    (void)state;
    struct log_writer *log = work_begin(LOG_COPILOT, "a", MORNING, "Errs");
    log_error(log, "rate limited");
    work_end(log, NULL);
    log = work_begin(LOG_COPILOT, "b", MORNING, "Fails");
    log_shell(log, "npm test", "1 failing", 1);
    work_end(log, "One fails.");
    work_end(work_begin(LOG_COPILOT, "c", MORNING, "Asks"), "Two ways. Keep the old API?");
    log = work_begin(LOG_CLAUDE, "d", MORNING, "Plans");
    log_plan(log, "[x] Read\n[ ] Write docs\n[ ] Release");
    work_end(log, "Begun.");
    const char *ends = strstr(daybook_ok("standup"), "Loose ends");
    assert_non_null(ends);
    assert_contains(ends, "**Errs** (`acme/shop`)\n  - Stopped on an error: ");
    assert_contains(ends, "  - Tests failing: `npm test`\n");
    assert_contains(ends, "  - Waiting for an answer: Keep the old API?\n");
    assert_contains(ends, "  - 2 steps left in the plan: Write docs\n");
}

static void tests_that_a_later_session_mended_are_no_loose_end(void **state)
{
    (void)state;
    struct log_writer *log = work_begin(LOG_COPILOT, "topic", MORNING, "Break");
    log_shell(log, "npm test", "1 failing", 1);
    work_end(log, "One fails.");
    work_end(work_begin(LOG_COPILOT, "topic", LATER, "Look"), "Looked.");
    assert_string_equal(verdicts(), "in_progress: Last test run failed");
    log = work_begin(LOG_COPILOT, "topic", LATEST, "Mend");
    log_shell(log, "npm test", "ok", 0);
    work_end(log, "All pass.");
    assert_lacks(daybook_ok("standup"), "Loose ends");
}

static void work_outside_a_repository_goes_under_other(void **state)
{
    (void)state;
    struct log_writer *log =
        log_begin(getenv("HOME"), &(struct log_start){.cwd = home_path("notes"), .time_ms = time_parse(MORNING)});
    log_prompt(log, "Sort **all** <b>notes</b>\x1b[2J");
    work_edit(log, "list.md");
    work_end(log, "Sorted.");
    assert_contains(daybook_ok("standup"),
                    "**✅ Done**\n\n*Other*\n\n**Sort \\*\\*all\\*\\* \\<b>notes\\</b>␛\\[2J**\n"
                    "  - Edited 1 file\n  - Key files: list.md\n");
}

static void windows_paths_are_spelled_as_git_does(void **state)
{
    (void)state;
    struct log_writer *log = log_begin(
        getenv("HOME"), &(struct log_start){.cwd = "C:\\shop", .branch = "topic", .time_ms = time_parse(MORNING)});
    log_prompt(log, "Edit");
    work_edit(log, "C:\\shop\\src\\cart.js");
    work_commit(log, "1234abc");
    work_end(log, "Edited.");
    assert_contains(daybook_ok("standup"), "  - Made 1 commit\n  - Key files: src/cart.js\n");
}

static void a_known_branch_means_that_edits_await_a_commit(void **state)
{
    (void)state;
    struct log_writer *log = work_begin(LOG_CLAUDE, "topic", MORNING, "In a checkout that is gone");
    work_edit(log, "cart.js");
    work_end(log, "Edited.");
    assert_string_equal(verdicts(), "in_progress: Edited 1 file");
}

static void a_commit_bound_by_hand_counts(void **state)
{
    (void)state;
    shop_create();
    struct log_writer *log = work_begin(LOG_COPILOT, "topic", MORNING, "Add coupons");
    work_edit(log, "coupon.js");
    const char *id = work_end(log, "Edited."), *hash = shop_commit_on("topic", "coupon.js", LATER);
    succeed(run_daybook("shop", NULL, ARGS("bind", id, hash)));
    assert_string_equal(verdicts(), "in_progress: 1 commit, not merged yet");
    succeed(run_daybook("shop", NULL, ARGS("unbind", id, hash)));
    assert_string_equal(verdicts(), "in_progress: Edited 1 file");
}

static void the_sample_is_reported_whole_and_briefly(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    const char *json = daybook_ok("standup", "--json", "--since", "1y");
    const cJSON *item, *session, *sessions = json_array(sample_truth("copilot-cli"), "sessions"),
                                 *items = parse_json(json);
    cJSON_ArrayForEach (session, sessions)
        check_contains(json, json_text(session, "id"), json_int(session, "turns", 0) > 0, __FILE__, __LINE__);
    cJSON_ArrayForEach (item, items) {
        int words = 1;
        for (const char *at = json_text(item, "status"); *at; at++)
            words += *at == ' ';
        assert_in_range(words, 3, 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_merged_pr_reads_as_it_would_be_pasted),
        HOME_TEST(each_pr_state_has_its_verdict),
        HOME_TEST(without_gh_the_state_is_unknown),
        HOME_TEST(gh_is_asked_by_ref_and_branch_then_cached),
        HOME_TEST(the_branchs_pr_is_found_but_no_strangers_and_no_old_one),
        HOME_TEST(a_pr_that_was_only_mentioned_is_not_the_sessions),
        HOME_TEST(a_host_named_in_history_is_not_passed_to_gh),
        HOME_TEST(git_tells_whether_commits_were_merged),
        HOME_TEST(edits_on_main_are_done_once_committed_by_hand),
        HOME_TEST(work_after_the_merge_is_in_progress),
        HOME_TEST(a_branch_is_one_item_and_main_is_many),
        HOME_TEST(an_old_session_reports_only_todays_part),
        HOME_TEST(monday_reaches_back_to_friday_morning),
        HOME_TEST(loose_ends_close_the_report),
        HOME_TEST(tests_that_a_later_session_mended_are_no_loose_end),
        HOME_TEST(work_outside_a_repository_goes_under_other),
        HOME_TEST(windows_paths_are_spelled_as_git_does),
        HOME_TEST(a_known_branch_means_that_edits_await_a_commit),
        HOME_TEST(a_commit_bound_by_hand_counts),
        HOME_TEST(the_sample_is_reported_whole_and_briefly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
