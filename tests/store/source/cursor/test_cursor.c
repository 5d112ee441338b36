#include "tests/support/agent_logs.h"

#include <ctype.h>

#define CHAT ".cursor/projects/src-my-app/agent-transcripts/one"
#define PROMPT(text) "{'role':'user','message':{'content':[{'type':'text','text':'" text "'}]}}\n"
#define REPLY(blocks) "{'role':'assistant','message':{'content':[" blocks "]}}\n"
#define CALL(name, input) "{'type':'tool_use','name':'" name "','input':{" input "}}"
#define assert_turns(expected)                                                                                         \
    assert_sql(expected, "SELECT user_message, assistant_response FROM turns ORDER BY turn_index")

static void a_transcript_gives_what_it_has_and_invents_nothing(void **state)
{
    (void)state;
    write_file(CHAT "/one.jsonl", quoted(PROMPT("<rules>none</rules>")));
    append_file(CHAT "/one.jsonl", quoted(PROMPT("<user_query>\\nrename it\\n</user_query>")));
    append_file(CHAT "/one.jsonl",
                quoted(REPLY("{'type':'text','text':'[REDACTED]'}," CALL("Read", "'path':'/etc/hosts'"))));
    append_file(CHAT "/one.jsonl",
                quoted(REPLY(CALL("StrReplace", "'path':'/src/my.app/lib/a.c','old_string':'x','new_string':'y'"))));
    append_file(CHAT "/one.jsonl", quoted(REPLY(CALL("Shell", "'command':'rm b.c'"))));
    append_file(CHAT "/one.jsonl", quoted(REPLY("{'type':'text','text':'Renamed.\\n\\n[REDACTED]'}")));
    assert_turns("rename it|Renamed.");
    assert_string_equal(describe_calls("one"),
                        "Read read pending: /etc/hosts\n"
                        "StrReplace edit pending: /src/my.app/lib/a.c\n"
                        "Shell shell pending: rm b.c");
    assert_contains(describe_edits("one"), "edit /src/my.app/lib/a.c\n-x\n+y");
    assert_sql("/src/my.app/b.c", "SELECT file_path FROM session_files WHERE inferred");
    assert_sql("/src/my.app|NULL|0", "SELECT cwd, branch, (SELECT count(*) FROM usage) FROM sessions");
    assert_string_equal(describe_outcomes("one"), "done");
    assert_contains(daybook("resume", "one").errors,
                    "/src/my.app does not exist, and Cursor resumes a session only there");
    write_file(CHAT "/one.jsonl", quoted(PROMPT("<user_query>\\nin no known folder\\n</user_query>")));
    assert_string_equal(resume_words("one"), "cursor-agent --resume one");
}

static void prompts_have_their_time_and_turns_their_end(void **state)
{
    (void)state;
    write_file(CHAT ".jsonl",
               quoted(PROMPT("<timestamp>Thursday, Dec 24, 2026, 11:11 PM (UTC-4)</timestamp>"
                             "<user_query>a</user_query>") "{'type':'turn_ended','status':'aborted'}\n"));
    append_file(CHAT ".jsonl", quoted(PROMPT("<timestamp>Friday, Dec 25, 2026, 9:45 AM (UTC+5:30)</timestamp>"
                                             "<user_query>b</user_query>") "{'type':'error','error':'busy'}\n"));
    append_file(CHAT ".jsonl", quoted(PROMPT("<user_query>c</user_query>")));
    assert_sql("2026-12-25T03:11:00.000Z\n2026-12-25T04:15:00.000Z\nNULL",
               "SELECT timestamp FROM turns ORDER BY turn_index");
    assert_string_equal(describe_outcomes("one"), "aborted\nfailed: busy\nopen");
}

static void the_clis_metadata_gives_title_and_folder(void **state)
{
    (void)state;
    write_file(CHAT "/one.jsonl", quoted(PROMPT("<user_query>look</user_query>")));
    write_file(CHAT "/subagents/two.jsonl", quoted(PROMPT("<user_query>help</user_query>")));
    write_file(".cursor/chats/0a/one/meta.json", quoted("{'cwd':'/src/my-app'}"));
    run_sqlite(".cursor/chats/0a/one/store.db",
               "CREATE TABLE meta (key, value);"
               "INSERT INTO meta VALUES ('0', hex('{\"name\":\"Look around\",\"createdAt\":1767225600000}'))");
    assert_sql("Look around|/src/my-app|2026-01-01T00:00:00.000Z",
               "SELECT title, cwd, created_at FROM sessions WHERE id = 'one'");
    assert_sql("one:two", "SELECT id FROM sessions WHERE parent_id = 'one'");
    write_file(".cursor/chats/0a/one/store.db", "no database at all, though it is long enough to be taken for one");
    assert_sql("look", "SELECT user_message FROM turns WHERE session_id = 'one'");
    assert_contains(describe_problems(), "store.db");
}

static void a_folder_on_disk_counts_only_if_no_other_is_spelt_alike(void **state)
{
    (void)state;
    char *project = arena_strdup(test_arena(), home_path("src/my-app") + 1);
    for (char *at = project; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '-';
    write_file(format(".cursor/projects/%s/agent-transcripts/one.jsonl", project), quoted(PROMPT("look")));
    write_file("src/my-app/a", "");
    assert_sql(home_path("src/my-app"), "SELECT cwd FROM sessions");
    write_file("src/my/app/a", "");
    remove_path(".cache");
    assert_sql("NULL", "SELECT cwd FROM sessions");
}

static void the_older_text_form_is_read(void **state)
{
    (void)state;
    write_file(CHAT ".txt",
               "\xef\xbb\xbfuser:\r\n<user_query>\r\nlook\r\n</user_query>\r\n\r\nassistant:\r\n"
               "[Thinking] Which file?\r\n[Tool call] Read\r\n  path: /src/my-app/a.c\r\n"
               "[Tool result] Read\r\n  int a;\r\nIt has one line.\r\n");
    assert_turns("look|It has one line.");
    assert_string_equal(describe_thoughts("one"), "0: Which file?");
    assert_string_equal(describe_calls("one"), "Read read pending: /src/my-app/a.c");
}

static void a_patch_is_about_its_files(void **state)
{
    (void)state;
    write_file(CHAT ".jsonl", quoted(PROMPT("patch it")));
    append_file(CHAT ".jsonl", quoted(REPLY("{'type':'tool_use','name':'ApplyPatch','input':'*** Begin Patch\\n"
                                            "*** Add File: /a.c\\n+x\\n*** Delete File: /b.c\\n*** End Patch'}")));
    assert_string_equal(describe_calls("one"), "ApplyPatch edit pending: /a.c, /b.c");
}

static void that_calls_have_no_results_is_said_once(void **state)
{
    (void)state;
    write_file(CHAT "/one.jsonl", quoted(PROMPT("look") REPLY(CALL("Shell", "'command':'ls'"))));
    const char *const shown[] = {daybook_ok("show", "one"), daybook_ok("export", "one")};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        assert_contains(shown[i], "not recorded by this agent");
        assert_lacks(shown[i], "no result");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_patch_is_about_its_files),
        HOME_TEST(a_transcript_gives_what_it_has_and_invents_nothing),
        HOME_TEST(prompts_have_their_time_and_turns_their_end),
        HOME_TEST(the_clis_metadata_gives_title_and_folder),
        HOME_TEST(a_folder_on_disk_counts_only_if_no_other_is_spelt_alike),
        HOME_TEST(the_older_text_form_is_read),
        HOME_TEST(that_calls_have_no_results_is_said_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
