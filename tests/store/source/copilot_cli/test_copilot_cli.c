/* Copilot CLI logs as clients leave them: damaged, from other versions, from Windows. */
#include "tests/store/source/copilot_cli/copilot_support.h"

#include "store/query/originals.h"
#include "store/query/resume.h"
#include "store/util/file.h"

#include <string.h>

#define PARENT "11111111-1111-4111-8111-111111111111"
#define CHILD "22222222-2222-4222-8222-222222222222"
#define GRANDCHILD "33333333-3333-4333-8333-333333333333"
#define YAML ".copilot/session-state/s/workspace.yaml"

static void start(const char *prompt)
{
    copilot_event("s", 0, "session.start", "'context':{'cwd':'/w/app','gitRoot':'/w/app','branch':'main'}");
    copilot_event("s", 1, "user.message", format("'content':'%s'", prompt));
}

static void call(const char *name, const char *arguments, const char *result)
{
    copilot_event("s", 2, "tool.execution_start",
                  format("'toolCallId':'c','toolName':'%s','arguments':%s", name, arguments));
    copilot_event("s", 3, "tool.execution_complete", format("'toolCallId':'c',%s", result));
}

static void a_damaged_line_costs_only_itself(void **state)
{
    (void)state;
    struct buf log = {0};
    buf_puts(
        &log,
        quoted(
            "\xef\xbb\xbf{'type':'user.message','data':{'content':'one\xe2\x80\xa8"
            "two \\ud83d'}}\r\n"
            "{'type':'assistant.message','data':{'content':'ab{'type':'assistant.message','data':{'content':'kept'}}\n"
            "{'type':'tool.execution_complete','data':{'result':{'content':'raw\nline\nends'}}}\n"
            "{'type':'user.message','data':{'content':'next'}}\n"));
    buf_add(&log, (char[1728]){0}, 1728);
    write_bytes(copilot_log_path("s"), log.data, log.length);
    buf_release(&log);
    assert_sql(
        "one\xe2\x80\xa8"
        "two \xef\xbf\xbd|kept\nnext|NULL",
        "SELECT user_message, assistant_response FROM turns");
    assert_contains(describe_problems(), "events.jsonl:2: ");
    assert_contains(describe_problems(), "events.jsonl:3: ");
}

static void unknown_events_are_counted_and_any_field_may_be_missing(void **state)
{
    (void)state;
    static const char *const TYPES[] = {"session.task_complete",
                                        "session.shutdown",
                                        "session.usage_record",
                                        "session.resume",
                                        "session.compaction_complete",
                                        "tool.execution_complete",
                                        "assistant.message",
                                        "user.message",
                                        "subagent.started",
                                        "permission.completed",
                                        "session.usage_checkpoint",
                                        "session.context_changed",
                                        "session.teleported"};
    start("hello");
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        copilot_event("s", 2, TYPES[i], "");
    append_file(copilot_log_path("s"), quoted("{'type':'user.message','data':[1],'mood':'new'}\n"));
    assert_sql("1|0", "SELECT count(*), (SELECT count(*) FROM usage) FROM turns");
    assert_contains(describe_problems(), "type session.teleported\n");
    assert_contains(describe_problems(), "field mood\n");
}

static void a_block_that_was_appended_again_counts_once(void **state)
{
    (void)state;
    start("hello");
    copilot_event("s", 9, "session.usage_record", "'usage':{'model':'m','inputTokens':5000000000,'outputTokens':1}");
    refresh();
    append_file(copilot_log_path("s"), read_file(copilot_log_path("s")));
    assert_sql("1|5000000000", "SELECT count(*), (SELECT sum(input_tokens) FROM usage) FROM turns");
    assert_sql(format("%s|%s", copilot_time(0), copilot_time(9)), "SELECT created_at, updated_at FROM sessions");
}

static void injected_text_is_no_turn(void **state)
{
    (void)state;
    copilot_event("s", 0, "user.message", "'content':'Skill text','source':'skill-deploy'");
    copilot_event("s", 1, "user.message", "'content':'Deploy it'");
    copilot_event("s", 2, "user.message", "'content':'Task','source':'agent-1'");
    copilot_event("s", 3, "user.message", "'content':'','isAutopilotContinuation':true");
    assert_sql("Deploy it|Deploy it", "SELECT user_message, title FROM turns, sessions");
}

