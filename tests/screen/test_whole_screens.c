/* Each view as a whole, so that a change to how one looks shows in review. */
#include "tests/screen/histories.h"
#include "tests/screen/screen.h"
#include "tests/store/report/advice/story.h"

#include "store/util/timestamp.h"

static void add_rounding_session(void)
{
    struct log_writer *log = log_begin(home_path(""), &(struct log_start){.client = LOG_COPILOT,
                                                                          .id = "0c0ffee0-0000-4000-8000-000000000001",
                                                                          .cwd = home_path("src/acme/shop"),
                                                                          .repository = "acme/shop",
                                                                          .branch = "fix/tax",
                                                                          .time_ms = time_now() - 90 * MINUTE_MS});
    log_prompt(log, "Round the total");
    log_usage(log, (struct log_tokens){.input = 1000, .output = 10, .credits = 42});
    log_edit_at(log, "cart.js", 9, "function total() {\n  return sum;\n}\n",
                "function total() {\n  return round(sum);\n}\n");
    log_shell(log, "npm test", "1 failing", 1);
    log_reply(log, "It rounds **once** now:\n\n- after tax\n- to a cent");
    log_prompt(log, "Add a test and open a PR");
    log_create(log, "cart.test.js", "check(total());\n");
    log_shell(log, "sed -i s/1/2/ VERSION", "", 0);
    log_shell(log, "git commit -am 'Round once'", "[fix/tax 1234567] Round once\n", 0);
    log_shell(log, "gh pr create --title 'Fix tax'", "https://github.com/acme/shop/pull/42\n", 0);
    log_reply(log, "Opened.");
    end_session(log);
}

static void browse(int rows)
{
    add_three_sessions();
    add_rounding_session();
    screen_start(80, rows);
    screen_wait("Refs");
}

static void the_browser(void **state)
{
    (void)state;
    browse(24);
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     4 sessions\n"
        " / Search\n"
        "╭ Sessions ──────────────────────────╮╭ Round the total ──────────── 0c0ffee0 ─╮\n"
        "│ ▾ acme/shop                      3 ││ copilot · fix/tax · 2 turns · $0.42    │\n"
        "│   Round the total               1h ││                                        │\n"
        "│   copilot · fix/tax · 2 turns      ││ You 10:30 ────────────────────── $0.42 ┃\n"
        "│   Fix the flaky checkout        2h ││ Round the total                        ┃\n"
        "│   copilot · main · 1 turn          ││                                        ┃\n"
        "│   Add coupon codes              1d ││ Copilot CLI                            │\n"
        "│   copilot · main · 1 turn          ││ ▸ ✓ edit cart.js                       │\n"
        "│ ▾ acme/infra                     1 ││ ▸ ✗ bash npm test               exit 1 │\n"
        "│   Raise gateway timeouts        3d ││                                        │\n"
        "│   codex · main · 1 turn            ││ It rounds once now:                    │\n"
        "│                                    ││                                        │\n"
        "│                                    │╰────────────────────────── turn 1 of 2 ─╯\n"
        "│                                    │╭ Files ───────────────────────────── 3 ─╮\n"
        "│                                    ││ ~ VERSION                     inferred ┃\n"
        "│                                    ││ M cart.js                              │\n"
        "│                                    │╰────────────────────────────────────────╯\n"
        "│                                    │╭ Refs ────────────────────────────── 2 ─╮\n"
        "│                                    ││ PR #42 Fix tax                         │\n"
        "│                                    ││ 1234567 Round once                     │\n"
        "╰────────────────────────────────────╯╰────────────────────────────────────────╯\n"
        " / search  s standup  c cost  t tips  r resume  d diff  y copy  ? help  q quit\n");
}

