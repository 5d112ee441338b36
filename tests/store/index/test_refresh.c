#include "tests/support/support.h"

#include "store/index/refresh.h"
#include "store/util/file.h"
#include "tests/support/made_up.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CONFIG ".config/daybook/config.ini"
#define INDEX ".cache/daybook/index.db"
#define ARCHIVE ".local/share/daybook/archive"

static int64_t sessions_read(void)
{
    struct refresh_result result;
    struct error err;
    bool ok = index_refresh(test_settings(), &(struct refresh_options){0}, &result, &err);
    int64_t processed = result.processed;
    refresh_result_release(&result);
    require(ok, &err);
    return processed;
}

static void move(const char *from, const char *to)
{
    assert_int_equal(rename(home_path(from), home_path(to)), 0);
}

static void only_what_changed_is_read(void **state)
{
    (void)state;
    struct log_writer *log = made_up_session(LOG_COPILOT, "one", "First", "Done");
    made_up_session(LOG_CLAUDE, "two", "Second", "Done");
    assert_int_equal(sessions_read(), 2);
    assert_int_equal(sessions_read(), 0);
    made_up_turn(log, "Again", "Done again");
    assert_int_equal(sessions_read(), 1);
    assert_sql("First\nAgain", "SELECT user_message FROM turns WHERE session_id = 'one' ORDER BY turn_index");
}

/* The row is changed behind the index's back, so only a read from the start would put it right. */
static void a_grown_log_is_not_read_from_its_start(void **state)
{
    (void)state;
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        struct log_writer *log = made_up_session(client, NULL, "First", "Done");
        refresh();
        run_sqlite(INDEX, "UPDATE turn SET time_ms = 1000");
        made_up_turn(log, "Again", "Done again");
        assert_sql("1970\n2026", "SELECT substr(timestamp, 1, 4) FROM turns WHERE session_id = '%s'", log_id(log));
    }
}

/* Claude Code writes earlier records again when a session is resumed. */
static void records_repeated_in_a_later_part_count_once(void **state)
{
    (void)state;
    enum {
        TURNS = 300,
        OUTPUT = 7
    };
    struct log_writer *log = made_up_begin(LOG_CLAUDE, "long", "acme/shop", 20);
    for (int turn = 1; turn <= TURNS; turn++) {
        log_prompt(log, format("Step %d", turn));
        log_usage(log, (struct log_tokens){.input = 100, .output = OUTPUT});
        log_reply(log, "Done");
        made_up_flush(log);
        if (turn % 100 == 0)
            refresh();
    }
    append_file(log_path(log), read_file(log_path(log)));
    assert_sql(format("%d", TURNS), "SELECT count(*) FROM turns");
    assert_contains(daybook_ok("cost", "--by", "session", "--json"), format("%d,", TURNS * OUTPUT));
}

static void an_idle_log_that_grows_after_all_is_whole(void **state)
{
    (void)state;
    struct log_writer *log = made_up_session(LOG_CODEX, NULL, "First", "Done");
    assert_int_equal(utimensat(AT_FDCWD, log_path(log), (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}}, 0), 0);
    refresh();
    made_up_turn(log, "Again", "Done again");
    assert_sql("2|2000", "SELECT count(*), (SELECT sum(input_tokens) FROM usage) FROM turns");
}

static void a_rewrite_of_the_same_size_and_time_is_seen(void **state)
{
    (void)state;
    struct log_writer *log = made_up_session(LOG_CODEX, NULL, "Paint it black", "Done");
    struct stat before;
    refresh();
    assert_int_equal(stat(log_path(log), &before), 0);
    char *text = (char *)read_file(log_path(log));
    for (char *at = text; (at = strstr(at, "black"));)
        memcpy(at, "white", 5); /* NOLINT(bugprone-not-null-terminated-result): within the text */
    for (struct stat now = before; file_stamp(&now) == file_stamp(&before); stat(log_path(log), &now)) {
        write_file(log_path(log), text);
        utimensat(AT_FDCWD, log_path(log), (struct timespec[]){before.st_atim, before.st_mtim}, 0);
    }
    assert_sql("Paint it white", "SELECT title FROM sessions");
    assert_sql("0", "SELECT count(*) FROM search_index WHERE search_index MATCH 'black'");
}

