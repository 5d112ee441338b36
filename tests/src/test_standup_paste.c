/* What the standup says, in which order, and in each format. */
#include "store/util/timestamp.h"
#include "tests/support/work.h"

#include <string.h>

#define MORNING "2026-12-25T09:00:00Z"
#define LATER "2026-12-25T10:00:00Z"
#define LATEST "2026-12-25T11:00:00Z"
#define ISSUE(number) "https://github.com/acme/shop/issues/" #number

static const cJSON *first_item(void)
{
    return daybook_json("standup", "--json")->child;
}

static void commit(struct log_writer *log, const char *branch, const char *subject)
{
    log_shell(log, "git commit -a", format("[%s %07x] %s\n", branch, 0x1000000U + (unsigned)strlen(subject), subject),
              0);
}

/* The heaviest is the oldest. */
static void write_day(void)
{
    shop_create();
    struct log_writer *log = work_begin(LOG_COPILOT, "fix/tax", "2026-12-25T07:00:00Z", "do " ISSUE(17));
    log_shell(log, "gh pr create --title 'Round tax'", SHOP_PR(42), 0);
    work_end(log, "Opened.");
    log = work_begin(LOG_COPILOT, "docs", "2026-12-25T08:00:00Z", "write it down pls");
    commit(log, "docs", "Explain coupons");
    work_end(log, "Committed.");
    log = work_begin(LOG_COPILOT, "main", MORNING, "Tidy the cart");
    work_edit(log, "cart.js");
    work_end(log, "Tidied.");
    work_end(work_begin(LOG_COPILOT, "main", LATER, "What is a coupon"), "A code.");
    work_end(work_begin(LOG_COPILOT, "main", LATEST, "What is tax"), "A share.");
}

static void short_and_slack_give_a_line_for_each_item_by_weight(void **state)
{
    (void)state;
    write_day();
    assert_string_equal(
        daybook_ok("standup", "--format", "short"),
        "**Standup for 2026-12-25 (last 24 hours)**\n\n"
        "- **acme/shop**\n"
        "  - 🚧 Round tax — pull request submitted · [PR #42](" SHOP_PR(42) ") · [issue #17](" ISSUE(17) ")\n"
        "  - 🚧 Explain coupons — made 1 commit\n"
        "  - 🚧 Tidy the cart — edited 1 file, not committed\n"
        "- 2 other sessions changed nothing.\n");
    assert_string_equal(daybook_ok("standup", "--format", "slack"),
                        "*Standup for 2026-12-25 (last 24 hours)*\n\n"
                        "*acme/shop*\n"
                        "• 🚧 Round tax — pull request submitted · " SHOP_PR(42) " · " ISSUE(17) "\n"
                        "• 🚧 Explain coupons — made 1 commit\n"
                        "• 🚧 Tidy the cart — edited 1 file, not committed\n"
                        "2 other sessions changed nothing.\n");
}

static void folded_sessions_keep_their_rows(void **state)
{
    (void)state;
    write_day();
    const char *report = daybook_ok("standup");
    assert_contains(report, "\n2 other sessions changed nothing: “What is tax”, “What is a coupon”.\n");
    assert_contains(report, "  - Made 1 commit\n  - No PR found\n");
    assert_contains(report, "  - Key files: cart.js\n  - Session");
    const cJSON *items = daybook_json("standup", "--json");
    assert_int_equal(cJSON_GetArraySize(items), 5);
    assert_false(json_true(cJSON_GetArrayItem(items, 2), "folded"));
    assert_true(json_true(cJSON_GetArrayItem(items, 3), "folded"));
}

static void the_config_sets_the_format(void **state)
{
    (void)state;
    write_day();
    write_file(".config/daybook/config.ini", "[standup]\nformat = slack\n");
    assert_string_equal(daybook_ok("standup"), daybook_ok("standup", "--format", "slack"));
    assert_contains(daybook_ok("standup", "--format", "full"), "Session: ");
    write_file(".config/daybook/config.ini", "[standup]\nformat = teams\n");
    assert_contains(daybook("standup").errors, "config.ini:2: format is full, short or slack, not 'teams'");
}

