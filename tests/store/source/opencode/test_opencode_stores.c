/* OpenCode's stores as files: where they are, how they change and break, and the secrets that they hold. */
#include "tests/store/source/opencode/opencode_rows.h"

#include "store/source/kit/foreign_db.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <stdio.h>
#include <string.h>

#define DATABASE OPENCODE_DATABASE_PATH
#define STORAGE OPENCODE_FOLDER "/storage/"
#define SECRET "quokka7Marmalade"

#define assert_turns(expected)                                                                                         \
    assert_sql(expected, "SELECT user_message, assistant_response FROM turns ORDER BY session_id, turn_index")

static void begin_with_a_turn(void)
{
    opencode_begin("1.19.5");
    opencode_prompt("one");
    opencode_reply("1");
}

static void write_session_files(const char *id, const char *prompt)
{
    write_file(format(STORAGE "session/p/%s.json", id),
               quoted("{'directory':'/src/app','time':{'created':1798189200000}}"));
    write_file(format(STORAGE "message/%s/m%s.json", id, id),
               quoted("{'role':'user','time':{'created':1798189201000}}"));
    write_file(format(STORAGE "part/m%s/p1.json", id), quoted(format("{'type':'text','text':'%s'}", prompt)));
}

static void move(const char *from, const char *to)
{
    write_file(to, "");
    assert_int_equal(rename(home_path(from), home_path(to)), 0);
}

static void close_database(void *db)
{
    sqlite3_close(db);
}

/* As the running client has it: what `statements` write stays in the -wal. */
static sqlite3 *hold_open(const char *statements)
{
    struct error err = {0};
    sqlite3 *db = db_open(home_path(DATABASE), SQLITE_OPEN_READWRITE, &err);
    require(db && db_exec(db, statements, &err), &err);
    at_test_end(close_database, db);
    return db;
}

static void each_session_comes_from_its_newest_store(void **state)
{
    (void)state;
    begin_with_a_turn();
    write_session_files("s", "stale");
    write_session_files("t", "only in files");
    assert_turns("one|1\nonly in files|NULL");
    opencode_begin("2.2.5");
    opencode_typed_message("user", "'text':'upgraded'");
    assert_turns("upgraded|NULL\nonly in files|NULL");
    assert_index_is_fresh();
}

static void kilo_code_is_read_and_resumed_as_itself(void **state)
{
    (void)state;
    begin_with_a_turn();
    move(DATABASE, ".local/share/kilo/kilo.db");
    assert_sql("opencode|Kilo Code", "SELECT source, agent_name FROM sessions");
    assert_string_equal(resume_words("s"), "kilo --session s");
}

static void a_database_is_found_wherever_the_client_puts_it(void **state)
{
    (void)state;
    begin_with_a_turn();
    move(DATABASE, OPENCODE_FOLDER "/opencode-local.db");
    assert_turns("one|1");
    move(OPENCODE_FOLDER "/opencode-local.db", OPENCODE_FOLDER "/mine.db");
    assert_turns("");
    setenv("OPENCODE_DB", "mine.db", 1);
    assert_turns("one|1");
    unsetenv("OPENCODE_DB");
    move(OPENCODE_FOLDER "/mine.db", "backups/old.db");
    assert_turns("");
    write_file(".config/daybook/config.ini", "[sources]\nopencode = ~/backups/old.db\n");
    assert_turns("one|1");
    move("backups/old.db", "data/opencode/opencode.db");
    setenv("XDG_DATA_HOME", home_path("data"), 1);
    assert_contains(daybook_ok("reindex", "--force"), "1 session");
}

static void a_change_shows_though_the_sessions_own_time_stays(void **state)
{
    (void)state;
    begin_with_a_turn();
    assert_turns("one|1");
    run_sqlite(DATABASE, "UPDATE part SET data = replace(data, '1', '1 and more'), time_updated = 2 WHERE id = 'p002'");
    assert_turns("one|1 and more");
    opencode_prompt("two");
    assert_turns("one|1 and more\ntwo|NULL");
    run_sqlite(DATABASE,
               "UPDATE part SET data = replace(data, 'one', 'uno') WHERE id = 'p001';"
               "CREATE TABLE event_sequence AS SELECT 's' AS aggregate_id, 9 AS seq");
    assert_turns("uno|1 and more\ntwo|NULL");
    run_sqlite(DATABASE, "DELETE FROM message WHERE id = 'm003'; DELETE FROM part WHERE message_id = 'm003'");
    assert_turns("uno|1 and more");
    run_sqlite(DATABASE, "DELETE FROM session");
    assert_turns("");
}