static void a_session_larger_than_a_batch_is_whole(void **state)
{
    (void)state;
    enum {
        TURNS = 6,
        REPLY_BYTES = 1500 * 1000
    };
    struct log_writer *log = made_up_begin(LOG_CLAUDE, "large", "acme/shop", 2);
    for (int turn = 0; turn < TURNS; turn++) {
        log_prompt(log, format("Turn number%d", turn));
        log_remark(log, format("%*s", REPLY_BYTES, "early"));
        log_shell(log, "make", "no rule", 2);
        log_reply(log, format("late%d", turn));
    }
    made_up_flush(log);
    const char *wanted = format("%d|%d", TURNS, TURNS * (REPLY_BYTES + (int)strlen("\n\nlate0")));
    assert_sql(wanted, "SELECT count(*), sum(length(assistant_response)) FROM turns");
    assert_sql("6", "SELECT count(*) FROM tool_requests WHERE NOT success");
    assert_sql("large:turn:5", "SELECT source_id FROM search_index WHERE search_index MATCH 'early late5'");
    remove_path(log_path(log));
    assert_sql(wanted, "SELECT count(*), sum(length(assistant_response)) FROM turns");
}

static void a_root_that_is_away_is_no_deletion(void **state)
{
    (void)state;
    made_up_session(LOG_CODEX, NULL, "First", "Done");
    refresh();
    move(".codex", "elsewhere");
    assert_contains(daybook("sessions").errors, format("%s: out of reach; kept 1 session", home_path(".codex")));
    assert_true(folder_make(home_path(".codex"), NULL)); /* a mount point without its disk */
    assert_sql("1", "SELECT count(*) FROM sessions");
    move("elsewhere", ".codex");
    assert_string_equal(daybook("sessions").errors, "");
    remove_path(".codex/sessions");
    assert_sql("0", "SELECT count(*) FROM sessions");
}

static void an_unreadable_folder_is_no_deletion(void **state)
{
    (void)state;
    made_up_session(LOG_COPILOT, "one", "First", "Done");
    refresh();
    /* A loop of links fails as permissions do, and for root too. */
    move(".copilot/session-state", "aside");
    assert_int_equal(symlink("session-state", home_path(".copilot/session-state")), 0);
    assert_sql("one", "SELECT id FROM sessions");
    assert_contains(daybook_ok("doctor"), home_path(".copilot/session-state"));
}

static void force_drops_what_is_gone_for_good(void **state)
{
    (void)state;
    made_up_session(LOG_CODEX, NULL, "First", "Done");
    refresh();
    remove_path(".codex");
    assert_contains(daybook_ok("reindex", "--force"), "| Sessions |         1 |         0 |        -1 |");
}

static void what_git_said_outlives_the_folder(void **state)
{
    (void)state;
    git_ok(NULL, "init", "-q", "src/main");
    git_ok("src/main", "commit", "-q", "--allow-empty", "-m", "Start");
    git_ok("src/main", "worktree", "add", "-q", home_path("src/acme/shop"));
    made_up_session(LOG_CLAUDE, "one", "First", "Done");
    assert_sql("main", "SELECT repository FROM sessions");
    git_ok("src/main", "remote", "add", "origin", "git@example.com:acme/renamed.git");
    made_up_session(LOG_CLAUDE, "two", "Second", "Done");
    assert_sql("acme/renamed\nacme/renamed", "SELECT repository FROM sessions");
    remove_path("src");
    daybook_ok("reindex", "--force");
    assert_sql("acme/renamed\nacme/renamed", "SELECT repository FROM sessions");
}

static void a_deleted_worktree_belongs_to_its_repository(void **state)
{
    (void)state;
    git_ok(NULL, "init", "-q", "src/app");
    git_ok("src/app", "remote", "add", "origin", "https://example.com/acme/app");
    made_up_turn(made_up_begin(LOG_CLAUDE, "one", "app.worktrees/feat/x", 2), "First", "Done");
    made_up_turn(made_up_begin(LOG_CLAUDE, "two", "gone/.claude/worktrees/y", 2), "Second", "Done");
    assert_sql("acme/app\ngone", "SELECT repository FROM sessions ORDER BY id");
}

static void an_index_that_is_damaged_or_of_another_version_is_rebuilt(void **state)
{
    (void)state;
    made_up_session(LOG_COPILOT, "one", "First", "Done");
    refresh();
    run_sqlite(INDEX, "PRAGMA user_version = 2; DELETE FROM session");
    assert_sql("one", "SELECT id FROM sessions");
    write_file(INDEX, format("%4000s", "not a database"));
    assert_sql("one", "SELECT id FROM sessions");
}

