/* A chat is read on from its last request, unless what came changes the turns before that. */
#include "tests/support/agent_logs.h"

#include "store/archive/archive_name.h"
#include "store/record/history_jsonl.h"
#include "store/record/session_file.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <inttypes.h>
#include <string.h>

#define USER ".config/Code/User/"
#define STORAGE USER "workspaceStorage/"
#define CHAT STORAGE "w/chatSessions/s.jsonl"
#define TRANSCRIPT STORAGE "w/GitHub.copilot-chat/transcripts/s.jsonl"
#define STORE USER "globalStorage/github.copilot-chat/session-store.db"
#define SAMPLE_WORKSPACE STORAGE "c529802a4f8a8cc6c7ac95ac3b721b9f/"
#define INDEX ".cache/daybook/index.db"
#define SECRET "hunterzebra"
#define FIRST_YEAR "SELECT substr(timestamp, 1, 4) FROM turns WHERE turn_index = 0"

static void change(const char *line)
{
    append_file(CHAT, quoted(format("%s\n", line)));
}

static int64_t time_of(int minute)
{
    return INT64_C(1797845400000) + minute * MINUTE_MS;
}

/* `more` has further members of the change. */
static void push_request(int minute, const char *more)
{
    change(format("{'kind':2,'k':['requests'],'v':[{'requestId':'r%d','timestamp':%" PRId64
                  ",'modelId':'gpt-5','message':{'text':'Ask %d'}}]%s}",
                  minute, time_of(minute), minute, more));
}

static void set_response(int number, const char *parts)
{
    change(format("{'kind':2,'k':['requests',%d,'response'],'i':0,'v':[%s]}", number, parts));
}

static void add_request(int number)
{
    push_request(number, "");
    set_response(number, format("{'value':'Reply %d'}", number));
    change(format("{'kind':1,'k':['requests',%d,'completionTokens'],'v':7}", number));
}

static const char *shell_part(const char *command, const char *output)
{
    return format(
        "{'kind':'toolInvocationSerialized','toolId':'run_in_terminal','toolCallId':'%s','toolSpecificData':"
        "{'commandLine':{'original':'%s'},'terminalCommandOutput':{'text':'%s'}}}",
        command, command, output);
}

static void tell_transcript(int minute, const char *type, const char *content)
{
    append_file(TRANSCRIPT, quoted(format("{'type':'%s','id':'%s','timestamp':%" PRId64 ",'data':{'content':'%s'}}\n",
                                          type, content, time_of(minute) + 50, content)));
}

static void keep_archive(void)
{
    write_file(".config/daybook/config.ini", "[history]\narchive = vscode\n");
}

static const char *archived_file(const char *id)
{
    return arena_adopt(test_arena(), archive_path(test_settings()->archive_folder, id));
}

/* All that a read leaves: the tables, the export, the archive's copy, and what was counted on the way. */
static const char *everything(const char *id)
{
    struct buf all = {0};
    buf_puts(&all, dump_index());
    buf_puts(&all, sql("SELECT kind, name, count FROM unknown_name ORDER BY 1, 2"));
    buf_puts(&all, sql("SELECT id, prose_bytes FROM session ORDER BY 1"));
    buf_puts(&all, daybook_ok("export", "--format", "jsonl", "--no-refresh"));
    struct history archived;
    if (history_file_load(archived_file(id), id, &archived))
        history_write_whole_jsonl(&archived, &all);
    history_release(&archived);
    return arena_take(test_arena(), &all);
}

/* The whole read has an archive of its own. One that it shared would make the next step a whole read too. */
static void assert_same_as_whole(const char *id)
{
    const char *in_steps = everything(id), *elsewhere = format("%s/whole", getenv("TMPDIR"));
    setenv("XDG_CACHE_HOME", format("%s/cache", elsewhere), 1);
    setenv("XDG_DATA_HOME", format("%s/data", elsewhere), 1);
    const char *whole = everything(id);
    unsetenv("XDG_CACHE_HOME");
    unsetenv("XDG_DATA_HOME");
    folder_remove(elsewhere);
    size_t line = 0;
    for (size_t at = 0; whole[at] && whole[at] == in_steps[at]; at++)
        line = whole[at] == '\n' ? at + 1 : line;
    if (strcmp(whole, in_steps) != 0)
        fail_msg("in steps: %.600s\n\nwhole: %.600s", in_steps + line, whole + line);
}

/* Whether the archive's file was added to, which a read from the start never does. */
static bool was_read_on(const char *id)
{
    return file_exists(archived_file(id)) && strstr(read_file(archived_file(id)), "\"kept_turns\"");
}