static void a_broken_row_costs_only_itself(void **state)
{
    (void)state;
    begin_with_a_turn();
    opencode_part("'type':'text','text':'cut");
    opencode_prompt("two");
    run_sqlite(DATABASE, "INSERT INTO message VALUES ('m000', 's', 0, 0, NULL)");
    assert_turns("one|1\ntwo|NULL");
    assert_contains(describe_problems(), "opencode.db:0: part p003: ");
    assert_contains(describe_problems(), "opencode.db:0: message m000: ");
}

static void a_half_written_file_is_read_once_it_is_whole(void **state)
{
    (void)state;
    write_session_files("s", "one");
    write_file(STORAGE "message/s/mt.json", quoted("{'role':'assistant','time':{'created':1798189202000}}"));
    write_file(STORAGE "part/mt/p1.json", quoted("{'type':'text','te"));
    assert_turns("one|NULL");
    assert_contains(describe_problems(), "part/mt/p1.json");
    append_file(STORAGE "part/mt/p1.json", quoted("xt':'1'}"));
    assert_turns("one|1");
    assert_string_equal(describe_problems(), "");
    write_file(STORAGE "part/mt/p1.json", quoted("\xef\xbb\xbf{'type':'text',\r\n'text':'1 and more'}\r\n"));
    assert_turns("one|1 and more");
}

static void a_locked_or_damaged_database_keeps_what_it_gave(void **state)
{
    (void)state;
    begin_with_a_turn();
    assert_turns("one|1");
    sqlite3 *db = hold_open("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; DELETE FROM part");
    run_program(NULL, NULL, ARGS("touch", home_path(DATABASE)));
    struct run locked = daybook("sessions");
    assert_contains(locked.out, "one");
    assert_contains(locked.errors, "locked");
    assert_true(db_exec(db, "ROLLBACK", NULL));
    assert_string_equal(describe_problems(), "");
    write_file(DATABASE, "This is no database, though it is long enough to be taken for one.");
    assert_turns("one|1");
    assert_contains(describe_problems(), "not a database");
}

static void a_newer_database_is_read_as_far_as_it_is_known(void **state)
{
    (void)state;
    begin_with_a_turn();
    opencode_part("'type':'hologram'");
    run_sqlite(DATABASE, "ALTER TABLE session DROP COLUMN title; ALTER TABLE part ADD COLUMN mood");
    assert_turns("one|1");
    assert_string_equal(describe_problems(), "type hologram\n");
    run_sqlite(DATABASE, "ALTER TABLE session RENAME TO session_v3");
    assert_turns("one|1");
    assert_contains(describe_problems(), "its format may have changed");
}

static bool read_secret(sqlite3 *db, void *statement, struct error *err)
{
    return db_exec(db, statement, err);
}

static void only_the_named_tables_can_be_read(void **state)
{
    (void)state;
    begin_with_a_turn();
    run_sqlite(DATABASE, "CREATE TABLE credential AS SELECT '" SECRET "' AS value");
    const char *path = home_path(DATABASE);
    struct error err = {0};
    assert_true(foreign_db_read(path, NAMES("part"), read_secret, "SELECT * FROM part", &err));
    assert_false(foreign_db_read(path, NAMES("part"), read_secret, "SELECT value FROM credential", &err));
    assert_contains(err.message, "prohibited");
    assert_false(foreign_db_read(path, NAMES("part"), read_secret, "SELECT count(*) FROM credential", &err));
    assert_false(foreign_db_read(path, NAMES("part"), read_secret, "PRAGMA table_info(credential)", &err));
    foreign_db_close();
}

