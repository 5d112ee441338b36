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
    screen_wait("Asked the terminal"); /* or it would come after the next key, and cover the small screen */
    screen_keys("w");
    screen_wait("last 90 days");
    screen_wait("$13.25 billed");
    screen_resize(20, 5);
    screen_wait("$13.25");
}

static void show_three_months(void)
{
    write_session("2026-10-01T09:00:00Z", "October's", 1000);
    write_session("2026-11-10T09:00:00Z", "Early November's", 200);
    write_session("2026-11-28T09:00:00Z", "Late November's", 100);
    write_session("2026-12-23T09:00:00Z", "Dear", 300);
    write_file(".config/daybook/config.ini", "[budget]\ncredits = 500\n");
    screen_start(80, 20);
    screen_keys("c");
}

static void the_whole_screen_by_day_and_by_month(void **state)
{
    (void)state;
    show_three_months();
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     4 sessions\n"
        "╭  Day  Week  Month  Repo  Branch  PR  Model  Agent  Session  ── last 30 days ─╮\n"
        "│ $4.00 billed · 400 credits                                                   │\n"
        "│ 2 sessions · 180K in · 1.8K out · 50% from cache · 100:1 in to out           │\n"
        "│ Up 100% from $2.00 in the 30 days before                                     │\n"
        "│ Dec budget ██████──── 60% · 300 of 500 credits · heading for ~380            │\n"
        "│    $3.00 │                                                      █            │\n"
        "│          │    ▅                                                 █            │\n"
        "│          ╰────────────────────────────────────────────────────────────       │\n"
        "│           26 Nov                dollars per day                 25 Dec       │\n"
        "│ Day ↓              Sess  Input   Read  Write  Output   Hit  In/out      Cost │\n"
        "│ 2026-12-23 Wed        1  90.0K  45.0K      0     900   50%   100:1     $3.00 │\n"
        "│ 2026-11-28 Sat        1  90.0K  45.0K      0     900   50%   100:1     $1.00 │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "╰──────────────────────────────────────────────────────────────────────────────╯\n"
        " Enter drill down  ] next table  o sort  w wider  y copy  ? help  q quit\n");
    screen_keys("]]");
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     4 sessions\n"
        "╭  Day  Week  Month  Repo  Branch  PR  Model  Agent  Session  ───── 12 months ─╮\n"
        "│ $16.00 billed · 1,600 credits                                                │\n"
        "│ 4 sessions · 360K in · 3.6K out · 50% from cache · 100:1 in to out           │\n"
        "│ Nothing recorded in the 12 months before                                     │\n"
        "│ Dec budget ██████──── 60% · 300 of 500 credits · heading for ~380            │\n"
        "│   $10.00 │                                             ████                  │\n"
        "│          │                                             ████ ▅▅▅▅ ▅▅▅▅        │\n"
        "│          ╰────────────────────────────────────────────────────────────       │\n"
        "│           Jan 2026             dollars per month              Dec 2026       │\n"
        "│ Month ↓            Sess  Input   Read  Write  Output   Hit  In/out      Cost │\n"
        "│ 2026-12 (so far)      1  90.0K  45.0K      0     900   50%   100:1     $3.00 │\n"
        "│ 2026-11               2   180K  90.0K      0    1.8K   50%   100:1     $3.00 │\n"
        "│ 2026-10               1  90.0K  45.0K      0     900   50%   100:1    $10.00 │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "╰──────────────────────────────────────────────────────────────────────────────╯\n"
        " Enter drill down  ] next table  o sort  w wider  y copy  ? help  q quit\n");
}

static void a_month_that_is_cut_is_marked(void **state)
{
    (void)state;
    show_three_months();
    screen_wait("last 30 days");
    screen_keys("]");
    screen_wait("dollars per week");
    screen_keys("]");
    screen_wait("12 months");
    screen_keys("WW");
    screen_wait("last 30 days");
    assert_contains(screen_row("2026-11 (partial)"), "$1.00");
}

static void the_chart_of_a_row_and_notes_that_unfold(void **state)
{
    (void)state;
    write_session("2026-12-23T09:00:00Z", "Dear", 300);
    struct log_writer *log = log_begin(home_path(""), &(struct log_start){.client = LOG_CODEX,
                                                                          .cwd = home_path("shop"),
                                                                          .model = "goldeneye",
                                                                          .time_ms = time_now() - HOUR_MS});
    log_prompt(log, "Unpriced");
    log_usage(log, (struct log_tokens){.input = 5000, .output = 10});
    work_end(log, "Ok.");
    work_end(work_begin(LOG_COPILOT, "main", "2026-12-24T09:00:00Z", "No usage"), NULL);
    screen_start(80, 24);
    screen_keys("c");
    assert_contains(screen_row("No price for goldeneye"), "Space 2 notes");
    assert_lacks(screen_text(), "Left out: 1 session");
    screen_keys("<Space>");
    screen_wait("Left out: 1 session");
    screen_keys("<Space>[");
    screen_wait("Dear: dollars per day");
    screen_keys("j");
    screen_wait("Unpriced: input per day");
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
        SCREEN_TEST(the_whole_screen_by_day_and_by_month),
        SCREEN_TEST(a_month_that_is_cut_is_marked),
        SCREEN_TEST(the_chart_of_a_row_and_notes_that_unfold),
        SCREEN_TEST(tables_sort_both_ways),
        SCREEN_TEST(enter_leads_from_a_day_down_to_a_turn),
        SCREEN_TEST(a_mistake_in_the_prices_is_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