static void assert_reads_on(void)
{
    assert_same_as_whole("s");
    assert_true(was_read_on("s"));
}

static void begin_chat(void)
{
    keep_archive();
    write_file(CHAT, quoted("{'kind':0,'v':{'version':3,'requests':[]}}\n"));
    add_request(0);
    add_request(1);
    refresh();
}

static void the_turns_before_the_last_are_left_alone(void **state)
{
    (void)state;
    begin_chat();
    /* Behind the index's back, so that only a read from the start would put it right. */
    run_sqlite(INDEX, "UPDATE turn SET time_ms = 1000");
    change("{'kind':1,'k':['inputState','inputText'],'v':'a draft'}");
    change("{'kind':1,'k':['requests',0,'vote'],'v':1}");
    refresh();
    push_request(2, "");
    refresh();
    set_response(2, "{'value':'Rep'}");
    refresh();
    push_request(2, ",'i':2");
    set_response(2, "{'value':'Reply 2'}");
    change("{'kind':1,'k':['requests',2,'completionTokens'],'v':7}");
    refresh();
    change("{'kind':1,'k':['customTitle'],'v':'Named'}");
    assert_sql("Ask 0|Reply 0\nAsk 1|Reply 1\nAsk 2|Reply 2", "SELECT user_message, assistant_response FROM turns");
    assert_sql("Named|21", "SELECT title, (SELECT sum(output_tokens) FROM usage) FROM sessions");
    assert_sql("1970", FIRST_YEAR);
    assert_string_equal(describe_problems(), "");
}

static void what_a_reply_no_longer_says_is_not_found(void **state)
{
    (void)state;
    begin_chat();
    set_response(1, format("{'value':'zebra'},{'kind':'novel'},%s", shell_part("touch /quokka", "")));
    assert_reads_on();
    assert_contains(daybook_ok("search", "zeb"), "Ask 0");
    set_response(1, "{'value':'horse'},{'kind':'novel'},{'kind':'novel'}");
    assert_reads_on();
    assert_contains(daybook_ok("search", "hor"), "Ask 0");
    assert_lacks(daybook("search", "zeb").out, "Ask 0");
    assert_lacks(daybook("search", "quokka").out, "Ask 0");
    set_response(1, "{'value':'horse'}");
    assert_same_as_whole("s");
}

static void a_change_to_an_earlier_request_is_not_missed(void **state)
{
    (void)state;
    begin_chat();
    set_response(0, "{'value':'Better'}");
    assert_sql("Better\nReply 1", "SELECT assistant_response FROM turns");
    change("{'kind':3,'k':['requests',1,'completionTokens']}");
    assert_sql("7", "SELECT sum(output_tokens) FROM usage");
    assert_same_as_whole("s");
}

static void a_chat_with_an_undone_request_is_read_on(void **state)
{
    (void)state;
    begin_chat();
    push_request(2, ",'i':1");
    assert_same_as_whole("s");
    change("{'kind':1,'k':['requests',1,'completionTokens'],'v':100}");
    assert_reads_on();
    push_request(3, "");
    assert_reads_on();
    assert_sql("Ask 0\nAsk 2\nAsk 3", "SELECT user_message FROM turns");
    assert_sql("114", "SELECT sum(output_tokens) FROM usage");
    push_request(1, "");
    assert_same_as_whole("s");
}

static void what_the_last_turn_told_of_an_earlier_ref_goes_with_it(void **state)
{
    (void)state;
    begin_chat();
    set_response(1, shell_part("gh pr view 7", "https://github.com/acme/shop/pull/7"));
    push_request(2, "");
    assert_reads_on();
    set_response(2, shell_part("gh pr create", "https://github.com/acme/shop/pull/7"));
    assert_sql("7|1", "SELECT ref_value, made FROM session_refs");
    set_response(2, "");
    assert_sql("7|0", "SELECT ref_value, made FROM session_refs");
    assert_same_as_whole("s");
}

static void begin_store(void)
{
    write_file(STORE, "");
    run_sqlite(STORE,
               "CREATE TABLE sessions (id, summary); INSERT INTO sessions VALUES ('s', 'Ask 1');"
               "CREATE TABLE turns (session_id, turn_index, user_message, assistant_response, timestamp);"
               "CREATE TABLE session_files (session_id, file_path, tool_name, turn_index, first_seen_at)");
}

static void tell_store(int minute, const char *prompt, const char *reply)
{
    run_sqlite(STORE, format("INSERT INTO turns VALUES ('s', %d, '%s', '%s', %" PRId64 ")", minute, prompt, reply,
                             time_of(minute) + 20 * SECOND_MS));
}

