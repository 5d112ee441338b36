#include "store/util/file.h"
#include "tests/screen/screen.h"
#include "tests/store/report/advice/story.h"

static void a_tip_leads_to_its_turn_and_is_copied(void **state)
{
    (void)state;
    story_chat(30, "Add a cart", "no, use pnpm not npm");
    story_chat(20, "Add a tax", "don't use npm, use pnpm");
    screen_start(80, 24);
    screen_keys("t");
    screen_wait_selected("Write down a correction that you keep making");
    screen_keys("y");
    assert_contains(screen_clipboard(), "## 1. Write down a correction that you keep making\n");
    screen_keys("jj");
    screen_wait_selected("no, use pnpm not npm");
    screen_keys("<Enter>");
    screen_wait_gone("Write down a correction");
    screen_wait("Add a cart");
    screen_keys("<Esc>");
    screen_wait_selected("no, use pnpm not npm");
}

static void the_window_widens_and_narrows(void **state)
{
    (void)state;
    struct log_writer *log = story_begin(40 * 24);
    story_turn(log, "Hello", 10000, 1);
    story_turn(log, story_filler(40000), 21000, 3);
    story_end(log);
    screen_start(80, 24);
    screen_keys("t]");
    screen_wait("0 sessions in the last 30 days");
    screen_wait("Press w to look further back.");
    screen_keys("w");
    screen_wait("1 session in the last 90 days");
    assert_contains(screen_row("Paste less"), "27.0K tokens, $0.04");
    screen_keys("W");
    screen_wait("There are no sessions to learn from.");
}

static void only_ticked_lines_are_written_after_their_diff(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        story_chat(30 + i, "Add a cart", "no, use pnpm not npm");
        story_chat(20 + i, "Add a tax", "don't edit generated files");
    }
    screen_start(80, 24);
    screen_keys("t]]");
    screen_wait_selected("[ ] Use pnpm, not npm.");
    screen_keys("A");
    screen_wait("First tick the lines");
    screen_keys("jjj<Space>");
    screen_wait("+- Don't edit generated files.");
    screen_keys("A");
    screen_wait("Write 1 line to AGENTS.md in acme/shop?");
    screen_keys("n");
    screen_wait_gone("Write 1 line");
    assert_false(file_exists(home_path("shop/AGENTS.md")));
    screen_keys("Ay");
    screen_wait("Added 1 line to AGENTS.md");
    screen_wait_gone("Don't edit generated files.");
    assert_string_equal(read_file("shop/AGENTS.md"),
                        "## Lessons from past sessions\n\n- Don't edit generated files.\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_tip_leads_to_its_turn_and_is_copied),
        SCREEN_TEST(the_window_widens_and_narrows),
        SCREEN_TEST(only_ticked_lines_are_written_after_their_diff),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
