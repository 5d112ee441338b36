/* An index and a journal that are damaged, at any page, or not ours to read. */
#include "store/schema/index_db.h"
#include "store/util/db.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "tests/support/exchange_support.h"

#include <string.h>

#define INDEX ".cache/daybook/index.db"
#define JOURNAL ".local/share/daybook/journal.db"
#define FIRST_ASIDE JOURNAL ".corrupt-20261225-1"

static void release_bytes(void *bytes)
{
    buf_release(bytes);
}

static const struct buf *bytes_of(const char *path)
{
    struct buf *bytes = arena_alloc(test_arena(), sizeof *bytes);
    struct error err;
    at_test_end(release_bytes, bytes);
    require(file_read(home_path(path), SIZE_MAX / 2, bytes, &err), &err);
    return bytes;
}

static void assert_file_holds(const char *path, const struct buf *bytes)
{
    const struct buf *found = bytes_of(path);
    assert_int_equal(found->length, bytes->length);
    assert_memory_equal(found->data, bytes->data, bytes->length);
}

static size_t page_size(const struct buf *database)
{
    return (size_t)(unsigned char)database->data[16] << 8;
}

/* Writes the database with one page, counted from 0, overwritten. The file's header stays. */
static const struct buf *write_damaged(const char *path, const struct buf *database, size_t page)
{
    char *copy = arena_alloc(test_arena(), database->length);
    size_t start = MAX(page * page_size(database), 100);
    memcpy(copy, database->data, database->length);
    memset(copy + start, 'x', (page + 1) * page_size(database) - start);
    write_bytes(path, copy, database->length);
    return bytes_of(path);
}

static const char *call_tool(const char *name, const char *arguments)
{
    return succeed(run_daybook(
        NULL,
        quoted(format("{'jsonrpc':'2.0','id':1,'method':'tools/call','params':{'name':'%s','arguments':{%s}}}\n", name,
                      arguments)),
        ARGS("mcp")));
}

static const struct buf *make_index(void)
{
    write_editing_session(LOG_COPILOT, "one", "shop", "Fix the retry loop");
    write_editing_session(LOG_CODEX, "two", "infra", "Raise the timeout");
    daybook_ok("tag", "one", "kept");
    refresh(); /* whose connection closes last, and so leaves all of it in the one file */
    return bytes_of(INDEX);
}

static void an_index_damaged_at_any_page_gives_the_same_answers(void **state)
{
    (void)state;
    const char *const *const COMMAND_LINES[] = {
        ARGS("search", "retry", "--json"),
        ARGS("show", "one", "--no-refresh"),
        ARGS("sql", "SELECT session_id, (SELECT count(*) FROM events) FROM search_index('timeout')"),
        ARGS("cost", "--by", "session"),
        ARGS("export", "--format", "jsonl", "one", "two"),
    };
    const struct buf *index = make_index();
    for (size_t i = 0; i < COUNT_OF(COMMAND_LINES); i++) {
        write_bytes(INDEX, index->data, index->length);
        const char *whole = succeed(run_daybook(NULL, NULL, COMMAND_LINES[i]));
        setenv("ASAN_OPTIONS", i ? "detect_leaks=0" : "", 1); /* which takes most of the time */
        for (size_t page = 0; page < index->length / page_size(index); page++) {
            remove_path(".cache");
            write_damaged(INDEX, index, page);
            struct run run = run_daybook(NULL, NULL, COMMAND_LINES[i]);
            /* What is printed cannot be taken back. */
            if (run.status == 1 && *run.out && strstr(run.errors, "the next command builds it again"))
                run = run_daybook(NULL, NULL, COMMAND_LINES[i]);
            if (run.status || !text_equal(run.out, whole))
                fail_msg("%s with page %zu damaged:\n%s%s", COMMAND_LINES[i][0], page, run.out, run.errors);
        }
    }
}

static size_t first_page_of(const char *path, const char *table)
{
    sqlite3 *db = index_db_open(home_path(path), SQLITE_OPEN_READONLY, NULL);
    int64_t page;
    assert_true(db_read_int(db, format("SELECT rootpage FROM sqlite_master WHERE name = '%s'", table), &page, NULL));
    sqlite3_close(db);
    assert_true(page > 0);
    return (size_t)page - 1;
}