static void the_transcript_and_the_store_may_run_ahead(void **state)
{
    (void)state;
    write_file(TRANSCRIPT, "");
    tell_transcript(1, "user.message", "Ask 1");
    begin_store();
    begin_chat();
    tell_transcript(2, "user.message", "Ask 2");
    assert_reads_on();
    tell_transcript(2, "assistant.message", "Early");
    assert_reads_on();
    run_sqlite(STORE, "UPDATE sessions SET summary = 'Ask 3'");
    tell_store(3, "Ask 3", "Stored");
    assert_reads_on();
    assert_sql("Reply 0\nReply 1\nEarly\nStored", "SELECT assistant_response FROM turns");
    add_request(2);
    assert_reads_on();
    add_request(3);
    assert_reads_on();
    assert_sql("Reply 0\nReply 1\nReply 2\nReply 3", "SELECT assistant_response FROM turns");
}

static void the_archive_keeps_a_turn_that_the_transcript_loses(void **state)
{
    (void)state;
    write_file(TRANSCRIPT, "");
    begin_chat();
    tell_transcript(2, "user.message", "Ask 2");
    assert_reads_on();
    write_file(TRANSCRIPT, "\n");
    assert_sql("Ask 0\nAsk 1\nAsk 2", "SELECT user_message FROM turns");
}

static void scrub_transcript(void)
{
    char *text = arena_strdup(test_arena(), read_file(TRANSCRIPT));
    for (char *secret; (secret = strstr(text, SECRET));)
        memset(secret, 'x', strlen(SECRET));
    write_file(TRANSCRIPT, text);
}

static bool holds_secret(const char *path)
{
    struct buf bytes = {0};
    bool found = false;
    file_read(path, SIZE_MAX, &bytes, NULL);
    for (size_t at = 0; at + strlen(SECRET) <= bytes.length; at++)
        found |= memcmp(bytes.data + at, SECRET, strlen(SECRET)) == 0;
    buf_release(&bytes);
    return found;
}

static void assert_secret_can_be_dropped(void)
{
    assert_true(holds_secret(archived_file("s")));
    daybook_ok("archive", "drop", "s", "--yes");
    assert_false(holds_secret(archived_file("s")));
    assert_false(holds_secret(home_path(INDEX)));
    assert_false(holds_secret(home_path(INDEX "-wal")));
}

static void a_secret_scrubbed_from_the_transcript_can_be_dropped(void **state)
{
    (void)state;
    write_file(TRANSCRIPT, "");
    begin_chat();
    tell_transcript(2, "user.message", "It is " SECRET);
    assert_reads_on();
    scrub_transcript();
    tell_transcript(2, "assistant.message", "Noted");
    change("{'kind':1,'k':['inputState','inputText'],'v':'a draft'}");
    assert_secret_can_be_dropped();
    assert_sql("Reply 0\nReply 1\nNoted", "SELECT assistant_response FROM turns");
    tell_transcript(3, "user.message", "Ask 3");
    assert_sql("Ask 3", "SELECT user_message FROM turns WHERE turn_index = 3");
    assert_true(was_read_on("s"));
}

static void so_can_one_of_a_chat_without_a_savepoint(void **state)
{
    (void)state;
    keep_archive();
    write_file(CHAT, quoted("{'kind':0,'v':{'version':3,'requests':[]}}\n"));
    write_file(TRANSCRIPT, "");
    tell_transcript(0, "user.message", "It is " SECRET);
    refresh();
    scrub_transcript();
    assert_secret_can_be_dropped();
}

static void so_can_one_scrubbed_from_the_store(void **state)
{
    (void)state;
    begin_store();
    begin_chat();
    tell_store(2, "Ask 2", "It is " SECRET);
    assert_reads_on();
    tell_store(3, "", "And more");
    assert_reads_on();
    run_sqlite(STORE, "UPDATE turns SET assistant_response = 'It is gone' WHERE turn_index = 2");
    tell_store(4, "Ask 4", "Stored");
    assert_secret_can_be_dropped();
}

static void the_archive_keeps_what_the_store_loses(void **state)
{
    (void)state;
    begin_store();
    begin_chat();
    run_sqlite(STORE, format("INSERT INTO session_files VALUES ('s', '/w/a.c', 'create_file', 1, %" PRId64 ")",
                             time_of(1) + SECOND_MS));
    assert_reads_on();
    run_sqlite(STORE, "DELETE FROM session_files");
    assert_sql("/w/a.c", "SELECT file_path FROM session_files");
}

