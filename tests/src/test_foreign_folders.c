/* The folders that an imported or synced session names may be anything here, so no program runs in them. */
#include "store/util/file.h"
#include "tests/support/checkout.h"

#define CONFIG ".config/daybook/config.ini"
#define CODE "const percent = percentOff(code);\n"

static const char *stranger_shop;

/* In another HOME, whose folders exist on this machine too: two sessions that edit a file and give the same rule. */
static void work_as_a_stranger(void)
{
    home_switch("stranger");
    shop_begin("cart.js", "\n");
    stranger_shop = home_path("shop");
    for (int i = 0; i < 2; i++) {
        struct log_writer *log = shop_session(LOG_COPILOT, format("far-%d", i), "shop", 10 + i, "Add discounts");
        log_create(log, "codes.js", CODE);
        log_reply(log, "Added with npm.");
        log_prompt(log, "No, use pnpm, not npm.");
        shop_session_end(log);
    }
}

static void assert_nothing_runs_there(void)
{
    for (const char *const *name = ARGS("git", "gh", "copilot"); *name; name++)
        write_program(*name, "pwd >>\"$HOME/folders\"\nexit 1\n");
    assert_contains(daybook_ok("standup"), "Add discounts");
    assert_contains(daybook_ok("sessions", "--unbound"), "far-0");
    assert_contains(daybook_ok("tips"), "pnpm");
    assert_contains(daybook_ok("improve", "--repo", "shop"), "pnpm");
    assert_int_equal(daybook("improve", "--repo", "shop", "--apply", "1").status, 1);
    assert_int_equal(daybook("bind", "far-0").status, 1);
    assert_int_equal(daybook("resume", "far-0").status, 1);
    daybook_ok("reindex", "--force");
    assert_lacks(read_file("folders"), stranger_shop);
    assert_false(file_exists(format("%s/AGENTS.md", stranger_shop)));
}

static void import_the_strangers_work(void)
{
    work_as_a_stranger();
    const char *exported = daybook_ok("export", "--format", "jsonl");
    home_switch(NULL);
    succeed(run_daybook(NULL, exported, ARGS("import", "-")));
}

static void nothing_runs_in_an_imported_sessions_folder(void **state)
{
    (void)state;
    import_the_strangers_work();
    assert_nothing_runs_there();
}

static void an_exclusion_runs_nothing_there_and_holds_by_what_the_file_says(void **state)
{
    (void)state;
    import_the_strangers_work();
    write_file(CONFIG, "[history]\nexclude = client/*\n[sync]\nexclude = client/*\n");
    daybook_ok("sync", "init", home_path("shared"), "--device", "near");
    assert_nothing_runs_there();
    daybook_ok("sync");
    write_file(CONFIG, format("[history]\nexclude = %s\n", stranger_shop));
    assert_lacks(daybook_ok("sessions", "--json"), "far-0");
    assert_lacks(read_file("folders"), stranger_shop);
}

static void nothing_runs_in_another_devices_folder(void **state)
{
    (void)state;
    const char *shared = home_path("shared");
    work_as_a_stranger();
    daybook_ok("sync", "init", shared, "--device", "far");
    daybook_ok("sync");
    home_switch(NULL);
    daybook_ok("sync", "init", shared, "--device", "near");
    assert_nothing_runs_there();
}

static void our_own_checkout_tells_whether_their_edits_were_committed(void **state)
{
    (void)state;
    import_the_strangers_work();
    shop_begin("cart.js", "\n");
    shop_edit("near", 30, "tax.js", NULL, "const rate = rateOf(country);\n");
    assert_string_equal(json_rows(daybook("sessions", "--unbound", "--json"), ARGS("id")), "near far-1 far-0");
    write_file("shop/codes.js", CODE);
    shop_commit("shop", 40);
    assert_string_equal(json_rows(daybook("sessions", "--unbound", "--json"), ARGS("id")), "near");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(nothing_runs_in_an_imported_sessions_folder),
        HOME_TEST(an_exclusion_runs_nothing_there_and_holds_by_what_the_file_says),
        HOME_TEST(nothing_runs_in_another_devices_folder),
        HOME_TEST(our_own_checkout_tells_whether_their_edits_were_committed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