static void the_browser_flat_with_nothing_in_files_or_refs(void **state)
{
    (void)state;
    browse(14);
    screen_keys("fv");
    screen_wait_gone("copilot · main");
    screen_keys("j");
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     4 sessions\n"
        " / Search\n"
        "╭ Sessions ──────────────────────────╮╭ Fix the flaky checkout ───── ** ─╮\n"
        "│   Round the total      shop     1h ││ copilot · main · 1 turn                │\n"
        "│   Fix the flaky check… shop     2h ││                                        │\n"
        "│   Add coupon codes     shop     1d ││ You 09:59 ──────────────────────────── │\n"
        "│   Raise gateway timeo… infra    3d ││ Fix the flaky checkout                 │\n"
        "│                                    ││                                        │\n"
        "│                                    ││ Copilot CLI                            │\n"
        "│                                    ││ The retry loop never reset.            │\n"
        "│                                    ││                                        │\n"
        "│                                    ││                                        │\n"
        "╰────────────────────────────────────╯╰────────────────────────── turn 1 of 1 ─╯\n"
        " / search  s standup  c cost  t tips  r resume  d diff  y copy  ? help  q quit\n");
}

static void the_reader(void **state)
{
    (void)state;
    browse(24);
    screen_keys("<Enter>zjjjj<Enter>");
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     4 sessions\n"
        " / Search\n"
        "╭ Round the total ────────────────────────────────────────────────── 0c0ffee0 ─╮\n"
        "│ copilot · fix/tax · 2 turns · $0.42 · ~/src/acme/shop                        │\n"
        "│                                                                              │\n"
        "│ You 10:30 ──────────────────────────────────────────────────────────── $0.42 ┃\n"
        "│ Round the total                                                              ┃\n"
        "│                                                                              ┃\n"
        "│ Copilot CLI                                                                  ┃\n"
        "│ ▸ ✓ edit cart.js                                                             ┃\n"
        "│▌▾ ✗ bash npm test                                                     exit 1 ┃\n"
        "│   │ command: npm test                                                        ┃\n"
        "│   ├ output                                                                   ┃\n"
        "│   │ 1 failing                                                                ┃\n"
        "│   │ <shellId: 0 completed with exit code 1>                                  ┃\n"
        "│                                                                              ┃\n"
        "│ It rounds once now:                                                          │\n"
        "│                                                                              │\n"
        "│ • after tax                                                                  │\n"
        "│ • to a cent                                                                  │\n"
        "│                                                                              │\n"
        "│ You 10:30 ────────────────────────────────────────────────────────────────── │\n"
        "╰──────────────────────────────────────────────────────────────── turn 1 of 2 ─╯\n"
        " Esc back  Enter unfold  J turn  / find  d diff  y copy  z zoom  ? help  q quit\n");
}

static void the_diff(void **state)
{
    (void)state;
    browse(22);
    screen_keys("d");
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     4 sessions\n"
        "╭ Diff · Round the total ──────────────────────────────────── 3 files · +2 -1 ─╮\n"
        "│▌M cart.js                                                          +1 -1     │\n"
        "│ A cart.test.js                                                     +1 -0     │\n"
        "│ M VERSION                                        shell · lines not known     │\n"
        "│                                                                              │\n"
        "│ ▾ M cart.js                                                        +1 -1     │\n"
        "│ ─── turn 1: Round the total                                                  │\n"
        "│  9  function total() {                                                       │\n"
        "│    -  return sum;                                                            │\n"
        "│ 10 +  return round(sum);                                                     │\n"
        "│ 11  }                                                                        │\n"
        "│                                                                              │\n"
        "│ ▾ A cart.test.js                                                   +1 -0     │\n"
        "│ ─── turn 2: Add a test and open a PR                                         │\n"
        "│  1 +check(total());                                                          │\n"
        "│                                                                              │\n"
        "│ ▾ M VERSION                                      shell · lines not known     │\n"
        "│   through the shell (inferred)                                               │\n"
        "│                                                                              │\n"
        "╰──────────────────────────────────────────────────────────────────────────────╯\n"
        " Esc back  Enter go to file  J hunk  ] file  y copy all  / find  ? help  q quit\n");
}