static void a_scrub_reaches_a_turn_that_the_chat_has_since_told(void **state)
{
    (void)state;
    write_file(TRANSCRIPT, "");
    begin_chat();
    tell_transcript(2, "user.message", "Ask 2");
    tell_transcript(2, "assistant.message", "It is " SECRET);
    assert_reads_on();
    add_request(2);
    assert_reads_on();
    scrub_transcript();
    refresh();
    assert_false(holds_secret(archived_file("s")));
}

static void a_scrub_does_not_double_a_turn_that_the_chat_tells_at_once(void **state)
{
    (void)state;
    write_file(TRANSCRIPT, "");
    begin_store();
    begin_chat();
    tell_transcript(2, "user.message", "It is " SECRET);
    tell_store(3, "Ask 3", "Stored");
    assert_reads_on();
    add_request(2);
    add_request(3);
    change(format("{'kind':1,'k':['requests',3,'modelState'],'v':{'value':1,'completedAt':%" PRId64 "}}",
                  time_of(3) + 15 * SECOND_MS));
    scrub_transcript();
    assert_sql("Ask 0\nAsk 1\nAsk 2\nAsk 3", "SELECT user_message FROM turns");
    assert_false(holds_secret(archived_file("s")));
}

static void the_archive_does_not_fill_with_versions_of_one_turn(void **state)
{
    (void)state;
    enum {
        REPLY_BYTES = 50000,
        SAVES = 30
    };
    begin_chat();
    set_response(1, format("{'value':'%0*d'}", REPLY_BYTES, 0));
    for (int save = 0; save < SAVES; save++) {
        change("{'kind':2,'k':['requests',1,'response'],'v':[{'value':' more'}]}");
        refresh();
        assert_true(strlen(read_file(archived_file("s"))) < SAVES * REPLY_BYTES / 3);
    }
    assert_sql(format("%zu", REPLY_BYTES + SAVES * strlen(" more")),
               "SELECT length(assistant_response) FROM turns WHERE turn_index = 1");
}

static const char *edit_part(const char *text)
{
    return format("{'kind':'textEditGroup','uri':{'path':'/w/a.c'},'edits':[[{'text':'%s'}]]}", text);
}

static int64_t shelf_bytes(void)
{
    return strtoll(sql("SELECT sum(length(slices)) FROM bulk_shelf"), NULL, 10);
}

static void assert_drafts_leave_the_shelves_alone(void)
{
    int64_t before = shelf_bytes();
    assert_true(before > 0);
    for (int save = 0; save < 3; save++) {
        change("{'kind':1,'k':['inputState','inputText'],'v':'a draft'}");
        assert_int_equal(shelf_bytes(), before);
    }
    assert_true(was_read_on("s"));
}

static void a_save_does_not_add_the_last_filters_again(void **state)
{
    (void)state;
    begin_chat();
    set_response(1, shell_part("make", "quokka"));
    assert_drafts_leave_the_shelves_alone();
    set_response(1, edit_part("wombat"));
    assert_drafts_leave_the_shelves_alone();
    set_response(1, format("%s,%s", shell_part("make", "quokka"), edit_part("wombat")));
    assert_drafts_leave_the_shelves_alone();
    assert_contains(daybook_ok("search", "quokka"), "Ask 0");
    assert_contains(daybook_ok("search", "wombat"), "Ask 0");
    set_response(1, "{'value':'Nothing'}");
    assert_sql("0", "SELECT count(*) FROM bulk_shelf");
}

static void the_filters_of_turns_that_stay_are_kept(void **state)
{
    (void)state;
    begin_chat();
    set_response(1, format("%s,%s", shell_part("make", "quokka"), edit_part("wombat")));
    push_request(2, "");
    set_response(2, format("%s,%s", shell_part("test", "numbat"), edit_part("dingo")));
    refresh();
    set_response(2, format("%s,%s", shell_part("test", "bilby"), edit_part("potoroo")));
    assert_drafts_leave_the_shelves_alone();
    for (const char *const *word = NAMES("quokka", "wombat", "bilby", "potoroo"); *word; word++)
        assert_contains(daybook_ok("search", *word), "Ask 0");
    assert_lacks(daybook("search", "numbat").out, "Ask 0");
}

static void a_request_that_the_debug_log_told_first_counts_once(void **state)
{
    (void)state;
    begin_chat();
    write_file(STORAGE "w/GitHub.copilot-chat/debug-logs/s/main.jsonl",
               quoted("{'type':'user_message','ts':1797845519000,'attrs':{'content':'Ask 2'}}\n"));
    refresh();
    add_request(2);
    assert_sql("Ask 0\nAsk 1\nAsk 2", "SELECT user_message FROM turns");
    run_sqlite(INDEX, "UPDATE turn SET time_ms = 1000");
    change("{'kind':1,'k':['customTitle'],'v':'Named'}");
    assert_sql("Named", "SELECT title FROM sessions");
    assert_sql("1970", FIRST_YEAR);
}

