/* A full disk, folders that may not be written, no HOME, a closed pipe and the C locale. */
#include "store/util/file.h"
#include "store/util/process.h"
#include "store/util/text.h"
#include "tests/src/child.h"
#include "tests/support/exchange_support.h"

#include <string.h>
#include <unistd.h>

#define CACHE ".cache/daybook"
#define DATA ".local/share/daybook"

/* In the script, "$0" is daybook. */
static struct run shell(const char *script)
{
    return run_program(NULL, NULL, ARGS("sh", "-c", script, process_self()));
}

/* A limit on the size of files stands in for the disk: it binds root too, and needs no mount. */
static struct run with_room_for(int kilobytes, const char *words)
{
    return shell(format("ulimit -f %d; exec \"$0\" %s", 2 * kilobytes, words));
}

static void assert_fails(struct run run, const char *path, const char *cause)
{
    assert_contains(run.errors, path);
    assert_contains(run.errors, cause);
    assert_int_equal(run.status, 1);
}

static void write_long_session(enum log_client client, const char *id)
{
    struct buf prompt = {0};
    for (int i = 0; i < 30000; i++)
        buf_printf(&prompt, "word%d ", i);
    write_editing_session(client, id, "shop", arena_take(test_arena(), &prompt));
}

static void a_disk_that_fills_while_indexing_is_named_and_costs_nothing(void **state)
{
    (void)state;
    write_long_session(LOG_COPILOT, "one");
    static const int KILOBYTES[] = {0, 8, 40, 200, 500};
    for (size_t i = 0; i < COUNT_OF(KILOBYTES); i++) {
        folder_remove(home_path(CACHE));
        assert_fails(with_room_for(KILOBYTES[i], "sessions"), home_path(CACHE "/index.db"), "disk full");
        assert_index_is_fresh();
    }
    write_long_session(LOG_CODEX, "two");
    assert_fails(with_room_for(40, "reindex --force"), "index.db", "disk full");
    assert_contains(daybook_ok("sessions", "--no-refresh"), "one");
    assert_index_is_fresh();
}

static void a_full_disk_leaves_no_half_of_an_archive(void **state)
{
    (void)state;
    write_long_session(LOG_CLAUDE, "one");
    assert_fails(with_room_for(40, "sessions"), "", "disk full");
    refresh();
    assert_int_equal(with_room_for(100, "reindex --force").status, 1);
    const char *from_logs = dump_history();
    remove_path(".claude");
    assert_string_equal(dump_history(), from_logs);
}

static void a_note_that_does_not_fit_is_refused_and_the_journal_stays(void **state)
{
    (void)state;
    write_editing_session(LOG_COPILOT, "one", "shop", "First");
    daybook_ok("note", "one", "Short");
    assert_fails(with_room_for(48, format("note one %060000d", 0)), home_path(DATA "/journal.db"), "disk full");
    assert_sql("Short", "SELECT note FROM session_notes");
}

static void output_that_does_not_fit_is_a_failure(void **state)
{
    (void)state;
    write_long_session(LOG_COPILOT, "one");
    refresh();
    assert_fails(with_room_for(40, "show one >out.txt"), "cannot write the output", "too large");
    assert_fails(with_room_for(40, "export one --output out.md"), "out.md", "too large");
}

static struct run as_user(const char *const args[])
{
    struct child child = {.args = args, .unprivileged = true};
    struct run run;
    child_start(&child);
    assert_true(child_wait(&child, -1, &run));
    return run;
}

static void allow_writing(void *home)
{
    succeed(run_program(NULL, NULL, ARGS("chmod", "-R", "u+w", home)));
}

static void forbid_writing(const char *folder)
{
    at_test_end(allow_writing, (void *)home_path(""));
    succeed(run_program(NULL, NULL, ARGS("chmod", "-R", "a-w", folder)));
}

