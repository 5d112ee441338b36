#include "tests/screen/histories.h"
#include "tests/screen/screen.h"

static struct log_writer *open_two_files(void)
{
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 1);
    log_prompt(log, "Write the list");
    log_create(log, "list.txt", "apples\npears\n");
    log_reply(log, "Written.");
    log_prompt(log, "Swap a fruit");
    log_edit_at(log, "list.txt", 2, "pears\n", "plums\n");
    log_edit_at(log, "notes.txt", 30, "old note\n", "new note\n");
    log_reply(log, "Swapped.");
    assert_true(log_flush(log, NULL));
    screen_start(100, 30);
    screen_wait("M notes.txt");
    return log;
}

static void each_line_leads_to_the_prompt_that_asked_for_it(void **state)
{
    (void)state;
    end_session(open_two_files());
    screen_keys("d");
    screen_wait("2 files · +3 -1");
    screen_keys("Jj");
    screen_wait("▌ 1 +apples");
    screen_keys("<Enter>");
    screen_wait("turn 1 of 2");
    screen_keys("<Esc>j<Enter>");
    screen_wait("turn 2 of 2");
    screen_keys("<Esc>d");
    screen_wait("Sessions");
}

static void it_opens_at_the_file_under_the_cursor_and_copies_it(void **state)
{
    (void)state;
    end_session(open_two_files());
    screen_keys("<Tab><Tab>G");
    screen_wait_selected("notes.txt");
    screen_keys("d");
    screen_wait("▌▾ M notes.txt");
    screen_keys("y");
    assert_string_equal(screen_clipboard(),
                        "diff --git a/notes.txt b/notes.txt\n--- a/notes.txt\n+++ b/notes.txt\n"
                        "@@ -30,1 +30,1 @@ turn 2: Swap a fruit\n-old note\n+new note\n");
    screen_keys("gy");
    assert_contains(screen_clipboard(), "+plums\ndiff --git a/notes.txt");
}

static void files_fold_and_new_edits_appear(void **state)
{
    (void)state;
    struct log_writer *log = open_two_files();
    screen_keys("d");
    screen_wait("+apples");
    screen_keys("] ");
    screen_wait("▌▸ A list.txt");
    assert_lacks(screen_text(), "+apples");
    log_prompt(log, "One more");
    log_edit_at(log, "notes.txt", 30, "new note\n", "newest note\n");
    end_session(log);
    screen_wait("+newest note");
    assert_lacks(screen_text(), "+new note");
    assert_lacks(screen_text(), "+apples");
}

static void a_session_that_changed_nothing_says_so(void **state)
{
    (void)state;
    browse_three_sessions(80, 24);
    screen_keys("d");
    screen_wait("This session changed no file");
    screen_keys("J]y <Enter><Esc>");
    screen_wait_selected("Fix the flaky checkout");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(each_line_leads_to_the_prompt_that_asked_for_it),
        SCREEN_TEST(it_opens_at_the_file_under_the_cursor_and_copies_it),
        SCREEN_TEST(files_fold_and_new_edits_appear),
        SCREEN_TEST(a_session_that_changed_nothing_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