static void a_rewritten_log_is_read_again(void **state)
{
    (void)state;
    start("first");
    const char *before = read_file(copilot_log_path("s"));
    copilot_event("s", 2, "user.message", "'content':'rewound'");
    refresh();
    write_file(copilot_log_path("s"), before);
    copilot_event("s", 3, "user.message", "'content':'said instead, at greater length'");
    assert_sql("first\nsaid instead, at greater length", "SELECT user_message FROM turns");
}

static void the_flat_layout_and_copilot_home_are_found(void **state)
{
    (void)state;
    write_file("elsewhere/session-state/old.jsonl", quoted("{'type':'user.message','data':{'content':'hello'}}\n"));
    write_file("elsewhere/session-state/.session-operation-locks/workspace.yaml", "id: x\n");
    setenv("COPILOT_HOME", home_path("elsewhere"), 1);
    assert_sql("old|NULL|copilot-cli|Copilot CLI", "SELECT id, cwd, source, agent_name FROM sessions");
}

static void the_title_follows_the_workspace_file(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"name: |-\n  Fix the\n  login\nuser_named: false\n", "Fix the login"},
        {"name: Fix the...\n", "Fix the login"},
        {"summary: Login repair\n", "Login repair"},
        {"\xef\xbb\xbf"
         "list: [a, {name: b}]\r\nname: 'It''s: mine'\r\nuser_named: True\r\n",
         "It's: mine"},
        {"name: Before the damage\nsummary: fix: it\n", "Before the damage"},
        {"name: null\n", "Fix the login"},
        {"", "Fix the login"},
    };
    start("Fix the\\nlogin");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_file(YAML, CASES[i][0]);
        assert_sql(format("%s|/w/app", CASES[i][1]), "SELECT title, cwd FROM sessions");
        assert_int_equal(strstr(describe_problems(), "workspace.yaml:2: not valid YAML") != NULL, i == 4);
    }
}

static void the_workspace_file_fills_in_what_the_log_lacks(void **state)
{
    (void)state;
    copilot_event("s", 1, "user.message", "'content':'hello'");
    refresh();
    write_file(YAML, "cwd: /w/app\nrepository: acme/app\n");
    assert_sql("/w/app|acme/app", "SELECT cwd, repository FROM sessions");
    write_file(YAML, "cwd: /w/moved\n");
    assert_sql("/w/moved|NULL", "SELECT cwd, repository FROM sessions");
}

static void a_paste_is_read_only_from_the_sessions_own_folder(void **state)
{
    (void)state;
    write_file(".copilot/session-state/s/files/paste-1.txt", "pasted text");
    write_file("other.txt", "not a paste");
    start("See <pasted_content file=\\'C:\\\\Users\\\\dev\\\\files\\\\paste-1.txt\\' size=\\'1 KB\\' /> here");
    copilot_event("s", 2, "user.message",
                  format("'content':'<pasted_content file=\\'%s\\' />'", home_path("other.txt")));
    assert_sql(format("See pasted text here\n<pasted_content file=\"%s\" />", home_path("other.txt")),
               "SELECT user_message FROM turns");
}

static void windows_paths_get_one_spelling(void **state)
{
    (void)state;
    copilot_event("s", 0, "session.start", "'context':{'cwd':'c:\\\\Src\\\\App'}");
    copilot_event("s", 1, "user.message", "'content':'hello'");
    call("view", "{'path':'c:/Src/App/a.c'}", "'success':true");
    call("apply_patch", "'*** Update File: a.c\\r\\n-x\\r\\n+y\\r\\n'", "'success':true");
    call("powershell", "{'command':'dir'}", "'result':{'content':'no\\n<exited with exit code 2>'}");
    assert_sql("C:\\Src\\App|C:\\Src\\App\\a.c|1|1",
               "SELECT cwd, file_path, reads, edits FROM sessions, session_files");
    assert_contains(describe_calls("s"), "powershell shell failed 2: dir");
}