static void a_read_only_cache_names_the_way_out(void **state)
{
    (void)state;
    write_editing_session(LOG_COPILOT, "one", "shop", "First");
    refresh();
    forbid_writing(".cache");
    assert_fails(as_user(ARGS("sessions")), home_path(CACHE), "XDG_CACHE_HOME moves the index");
    setenv("XDG_CACHE_HOME", home_path(".cache/new"), 1);
    assert_fails(as_user(ARGS("sessions")), home_path(".cache/new"), "Permission denied");
    setenv("XDG_CACHE_HOME", home_path("elsewhere"), 1);
    assert_contains(succeed(as_user(ARGS("sessions"))), "First");
}

static void a_read_only_journal_is_still_read(void **state)
{
    (void)state;
    write_editing_session(LOG_COPILOT, "one", "shop", "First");
    daybook_ok("tag", "one", "kept");
    remove_path(CACHE);
    forbid_writing(DATA);
    assert_fails(as_user(ARGS("tag", "one", "new")), home_path(DATA "/journal.db"), "readonly");
    assert_contains(succeed(as_user(ARGS("search", "tag:kept"))), "First");
}

static void without_a_home_only_the_help_and_the_demo_work(void **state)
{
    (void)state;
    assert_fails(shell("unset HOME; \"$0\" sessions"), "", "HOME is not set");
    assert_fails(shell("HOME= \"$0\" mcp"), "", "HOME is not set");
    assert_contains(succeed(shell("unset HOME; \"$0\" --help")), "Usage");
    assert_contains(succeed(shell("unset HOME; \"$0\" --demo sessions")), "acme/shop");
}

static void a_closed_pipe_ends_it_quietly(void **state)
{
    (void)state;
    write_long_session(LOG_COPILOT, "one");
    static const char *const WORDS[] = {
        "show one",
        "export one --format jsonl",
        "sql --csv 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n'",
    };
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        assert_string_equal(shell(format("{ \"$0\" %s; echo \"exit $?\" >&2; } | head -c 1", WORDS[i])).errors,
                            "exit 0\n");
}

/* A file that took one of their numbers would get what is meant for the stream. */
static void closed_streams_harm_no_file(void **state)
{
    (void)state;
    append_file(write_editing_session(LOG_CLAUDE, "one", "shop", "First"), "{\"broken\n");
    shell("\"$0\" tag one kept <&- >&- 2>&-");
    assert_contains(succeed(shell("\"$0\" sql 'SELECT tag FROM session_tags' <&- 2>&-")), "kept");
    assert_index_is_fresh();
}

static void the_c_locale_changes_no_output(void **state)
{
    (void)state;
    write_editing_session(LOG_COPILOT, "one", "shop", "修复登录 at the Café 😀");
    const char *const *const COMMAND_LINES[] = {ARGS("sessions"), ARGS("search", "登录", "CAFÉ"), ARGS("show", "one"),
                                                ARGS("sql", "SELECT title FROM sessions")};
    for (size_t i = 0; i < COUNT_OF(COMMAND_LINES); i++) {
        setenv("LANG", "C.UTF-8", 1);
        const char *expected = succeed(run_daybook(NULL, NULL, COMMAND_LINES[i]));
        assert_contains(expected, "修复登录 at the Café 😀");
        remove_path(CACHE);
        setenv("LANG", "C", 1);
        assert_string_equal(succeed(run_daybook(NULL, NULL, COMMAND_LINES[i])), expected);
        setenv("LANG", "xx_XX.UTF-8", 1);
        assert_string_equal(succeed(run_daybook(NULL, NULL, COMMAND_LINES[i])), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_disk_that_fills_while_indexing_is_named_and_costs_nothing),
        HOME_TEST(a_full_disk_leaves_no_half_of_an_archive),
        HOME_TEST(a_note_that_does_not_fit_is_refused_and_the_journal_stays),
        HOME_TEST(output_that_does_not_fit_is_a_failure),
        HOME_TEST(a_read_only_cache_names_the_way_out),
        HOME_TEST(a_read_only_journal_is_still_read),
        HOME_TEST(without_a_home_only_the_help_and_the_demo_work),
        HOME_TEST(a_closed_pipe_ends_it_quietly),
        HOME_TEST(closed_streams_harm_no_file),
        HOME_TEST(the_c_locale_changes_no_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
