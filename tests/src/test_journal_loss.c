/* A journal that is deleted, emptied, damaged or put back from long ago, and a home that is copied. */
#include "store/util/file.h"
#include "store/util/text.h"
#include "tests/support/exchange_support.h"

#include <string.h>
#include <unistd.h>

#define DATA ".local/share/daybook"
#define JOURNAL DATA "/journal.db"
#define BACKUPS DATA "/backups"
#define MARKS "shared/laptop/marks.jsonl"
#define SECRET "shared/laptop/sessions/secret.jsonl"

static void copy(const char *from, const char *to)
{
    succeed(run_program(NULL, NULL, ARGS("cp", "-R", from, to)));
}

static void start(void)
{
    write_editing_session(LOG_COPILOT, "one", "shop", "First");
    write_editing_session(LOG_COPILOT, "secret", "shop", "Private");
    daybook_ok("sync", "init", home_path("shared"), "--device", "laptop");
    daybook_ok("tag", "one", "early");
    copy(JOURNAL, "old.db");
    daybook_ok("note", "one", "Precious");
    daybook_ok("hide", "secret");
    daybook_ok("sync");
}

static struct strings backup_paths(void)
{
    struct strings names = {0}, paths = {0};
    assert_true(folder_list(BACKUPS, test_arena(), &names, NULL));
    LIST_EACH (const char *, name, names)
        if (text_ends_with(*name, ".db"))
            LIST_ADD(paths, format(BACKUPS "/%s", *name));
    LIST_RELEASE(names);
    at_test_end(free, (void *)paths.items);
    return paths;
}

enum mishap {
    DELETED,
    EMPTIED,
    PAGE_CUT,
    TAIL_CUT,
    OVERWRITTEN,
    PUT_BACK,
    MISHAP_COUNT
};

static void befall(enum mishap mishap)
{
    struct stat status;
    assert_int_equal(stat(JOURNAL, &status), 0);
    if (mishap == DELETED)
        remove_path(JOURNAL);
    else if (mishap == OVERWRITTEN)
        write_file(JOURNAL, format("%2000s", "my notes"));
    else if (mishap == PUT_BACK)
        copy("old.db", JOURNAL);
    else
        assert_int_equal(truncate(JOURNAL, mishap == EMPTIED ? 0 : status.st_size - (mishap == PAGE_CUT ? 4096 : 20)),
                         0);
}

static void whatever_befalls_the_journal_it_comes_back_from_its_backup(void **state)
{
    (void)state;
    start();
    const char *marks = read_file(MARKS);
    for (int mishap = 0; mishap < MISHAP_COUNT; mishap++) {
        befall((enum mishap)mishap);
        remove_path(".cache");
        struct run run = daybook("sync");
        assert_contains(succeed(run), "0 sessions sent, 0 withdrawn");
        assert_contains(run.errors, "journal");
        assert_string_equal(read_file(MARKS), marks);
        assert_false(file_exists(SECRET));
        assert_sql("one|Precious", "SELECT * FROM session_notes");
        assert_string_equal(daybook("sync").errors, "");
    }
}

static void what_was_removed_stays_removed(void **state)
{
    (void)state;
    start();
    daybook_ok("note", "one", "Use " FAKE_TOKEN);
    daybook_ok("name", "one", "Before");
    daybook_ok("sync");
    daybook_ok("note", "one", "--remove", "2");
    daybook_ok("tag", "one", "--remove", "early");
    daybook_ok("name", "one", "After");
    daybook_ok("unhide", "secret");
    remove_path(JOURNAL);
    daybook_ok("sync");
    assert_sql("one|Precious", "SELECT * FROM session_notes");
    assert_sql("After|0", "SELECT title, (SELECT count(*) FROM session_tags) FROM sessions WHERE id = 'one'");
    assert_lacks(read_file(MARKS), "early");
    assert_lacks(read_file(MARKS), "Before");
    assert_lacks(read_file(MARKS), "Use ");
    assert_true(file_exists(SECRET));
}

static void without_backups_marks_come_from_the_folder_and_unsent_sessions_wait(void **state)
{
    (void)state;
    start();
    remove_path(JOURNAL);
    remove_path(BACKUPS);
    assert_contains(daybook("sync", "--dry-run").errors, "had lost 2 marks");
    struct run run = daybook("sync");
    assert_contains(succeed(run), "0 sessions sent, 0 withdrawn, 1 unchanged, 1 held back");
    assert_contains(run.errors, "had lost 2 marks");
    assert_contains(run.errors, "a journal that was lost may have hidden it");
    assert_sql("one|Precious", "SELECT * FROM session_notes");
    assert_contains(read_file(MARKS), "Precious");
    daybook_ok("sync");
    assert_false(file_exists(SECRET));
    assert_contains(daybook_ok("sync", "--release", "secret"), "1 session sent");
}

static void an_older_backup_stands_in_for_a_damaged_one_but_vouches_for_no_hiding(void **state)
{
    (void)state;
    start();
    write_editing_session(LOG_COPILOT, "later", "shop", "Private too");
    daybook_ok("hide", "later");
    struct strings backups = backup_paths();
    LIST_EACH (const char *, path, backups)
        if (path == LIST_LAST(backups))
            write_file(*path, "");
    remove_path(JOURNAL);
    struct run run = daybook("sync");
    assert_contains(run.errors, "hide --list");
    assert_contains(succeed(run), "0 sessions sent");
    assert_sql("one|Precious", "SELECT * FROM session_notes");
}

