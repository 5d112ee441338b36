#include "store/util/timestamp.h"
#include "tests/screen/screen.h"
#include "tests/support/work.h"

/* Copilot bills a cent a credit. */
static void write_session(const char *time, const char *prompt, double credits)
{
    struct log_writer *log = work_begin(LOG_COPILOT, "main", time, prompt);
    log_usage(log, (struct log_tokens){.input = 90000, .cache_read = 45000, .output = 900, .credits = credits});
    work_end(log, "Ok.");
}

static void show_cost(void)
{
    write_session("2026-10-01T09:00:00Z", "October's", 1000);
    write_session("2026-12-23T09:00:00Z", "Dear", 300);
    write_session("2026-12-24T09:00:00Z", "Cheap", 25);
    screen_start(80, 24);
    screen_keys("c");
    screen_wait("$3.25 billed · 325 credits");
}

static void totals_chart_and_table_fit_a_small_screen(void **state)
{
    (void)state;
    show_cost();
    screen_wait("2 sessions · 180K in · 1.8K out · 50% from cache · 100:1 in to out");
    assert_contains(screen_row("$3.00 │"), "█");
    assert_contains(screen_row("2026-12-23 Wed"), "50%   100:1");
    screen_keys("y");
    assert_contains(screen_clipboard(), "| 2026-12-23 |");
    screen_keys("w");
    screen_wait("last 90 days");
    screen_wait("$13.25 billed");
    screen_resize(20, 5);
    screen_wait("$13.25");
}

static void tables_sort_both_ways(void **state)
{
    (void)state;
    show_cost();
    screen_wait_selected("2026-12-24");
    screen_keys("O");
    screen_wait_selected("2026-12-23");
    screen_keys("[");
    screen_wait_selected("Dear");
    screen_keys("o");
    screen_wait_selected("Cheap");
}

static void enter_leads_from_a_day_down_to_a_turn(void **state)
{
    (void)state;
    struct log_writer *log = work_begin(LOG_CLAUDE, "main", "2026-12-25T09:00:00Z", "Migrate billing");
    log_usage(log, (struct log_tokens){.input = 150000, .output = 10});
    log_reply(log, "Begun.");
    log_compaction(log, "So far", (struct log_tokens){.input = 151000, .output = 900});
    log_prompt(log, "Carry on");
    log_usage(log, (struct log_tokens){.input = 12000, .output = 10});
    work_end(log, "The invoices are moved.");
    write_session("2026-12-23T09:00:00Z", "Another day's", 300);
    screen_start(80, 24);
    screen_keys("c");
    screen_wait_selected("2026-12-25");
    screen_keys("<Enter>");
    screen_wait_selected("Migrate billing");
    assert_lacks(screen_text(), "Another day's");
    screen_keys("<Enter>");
    screen_wait_selected("150K▼");
    screen_keys("j");
    screen_wait_selected("12.0K");
    screen_keys("<Enter>");
    screen_wait("The invoices are moved.");
}

static void a_mistake_in_the_prices_is_shown(void **state)
{
    (void)state;
    write_session("2026-12-23T09:00:00Z", "Any", 300);
    write_file(".config/daybook/config.ini", "[price x]\ninput = 1\n");
    screen_start(200, 24);
    screen_keys("c");
    screen_wait("[price x] needs input and output");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(totals_chart_and_table_fit_a_small_screen),
        SCREEN_TEST(tables_sort_both_ways),
        SCREEN_TEST(enter_leads_from_a_day_down_to_a_turn),
        SCREEN_TEST(a_mistake_in_the_prices_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