static void an_item_takes_the_best_name_that_it_has(void **state)
{
    (void)state;
    shop_create();
    struct log_writer *log = work_begin(LOG_CLAUDE, "tax", MORNING, "hm the totals look off");
    work_edit(log, "tax.js");
    const char *id = work_end(log, "Edited.");
    work_end(work_begin(LOG_CLAUDE, "tax", LATEST, "what did we change"), "The rounding.");
    assert_string_equal(json_text(first_item(), "title"), "hm the totals look off");

    log = work_begin(LOG_CLAUDE, "tax", LATER, "commit that");
    commit(log, "tax", "Round half up");
    work_end(log, "Committed.");
    assert_string_equal(json_text(first_item(), "title"), "Round half up");

    log = log_begin(getenv("HOME"), &(struct log_start){.client = LOG_CLAUDE,
                                                        .cwd = home_path("shop"),
                                                        .branch = "tax",
                                                        .title = "Tax rounding",
                                                        .time_ms = time_parse(LATER)});
    log_prompt(log, "also the tests");
    work_edit(log, "tax.test.js");
    work_end(log, "Edited.");
    assert_string_equal(json_text(first_item(), "title"), "Tax rounding");

    gh_answers("", "[{'number':7,'state':'OPEN','title':'Round tax to the cent'}]");
    assert_string_equal(json_text(first_item(), "title"), "Round tax to the cent");

    daybook_ok("name", id, "The cent bug");
    assert_string_equal(json_text(first_item(), "title"), "The cent bug");
}

static void a_merge_in_the_log_needs_no_gh(void **state)
{
    (void)state;
    struct log_writer *log = work_begin(LOG_CODEX, "tax", MORNING, "Fix the tax");
    log_shell(log, "npm test", "1 failing", 1);
    work_open_pr(log, SHOP_PR(42));
    log_shell(log, "gh pr merge --auto --squash", "", 0);
    work_end(log, "It will be merged.");
    assert_string_equal(json_text(first_item(), "state"), "in_progress");

    log = work_begin(LOG_CLAUDE, "main", LATER, "Is it in");
    log_shell(log, "gh pr view " SHOP_PR(42) " --json state", "{\"state\":\"MERGED\"}", 0);
    work_end(log, "Yes.");
    assert_string_equal(json_text(first_item(), "state"), "done");
    assert_string_equal(json_text(first_item(), "reason"), "PR #42 is merged");
}

static void only_a_later_answer_of_gh_overrules_the_log(void **state)
{
    (void)state;
    struct log_writer *log = work_begin(LOG_COPILOT, "tax", MORNING, "Fix the tax");
    work_open_pr(log, SHOP_PR(42));
    work_end(log, "Opened.");
    gh_answers(gh_pr(42, "OPEN", NULL), "[]");
    setenv("DAYBOOK_NOW", "2026-12-25T09:59:00Z", 1);
    assert_string_equal(json_text(first_item(), "reason"), "PR #42 is open");

    log = work_begin(LOG_COPILOT, "tax", LATER, "Merge it");
    log_shell(log, "gh pr merge 42 --squash", "", 0);
    work_end(log, "Merged. Delete the branch?");
    setenv("DAYBOOK_NOW", "2026-12-25T10:02:00Z", 1);
    assert_string_equal(json_text(first_item(), "reason"), "PR #42 is merged");
    setenv("DAYBOOK_NOW", LATEST, 1);
    assert_string_equal(json_text(json_array(first_item(), "prs")->child, "state"), "open");
}

static void a_pr_from_a_fork_counts_if_that_is_a_remote(void **state)
{
    (void)state;
    shop_create();
    work_end(work_begin(LOG_CLAUDE, "fix", MORNING, "Fix it"), "Done.");
    git_ok("shop", "remote", "add", "mine", "git@github.com:Dev/shop.git");
    gh_answers("",
               "[{'number':9,'state':'OPEN','isCrossRepository':true,'headRepositoryOwner':{'login':'de'}},"
               "{'number':7,'state':'OPEN','isCrossRepository':true,'headRepositoryOwner':{'login':'dev'}}]");
    assert_string_equal(json_text(first_item(), "reason"), "PR #7 is open");
}