static void our_files_are_private(void **state)
{
    (void)state;
    made_up_session(LOG_CLAUDE, "one", "First", "Done");
    mode_t mask = umask(0);
    daybook_ok("tag", "one", "kept");
    umask(mask);
    static const char *const PATHS[] = {
        ".cache/daybook",      INDEX, ".local/share/daybook", ".local/share/daybook/journal.db", ARCHIVE,
        (ARCHIVE "/one.jsonl")};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        struct stat status;
        assert_int_equal(stat(home_path(PATHS[i]), &status), 0);
        assert_int_equal(status.st_mode & 0777, S_ISDIR(status.st_mode) ? 0700 : 0600);
    }
}

static void the_config_excludes_repositories_and_adds_roots(void **state)
{
    (void)state;
    made_up_turn(made_up_begin(LOG_COPILOT, "secret", "acme/secret", 2), "First", "Done");
    made_up_session(LOG_CODEX, NULL, "Second", "Done");
    assert_sql("2", "SELECT count(*) FROM sessions");
    move(".codex", "second disk");
    write_file(CONFIG, "[history]\nexclude = acme/sec*\n[sources]\ncodex = ~/second disk\n");
    assert_sql("Second", "SELECT title FROM sessions");
    assert_index_is_fresh();
    write_file(CONFIG, "[sources]\ncodex = ~/second disk\n");
    assert_sql("2", "SELECT count(*) FROM sessions");
}

static void the_archive_follows_a_log_and_is_mended(void **state)
{
    (void)state;
    struct log_writer *log = made_up_session(LOG_CLAUDE, "one", "First", "Done");
    made_up_session(LOG_COPILOT, "two", "Not archived", "Done");
    refresh();
    made_up_turn(log, "Again", "Done again");
    refresh();
    assert_int_equal(truncate(home_path(ARCHIVE "/one.jsonl"), 10), 0);
    refresh();
    made_up_turn(log, "Last", "Done at last");
    refresh();
    remove_path(".claude");
    remove_path(".copilot/session-state/two");
    remove_path(".cache");
    assert_sql(
        "one|1|3|3000",
        "SELECT id, archived, (SELECT count(*) FROM turns), (SELECT sum(input_tokens) FROM usage) FROM sessions");
}

static void a_large_log_without_turns_is_reported(void **state)
{
    (void)state;
    for (int line = 0; line < 300; line++)
        append_file(".copilot/session-state/new/events.jsonl",
                    quoted(format("{'type':'human.spoke','data':{'text':'%1000s'}}\n", "hi")));
    const char *report = daybook_ok("doctor");
    assert_contains(report, "but no turns; the client's format may have changed");
    assert_contains(report, "unknown types: human.spoke (300)");
}

static void a_cancelled_refresh_leaves_the_rest_for_the_next(void **state)
{
    (void)state;
    made_up_session(LOG_COPILOT, "one", "First", "Done");
    atomic_bool cancel = true;
    struct error err;
    assert_false(index_refresh(test_settings(), &(struct refresh_options){.cancel = &cancel}, NULL, &err));
    assert_int_equal(err.kind, ERROR_CANCELLED);
    assert_int_equal(sessions_read(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(only_what_changed_is_read),
        HOME_TEST(a_grown_log_is_not_read_from_its_start),
        HOME_TEST(records_repeated_in_a_later_part_count_once),
        HOME_TEST(an_idle_log_that_grows_after_all_is_whole),
        HOME_TEST(a_rewrite_of_the_same_size_and_time_is_seen),
        HOME_TEST(a_session_larger_than_a_batch_is_whole),
        HOME_TEST(a_root_that_is_away_is_no_deletion),
        HOME_TEST(an_unreadable_folder_is_no_deletion),
        HOME_TEST(force_drops_what_is_gone_for_good),
        HOME_TEST(what_git_said_outlives_the_folder),
        HOME_TEST(a_deleted_worktree_belongs_to_its_repository),
        HOME_TEST(an_index_that_is_damaged_or_of_another_version_is_rebuilt),
        HOME_TEST(our_files_are_private),
        HOME_TEST(the_config_excludes_repositories_and_adds_roots),
        HOME_TEST(the_archive_follows_a_log_and_is_mended),
        HOME_TEST(a_large_log_without_turns_is_reported),
        HOME_TEST(a_cancelled_refresh_leaves_the_rest_for_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
