/* However many threads read the logs, the index and the archive come out the same. */
#include "tests/support/support.h"

#include "store/index/refresh.h"
#include "store/schema/index_db.h"
#include "store/util/db.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "tests/support/made_up.h"

#include <inttypes.h>
#include <string.h>

#define ARCHIVE ".local/share/daybook/archive"

enum {
    SESSIONS = 60,
    LONG_TURNS = 70,
    LONG_REPLY_WORDS = 12000 /* so that a long session is several batches */
};

static struct log_writer *logs[SESSIONS];

static bool is_long(int number)
{
    return number == 4 || number == 7;
}

static void write_sessions(void)
{
    struct buf reply = {0};
    buf_repeat(&reply, "onward ", LONG_REPLY_WORDS);
    for (int number = 0; number < SESSIONS; number++) {
        struct log_writer *log = made_up_begin((enum log_client)(number % 3), NULL,
                                               number % 10 == 9 ? "acme/secret" : "acme/shop", 30 + number);
        for (int turn = 0; turn < (is_long(number) ? LONG_TURNS : 1 + number % 4); turn++) {
            log_prompt(log, format("Mend retryPolicy%d in step %d", number, turn));
            log_usage(log, (struct log_tokens){.input = 100 + number, .output = turn});
            log_shell(log, "make test", format("test_%d_%d went wrong", number, turn), turn % 2);
            log_edit(log, format("src/part%d.c", number % 7), "before", format("after%d", number));
            log_reply(log, is_long(number) ? reply.data : "Done");
        }
        made_up_flush(log);
        logs[number] = log;
    }
    buf_release(&reply);
}

static void refresh_with(int readers)
{
    struct error err;
    require(index_refresh(test_settings(), &(struct refresh_options){.readers = readers}, NULL, &err), &err);
}

static uint64_t hash_of_rows(sqlite3 *db, const char *select)
{
    struct error err;
    uint64_t hash = 0;
    struct stmt row = stmt_prepare(db, select);
    while (stmt_next(&row))
        for (int column = 0; column < sqlite3_column_count(row.handle); column++) {
            const void *bytes = stmt_blob(&row, column);
            hash = hash_bytes(bytes, stmt_length(&row, column), hash);
        }
    require(stmt_finish(&row, &err), &err);
    return hash;
}

/* With the row ids, which tell the order of writing. How the search tables are cut up follows the clock, as commits do,
 * so of those it is what they hold. */
static void describe_index(struct buf *out)
{
    static const char *const SELECTS[] = {"SELECT key, id, signature, withheld, log_lines FROM unit",
                                          "SELECT * FROM unit_detail",
                                          "SELECT * FROM claim",
                                          "SELECT * FROM contender",
                                          "SELECT * FROM session",
                                          "SELECT * FROM label",
                                          "SELECT * FROM turn",
                                          "SELECT * FROM call",
                                          "SELECT * FROM thought",
                                          "SELECT * FROM file",
                                          "SELECT * FROM touch",
                                          "SELECT * FROM ref",
                                          "SELECT * FROM checkpoint",
                                          "SELECT * FROM spend",
                                          "SELECT * FROM spend_pack",
                                          "SELECT * FROM problem",
                                          "SELECT * FROM path_list",
                                          "SELECT * FROM bulk_stretch",
                                          "SELECT * FROM bulk_shelf",
                                          "SELECT * FROM word",
                                          "SELECT * FROM search_index_docsize",
                                          "SELECT * FROM terms"};
    struct error err;
    sqlite3 *db = index_db_open(test_settings()->index_path, SQLITE_OPEN_READONLY, &err);
    require(db && db_exec(db, "CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, search_index, row)", &err), &err);
    for (size_t i = 0; i < COUNT_OF(SELECTS); i++)
        buf_printf(out, "%s: %" PRIx64 "\n", SELECTS[i], hash_of_rows(db, SELECTS[i]));
    sqlite3_close(db);
}

