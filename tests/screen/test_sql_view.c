#include "tests/screen/screen.h"

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

static void open_view(int columns, int rows)
{
    screen_start(columns, rows);
    screen_keys(":");
    screen_wait("session_id, turn_index, user_message");
}

static void enter_on_a_row_opens_its_session(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    refresh();
    open_view(80, 24);
    screen_keys(format("SELECT 'pick me' AS label, id AS any FROM sessions WHERE id = '%s'<Enter>",
                       json_text(sample_session("copilot-cli", "old-resumed"), "id")));
    screen_wait("1 row in");
    screen_wait_selected("pick me");
    screen_keys("<Enter>");
    screen_wait("Add a Development section to the README");
    screen_keys("<Esc>");
    screen_wait_selected("pick me");
}

static void the_grid_scrolls_both_ways_under_its_heading(void **state)
{
    (void)state;
    open_view(80, 24);
    screen_keys(ENDLESS
                "SELECT 'row ' || i AS name, hex(zeroblob(20)) a, hex(zeroblob(20)) b, hex(zeroblob(20)) c, "
                "'far' || i AS last FROM n<Enter>");
    screen_wait("the first 10,000 rows");
    screen_keys("G");
    screen_wait_selected("row 10000");
    screen_wait("name ");
    screen_keys("<Right><Right><Right><Right><Right><Right><Right>");
    screen_wait_selected("far10000");
    screen_keys("<Enter>");
    screen_wait("name: row 10000");
    screen_keys("y");
    assert_contains(screen_clipboard(), "last: far10000\n");
}

static void escape_cancels_and_an_error_returns_to_the_editor(void **state)
{
    (void)state;
    open_view(80, 24);
    screen_keys(ENDLESS "SELECT max(i) FROM n<Enter>");
    screen_wait("Running");
    screen_keys("<Esc>");
    screen_wait("Cancelled.");
    screen_keys("e<Ctrl-U>DELETE FROM turns<Enter>");
    screen_wait("refused");
    screen_keys("<Ctrl-U>SELECT 7 / 2 AS half<Enter>");
    screen_wait("1 row in");
    screen_keys("D");
    screen_wait("cloud dialect");
    screen_wait_selected("3.5");
}

static void history_outlasts_the_program(void **state)
{
    (void)state;
    open_view(80, 24);
    screen_keys("SELECT 40 + 1<Enter>");
    screen_wait_selected("41");
    screen_keys("e<Ctrl-U>SELECT 40 + 2<Enter>");
    screen_wait_selected("42");
    screen_keys("q");
    assert_int_equal(screen_wait_exit(), 0);
    open_view(80, 24);
    screen_keys("draft<Up><Up>");
    screen_wait("SELECT 40 + 1");
    screen_keys("<Down><Down>");
    screen_wait("draft");
    screen_keys("<Tab>H");
    screen_wait_selected("SELECT 40 + 2");
    screen_keys("j<Enter>");
    screen_wait_selected("41");
}

static void examples_and_tables_run_with_enter(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    screen_start(160, 48);
    screen_keys(":");
    screen_wait("agent_description");
    screen_keys("<Tab>jjj");
    screen_wait_selected("Tokens and cost by model");
    screen_keys("<Enter>");
    screen_wait("claude-sonnet-4.5");
    screen_keys("<Tab>j<Enter>");
    screen_wait("SELECT * FROM turns LIMIT 100");
    screen_wait(" rows in ");
    screen_resize(20, 5);
    screen_resize(80, 24);
    screen_wait("SELECT * FROM turns LIMIT 100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(enter_on_a_row_opens_its_session),
        SCREEN_TEST(the_grid_scrolls_both_ways_under_its_heading),
        SCREEN_TEST(escape_cancels_and_an_error_returns_to_the_editor),
        SCREEN_TEST(history_outlasts_the_program),
        SCREEN_TEST(examples_and_tables_run_with_enter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
