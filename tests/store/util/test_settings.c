#include "tests/support/support.h"

#define CONFIG ".config/daybook/config.ini"

static const char *mistake_in(const char *config)
{
    write_file(CONFIG, config);
    struct run run = daybook("sessions");
    assert_int_equal(run.status, 2);
    return run.errors;
}

static void a_mistake_gets_its_file_line_and_cause(void **state)
{
    (void)state;
    assert_contains(mistake_in("[ui]\n\nascii = maybe\n"), format("%s:3: ascii is true or false", home_path(CONFIG)));
    assert_contains(mistake_in("[ui]\nasci = true\n"), ":2: [ui] has no key 'asci'");
    assert_contains(mistake_in("[iu]\nascii = true\n"), ":2: 'ascii' is in an unknown section, [iu]");
    assert_contains(mistake_in("ascii = true\n"), ":1: 'ascii' needs a [section]");
    assert_contains(mistake_in("[ui]\nascii\n"), ":2: expected [section] or key = value");
    assert_contains(mistake_in("[history]\narchive = codex, claude\n"), ":2: unknown agent 'claude'");
    assert_contains(mistake_in("[sources]\ncodex = ~/One, two\n"),
                    ":2: a path starts with / or ~/, and 'two' does not");
    assert_contains(mistake_in(format("[sources]\ncodex = /%0300d\n", 0)), ":2: the line is longer than");
}

static void a_config_as_people_save_it_reads_clean(void **state)
{
    (void)state;
    write_file(CONFIG,
               "\xef\xbb\xbf# mine\r\n[UI]\r\n  mouse = off\r\n  ASCII = Yes ; for the serial line\r\n\r\n"
               "[history]\r\nexclude = \"acme/secret-*\"\r\nexclude = ~/clients, notes\r\n");
    const struct settings *settings = test_settings();
    assert_true(config_flag(settings, "ui", "ascii", false));
    assert_false(config_flag(settings, "ui", "mouse", true));
    assert_true(config_matches(settings, "history", "exclude", "Acme/Secret-plans", NULL));
    assert_true(config_matches(settings, "history", "exclude", NULL, home_path("clients/one/src")));
    assert_true(config_matches(settings, "history", "exclude", "notes", "/anywhere"));
    assert_false(config_matches(settings, "history", "exclude", "acme/shop", home_path("clients-old")));
}

static void a_comment_after_a_value_is_no_part_of_it(void **state)
{
    (void)state;
    write_file(CONFIG,
               "[sync]\nexclude = client/*  # under contract\nexclude = \"/work/job #2\" # quoted\nexclude = /c#\n"
               "[privacy]\nmask = false\t#for now\n[keys]\nstar = f #\n");
    const struct settings *settings = test_settings();
    assert_true(config_matches(settings, "sync", "exclude", "client/app", NULL));
    assert_true(config_matches(settings, "sync", "exclude", NULL, "/work/job #2"));
    assert_true(config_matches(settings, "sync", "exclude", NULL, "/c#/app"));
    assert_false(config_flag(settings, "privacy", "mask", true));
    assert_string_equal(config_find(settings, "keys", "star")->value, "f #");
}

static void xdg_variables_move_our_files(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", "/var/cache/dev", 1);
    setenv("XDG_DATA_HOME", "relative/so/ignored", 1);
    assert_string_equal(test_settings()->index_path, "/var/cache/dev/daybook/index.db");
    assert_string_equal(test_settings()->journal_path, home_path(".local/share/daybook/journal.db"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_mistake_gets_its_file_line_and_cause),
        HOME_TEST(a_config_as_people_save_it_reads_clean),
        HOME_TEST(a_comment_after_a_value_is_no_part_of_it),
        HOME_TEST(xdg_variables_move_our_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