static void describe_archive(struct buf *out)
{
    struct strings names = {0};
    folder_list(home_path(ARCHIVE), test_arena(), &names, NULL);
    LIST_SORT(names, compare_strings);
    LIST_EACH (const char *const, name, names)
        if (strstr(*name, ".jsonl"))
            buf_printf(out, "%s: %" PRIx64 "\n", *name, hash_text(read_file(format(ARCHIVE "/%s", *name))));
    LIST_RELEASE(names);
}

static const char *built_by(int readers)
{
    folder_remove(home_path(".cache/daybook"));
    folder_remove(home_path(".local/share/daybook"));
    refresh_with(readers);
    struct buf out = {0};
    describe_index(&out);
    describe_archive(&out);
    return arena_take(test_arena(), &out);
}

static void made_up_sessions_come_out_the_same(void **state)
{
    (void)state;
    write_file(".config/daybook/config.ini", "[history]\nexclude = */secret\n");
    write_sessions();
    const char *by_one = built_by(1);
    assert_contains(by_one, log_id(logs[1]));
    assert_lacks(by_one, log_id(logs[19]));
    assert_string_equal(built_by(8), by_one);
    assert_sql(format("%d|%d", SESSIONS - SESSIONS / 10, LONG_TURNS),
               "SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM turns GROUP BY session_id)");
}

/* These have forks, subagents, databases and repositories. */
static void recorded_sessions_come_out_the_same(void **state)
{
    (void)state;
    for (const char *const *set = ARGS("claude-code", "codex", "copilot-cli", "opencode"); *set; set++) {
        home_switch(*set);
        home_add_sample(*set);
        const char *by_one = built_by(1);
        assert_string_equal(built_by(8), by_one);
        assert_sql("1", "SELECT count(*) > 1 FROM sessions");
    }
}

static void logs_that_grow_together_are_read_together(void **state)
{
    (void)state;
    write_sessions();
    refresh_with(8);
    for (int number = 0; number < SESSIONS; number++)
        made_up_turn(logs[number], "One more", "Done");
    refresh_with(8);
    assert_sql(format("%d", SESSIONS), "SELECT count(*) FROM turns WHERE user_message = 'One more'");
    assert_index_is_fresh();
}

static void cancel_at_first_session(void *context, const struct refresh_progress *progress)
{
    if (progress->sessions_done)
        atomic_store((atomic_bool *)context, true);
}

/* The readers are then ahead of the writer, and so is the archive. */
static void a_cancelled_refresh_is_made_up_for(void **state)
{
    (void)state;
    write_sessions();
    refresh_with(8);
    for (int number = 0; number < SESSIONS; number++)
        made_up_turn(logs[number], "One more", "Done");
    atomic_bool cancel = false;
    struct refresh_options options = {
        .readers = 8, .cancel = &cancel, .on_progress = cancel_at_first_session, .context = &cancel};
    struct error err;
    assert_false(index_refresh(test_settings(), &options, NULL, &err));
    assert_int_equal(err.kind, ERROR_CANCELLED);
    refresh_with(8);
    remove_path(".claude");
    remove_path(".cache/daybook");
    assert_sql(format("%d", SESSIONS), "SELECT count(*) FROM turns WHERE user_message = 'One more'");
}

static void files_that_are_looked_at_together_keep_their_sessions(void **state)
{
    (void)state;
    enum {
        MANY = 600 /* at two files each, more than one batch */
    };
    for (int number = 0; number < MANY; number++)
        made_up_session(LOG_COPILOT, format("s%d", number), format("Ask s%d", number), "Done");
    assert_sql(format("%d", MANY), "SELECT count(*) FROM turns WHERE user_message = 'Ask ' || session_id");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(made_up_sessions_come_out_the_same),
        HOME_TEST(recorded_sessions_come_out_the_same),
        HOME_TEST(logs_that_grow_together_are_read_together),
        HOME_TEST(a_cancelled_refresh_is_made_up_for),
        HOME_TEST(files_that_are_looked_at_together_keep_their_sessions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