static void damage_that_only_a_query_meets_is_mended_by_it(void **state)
{
    (void)state;
    const struct buf *index = make_index();
    size_t page = first_page_of(INDEX, "turn");
    const struct buf *damaged = write_damaged(INDEX, index, page);
    refresh();
    assert_file_holds(INDEX, damaged);
    assert_contains(daybook_ok("sql", "SELECT user_message FROM turns"), "Fix the retry loop");
    remove_path(".cache");
    write_damaged(INDEX, index, page);
    assert_contains(call_tool("get_session", "'session_id':'one'"), "Fix the retry loop");
}

static void an_index_that_is_cut_short_is_built_again(void **state)
{
    (void)state;
    const struct buf *index = make_index();
    const size_t LENGTHS[] = {0, 50, index->length / 2, index->length - page_size(index)};
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++) {
        write_bytes(INDEX, index->data, LENGTHS[i]);
        assert_contains(daybook_ok("search", "tag:kept"), "Fix the retry loop");
    }
}

static void a_journal_that_is_no_database_is_kept_aside_each_time(void **state)
{
    (void)state;
    make_index();
    for (int time = 1; time <= 2; time++) {
        write_file(JOURNAL, format("%d%2000s", time, "my notes"));
        struct run run = daybook("tag", "one", "again");
        assert_int_equal(run.status, 0);
        assert_contains(run.errors, format("It is kept as %s.corrupt-20261225-%d,", home_path(JOURNAL), time));
        assert_sql("again\nkept", "SELECT tag FROM session_tags ORDER BY 1");
    }
    assert_string_equal(read_file(FIRST_ASIDE), format("1%2000s", "my notes"));
}

static const char *tag_session(void)
{
    return daybook("tag", "one", "new").errors;
}

static const char *log_turn(void)
{
    return call_tool("log_turn", "'role':'user','content':'Logged'");
}

static void a_journal_damaged_at_any_page_is_kept_aside_and_loses_nothing(void **state)
{
    (void)state;
    make_index();
    daybook_ok("hide", "two");
    log_turn();
    const struct buf *journal = bytes_of(JOURNAL);
    for (size_t page = 0; page < journal->length / page_size(journal); page++) {
        const struct buf *damaged = write_damaged(JOURNAL, journal, page);
        assert_contains(daybook("sessions").errors, format("It is kept as %s,", home_path(FIRST_ASIDE)));
        assert_sql("kept", "SELECT tag FROM session_tags");
        assert_sql("copilot-cli\nmcp", "SELECT source FROM sessions ORDER BY 1");
        assert_string_equal(daybook("sessions").errors, "");
        assert_file_holds(FIRST_ASIDE, damaged);
        remove_path(FIRST_ASIDE);
    }
}

static void without_a_backup_the_rest_of_a_damaged_journal_lives_on(void **state)
{
    (void)state;
    make_index();
    log_turn();
    remove_path(".local/share/daybook/backups");
    write_damaged(JOURNAL, bytes_of(JOURNAL), first_page_of(JOURNAL, "log_entry"));
    assert_contains(tag_session(), "look at `daybook hide --list`");
    assert_sql("kept\nnew", "SELECT tag FROM session_tags ORDER BY 1");
}

static void a_journal_from_a_newer_release_is_left_as_it_is(void **state)
{
    (void)state;
    make_index();
    run_sqlite(JOURNAL, "PRAGMA user_version = 99");
    const struct buf *newer = bytes_of(JOURNAL);
    const char *expected = format("%s was written by a newer daybook (format 99", home_path(JOURNAL));
    assert_contains(tag_session(), expected);
    assert_contains(log_turn(), expected);
    struct run run = daybook("reindex", "--force");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, expected);
    assert_contains(daybook_ok("sessions", "--no-refresh"), "Fix the retry loop");
    assert_file_holds(JOURNAL, newer);
    assert_false(file_exists(FIRST_ASIDE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(an_index_damaged_at_any_page_gives_the_same_answers),
        HOME_TEST(damage_that_only_a_query_meets_is_mended_by_it),
        HOME_TEST(an_index_that_is_cut_short_is_built_again),
        HOME_TEST(a_journal_that_is_no_database_is_kept_aside_each_time),
        HOME_TEST(a_journal_damaged_at_any_page_is_kept_aside_and_loses_nothing),
        HOME_TEST(without_a_backup_the_rest_of_a_damaged_journal_lives_on),
        HOME_TEST(a_journal_from_a_newer_release_is_left_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