static void backups_rotate_and_lost_ones_are_made_again(void **state)
{
    (void)state;
    write_editing_session(LOG_COPILOT, "one", "shop", "First");
    for (int day = 10; day < 20; day++)
        for (int time = 0; time < 3; time++) {
            setenv("DAYBOOK_NOW", format("2026-12-%dT12:00:00Z", day), true);
            daybook_ok("tag", "one", format("tag-%d-%d", day, time));
        }
    struct strings backups = backup_paths();
    assert_int_equal(backups.count, 3 + 6);
    assert_contains(backups.items[0], "20261213");
    remove_path(BACKUPS);
    daybook_ok("sessions");
    remove_path(JOURNAL);
    assert_sql("30", "SELECT count(*) FROM session_tags");
}

static void a_mark_outlasts_a_damaged_marks_file_and_a_half_copied_session(void **state)
{
    (void)state;
    const char *target = home_path("shared"), *marks = home_path(MARKS);
    start();
    home_switch("desktop");
    write_editing_session(LOG_COPILOT, "theirs", "shop", "Elsewhere");
    daybook_ok("sync", "init", target, "--device", "desktop");
    daybook_ok("sync");
    home_switch(NULL);
    daybook_ok("tag", "theirs", "seen");
    daybook_ok("sync");
    write_file("shared/desktop/sessions/theirs.jsonl", "");
    remove_path(".cache");
    daybook_ok("sync");
    assert_contains(read_file(marks), "seen");
    write_file(marks, format("garbage%s", read_file(marks)));
    remove_path(JOURNAL);
    remove_path(BACKUPS);
    daybook_ok("sync");
    assert_sql("one|Precious", "SELECT * FROM session_notes");
}

static void a_copied_home_is_noticed_and_gets_a_name_of_its_own(void **state)
{
    (void)state;
    const char *target = home_path("shared"), *marks = home_path(MARKS), *first = home_path("");
    start();
    home_switch("copy");
    copy(format("%s/.local", first), ".local");
    copy(format("%s/.copilot", first), ".copilot");
    home_switch(NULL);
    daybook_ok("note", "one", "Only here");
    daybook_ok("sync");

    home_switch("copy");
    daybook_ok("note", "one", "Only there");
    struct run run = daybook("sync");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "another machine also syncs as 'laptop'");
    assert_contains(daybook("sync", "init", target).errors, "is taken");
    daybook_ok("sync", "init", target, "--device", "copy");
    daybook_ok("sync");
    assert_contains(read_file(marks), "Only here");
    home_switch(NULL);
    daybook_ok("sync");
    assert_sql("Only here\nOnly there\nPrecious", "SELECT DISTINCT note FROM session_notes ORDER BY 1");
}

static void a_machine_that_takes_a_name_over_keeps_its_marks(void **state)
{
    (void)state;
    const char *target = home_path("shared"), *marks = home_path(MARKS);
    start();
    home_switch("new");
    write_editing_session(LOG_COPILOT, "fresh", "shop", "On the new one");
    daybook_ok("sync", "init", target, "--device", "laptop", "--force");
    assert_contains(daybook_ok("sync"), "1 session sent");
    assert_contains(read_file(marks), "Precious");
}

static void a_folder_that_its_carrier_put_back_is_still_this_devices(void **state)
{
    (void)state;
    start();
    copy("shared", "before");
    daybook_ok("note", "one", "Newer");
    daybook_ok("tag", "one", "--remove", "early");
    daybook_ok("sync");
    remove_path("shared");
    copy("before", "shared");
    assert_string_equal(daybook("sync").errors, "");
    assert_contains(read_file(MARKS), "Newer");
    assert_lacks(read_file(MARKS), "early");
}

static void doctor_names_a_damaged_journal_that_was_kept(void **state)
{
    (void)state;
    start();
    assert_lacks(daybook_ok("doctor"), "damaged");
    write_file(JOURNAL, "This is no database, but it is long enough to be taken for one.");
    daybook("tags");
    assert_contains(daybook_ok("doctor"), format("damaged    %s.corrupt-", home_path(JOURNAL)));
    assert_contains(daybook_ok("doctor", "--json"), format("\"damaged_journals\":[\"%s.corrupt-", home_path(JOURNAL)));
}

static void an_agents_own_marks_in_the_first_batch_are_no_loss(void **state)
{
    (void)state;
    home_add_sample("agentlog");
    daybook_ok("sync", "init", home_path("shared"), "--device", "laptop");
    daybook_ok("sync");
    const char *second_batch = strstr(read_file(MARKS) + 1, "{\"type\":\"marks\"");
    assert_non_null(second_batch);
    assert_contains(second_batch, "bugfix");
    write_file(MARKS, second_batch); /* as 1.0 wrote it */
    assert_lacks(daybook("sync").errors, "lost");
    assert_contains(read_file(MARKS), "bugfix");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(whatever_befalls_the_journal_it_comes_back_from_its_backup),
        HOME_TEST(what_was_removed_stays_removed),
        HOME_TEST(without_backups_marks_come_from_the_folder_and_unsent_sessions_wait),
        HOME_TEST(an_older_backup_stands_in_for_a_damaged_one_but_vouches_for_no_hiding),
        HOME_TEST(backups_rotate_and_lost_ones_are_made_again),
        HOME_TEST(a_mark_outlasts_a_damaged_marks_file_and_a_half_copied_session),
        HOME_TEST(a_copied_home_is_noticed_and_gets_a_name_of_its_own),
        HOME_TEST(a_machine_that_takes_a_name_over_keeps_its_marks),
        HOME_TEST(a_folder_that_its_carrier_put_back_is_still_this_devices),
        HOME_TEST(doctor_names_a_damaged_journal_that_was_kept),
        HOME_TEST(an_agents_own_marks_in_the_first_batch_are_no_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