static struct buf bytes_of(const char *path)
{
    struct buf bytes = {0};
    assert_true(file_read(path, SIZE_MAX, &bytes, NULL));
    return bytes;
}

static bool holds_secret(const char *path)
{
    struct buf bytes = bytes_of(path);
    bool found = false;
    for (size_t at = 0; at + strlen(SECRET) <= bytes.length && !found; at++)
        found = memcmp(bytes.data + at, SECRET, strlen(SECRET)) == 0;
    buf_release(&bytes);
    return found;
}

static void list_files_with_secret(const char *folder, struct buf *out)
{
    struct strings names = {0};
    folder_list(folder, test_arena(), &names, NULL);
    LIST_EACH (const char *const, name, names) {
        const char *path = format("%s/%s", folder, *name);
        if (file_is_folder(path))
            list_files_with_secret(path, out);
        else if (holds_secret(path))
            buf_join(out, " ", path_name(path));
    }
    LIST_RELEASE(names);
}

/* A database and its -wal without the -shm, as a backup has them. SQLite reads that most easily from a copy. */
static void plant_secrets_in_a_backup(void)
{
    begin_with_a_turn();
    run_sqlite(DATABASE, "CREATE TABLE credential AS SELECT '" SECRET
                         "' AS value;"
                         "ALTER TABLE session ADD COLUMN share_url; UPDATE session SET share_url = '" SECRET "'");
    hold_open("CREATE TABLE account AS SELECT '" SECRET
              "' AS access_token;"
              "UPDATE part SET data = replace(data, 'one', 'only in the log')");
    for (const char *const *suffix = NAMES("", "-wal"); *suffix; suffix++) {
        struct buf bytes = bytes_of(home_path(format(DATABASE "%s", *suffix)));
        write_bytes(format("backup/opencode/opencode.db%s", *suffix), bytes.data, bytes.length);
        buf_release(&bytes);
    }
    remove_path(OPENCODE_FOLDER);
}

static void a_planted_secret_is_in_nothing_that_daybook_writes(void **state)
{
    (void)state;
    plant_secrets_in_a_backup();
    write_file(".config/daybook/config.ini",
               "[sources]\nopencode = ~/backup/opencode\n[history]\narchive = opencode\n[privacy]\nmask = false\n");
    write_file("not-a-folder", "");
    setenv("TMPDIR", home_path("not-a-folder"), 1); /* so that no copy can have come and gone */
    assert_contains(daybook_ok("show", "s"), "only in the log");
    daybook_ok("sync", "init", home_path("synced"));
    const char *const *const commands[] = {ARGS("sync"),
                                           ARGS("doctor", "--json"),
                                           ARGS("sessions", "--json"),
                                           ARGS("export", "s", "--format", "jsonl"),
                                           ARGS("export", "s", "--format", "html"),
                                           ARGS("sql", "SELECT * FROM events")};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct run run = run_daybook(NULL, NULL, commands[i]);
        assert_lacks(format("%s%s", succeed(run), run.errors), SECRET);
    }
    struct buf files = {0};
    list_files_with_secret(home_path(""), &files);
    assert_string_equal(arena_take(test_arena(), &files), "opencode.db opencode.db-wal");
    assert_string_equal(succeed(run_program(NULL, NULL, ARGS("ls", home_path("backup/opencode")))),
                        "opencode.db\nopencode.db-wal\n");
    assert_sql("", "SELECT content FROM search_index WHERE search_index MATCH '" SECRET "'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(each_session_comes_from_its_newest_store),
        HOME_TEST(kilo_code_is_read_and_resumed_as_itself),
        HOME_TEST(a_database_is_found_wherever_the_client_puts_it),
        HOME_TEST(a_change_shows_though_the_sessions_own_time_stays),
        HOME_TEST(a_broken_row_costs_only_itself),
        HOME_TEST(a_half_written_file_is_read_once_it_is_whole),
        HOME_TEST(a_locked_or_damaged_database_keeps_what_it_gave),
        HOME_TEST(a_newer_database_is_read_as_far_as_it_is_known),
        HOME_TEST(only_the_named_tables_can_be_read),
        HOME_TEST(a_planted_secret_is_in_nothing_that_daybook_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
