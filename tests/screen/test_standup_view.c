#include "tests/screen/screen.h"
#include "tests/support/work.h"

static void write_work(void)
{
    shop_create();
    struct log_writer *log = work_begin(LOG_COPILOT, "topic", "2026-12-25T09:00:00Z", "Add coupons");
    work_edit(log, "coupon.js");
    work_commit(log, shop_commit_on("topic", "coupon.js", "2026-12-25T09:00:05Z"));
    for (int turn = 0; turn < 12; turn++) {
        log_reply(log, "Ok.");
        log_prompt(log, format("Step %d", turn));
    }
    log_reply(log, "Ok.");
    log_prompt(log, "Now send it for review");
    work_open_pr(log, SHOP_PR(42));
    work_end(log, "Opened.");
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-23T09:00:00Z", "Wednesday's question"), "Answered.");
}

static void the_report_shows_before_gh_has_answered(void **state)
{
    (void)state;
    write_work();
    gh_answers(gh_pr(42, "MERGED", "2026-12-25T10:00:00Z"), "[]");
    write_program("gh", "while [ ! -e \"$HOME/go\" ]; do sleep 0.02; done\ncat \"$HOME/gh.$2\"\n");
    screen_start(80, 24);
    screen_keys("s");
    screen_wait("#42 state unknown");
    screen_wait("In Progress");
    write_file("go", "");
    screen_wait("PR #42 is merged");
    screen_wait("Done");
    screen_keys("y");
    assert_string_equal(screen_clipboard(), daybook_ok("standup"));
}

static void enter_opens_the_turn_behind_the_reason(void **state)
{
    (void)state;
    write_work();
    screen_start(80, 24);
    screen_keys("s");
    screen_wait("gh is not installed");
    screen_keys("j");
    screen_wait_selected("PR #42 is not known to be merged");
    screen_keys("<Enter>");
    screen_wait("Now send it for review");
    screen_keys("<Esc>");
    screen_wait_selected("PR #42 is not known to be merged");
}

static void keys_widen_and_narrow_the_window(void **state)
{
    (void)state;
    write_work();
    screen_start(80, 24);
    screen_keys("s");
    screen_wait("last 24 hours");
    screen_wait("coupon.js");
    assert_lacks(screen_text(), "Wednesday's question");
    screen_keys("w");
    screen_wait("last 3 days");
    screen_wait("Wednesday's question");
    screen_keys("W");
    screen_wait_gone("Wednesday's question");
}

static void an_empty_window_says_what_to_do(void **state)
{
    (void)state;
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-01T09:00:00Z", "Old"), "Ok.");
    screen_start(100, 24);
    screen_keys("s");
    screen_wait("The last before that was on 2026-12-01.");
    screen_wait("Press w to look further back.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_report_shows_before_gh_has_answered),
        SCREEN_TEST(enter_opens_the_turn_behind_the_reason),
        SCREEN_TEST(keys_widen_and_narrow_the_window),
        SCREEN_TEST(an_empty_window_says_what_to_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