static void a_session_keeps_its_folder_when_the_agent_moves(void **state)
{
    (void)state;
    start("hello");
    copilot_event("s", 2, "session.context_changed", "'cwd':'/w/lib','gitRoot':'/w/lib','branch':'other'");
    call("apply_patch", "'*** Add File: b.c\\n+x\\n'", "'success':true");
    assert_sql("/w/app|main|/w/lib/b.c", "SELECT cwd, branch, file_path FROM sessions, session_files");
}

static void tools_get_their_kind_subject_and_diff(void **state)
{
    (void)state;
    start("hello");
    call("ask_user", "{'question':'Which one?'}", "'success':true");
    call("update_todo", "{'todos':'# Plan\\n- [x] Read\\n  - [ ] Write'}", "'success':true");
    call("web_fetch", "{'url':'https://example.com'}", "'success':false,'error':{'code':'rejected','message':'No'}");
    call("str_replace_editor", "{'command':'view','path':'/w/app/a.c'}", "'success':true");
    call("edit", "{'path':'/w/app/a.c','old_str':'x\\ny','new_str':'x\\nz'}", "'success':true");
    call("bash", "{'command':'cat log'}", "'result':{'content':'it ended with exit code 3 twice'}");
    assert_string_equal(describe_calls("s"),
                        "ask_user ask ok: Which one?\n"
                        "update_todo plan ok: [x] Read\n[ ] Write\n"
                        "web_fetch web denied: https://example.com\n"
                        "str_replace_editor read ok: /w/app/a.c\n"
                        "edit edit ok: /w/app/a.c\n"
                        "bash shell ok: cat log");
    assert_string_equal(describe_edits("s"), "edit /w/app/a.c\n x\n-y\n+z\n");
}

static void a_fork_of_a_fork_holds_only_its_own_turns(void **state)
{
    (void)state;
    const char *totals = "'eventsFileSizeBytes':1,'modelMetrics':{'m':{'usage':{'inputTokens':%d,'outputTokens':1}}}";
    copilot_event(GRANDCHILD, 100, "session.start", "");
    copilot_event(GRANDCHILD, 1, "user.message", "'content':'of the parent'");
    copilot_event(GRANDCHILD, 2, "session.info",
                  "'infoType':'fork','message':'Forked from a (" PARENT ") as b (" CHILD ").'");
    refresh();
    copilot_event(GRANDCHILD, 3, "user.message", "'content':'of the child'");
    copilot_event(GRANDCHILD, 4, "session.shutdown", format(totals, 500));
    refresh();
    copilot_event(GRANDCHILD, 100, "session.info", "'infoType':'fork','message':'Forked from b (" CHILD ").'");
    copilot_event(GRANDCHILD, 101, "user.message", "'content':'its own'");
    copilot_event(GRANDCHILD, 102, "session.shutdown", format(totals, 530));
    assert_sql(CHILD "|its own|30", "SELECT forked_from, user_message, input_tokens FROM sessions, turns, usage");
    assert_index_is_fresh();
}

static void a_fork_whose_note_was_written_twice_keeps_its_turns(void **state)
{
    (void)state;
    const char *log = copilot_log_path(CHILD);
    copilot_event(CHILD, 100, "session.start", "");
    copilot_event(CHILD, 1, "user.message", "'content':'of the parent'");
    size_t before = strlen(read_file(log));
    copilot_event(CHILD, 100, "session.info",
                  "'infoType':'fork','message':'Forked from a (" PARENT ") as b of " GRANDCHILD " (fork) (" CHILD
                  ").'");
    append_file(log, read_file(log) + before);
    copilot_event(CHILD, 101, "user.message", "'content':'its own'");
    assert_sql(PARENT "|its own", "SELECT forked_from, user_message FROM sessions, turns");
}

static void a_clock_that_went_back_makes_no_fork(void **state)
{
    (void)state;
    copilot_event("s", 100, "session.start", "");
    copilot_event("s", 1, "user.message", "'content':'hello'");
    assert_sql("NULL|hello", "SELECT forked_from, user_message FROM sessions, turns");
}

