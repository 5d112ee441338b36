#include "tests/support/support.h"

#include "store/util/text.h"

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
    assert_contains(mistake_in(format("[sources]\ncodex = /%020000d\n", 0)), ":2: the line is longer than");
    assert_contains(mistake_in("[history] exclude = notes\n"), ":1: 'exclude = notes' needs a line of its own");
    assert_contains(mistake_in("[history]\nexclude = ~/Project #2\n"), ":2: '#2' may be a comment or part of");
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

/* Joined by "|", with HOME as "~". */
static const char *excluded_by(const char *config)
{
    write_file(CONFIG, config);
    const struct settings *settings = test_settings();
    struct strings globs = {0};
    struct buf joined = {0};
    config_list(settings, "history", "exclude", test_arena(), &globs);
    LIST_EACH (const char *const, glob, globs) {
        const char *path = settings_expand(settings, *glob, test_arena()), *below = text_after(path, home_path(""));
        buf_join(&joined, "|", below ? format("~%s", below) : path);
    }
    LIST_RELEASE(globs);
    return arena_take(test_arena(), &joined);
}

/* Misread, it would let private sessions in without a word. */
static void a_list_means_the_same_however_it_is_typed(void **state)
{
    (void)state;
    static const char *const CONFIGS[] = {
        "[history]\nexclude = notes, ~/my clients  # not for the index\n",
        "[ history ] # mine\nexclude: notes, $HOME/my clients/,\n",
        "[history]\nexclude = \"notes\", '${HOME}/my clients'\n",
        "[history]\nexclude = \"notes, ~/my clients\" # both\n",
        "[history]\nexclude = [ \"notes\", \"~/my clients\" ]\n",
        "# mine\r[history]\rexclude = notes\rexclude = ~/my clients\r",
        "[history]\nexclude\u00a0=\u00a0notes,\u00a0~/my clients\n",
    };
    for (size_t i = 0; i < COUNT_OF(CONFIGS); i++)
        assert_string_equal(excluded_by(CONFIGS[i]), "notes|~/my clients");
    assert_string_equal(excluded_by("[history]\nexclude = [ab]*[0-9]\n"), "[ab]*[0-9]");
    assert_string_equal(excluded_by("[history]\nexclude = ~/C#, \"~/Project #2\", kids' # x\n"),
                        "~/C#|~/Project #2|kids'");
}

static void long_names_and_lines_are_read_whole(void **state)
{
    (void)state;
    const char *section = "price us.anthropic.claude-3-5-sonnet-20241022-v2:0-thinking";
    write_file(CONFIG, format("[%s]\ninput = 3\n", section));
    assert_non_null(config_find(test_settings(), section, "input"));
    assert_string_equal(excluded_by(format("[history]\nexclude = /%09000d, notes\n", 0)), format("/%09000d|notes", 0));
}

static void a_folders_glob_ignores_case_where_the_disk_does(void **state)
{
    (void)state;
    write_file(CONFIG, "[history]\nexclude = /work/Secret\n");
    bool matches = config_matches(test_settings(), "history", "exclude", NULL, "/Work/secret/src");
#if defined(__APPLE__) || defined(DAYBOOK_PORTABLE)
    assert_true(matches);
#else
    assert_false(matches);
#endif
    assert_false(config_matches(test_settings(), "history", "exclude", NULL, "/Work/secrets"));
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
        HOME_TEST(a_list_means_the_same_however_it_is_typed),
        HOME_TEST(long_names_and_lines_are_read_whole),
        HOME_TEST(xdg_variables_move_our_files),
        HOME_TEST(a_folders_glob_ignores_case_where_the_disk_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