static void a_damaged_side_file_stays_reported_as_the_chat_grows(void **state)
{
    (void)state;
    static const char *const SIDE_FILES[] = {STORAGE "w/workspace.json", TRANSCRIPT,
                                             STORAGE "w/GitHub.copilot-chat/debug-logs/s/main.jsonl"};
    begin_chat();
    for (size_t i = 0; i < COUNT_OF(SIDE_FILES); i++) {
        write_file(SIDE_FILES[i], "{damaged\n");
        refresh();
        assert_contains(describe_problems(), path_name(SIDE_FILES[i]));
        change("{'kind':1,'k':['inputState','inputText'],'v':'a draft'}");
        refresh();
        assert_contains(describe_problems(), path_name(SIDE_FILES[i]));
        remove_path(SIDE_FILES[i]);
    }
}

/* Gives how many of the lines took a read from the start. */
static int grow_by_lines(const char *folder, const char *id)
{
    const char *path = format("%s/%s.jsonl", folder, id), *whole = read_file(path), *rest = whole, *line;
    int from_start = 0;
    write_file(path, "");
    folder_remove(home_path(".local/share/daybook"));
    folder_remove(home_path(".cache/daybook"));
    for (size_t length; text_next_line(&rest, &line, &length);) {
        append_file(path, arena_strndup(test_arena(), line, (size_t)(rest - line)));
        assert_same_as_whole(id);
        from_start += !was_read_on(id);
    }
    return from_start;
}

static void the_samples_read_the_same_in_steps(void **state)
{
    (void)state;
    static const char *const LONGEST = "1c42ddc0-285b-4c25-a35b-e3bf345e6a04";
    home_add_sample("vscode");
    keep_archive();
    /* It has debug logs, and so no savepoint for any of its lines. */
    assert_int_equal(grow_by_lines(SAMPLE_WORKSPACE "chatSessions", LONGEST), 41);
    remove_path(SAMPLE_WORKSPACE "GitHub.copilot-chat");
    /* Only the snapshot and the first request, */
    assert_int_equal(
        grow_by_lines(USER "globalStorage/emptyWindowChatSessions", "b5e0eee6-e28e-4ca6-a6ad-05d7b8a94631"), 2);
    /* and the line that undoes a request, */
    assert_int_equal(grow_by_lines(SAMPLE_WORKSPACE "chatSessions", LONGEST), 3);
    remove_path(USER "globalStorage/github.copilot-chat");
    /* or the one that names the repository. */
    assert_int_equal(grow_by_lines(SAMPLE_WORKSPACE "chatSessions", "24193290-6782-4cab-ab4e-5ac5dd18a6ab"), 3);
    assert_log_grows_fresh(format(SAMPLE_WORKSPACE "chatSessions/%s.jsonl", LONGEST));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_turns_before_the_last_are_left_alone),
        HOME_TEST(what_a_reply_no_longer_says_is_not_found),
        HOME_TEST(a_change_to_an_earlier_request_is_not_missed),
        HOME_TEST(a_chat_with_an_undone_request_is_read_on),
        HOME_TEST(what_the_last_turn_told_of_an_earlier_ref_goes_with_it),
        HOME_TEST(the_transcript_and_the_store_may_run_ahead),
        HOME_TEST(the_archive_keeps_a_turn_that_the_transcript_loses),
        HOME_TEST(a_secret_scrubbed_from_the_transcript_can_be_dropped),
        HOME_TEST(so_can_one_of_a_chat_without_a_savepoint),
        HOME_TEST(so_can_one_scrubbed_from_the_store),
        HOME_TEST(the_archive_keeps_what_the_store_loses),
        HOME_TEST(a_scrub_reaches_a_turn_that_the_chat_has_since_told),
        HOME_TEST(a_scrub_does_not_double_a_turn_that_the_chat_tells_at_once),
        HOME_TEST(the_archive_does_not_fill_with_versions_of_one_turn),
        HOME_TEST(a_save_does_not_add_the_last_filters_again),
        HOME_TEST(the_filters_of_turns_that_stay_are_kept),
        HOME_TEST(a_request_that_the_debug_log_told_first_counts_once),
        HOME_TEST(a_damaged_side_file_stays_reported_as_the_chat_grows),
        HOME_TEST(the_samples_read_the_same_in_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