static void resume_keeps_the_id_inside_its_option(void **state)
{
    (void)state;
    struct resume_command command = {0};
    struct session session = {.id = "--allow-all", .source = "copilot-cli"};
    assert_true(query_resume_command(test_query(), &session, &command, NULL));
    assert_string_equal(command.argv.items[0], "copilot");
    assert_string_equal(command.argv.items[1], "--resume=--allow-all");
    resume_command_release(&command);
}

static void answers_and_reasons_for_refusing_are_the_users_words(void **state)
{
    (void)state;
    start("hello");
    call("ask_user", "{'question':'Which?'}", "'result':{'content':'User responded: the red one'}");
    call("exit_plan_mode", "{'summary':'Drop it'}",
         "'result':{'content':'Plan not approved. User feedback:\\nkeep it\\n\\nPlease update the plan based on this "
         "feedback'}");
    call("view", "{'path':'log'}", "'result':{'content':'User feedback: none'}");
    call("edit", "{}",
         "'success':false,'error':{'message':'The user rejected this tool call. User feedback: use tabs'}");
    copilot_event("s", 4, "tool.execution_start", "'toolCallId':'d','toolName':'bash'");
    copilot_event("s", 5, "permission.completed",
                  "'toolCallId':'d','result':{'kind':'denied-interactively-by-user','feedback':'later'}");
    assert_sql(
        "ask_user|ok|the red one\nbash|denied|later\nedit|denied|use tabs\nexit_plan_mode|denied|keep it\nview|ok|NULL",
        "SELECT name, status, user_answer FROM tool_requests ORDER BY name");
}

static void run_query(const char *query, const char *result)
{
    call("sql", format("{'description':'Track','query':'%s'}", query), result);
    refresh();
}

static void the_table_of_todos_is_a_checklist(void **state)
{
    (void)state;
    start("hello");
    run_query("INSERT INTO todos (id, title) VALUES (`a`, `Read; think`), (`b`, `Write`)", "'success':true");
    run_query(
        "CREATE TABLE own (x); INSERT INTO own VALUES (1); "
        "UPDATE todos SET status = `done`, updated_at = datetime(`now`) WHERE id = `a`",
        "'success':true");
    run_query("UPDATE todos SET status = `done`", "'success':false");
    run_query(
        "ATTACH `made.db` AS other; DROP TABLE todos; INSERT INTO todos (id) "
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n",
        "'success':true");
    run_query("DELETE FROM todos", "'success':true");
    assert_string_equal(describe_calls("s"),
                        "sql plan ok: [ ] Read; think\n[ ] Write\n"
                        "sql plan ok: [x] Read; think\n[ ] Write\n"
                        "sql other failed: Track\n"
                        "sql plan ok: [x] Read; think\n[ ] Write\n"
                        "sql plan ok: ");
    assert_false(file_exists(home_path("made.db")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_damaged_line_costs_only_itself),
        HOME_TEST(unknown_events_are_counted_and_any_field_may_be_missing),
        HOME_TEST(a_block_that_was_appended_again_counts_once),
        HOME_TEST(injected_text_is_no_turn),
        HOME_TEST(a_rewritten_log_is_read_again),
        HOME_TEST(the_flat_layout_and_copilot_home_are_found),
        HOME_TEST(the_title_follows_the_workspace_file),
        HOME_TEST(the_workspace_file_fills_in_what_the_log_lacks),
        HOME_TEST(a_paste_is_read_only_from_the_sessions_own_folder),
        HOME_TEST(windows_paths_get_one_spelling),
        HOME_TEST(a_session_keeps_its_folder_when_the_agent_moves),
        HOME_TEST(tools_get_their_kind_subject_and_diff),
        HOME_TEST(a_fork_of_a_fork_holds_only_its_own_turns),
        HOME_TEST(a_fork_whose_note_was_written_twice_keeps_its_turns),
        HOME_TEST(a_clock_that_went_back_makes_no_fork),
        HOME_TEST(resume_keeps_the_id_inside_its_option),
        HOME_TEST(answers_and_reasons_for_refusing_are_the_users_words),
        HOME_TEST(the_table_of_todos_is_a_checklist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