static void a_survey_of_the_tracker_links_only_the_issue_that_was_fixed(void **state)
{
    (void)state;
    struct log_writer *log = work_begin(LOG_COPILOT, "fix", MORNING, "Pick a bug");
    for (int number = 1; number <= 6; number++)
        log_shell(log, format("gh issue view %d", number), format("url: " ISSUE() "%d", number), 0);
    commit(log, "fix", "Round tax, fixes #5 (#40)");
    work_end(log, "Fixed.");
    assert_contains(daybook_ok("standup"), "  - Issue: [#5](" ISSUE(5) ")\n");
}

static void a_commit_tells_the_branch_that_the_client_does_not(void **state)
{
    (void)state;
    struct log_writer *log = work_begin(LOG_CODEX, NULL, MORNING, "Expire logs");
    commit(log, "main", "Expire logs");
    work_end(log, "Committed.");
    assert_string_equal(json_text(first_item(), "status"), "1 commit on main");

    log = work_begin(LOG_CODEX, "main", LATER, "Try it on a branch");
    commit(log, "trial", "Try another way");
    work_end(log, "Committed.");
    assert_contains(daybook_ok("standup", "--format", "short"), "🚧 Try another way — made 1 commit\n");
}

static void history_stays_text(void **state)
{
    (void)state;
    struct log_writer *log =
        work_begin(LOG_COPILOT, "main", MORNING, "*a* _b_ c_d ~e~ `f` @here <!channel> [g](http://h)\n> i\x1b[2J");
    work_edit(log, "cart.js");
    work_end(log, "Edited.");
    assert_contains(daybook_ok("standup", "--format", "slack"),
                    " ∗a∗ ＿b＿ c_d ∼e∼ 'f' ＠here ‹!channel> [g] (http://h) > i␛[2J — ");
    assert_contains(daybook_ok("standup", "--format", "short"),
                    " \\*a\\* \\_b\\_ c_d \\~e~ \\`f\\` @here \\<!channel> \\[g\\](http://h) > i␛\\[2J — ");
}

static void the_heading_names_the_window(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"1w", NULL, "2026-12-18 to 2026-12-25 (last 7 days)"},
        {"3h", NULL, "2026-12-25 (last 3 hours)"},
        {"today", NULL, "2026-12-25"},
        {"this-week", NULL, "the week of 2026-12-21"},
        {"last-week", "last-week", "the week of 2026-12-14"},
        {"last-week", NULL, "2026-12-14 to 2026-12-25"},
        {"2026-11", "2026-11", "November 2026"},
    };
    setenv("DAYBOOK_NOW", "2026-12-25T12:30:00Z", 1);
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(CASES[i][1] ? daybook_ok("standup", "--since", CASES[i][0], "--until", CASES[i][1])
                                    : daybook_ok("standup", "--since", CASES[i][0]),
                        format("Standup for %s:\n", CASES[i][2]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(short_and_slack_give_a_line_for_each_item_by_weight),
        HOME_TEST(folded_sessions_keep_their_rows),
        HOME_TEST(the_config_sets_the_format),
        HOME_TEST(an_item_takes_the_best_name_that_it_has),
        HOME_TEST(a_merge_in_the_log_needs_no_gh),
        HOME_TEST(only_a_later_answer_of_gh_overrules_the_log),
        HOME_TEST(a_pr_from_a_fork_counts_if_that_is_a_remote),
        HOME_TEST(a_survey_of_the_tracker_links_only_the_issue_that_was_fixed),
        HOME_TEST(a_commit_tells_the_branch_that_the_client_does_not),
        HOME_TEST(history_stays_text),
        HOME_TEST(the_heading_names_the_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