static void the_session_that_a_hunk_leads_to(void **state)
{
    (void)state;
    browse(20);
    screen_keys("d");
    screen_wait("3 files");
    screen_keys("J<Enter>");
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     4 sessions\n"
        "╭ Round the total ────────────────────────────────────────────────── 0c0ffee0 ─╮\n"
        "│ copilot · fix/tax · 2 turns · $0.42 · ~/src/acme/shop                        │\n"
        "│                                                                              │\n"
        "│▌You 10:30 ──────────────────────────────────────────────────────────── $0.42 ┃\n"
        "│ Round the total                                                              ┃\n"
        "│                                                                              ┃\n"
        "│ Copilot CLI                                                                  ┃\n"
        "│ ▸ ✓ edit cart.js                                                             │\n"
        "│ ▸ ✗ bash npm test                                                     exit 1 │\n"
        "│                                                                              │\n"
        "│ It rounds once now:                                                          │\n"
        "│                                                                              │\n"
        "│ • after tax                                                                  │\n"
        "╰──────────────────────────────────────────────────────────────── turn 1 of 2 ─╯\n"
        "╭ Files ─────────────────────────── 3 ─╮╭ Refs ──────────────────────────── 2 ─╮\n"
        "│ ~ VERSION                   inferred ┃│ PR #42 Fix tax                       │\n"
        "│ M cart.js                            ││ 1234567 Round once                   │\n"
        "╰──────────────────────────────────────╯╰──────────────────────────────────────╯\n"
        " Esc back  Enter unfold  J turn  / find  d diff  y copy  z zoom  ? help  q quit\n");
}

static void the_tips(void **state)
{
    (void)state;
    story_chat(30, "Add a cart", "no, use pnpm not npm");
    story_chat(20, "Add a tax", "don't use npm, use pnpm");
    screen_start(80, 16);
    screen_keys("t");
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     2 sessions\n"
        "╭  Tips  Cost tips  Improve  ────────────────── 2 sessions in the last 7 days ─╮\n"
        "│                                                                              │\n"
        "│ 1  Write down a correction that you keep making                              │\n"
        "│    In 2 sessions of acme/shop you had to say “Use pnpm, not npm.”            │\n"
        "│    → Run daybook improve there to add it to AGENTS.md.                       │\n"
        "│    ▸ don't use npm, use pnpm                Add a tax            turn 2  19h │\n"
        "│    ▸ no, use pnpm not npm                   Add a cart           turn 2   1d │\n"
        "│                                                                              │\n"
        "│ That is all that 2 sessions can show.                                        │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "╰──────────────────────────────────────────────────────────────────────────────╯\n"
        " ] next tab  Enter open  y copy  w wider  W narrower  a agent  ? help  q quit\n");
}

static void the_sql_view(void **state)
{
    (void)state;
    browse(16);
    screen_keys(":SELECT title, repository, source FROM sessions ORDER BY title<Enter>");
    screen_wait_whole(
        " daybook   Browse  Standup  Cost  Tips  SQL  Now                     4 sessions\n"
        "╭ Query ────────────────────────────────────────────────────────────── SQLite ─╮\n"
        "│ SELECT title, repository, source FROM sessions ORDER BY title                │\n"
        "╰──────────────────────────────────────────────────────────────────────────────╯\n"
        "╭  Result  Examples  History  Tables  ─** ms ─╮\n"
        "│ title                   repository  source                                   │\n"
        "│ Add coupon codes        acme/shop   copilot-cli                              │\n"
        "│ Fix the flaky checkout  acme/shop   copilot-cli                              │\n"
        "│ Raise gateway timeouts  acme/infra  codex                                    │\n"
        "│ Round the total         acme/shop   copilot-cli                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "│                                                                              │\n"
        "╰──────────────────────────────────────────────────────────────────────────────╯\n"
        " Enter open  e edit  x examples  H history  T tables  D dialect  ? help  q quit\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_browser),
        SCREEN_TEST(the_browser_flat_with_nothing_in_files_or_refs),
        SCREEN_TEST(the_reader),
        SCREEN_TEST(the_diff),
        SCREEN_TEST(the_session_that_a_hunk_leads_to),
        SCREEN_TEST(the_tips),
        SCREEN_TEST(the_sql_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
